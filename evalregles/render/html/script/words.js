// Wording, with the templates of `base/language.py`. Python gives the French of those used here.
import { byId } from "./dom.js";

/** @type {{ words: Record<string, string>, facts: Facts }} */
const given = JSON.parse(byId("data").textContent ?? "");
const language = document.documentElement.lang;

export const facts = given.facts;

/**
 * @param {string} template
 * @param {Record<string, string | number>} values
 */
export function t(template, values = {}) {
  return (given.words[template] ?? template).replace(
    /\{(\w+)(?::(~?)(.*?)\|(.*?))?\}/g,
    (_, name, bare, one, many) => {
      const value = values[name];
      if (typeof value === "string") return value;
      if (one === undefined) return number(value);
      const word = value === 1 || (value === 0 && language === "fr") ? one : many;
      return bare ? word : `${number(value)} ${word}`;
    },
  );
}

/** @param {number} count */
export function number(count) {
  return count.toLocaleString(language);
}

/**
 * Only a perfect score may read 100%, and only a null one 0%.
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  if (!whole) return "–";
  const isEnd = part === 0 || part === whole;
  const ratio = isEnd ? part / whole : Math.min(Math.max(part / whole, 0.001), 0.999);
  return ratio.toLocaleString(language, { style: "percent", minimumFractionDigits: isEnd ? 0 : 1 });
}

/** @type {Record<Verdict, string>} */
export const VERDICTS = {
  right: t("right"),
  wrong: t("wrong"),
  missing: t("missing"),
  spurious: t("spurious"),
  failed: t("failed"),
};

/**
 * For searching: without case or accents.
 * @param {string} text
 */
export function folded(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replace(/[œæßς]/g, (letter) => ({ œ: "oe", æ: "ae", ß: "ss", ς: "σ" })[letter] ?? letter);
}
