// The decisions made on this report, kept in the browser where it allows that.
import { subjectOf } from "./subjects.js";
import { facts } from "./words.js";

/** @type {Map<string, Decision>} */
export const decisions = new Map();
export const reviewer = { name: "", isKept: true };

/** @type {{ row: Row | null, before: [string, Decision | undefined][] }[]} */
const undoable = [];

const storageKey = () => `evalregles:${facts.key}`;

export function restoreDecisions() {
  readStorage();
  try {
    localStorage.setItem("evalregles", "");
    localStorage.removeItem("evalregles");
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

/** @param {Row} row */
function keysOf(row) {
  const { pair, edit } = subjectOf(row);
  const added = edit?.action === "add" ? [edit.value, edit.copy] : [];
  return {
    ruling: pair && JSON.stringify([pair.type, pair.id, pair.path, pair.expected, pair.predicted]),
    correction: edit && JSON.stringify({ id: edit.id, place: edit.place, added }),
  };
}

/** @param {Row} row */
export function decisionOn(row) {
  if (!decisions.size) return undefined;
  const { ruling, correction } = keysOf(row);
  return decisions.get(correction ?? "") ?? decisions.get(ruling ?? "");
}

/**
 * It replaces what was decided on that row.
 * @param {Row} row
 * @param {{ pair: Pair, verdict: "same" | "different" } | { edit: Edit }} decision
 */
export function decide(row, decision) {
  const { ruling, correction } = keysOf(row);
  const key = ("edit" in decision ? correction : ruling) ?? "";
  const date = new Date().toLocaleDateString("sv"); // the reviewer's own day, in ISO order
  change(row, [
    [ruling ?? "", undefined],
    [correction ?? "", undefined],
    [key, { ...decision, date }],
  ]);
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
