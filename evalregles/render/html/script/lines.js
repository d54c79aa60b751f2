// Decisions as the lines of a decisions file.
import { isObject, parseExactly } from "./json.js";
import { GAP } from "./paired-field.js";
import { putAt, valueAt } from "./places.js";

const REMOVED = Symbol("removed");

/**
 * @param {Decision[]} all
 * @param {string} name
 */
export function decisionsFile(all, name) {
  /** @type {object[]} */
  const lines = [];
  /** @param {string} date */
  const signed = (date) => ({ by: name, date });
  /** @type {Map<string, { edit: Edit, date: string }[]>} */
  const byList = new Map();
  for (const decision of all) {
    if ("edit" in decision) {
      const { id, place, list } = decision.edit;
      const key = JSON.stringify([id, list?.place ?? place]);
      byList.set(key, [...(byList.get(key) ?? []), decision]);
      continue;
    }
    const { type, id, path, expected, predicted } = decision.pair;
    const values = { expected: parseExactly(expected), predicted: parseExactly(predicted) };
    const where = { type: type ?? undefined, id: id ?? undefined, path };
    lines.push({ ...where, ...values, verdict: decision.verdict, ...signed(decision.date) });
  }
  for (const group of byList.values()) {
    const edits = group.map(({ edit }) => edit);
    const { date } = group[group.length - 1];
    for (const line of corrections(edits)) lines.push({ ...line, ...signed(date) });
  }
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

/**
 * Once an item comes or goes, indexes move, so one line gives the whole list with all its edits.
 * @param {Edit[]} edits
 */
function corrections(edits) {
  const { id, list } = edits[0];
  if (
    !list ||
    (list.written === list.items && edits.every((edit) => edit.action === "set" && !edit.repeats?.length))
  ) {
    return edits.map(({ place, expected, value }) => ({
      id,
      place,
      expected: parseExactly(expected),
      corrected: parseExactly(value ?? "null"),
    }));
  }
  const root = [parseExactly(list.items)];
  /** @type {Map<unknown, Edit[]>} */
  const additions = new Map();
  for (const edit of edits) {
    const steps = [0, ...(edit.list?.steps ?? [])];
    if (edit.action === "add") {
      // A lone value or a blank text may stand where the scorer saw a list.
      if (!Array.isArray(valueAt(root, steps))) putAt(root, steps, []);
      const items = valueAt(root, steps);
      additions.set(items, [...(additions.get(items) ?? []), edit]);
    } else {
      putAt(root, steps, edit.action === "remove" ? REMOVED : parseExactly(edit.value ?? "null"));
      for (const n of edit.repeats ?? []) putAt(root, [...steps.slice(0, -1), n], REMOVED);
    }
  }
  return [
    { id, place: list.place, expected: parseExactly(list.written), corrected: rebuilt(root[0], additions) },
  ];
}

/**
 * @param {unknown} value
 * @param {Map<unknown, Edit[]>} additions by list
 * @returns {unknown}
 */
function rebuilt(value, additions) {
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, rebuilt(inner, additions)]));
  }
  if (!Array.isArray(value)) return value;
  const kept = value.map((item, n) => ({ at: [n, Infinity], item: rebuilt(item, additions) }));
  const added = (additions.get(value) ?? []).map(({ at = [0, 0], value: item }) => ({
    at,
    item: parseExactly(item ?? "null"),
  }));
  return [...kept, ...added]
    .filter(({ item }) => item !== REMOVED && item !== GAP)
    .sort((a, b) => a.at[0] - b.at[0] || a.at[1] - b.at[1])
    .map(({ item }) => item);
}
