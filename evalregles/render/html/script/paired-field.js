// A wrong list or object: both of its sides, and which of their items the scorer paired.
import { rowsOf } from "./held.js";
import { isObject, jsonOf, likeness, parseExactly } from "./json.js";
import { placeOf, stepsTo, valueAt } from "./places.js";
import { facts } from "./words.js";

/** @typedef {"expected" | "predicted"} SideName */

export class PairedField {
  /** @type {Map<string, Step>} */
  #faced = new Map();
  /** @type {Set<string>} The places that have a row, or lead to one. */
  #scored = new Set();
  /** @type {Map<string, { written: string, items: string }>} */
  #lists = new Map();

  /**
   * @param {Doc} doc
   * @param {Row} row any of its differences
   */
  constructor(doc, { run, field, whole = "" }) {
    const read = () => /** @type {[unknown, unknown, string[]]} */ (parseExactly(whole));
    /** @param {unknown} value a record that is a map is the one field `*` */
    const record = (value) => (field === "*" ? value : { [field]: value });
    const sides = () => {
      const [gold, prediction] = read();
      return { expected: record(gold), predicted: record(prediction) };
    };
    this.doc = doc;
    this.run = run;
    this.name = field;
    const [gold, , partings] = read();
    this.gold = gold;
    /** Where the two sides part: a value, or a whole item. */
    this.partings = partings;
    this.written = sides();
    /** With the lists that `split` and `as_list` make. */
    this.trees = sides();
    for (const row of rowsOf(doc, run).filter((each) => each.field === field)) {
      const [expected, predicted] = [this.stepsOf(row, "expected"), this.stepsOf(row, "predicted")];
      this.#note("expected", expected, predicted);
      this.#note("predicted", predicted, expected);
    }
  }

  /**
   * @param {SideName} side
   * @param {Step[] | null} steps
   * @param {Step[] | null} facing
   */
  #note(side, steps, facing) {
    for (let n = 0; steps && n < steps.length; n++) {
      const key = JSON.stringify([side, steps.slice(0, n + 1)]);
      this.#scored.add(key);
      if (facing) this.#faced.set(key, facing[n]);
    }
  }

  /**
   * @param {Row} row
   * @param {SideName} side
   */
  stepsOf(row, side) {
    const { place, value } = row[side];
    return place === undefined ? null : stepsTo(this.trees[side], place, parseExactly(jsonOf(value)));
  }

  /**
   * The other side's last step to what stands there.
   * @param {SideName} side
   * @param {Step[]} steps
   */
  facing(side, steps) {
    return this.#faced.get(JSON.stringify([side, steps]));
  }

  /** @param {Step[]} steps */
  isLoneItem(steps) {
    return this.partings.includes(placeOf(steps));
  }

  /**
   * As it was written, or else as a piece of that.
   * @param {SideName} side
   * @param {Step[]} steps
   */
  at(side, steps) {
    return valueAt(this.written[side], steps) ?? valueAt(this.trees[side], steps) ?? null;
  }

  /**
   * A prediction without its unscored keys: in the gold, they would be scored in every document.
   * @param {Step[]} steps
   * @param {unknown} value
   * @returns {unknown}
   */
  scoredPart(steps, value = this.at("predicted", steps)) {
    if (Array.isArray(value)) return value.map((item, n) => this.scoredPart([...steps, n], item));
    if (!isObject(value)) return value;
    // `as_list` took a lone object for a list of one.
    const inside = Array.isArray(valueAt(this.trees.predicted, steps)) ? [...steps, 0] : steps;
    const entries = Object.entries(value)
      .map(([key, inner]) => ({ key, part: this.scoredPart([...inside, key], inner) }))
      .filter(
        ({ key, part }) =>
          this.#scored.has(JSON.stringify(["predicted", [...inside, key]])) ||
          (!hasValue(part) && this.#isKnownKey(key)),
      );
    return Object.fromEntries(entries.map(({ key, part }) => [key, part]));
  }

  /**
   * A blank has no row to show that its key is scored.
   * @param {string} key
   */
  #isKnownKey(key) {
    const isInPaths = facts.systems[0].paths.some(
      ({ field, path }) => field === this.name && `${path}.`.includes(`.${key}.`),
    );
    return isInPaths || JSON.stringify(this.gold).includes(`${JSON.stringify(key)}:`);
  }

  /**
   * A predicted item goes after the one that faces its nearest paired neighbour.
   * @param {Step[]} steps
   * @returns {Partial<Edit>}
   */
  addition(steps) {
    const [list, index] = [steps.slice(0, -1), Number(steps.at(-1))];
    const earlier = Array.from({ length: index }, (_, n) => [...list, n]);
    const after = earlier
      .map((each) => this.facing("predicted", each))
      .findLast((each) => each !== undefined);
    const item = likeness(this.scoredPart(steps));
    const copies = earlier.filter(
      (each) => this.facing("predicted", each) === undefined && likeness(this.scoredPart(each)) === item,
    );
    return { action: "add", at: [Number(after ?? -1) + 1, index], item: `${copies.length} ${item}` };
  }

  /**
   * @param {Edit} edit
   * @returns {Edit}
   */
  toType(edit) {
    return { ...edit, place: this.name, action: "set", expected: JSON.stringify(this.gold), value: null };
  }

  /**
   * The edit, with the outermost list around it.
   * @param {Edit} edit
   * @param {Step[]} steps
   * @returns {Edit}
   */
  placed(edit, steps) {
    const depth = steps.findIndex((step) => typeof step === "number");
    if (depth < 0 && edit.action === "set") return edit;
    const above = depth < 0 ? steps : steps.slice(0, depth);
    const place = placeOf(above);
    const list = this.#lists.get(place) ?? {
      written: JSON.stringify(valueAt(this.written.expected, above) ?? null),
      // `unique` and `nulls` leave gaps among the pieces of a text.
      items: JSON.stringify(
        valueAt(this.trees.expected, above) ?? null,
        (_, item) => item ?? (item === null ? null : GAP),
      ),
    };
    this.#lists.set(place, list);
    if (!facts.hasRightValues && list.written !== list.items) return this.toType(edit);
    const repeats = edit.action === "add" ? [] : this.#repeats(steps);
    return { ...edit, repeats, list: { place, ...list, steps: steps.slice(above.length) } };
  }

  /**
   * The copies of a gold item that `unique` kept out of the rows. One would take its place.
   * @param {Step[]} steps
   */
  #repeats(steps) {
    const [list, own] = [steps.slice(0, -1), valueAt(this.trees.expected, steps)];
    const items = valueAt(this.trees.expected, list);
    if (!Array.isArray(items) || !hasValue(own) || !facts.hasRightValues) return [];
    /** @param {number} n */
    const isHidden = (n) => !this.#scored.has(JSON.stringify(["expected", [...list, n]]));
    return items.flatMap((item, n) => (isHidden(n) && likeness(item) === likeness(own) ? [n] : []));
  }
}

export const GAP = "\0gap";

/**
 * @param {unknown} value
 * @returns {boolean}
 */
export function hasValue(value) {
  if (Array.isArray(value) || isObject(value)) return Object.values(value).some(hasValue);
  return typeof value === "string" ? value.trim() !== "" : value !== null && value !== undefined;
}
