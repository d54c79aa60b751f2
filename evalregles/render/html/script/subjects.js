// What a decision on a row is about: the row's own pair or, where a side has nothing, a whole item.
import { rowsOf } from "./held.js";
import { isObject, jsonOf, parseExactly } from "./json.js";
import { placeOf, stepsTo, valueAt } from "./places.js";
import { facts } from "./words.js";

/** @typedef {"expected" | "predicted"} SideName */

const BLANK = /^(null|"\s*"|\[\]|\{\})$/;

/** @type {WeakMap<Row, Subject>} */
const subjects = new WeakMap();

/** @param {Row} row */
export function subjectOf(row) {
  const subject = subjects.get(row) ?? findSubject(row);
  subjects.set(row, subject);
  return subject;
}

/**
 * @param {Row} row
 * @returns {Subject}
 */
function findSubject(row) {
  const [expected, predicted] = [jsonOf(row.expected.value), jsonOf(row.predicted.value)];
  const { doc } = row;
  if (row.verdict === "failed" || facts.isRedacted) return { pair: null, edit: null, whole: null };
  const pair = pairOf(row, row.path, expected, predicted);
  if (!doc) return { pair, edit: null, whole: null };
  /** @type {Edit} */
  const edit = {
    id: doc.id,
    place: row.expected.place ?? row.field,
    action: "set",
    expected,
    value: predicted,
  };
  if (!row.whole) return { pair, edit: withQuotedKey(edit, [row.field]), whole: null };

  const field = pairedField(doc, row);
  const own = row.expected.place === undefined ? "predicted" : "expected";
  const steps = field.stepsOf(row, own);
  const isPair = row.expected.place !== undefined && row.predicted.place !== undefined;
  if (steps && isPair) return { pair, edit: field.placed(edit, steps), whole: null };
  const subject = steps && loneSubject(doc, row, field, own, steps);
  if (subject) return subject;
  // Inside `$any`, or without the right values, the rows do not tell which item faces which.
  const isItsOwnPlace = isPair || field.places.includes(row[own].place ?? "");
  return { pair: isItsOwnPlace ? pair : null, edit: isPair ? edit : field.toType(edit), whole: null };
}

/**
 * A value that may be missing here may be needed elsewhere, so that ruling holds in one document only.
 * @param {Row} row
 * @param {string} path
 * @param {string} expected
 * @param {string} predicted
 * @returns {Pair | null}
 */
function pairOf(row, path, expected, predicted) {
  const id =
    row.doc && (row.verdict !== "wrong" || [expected, predicted].some((json) => BLANK.test(json)))
      ? row.doc.id
      : null;
  return expected === predicted && row.verdict === "wrong"
    ? null
    : { type: row.type, id, path, expected, predicted };
}

/**
 * Goes down both sides together, as far as they face each other.
 * @param {Doc} doc
 * @param {Row} row
 * @param {ReturnType<typeof pairedField>} field
 * @param {SideName} own the side that has the value
 * @param {Step[]} steps
 * @returns {Subject | null}
 */
function loneSubject(doc, row, field, own, steps) {
  const other = own === "expected" ? "predicted" : "expected";
  /** @type {Step[]} */
  const facing = [];
  let isLoneItem = false;
  for (const step of steps) {
    const value = valueAt(field.trees[other], facing);
    const faced = field.facing(own, steps.slice(0, facing.length + 1));
    if (isObject(value) && Object.hasOwn(value, "$any")) return null;
    if (
      typeof step === "string"
        ? !isObject(value)
        : !Array.isArray(value) && !field.isLoneItem(steps, facing.length)
    )
      break;
    isLoneItem = typeof step === "number" && faced === undefined;
    if (isLoneItem) break;
    facing.push(faced ?? step);
  }
  if (isLoneItem && !field.isLoneItem(steps, facing.length)) return null;

  const unit = steps.slice(0, facing.length + Number(isLoneItem));
  const mine = JSON.stringify(valueAt(field.trees[own], unit) ?? null);
  const theirs = isLoneItem ? "null" : JSON.stringify(valueAt(field.trees[other], facing) ?? null);
  const [expected, predicted] = own === "expected" ? [mine, theirs] : [theirs, mine];
  const inGold = own === "expected" ? unit : facing;
  /** @type {Edit} */
  const edit = { id: doc.id, place: placeOf(inGold), action: "set", expected, value: predicted };
  if (isLoneItem) Object.assign(edit, own === "expected" ? { action: "remove" } : field.addition(unit, mine));
  return {
    pair: pairOf(row, pathAbove(row.path, steps.slice(unit.length)), expected, predicted),
    edit: field.placed(edit, inGold),
    whole: unit.length < steps.length ? placeOf(unit) : null,
  };
}

/**
 * @param {string} path
 * @param {Step[]} below a map's key is `*` in a path
 */
function pathAbove(path, below) {
  const keys = below.filter((step) => typeof step === "string").reverse();
  return keys.reduce(
    (rest, key) => rest.slice(0, -(rest.endsWith(`.${key}`) ? key.length + 1 : 2)) || "*",
    path,
  );
}

/**
 * The gold may omit this key, and then nothing else tells that its dots are part of its name.
 * @param {Edit} edit
 * @param {Step[]} steps
 * @returns {Edit}
 */
function withQuotedKey(edit, steps) {
  const key = steps.at(-1);
  const isAmbiguous = edit.expected === "null" && typeof key === "string" && /[.[]/.test(key);
  return isAmbiguous ? { ...edit, place: placeOf([...steps.slice(0, -1), `"${key}"`]) } : edit;
}

/** @type {{ of: Row | null, field: ReturnType<typeof readField> | null }} */
const lastField = { of: null, field: null };

/**
 * @param {Doc} doc
 * @param {Row} row
 */
function pairedField(doc, row) {
  const { of } = lastField;
  if (!lastField.field || of?.doc !== doc || of.run !== row.run || of.field !== row.field) {
    lastField.of = row;
    lastField.field = readField(doc, row);
  }
  return lastField.field;
}

/**
 * Both sides of a row's field, and which of their items the scorer paired.
 * @param {Doc} doc
 * @param {Row} row
 */
function readField(doc, { run, field, whole = "" }) {
  const read = () => /** @type {[unknown, unknown, string[]]} */ (parseExactly(whole));
  /** @param {unknown} value a record that is a map is the one field `*` */
  const record = (value) => (field === "*" ? value : { [field]: value });
  const [gold, prediction, places] = read();
  const written = record(read()[0]);
  const trees = { expected: record(gold), predicted: record(prediction) };

  /** @type {(row: Row, side: SideName) => Step[] | null} */
  const stepsOf = (row, side) => {
    const { place, value } = row[side];
    return place === undefined ? null : stepsTo(trees[side], place, parseExactly(jsonOf(value)));
  };

  /** @type {Map<string, Step>} */
  const faced = new Map();
  for (const row of rowsOf(doc, run).filter((each) => each.field === field)) {
    const [first, second] = [stepsOf(row, "expected"), stepsOf(row, "predicted")];
    for (let n = 0; first && second && n < first.length; n++) {
      faced.set(JSON.stringify(["expected", first.slice(0, n + 1)]), second[n]);
      faced.set(JSON.stringify(["predicted", second.slice(0, n + 1)]), first[n]);
    }
  }
  /** @type {(side: SideName, steps: Step[]) => Step | undefined} */
  const facing = (side, steps) => faced.get(JSON.stringify([side, steps]));

  /** @type {(edit: Edit) => Edit} */
  const toType = (edit) => ({
    ...edit,
    place: field,
    action: "set",
    expected: JSON.stringify(read()[0]),
    value: null,
  });

  /** @type {Map<string, { written: string, items: string }>} */
  const lists = new Map();

  return {
    trees,
    places,
    stepsOf,
    facing,
    toType,

    /** @type {(steps: Step[], depth: number) => boolean} */
    isLoneItem: (steps, depth) => places.includes(placeOf(steps.slice(0, depth + 1))),

    /**
     * A predicted item goes after the one that faces its nearest paired neighbour.
     * @type {(steps: Step[], item: string) => Partial<Edit>}
     */
    addition(steps, item) {
      const [list, index] = [steps.slice(0, -1), Number(steps.at(-1))];
      const earlier = Array.from({ length: index }, (_, n) => [...list, n]);
      const after = earlier.map((each) => facing("predicted", each)).findLast((each) => each !== undefined);
      const copy = earlier.filter((each) => JSON.stringify(valueAt(trees.predicted, each)) === item).length;
      return { action: "add", at: [Number(after ?? -1) + 1, index], copy };
    },

    /**
     * The edit, with the outermost list around it.
     * @type {(edit: Edit, steps: Step[]) => Edit}
     */
    placed(edit, steps) {
      const depth = steps.findIndex((step) => typeof step === "number");
      if (depth < 0 && edit.action === "set") return withQuotedKey(edit, steps);
      const above = depth < 0 ? steps : steps.slice(0, depth);
      const place = placeOf(above);
      const [asWritten, items] = [written, trees.expected].map((tree) => valueAt(tree, above));
      const list = lists.get(place) ?? { written: JSON.stringify(asWritten), items: JSON.stringify(items) };
      lists.set(place, list);
      const isKnown = facts.hasRightValues || (Array.isArray(asWritten) && list.written === list.items);
      return isKnown
        ? { ...withQuotedKey(edit, steps), list: { place, ...list, steps: steps.slice(above.length) } }
        : toType(edit);
    },
  };
}
