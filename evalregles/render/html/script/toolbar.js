// The bar of review actions, and the keys that do the same.
import { currentRow, moveToRow, moveToUndecided, stepCursor } from "./cursor.js";
import { canUndo, decide, reviewer, undo } from "./decisions.js";
import { announce, el, fill } from "./dom.js";
import { askForValue } from "./editor.js";
import { isInMap, subjectOf } from "./subjects.js";
import { facts, t } from "./words.js";

/** @typedef {{ key: string, label: string, isPossible: (subject: Subject) => unknown, run: (row: Row) => void }} Action */

/** @type {Action[]} */
const ACTIONS = [
  { key: "s", label: t("Same"), isPossible: ({ pair }) => pair, run: (row) => rule(row, "same") },
  { key: "e", label: t("Real error"), isPossible: canDiffer, run: (row) => rule(row, "different") },
  { key: "g", label: t("Gold is wrong"), isPossible: ({ edit }) => edit, run: takePrediction },
  { key: "t", label: t("Type the gold"), isPossible: ({ edit }) => edit, run: typeGold },
  { key: "u", label: t("Undo"), isPossible: canUndo, run: undoLast },
];

/**
 * A null item may face nothing, but no ruling can part null from null.
 * @param {Subject} subject
 */
function canDiffer({ pair }) {
  return pair && pair.expected !== pair.predicted;
}

/**
 * @param {Row} row
 * @param {"same" | "different"} verdict
 */
function rule(row, verdict) {
  const { pair } = subjectOf(row);
  if (pair) record(row, { pair, verdict });
}

/** @param {Row} row */
function takePrediction(row) {
  const { edit } = subjectOf(row);
  if (edit && edit.value !== null && (edit.action !== "set" || edit.value !== edit.expected))
    record(row, { edit });
  else typeGold(row);
}

/** @param {Row} row */
function typeGold(row) {
  const { edit } = subjectOf(row);
  if (!edit) return;
  askForValue(edit, (value) => {
    const action =
      edit.action === "add" ? "add" : edit.action === "remove" && value === "null" ? "remove" : "set";
    record(row, { edit: { ...edit, action, value } });
  });
}

/**
 * @param {Row} row
 * @param {Parameters<typeof decide>[1]} decision
 */
function record(row, decision) {
  decide(row, decision);
  if (!moveToUndecided()) announce(t("That was the last one here. Download your decisions under Review."));
}

function undoLast() {
  const row = undo();
  if (row) moveToRow(row);
}

/** @param {Row} row */
function advice(row) {
  const { pair, edit, whole } = subjectOf(row);
  if (!reviewer.isKept) return t("This browser will not keep your review. Download it before you leave.");
  if (row.verdict === "failed") return t("A failed document has no answer to review.");
  if (whole !== null) return t("This decides the whole of {place}.", { place: whole });
  if (!pair && row.verdict === "wrong") return t("Wrong only because its list must match exactly.");
  if (!pair || edit?.value === null) return t("Here the gold has to be typed whole.");
  if (isInMap(pair.path)) return t("A ruling holds in this document only, for any key with this pair.");
  return pair.id === null
    ? t("A ruling holds wherever this pair meets.")
    : t("A ruling holds in this document only.");
}

export function addToolbar() {
  const note = el("p", { class: "advice" });
  /** @type {(key: string, label: string, run: () => void) => HTMLButtonElement} */
  const button = (key, label, run) =>
    el(
      "button",
      { "aria-keyshortcuts": key, click: run },
      el("kbd", { "aria-hidden": "true" }, key.toUpperCase()),
      label,
    );
  const actions = facts.isRedacted ? [] : ACTIONS;
  const buttons = actions.map(({ key, label, run }) =>
    button(key, label, () => {
      const row = currentRow();
      if (row) run(row);
    }),
  );
  const moves = [
    button("k", t("Previous"), () => stepCursor(-1)),
    button("j", t("Next"), () => stepCursor(1)),
  ];
  const bar = el(
    "div",
    { class: "toolbar", role: "group", "aria-label": t("Review"), hidden: true },
    el("div", { class: "moves" }, ...moves),
    el("div", { class: "choices" }, ...buttons),
    !facts.isRedacted && note,
  );
  document.body.append(bar);

  function update() {
    const row = currentRow();
    bar.hidden = !row;
    if (!row) return;
    for (const [n, { isPossible }] of actions.entries()) buttons[n].disabled = !isPossible(subjectOf(row));
    fill(note, [advice(row)]).classList.toggle("weak", !reviewer.isKept);
  }
  addEventListener("moved", update);
  addEventListener("decided", update);
  addEventListener("keydown", onKey);
}

/**
 * A key presses the visible control that declares it.
 * @param {KeyboardEvent} event
 */
function onKey(event) {
  const target = event.target instanceof Element ? event.target : document.body;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /^[a-z]$/.test(key))) return;
  if (target.closest("dialog")) return;
  if (target.matches("input, select")) {
    if (key === "Escape" || (key === "Enter" && target.matches("input"))) {
      event.preventDefault();
      if (target instanceof HTMLElement) target.blur();
      stepCursor(0);
    }
    return;
  }
  // A key that is held down may move, but never decide.
  if (event.repeat && !"jk".includes(key)) return;
  const opener =
    key === "Enter" && !target.matches("a, button, summary") ? "[aria-current] a.document" : null;
  const control = document.querySelector(opener ?? `[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!(control instanceof HTMLElement) || control.closest("[hidden]")) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.select();
  else control.click();
}
