// A document's source: its text with values found in it, or a link to its file.
import { el, fill } from "./dom.js";
import { finder } from "./finder.js";
import { sourceOf } from "./held.js";
import { textOf } from "./json.js";
import { facts, t } from "./words.js";

const CONTEXT = 60; // characters on each side of an excerpt

/** @type {WeakMap<Row, boolean>} */
const unsourced = new WeakMap();

/**
 * Whether a wrong or spurious text is nowhere in the source.
 * @param {Row} row
 */
export function isUnsourced(row) {
  const { doc, verdict, predicted } = row;
  const isText = ["wrong", "spurious"].includes(verdict) && typeof predicted.value === "string";
  if (!doc || !isText || sourceOf(doc) === null) return false;
  if (!unsourced.has(row)) unsourced.set(row, finderOf(doc)(predicted.value)?.length === 0);
  return unsourced.get(row);
}

/** @param {Row} row */
export function sourceFlag(row) {
  return isUnsourced(row) && el("span", { class: "flag" }, t("not in the source"));
}

/** @type {{ doc: Doc | null, find: ReturnType<typeof finder> }} */
let lastFinder = { doc: null, find: () => [] };

/** @param {Doc} doc */
function finderOf(doc) {
  if (lastFinder.doc !== doc) lastFinder = { doc, find: finder(sourceOf(doc) ?? "") };
  return lastFinder.find;
}

/**
 * The words around the expected value, or else around the predicted one.
 * @param {Row} row
 */
export function excerpt({ doc, expected, predicted }) {
  const source = doc && sourceOf(doc);
  if (!doc || !source) return null;
  const [span] = [expected, predicted].flatMap(({ value }) => finderOf(doc)(value) ?? []);
  if (!span || span[1] - span[0] > 4 * CONTEXT) return null;
  const [start, end] = span;
  const before =
    start > CONTEXT
      ? source.slice(start - CONTEXT, start).replace(/^\S{0,15}\s/, "… ")
      : source.slice(0, start);
  const after = source.slice(end, end + CONTEXT);
  const rest = end + CONTEXT < source.length ? after.replace(/\s\S{0,15}$/, " …") : after;
  return el("span", { class: "excerpt", dir: "auto" }, before, el("b", {}, source.slice(start, end)), rest);
}

/**
 * @param {Doc} doc
 * @param {Row[]} rows
 */
export function sourcePanel(doc, rows) {
  const source = sourceOf(doc);
  if (source === null) return null;
  const text = el("div", { class: "source-text", dir: "auto", tabindex: "0" });
  const search = finderOf(doc);
  /** @param {Value | undefined} value */
  const find = (value) => search(value) ?? [];
  // A later kind paints over an earlier one.
  const kinds = ["", "right", "predicted", "expected", "current"];
  const painted = new Uint8Array(source.length);
  /** @type {Map<string, [Value | undefined, number]>} */
  const values = new Map();
  for (const { verdict, expected, predicted } of rows) {
    values.set(`${verdict === "right"} ${textOf(expected.value)}`, [
      expected.value,
      verdict === "right" ? 1 : 3,
    ]);
    if (verdict !== "right") values.set(`predicted ${textOf(predicted.value)}`, [predicted.value, 2]);
  }
  for (const [value, kind] of [...values.values()].sort((a, b) => a[1] - b[1])) {
    for (const span of find(value)) painted.fill(kind, ...span);
  }

  /** @param {Row} [row] the one under the cursor */
  const point = (row) => {
    const paint = painted.slice();
    const spans = row
      ? [find(row.expected.value), find(row.predicted.value)].find((found) => found.length)
      : [];
    for (const span of spans ?? []) paint.fill(4, ...span);
    /** @type {Child[]} */
    const pieces = [];
    for (let start = 0, end = 1; end <= source.length; end++) {
      if (paint[end] === paint[start]) continue;
      const piece = source.slice(start, end);
      pieces.push(paint[start] ? el("mark", { class: kinds[paint[start]] }, piece) : piece);
      start = end;
    }
    const mark = fill(text, pieces).querySelector("mark.current");
    if (mark instanceof HTMLElement) text.scrollTop = mark.offsetTop - text.clientHeight / 3;
  };

  point();
  const legend = el(
    "p",
    { class: "legend" },
    el("mark", { class: "right" }, t("right")),
    el("mark", { class: "expected" }, t("expected, not matched")),
    el("mark", { class: "predicted" }, t("predicted, not matched")),
  );
  return { point, element: el("aside", { class: "panel source" }, el("h2", {}, t("Source")), legend, text) };
}

/** @param {Doc} doc */
export function sourceLink(doc) {
  // An id may name a subfolder, but never climb out of the pattern's own.
  const parts = doc.id
    .replace(/\p{Cs}/gu, "\ufffd")
    .split("/")
    .map(encodeURIComponent);
  if (!facts.sourceLink || /^\.+$/.test(doc.id)) return null;
  const name = parts.join(parts.some((part) => /^\.*$/.test(part)) ? "%2F" : "/");
  const href = facts.sourceLink.replaceAll("{id}", () => name);
  return el("a", { class: "button", href, target: "_blank", rel: "noopener" }, t("Open the source"));
}
