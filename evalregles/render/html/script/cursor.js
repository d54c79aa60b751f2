// The difference that the keys act on, in whichever view lists some.
import { decisionOn } from "./decisions.js";
import { el, fill } from "./dom.js";
import { parseExactly, toValue } from "./json.js";
import { subjectOf } from "./subjects.js";
import { drawValue } from "./values.js";
import { t } from "./words.js";

/**
 * @typedef {object} Listing
 * @property {Row[]} rows all of them, drawn or not
 * @property {(position: number) => void} [reveal] draws the page that has this one
 * @property {(row: Row) => void} [onMove]
 */

/** @type {Listing} */
let listing = { rows: [] };
let cursorAt = 0;
/** @type {Map<Row, { element: HTMLElement, state: HTMLElement }>} */
const drawn = new Map();

export function currentRow() {
  return /** @type {Row | undefined} */ (listing.rows[cursorAt]);
}

export function clearCursor() {
  drawn.clear();
  setListing({ rows: [] }, 0);
}

/**
 * @param {Listing} next
 * @param {number} position
 */
export function setListing(next, position) {
  listing = next;
  cursorAt = position;
  showDecisions();
  showCursor();
}

/**
 * Lets a drawn difference take the cursor, and show what was decided on it.
 * @param {Row} row
 * @param {HTMLElement} element
 * @param {HTMLElement} holder where the decision goes
 */
export function selectable(row, element, holder = element) {
  const state = holder.appendChild(el("span", { class: "decision" }));
  drawn.set(row, { element, state });
  element.tabIndex = -1;
  element.classList.add("selectable");
  element.addEventListener("focusin", () => {
    if (currentRow() !== row) moveToRow(row, false);
  });
  return element;
}

/**
 * @param {Row} row
 * @param {boolean} takesFocus
 */
export function moveToRow(row, takesFocus = true) {
  moveCursor(listing.rows.indexOf(row), takesFocus);
}

/** @param {number} by */
export function stepCursor(by) {
  moveCursor(cursorAt + by);
}

/** @returns whether there is one after the cursor that awaits a decision */
export function moveToUndecided() {
  const next = listing.rows.findIndex((row, n) => n > cursorAt && awaitsDecision(row));
  moveCursor(next);
  return next >= 0;
}

/** @param {Row} row */
export function awaitsDecision(row) {
  const { pair, edit } = subjectOf(row);
  return Boolean(pair ?? edit) && !decisionOn(row);
}

/**
 * @param {number} position
 * @param {boolean} takesFocus
 */
function moveCursor(position, takesFocus = true) {
  const row = listing.rows[position];
  if (!row) return;
  if (!drawn.has(row)) listing.reveal?.(position);
  cursorAt = position;
  showCursor();
  if (!takesFocus) return;
  drawn.get(row)?.element.focus({ preventScroll: true });
  drawn.get(row)?.element.scrollIntoView({ block: "nearest" });
}

function showCursor() {
  const current = currentRow();
  for (const [row, { element }] of drawn) element.ariaCurrent = row === current ? "true" : null;
  if (current) listing.onMove?.(current);
  dispatchEvent(new Event("moved"));
}

export function showDecisions() {
  for (const [row, { element, state }] of drawn) {
    const decision = decisionOn(row);
    element.dataset.decision = !decision ? "" : "edit" in decision ? "corrected" : decision.verdict;
    fill(state, decision ? describe(decision) : []);
  }
}

/**
 * @param {Decision} decision
 * @returns {Child[]}
 */
export function describe(decision) {
  if (decision.by) return [t("Real error, says {name}", { name: decision.by })];
  if ("pair" in decision) return [decision.verdict === "same" ? t("Same") : t("Real error")];
  const { action, value } = decision.edit;
  if (action !== "set") return [action === "add" ? t("Added to the gold") : t("Removed from the gold")];
  return [
    t("The gold becomes"),
    " ",
    drawValue({ place: "", value: toValue(parseExactly(value ?? "null")) }),
  ];
}
