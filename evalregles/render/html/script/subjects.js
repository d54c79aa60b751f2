// What a decision on a row is about: the row's own pair or, where a side has nothing, a whole item.
import { isObject, jsonOf, parseExactly } from "./json.js";
import { hasValue, PairedField } from "./paired-field.js";
import { placeOf, valueAt } from "./places.js";
import { facts } from "./words.js";

/** @type {WeakMap<Row, Subject>} */
const subjects = new WeakMap();
/** @type {PairedField | undefined} */
let lastField;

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
  if (!row.whole) return { pair, edit: replacement(doc, [row.field], expected, predicted), whole: null };

  if (lastField?.doc !== doc || lastField.run !== row.run || lastField.name !== row.field) {
    lastField = new PairedField(doc, row);
  }
  const field = lastField;
  const own = row.expected.place === undefined ? "predicted" : "expected";
  const steps = field.stepsOf(row, own);
  const isPair = row.expected.place !== undefined && row.predicted.place !== undefined;
  if (steps && isPair) {
    return { pair, edit: field.placed(replacement(doc, steps, expected, predicted), steps), whole: null };
  }
  const subject = steps && loneSubject(row, field, own, steps);
  if (subject) return subject;
  // Inside `$any`, or without the right values, the rows do not tell which item faces which.
  /** @type {Edit} */
  const edit = { id: doc.id, place: row[own].place ?? "", action: "set", expected, value: predicted };
  const isItsOwnPlace = isPair || field.partings.includes(edit.place);
  return { pair: isItsOwnPlace ? pair : null, edit: isPair ? edit : field.toType(edit), whole: null };
}

/**
 * @param {Row} row
 * @param {string} path
 * @param {string} expected
 * @param {string} predicted
 * @returns {Pair | null}
 */
function pairOf(row, path, expected, predicted) {
  if (expected === predicted && row.verdict === "wrong") return null;
  // What may be missing here may be needed elsewhere, and in a map the same pair may be of another key.
  const isGeneral =
    row.verdict === "wrong" && [expected, predicted].map(parseExactly).every(hasValue) && !isInMap(path);
  return { type: row.type, id: row.doc && !isGeneral ? row.doc.id : null, path, expected, predicted };
}

/** @param {string} path */
export function isInMap(path) {
  return path.split(".").includes("*");
}

/**
 * @param {Doc} doc
 * @param {Step[]} steps
 * @param {string} expected
 * @param {string} value
 * @returns {Edit}
 */
function replacement(doc, steps, expected, value) {
  // The gold may omit this key, and then only quotes tell that its dots are part of its name.
  const key = steps.at(-1);
  const isAmbiguous = expected === "null" && typeof key === "string" && /[.[]/.test(key);
  const place = placeOf(isAmbiguous ? [...steps.slice(0, -1), `"${key}"`] : steps);
  return { id: doc.id, place, action: "set", expected, value };
}

/**
 * Goes down both sides together, as far as they face each other.
 * @param {Row} row
 * @param {PairedField} field
 * @param {"expected" | "predicted"} own the side that has the value
 * @param {Step[]} steps
 * @returns {Subject | null}
 */
function loneSubject(row, field, own, steps) {
  const other = own === "expected" ? "predicted" : "expected";
  /** @type {Step[]} */
  const facing = [];
  let isLoneItem = false;
  for (const step of steps) {
    const [value, here] = [valueAt(field.trees[other], facing), steps.slice(0, facing.length + 1)];
    if (isObject(value) && Object.hasOwn(value, "$any")) return null;
    const isAlike =
      typeof step === "string" ? isObject(value) : Array.isArray(value) || field.isLoneItem(here);
    if (!isAlike) break;
    const faced = field.facing(own, here);
    isLoneItem = typeof step === "number" && faced === undefined;
    if (isLoneItem && !field.isLoneItem(here)) return null;
    if (isLoneItem) break;
    facing.push(faced ?? step);
  }

  const unit = steps.slice(0, facing.length + Number(isLoneItem));
  const [inGold, inPrediction] = own === "expected" ? [unit, facing] : [facing, unit];
  const [isAdded, isDropped] = [isLoneItem && own === "predicted", isLoneItem && own === "expected"];
  const expected = JSON.stringify(isAdded ? null : field.at("expected", inGold));
  const predicted = JSON.stringify(isDropped ? null : field.at("predicted", inPrediction));
  const edit = replacement(
    field.doc,
    inGold,
    expected,
    isDropped ? "null" : JSON.stringify(field.scoredPart(inPrediction)),
  );
  if (isAdded) Object.assign(edit, { place: placeOf(inGold) }, field.addition(unit));
  if (isDropped) edit.action = "remove";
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
