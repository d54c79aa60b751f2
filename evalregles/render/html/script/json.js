// JSON whose numbers stay as they were written, since a decision must quote them exactly.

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
