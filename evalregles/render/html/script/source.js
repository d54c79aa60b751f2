// A document's source: its text with values found in it, or a link to its file.
import { el, fill } from "./dom.js";
import { sourceOf } from "./held.js";
import { textOf } from "./json.js";
import { facts, folded, t } from "./words.js";

const CONTEXT = 60; // characters on each side of an excerpt
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/**
 * Letters and digits alone, so that a line break or a hyphen hides no value.
 * @param {string} text
 */
function squeezed(text) {
  return folded(text)
    .replace(/[^\p{L}\p{N}]/gu, "")
    .replaceAll("ς", "σ");
}

/** @type {WeakMap<Doc, string>} */
const squeezedSources = new WeakMap();

/**
 * Whether a predicted text that is not right is nowhere in the source.
 * @param {Row} row
 */
export function isUnsourced({ doc, verdict, predicted }) {
  const source = doc && verdict !== "right" && typeof predicted.value === "string" ? sourceOf(doc) : null;
  if (!doc || source === null) return false;
  if (!squeezedSources.has(doc)) squeezedSources.set(doc, squeezed(source));
  return !squeezedSources.get(doc)?.includes(squeezed(textOf(predicted.value)));
}

/** @param {Row} row */
export function sourceFlag(row) {
  return isUnsourced(row) && el("span", { class: "flag" }, t("not in the source"));
}

/**
 * @param {string} source
 * @returns {(value: Value | undefined) => Span[]} where a value stands in it as whole words
 */
function finder(source) {
  /** @type {number[]} */
  const starts = [];
  /** @type {number[]} */
  const ends = [];
  /** @type {Map<string, string>} */
  const known = new Map();
  let letters = "";
  for (const { 0: character, index } of source.matchAll(/[\p{L}\p{N}]\p{M}*/gu)) {
    const piece = known.get(character) ?? squeezed(character);
    known.set(character, piece);
    letters += piece;
    for (let n = 0; n < piece.length; n++) {
      starts.push(index);
      ends.push(index + character.length);
    }
  }
  /** @param {number} n */
  const isBreak = (n) => ends[n - 1] !== starts[n] || UNSPACED.test(letters.slice(Math.max(n - 1, 0), n + 1));
  return (value) => {
    const wanted = squeezed(textOf(value));
    /** @type {Span[]} */
    const spans = [];
    for (let n = wanted ? letters.indexOf(wanted) : -1; n >= 0; n = letters.indexOf(wanted, n + 1)) {
      if (isBreak(n) && isBreak(n + wanted.length)) spans.push([starts[n], ends[n + wanted.length - 1]]);
    }
    return spans;
  };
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
  const [span] = [...finderOf(doc)(expected.value), ...finderOf(doc)(predicted.value)];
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
  const find = finderOf(doc);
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
