// A value on the page, with its marks.
import { el, fill } from "./dom.js";
import { textOf } from "./json.js";
import { facts, t } from "./words.js";

const AROUND = 70; // characters kept on each side of a mark
const LONGEST_PIECE = 500;

/**
 * @param {Side} side
 * @param {Side} [facing] quotes tell the text "12" from the number 12 that it faces
 */
export function drawValue(side, facing) {
  const { value, marks = [], compared } = side;
  if (value === undefined || value === null) {
    return el("span", { class: "nothing" }, side.place === undefined ? t("nothing") : "null");
  }
  if (facts.isRedacted) return el("span", { class: "nothing" }, t("[redacted]"));
  const isText = typeof value === "string";
  const isQuoted = isText && (value.trim() !== value || !value || Array.isArray(facing?.value));
  const shown = markedText(textOf(value), compared === undefined ? marks : []);
  shown.className = isText ? (isQuoted ? "text quoted" : "text") : "text literal";
  if (compared === undefined) return shown;
  return el(
    "span",
    {},
    shown,
    el("span", { class: "compared" }, t("compared as"), " ", markedText(compared, marks)),
  );
}

/**
 * A long text opens at its marks.
 * @param {string} text
 * @param {Span[]} marks counted in code points, as Python does
 */
function markedText(text, marks) {
  const characters = /[\ud800-\udfff]/.test(text) ? [...text] : text;
  /** @type {(start: number, end?: number) => string} */
  const slice = (start, end) => [characters.slice(start, end)].flat().join("");
  const element = el("span", { dir: "auto", class: "text" });

  /** @param {boolean} isWhole */
  function draw(isWhole) {
    /** @type {(piece: string, head: number, tail: number) => Child[]} */
    const cut = (piece, head, tail) =>
      isWhole || piece.length <= head + tail + AROUND
        ? [piece]
        : [piece.slice(0, head), opener(), piece.slice(piece.length - tail)];
    /** @type {Child[]} */
    const pieces = [];
    let position = 0;
    for (const [start, end] of marks) {
      pieces.push(...cut(slice(position, start), position ? AROUND : 0, AROUND));
      pieces.push(el("mark", {}, ...cut(slice(start, end), LONGEST_PIECE, 0)));
      position = end;
    }
    fill(element, [...pieces, ...cut(slice(position), marks.length ? AROUND : LONGEST_PIECE, 0)]);
  }

  function opener() {
    return el(
      "button",
      { class: "ellipsis", "aria-label": t("Show the whole text"), click: () => draw(true) },
      "…",
    );
  }

  draw(false);
  return element;
}
