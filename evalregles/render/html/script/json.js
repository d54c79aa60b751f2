// JSON whose numbers stay as they were written, since a decision must quote them exactly.
import { folded } from "./words.js";

/** @param {string} text */
export function parseExactly(text) {
  return JSON.parse(text, (_, value, context) =>
    typeof value === "number" && context?.source && context.source !== String(value)
      ? (JSON.rawJSON?.(context.source) ?? value)
      : value,
  );
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON?.(value);
}

/**
 * @param {unknown} value
 * @returns {Value}
 */
export function toValue(value) {
  return value === null || typeof value === "string" ? value : [JSON.stringify(value)];
}

/** @param {Value | undefined} value */
export function jsonOf(value) {
  return Array.isArray(value) ? value[0] : JSON.stringify(value ?? null);
}

/** @param {Value | undefined} value */
export function textOf(value) {
  return Array.isArray(value) ? value[0] : (value ?? "");
}

/**
 * The same for two runs' spellings of one value, whatever its case, accents or order of keys.
 * @param {unknown} value
 */
export function likeness(value) {
  /** @type {(key: string, inner: unknown) => unknown} */
  const sorted = (_, inner) =>
    isObject(inner) ? Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)) : inner;
  return folded(JSON.stringify(value ?? null, sorted));
}
