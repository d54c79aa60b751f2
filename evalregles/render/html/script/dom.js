// Elements are built from nodes and texts alone, so users' text can never become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | null | undefined | ((event: Event) => void)>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value || value === "") element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/**
 * @template {HTMLElement} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) {
    if (child) parent.append(typeof child === "string" ? visible(child) : child);
  }
  return parent;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Controls and direction overrides would act on the text around them, and the others would not show.
 * @param {string} text
 */
function visible(text) {
  return text.replace(
    /(?![\n\t]|\r\n)[\p{Cc}\p{Cs}\u200b\u2028-\u202e\u2060\u2066-\u2069\ufeff]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

let toastTimer = 0;

/** @param {string} text */
export function announce(text) {
  clearTimeout(toastTimer);
  fill(byId("said"), [text]);
  toastTimer = setTimeout(() => fill(byId("said"), []), 4000);
}
