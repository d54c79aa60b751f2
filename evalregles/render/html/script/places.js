// Places such as `lines[2].price`, and the values that stand there.
import { isObject } from "./json.js";

/**
 * @param {unknown} tree
 * @param {Step[]} steps
 * @returns {unknown}
 */
export function valueAt(tree, steps) {
  let value = tree;
  for (const step of steps) {
    const holder = /** @type {Record<Step, unknown>} */ (value);
    value =
      (isObject(value) || Array.isArray(value)) && Object.hasOwn(holder, step) ? holder[step] : undefined;
  }
  return value;
}

/**
 * @param {unknown} tree
 * @param {Step[]} steps
 * @param {unknown} value
 */
export function putAt(tree, steps, value) {
  const holder = valueAt(tree, steps.slice(0, -1));
  // Assigning would lose a key named `__proto__`.
  const property = { value, enumerable: true, writable: true, configurable: true };
  if (typeof holder === "object" && holder) Object.defineProperty(holder, steps[steps.length - 1], property);
}

/** @param {Step[]} steps */
export function placeOf(steps) {
  return steps.map((step, n) => (typeof step === "number" ? `[${step}]` : n ? `.${step}` : step)).join("");
}

/**
 * Where `split` or `as_list` made a list, the tree gets that list too. Null inside `$any`.
 * @param {unknown} tree
 * @param {string} place
 * @param {unknown} leaf the row's own value
 * @returns {Step[] | null}
 */
export function stepsTo(tree, place, leaf) {
  /** @type {Step[]} */
  const steps = [];
  for (let rest = `.${place}`; rest; ) {
    const value = valueAt(tree, steps);
    const index = /^\[(\d+)\]/.exec(rest);
    if (isObject(value) && Object.hasOwn(value, "$any")) return null;
    if (index) {
      if (!Array.isArray(value)) putAt(tree, steps, isObject(value) ? [value] : []);
      steps.push(Number(index[1]));
      rest = rest.slice(index[0].length);
      if (!rest && valueAt(tree, steps) === undefined) putAt(tree, steps, leaf);
    } else if (isObject(value)) {
      const key = keyAt(value, rest.slice(1));
      steps.push(key);
      rest = rest.slice(1 + key.length);
    } else {
      return null;
    }
  }
  return steps;
}

/**
 * Names may hold dots, so it is the longest that the object has. Otherwise the object omits it.
 * @param {Record<string, unknown>} object
 * @param {string} rest
 */
function keyAt(object, rest) {
  const ends = [...rest.matchAll(/[.[]|$/g)].map((match) => match.index).reverse();
  return ends.map((end) => rest.slice(0, end)).find((key) => Object.hasOwn(object, key)) ?? rest;
}
