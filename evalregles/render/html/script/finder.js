// Finding a value in a source text, as whole words.
import { textOf } from "./json.js";
import { folded } from "./words.js";

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
// A number keeps its marks, and a script that has no spaces may be cut anywhere.
const WORD = new RegExp(
  String.raw`\p{N}+(?:[.,]\p{N}+)*|[${UNSPACED}]\p{M}*|(?:(?![${UNSPACED}])[\p{L}\p{M}])+`,
  "gu",
);

/** @type {Map<string, string>} */
const foldedWords = new Map();

/** @param {string} word */
function plain(word) {
  const known = foldedWords.get(word) ?? folded(word).replaceAll(",", ".");
  foldedWords.set(word, known);
  return known;
}

/**
 * Words are joined with nothing between them, so that a line break or a hyphen hides no value.
 * @param {string} source
 * @returns {(value: Value | undefined) => Span[] | null} null for a value that has no word to look for
 */
export function finder(source) {
  /** @type {Map<number, number>} From a position among the letters to one in the source. */
  const starts = new Map();
  /** @type {Map<number, number>} */
  const ends = new Map();
  let letters = "";
  for (const { 0: word, index } of source.matchAll(WORD)) {
    starts.set(letters.length, index);
    letters += plain(word);
    ends.set(letters.length, index + word.length);
  }
  return (value) => {
    const wanted = (textOf(value).match(WORD) ?? []).map(plain).join("");
    if (!wanted) return null;
    /** @type {Span[]} */
    const spans = [];
    for (let n = letters.indexOf(wanted); n >= 0; n = letters.indexOf(wanted, n + 1)) {
      const [start, end] = [starts.get(n), ends.get(n + wanted.length)];
      if (start !== undefined && end !== undefined) spans.push([start, end]);
    }
    return spans;
  };
}
