// The decisions made on this report, kept in the browser where it allows that.
import { parseExactly } from "./json.js";
import { subjectOf } from "./subjects.js";
import { facts } from "./words.js";

/** @type {Map<string, Decision>} */
export const decisions = new Map();
export const reviewer = {
  name: "",
  isKept: true,
  browser: `browser ${Math.random().toString(16).slice(2, 8)}`,
};

/** @type {{ row: Row | null, before: [string, Decision | undefined][] }[]} */
const undoable = [];

const storageKey = () => `evalregles:${facts.key}`;

export function restoreDecisions() {
  readStorage();
  try {
    // It signs for a reviewer who gives no name, so that her later decision replaces her earlier one.
    reviewer.browser = localStorage.getItem("evalregles") ?? reviewer.browser;
    localStorage.setItem("evalregles", reviewer.browser);
  } catch {
    reviewer.isKept = false;
  }
  // Or two tabs would each erase the other's work.
  addEventListener("storage", (event) => event.key === storageKey() && readStorage());
}

function readStorage() {
  try {
    const stored = JSON.parse(localStorage.getItem(storageKey()) ?? '{"name": "", "decisions": []}');
    // A list is stored once, however many of its values are corrected.
    const entries = /** @type {[string, Decision][]} */ (stored.decisions);
    for (const [, decision] of entries) {
      const list = "edit" in decision && decision.edit.list;
      if (list) [list.written, list.items] = [list.written, list.items].map((n) => stored.lists[n]);
    }
    decisions.clear();
    for (const [key, decision] of entries) decisions.set(key, decision);
    reviewer.name = stored.name;
  } catch {
    // There is no storage, or nothing readable in it.
  }
  dispatchEvent(new Event("decided"));
}

export function saveDecisions() {
  /** @type {Map<string, number>} */
  const lists = new Map();
  const entries = JSON.stringify([...decisions], (key, value) => {
    if (key !== "written" && key !== "items") return value;
    return lists.set(value, lists.get(value) ?? lists.size).get(value);
  });
  const rest = JSON.stringify({ name: reviewer.name, lists: [...lists.keys()] });
  try {
    localStorage.setItem(storageKey(), `{"decisions": ${entries}, ${rest.slice(1)}`);
    reviewer.isKept = true;
  } catch {
    reviewer.isKept = false;
  }
  dispatchEvent(new Event("decided"));
}

/** @param {Pair} pair */
function keyOf({ type, id, path, expected, predicted }) {
  return JSON.stringify([type, id, path, ...[expected, predicted].map((json) => parseExactly(json))]);
}

/** @param {Row} row */
function keysOf(row) {
  const { pair, edit } = subjectOf(row);
  return {
    ruling: pair ? keyOf(pair) : "",
    correction: edit ? JSON.stringify({ id: edit.id, place: edit.place, item: edit.item }) : "",
    origin: JSON.stringify([row.doc?.id, row.run, row.expected.place, row.predicted.place]),
  };
}

/** @type {Map<string, string> | undefined} */
let confirmers;

/**
 * That of this review, or else what the report was scored with.
 * @param {Row} row
 * @returns {Decision | undefined}
 */
export function decisionOn(row) {
  if (!decisions.size && !facts.confirmed.length) return undefined;
  const { ruling, correction, origin } = keysOf(row);
  const made = [correction, ruling].flatMap((key) => decisions.get(key) ?? []);
  const { pair } = subjectOf(row);
  if (made.length || !pair) return made.find((decision) => decision.origin === origin) ?? made[0];
  confirmers ??= new Map(facts.confirmed.map((each) => [keyOf(each), each.by ?? ""]));
  const wider = [row.doc?.id ?? null, null].flatMap((id) =>
    [pair.type, null].map((type) => ({ ...pair, id, type })),
  );
  const by = wider.map((each) => confirmers?.get(keyOf(each))).find((name) => name !== undefined);
  return by === undefined ? undefined : { pair, verdict: "different", date: "", by };
}

/**
 * It replaces what was decided on that very row. A decision that reaches it from another row stays.
 * @param {Row} row
 * @param {{ pair: Pair, verdict: "same" | "different" } | { edit: Edit }} decision
 */
export function decide(row, decision) {
  const { ruling, correction, origin } = keysOf(row);
  const [key, otherKey] = "edit" in decision ? [correction, ruling] : [ruling, correction];
  const date = new Date().toLocaleDateString("sv"); // the reviewer's own day, in ISO order
  /** @type {[string, Decision | undefined][]} */
  const changes = [[key, { ...decision, date, origin }]];
  if (decisions.get(otherKey)?.origin === origin) changes.push([otherKey, undefined]);
  change(row, changes);
}

/** @param {string[]} keys */
export function withdraw(keys) {
  change(
    null,
    keys.map((key) => [key, undefined]),
  );
}

/**
 * @param {Row | null} row
 * @param {[string, Decision | undefined][]} changes
 */
function change(row, changes) {
  undoable.push({ row, before: changes.map(([key]) => [key, decisions.get(key)]) });
  applyChanges(changes);
}

/** @param {[string, Decision | undefined][]} changes */
function applyChanges(changes) {
  for (const [key, decision] of changes) {
    if (decision) decisions.set(key, decision);
    else decisions.delete(key);
  }
  saveDecisions();
}

export function canUndo() {
  return undoable.length > 0;
}

/** @returns the row of the decision that it takes back */
export function undo() {
  const last = undoable.pop();
  if (last) applyChanges(last.before);
  return last?.row;
}
