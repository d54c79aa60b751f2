// Filters and paging, which the lists share. Each control only changes the address.
import { addressWith, currentAddress, go } from "./address.js";
import { el, fill } from "./dom.js";
import { documents, holdsAll } from "./held.js";
import { facts, t } from "./words.js";

export const PAGE_SIZE = 50;

/** @typedef {{ label: string, sets: Record<string, string | null> }} Choice */
/** @typedef {{ element: HTMLElement, show(query: URLSearchParams): void }} Control */

/**
 * @param {string} name
 * @param {[value: string | number | null, label: string][]} options
 * @returns {Choice[]}
 */
export function choicesFor(name, options) {
  return options.map(([value, label]) => ({
    label,
    sets: { [name]: value === null ? null : String(value) },
  }));
}

/**
 * It hides while there is nothing to choose.
 * @param {string} name
 * @param {string} label
 * @param {(query: URLSearchParams) => Choice[]} choicesOf the first is the default
 * @returns {Control}
 */
export function menu(name, label, choicesOf) {
  /** @type {Choice[]} */
  let choices = [];
  const select = el("select", {
    name,
    change: () => go(addressWith({ ...choices[select.selectedIndex].sets, page: null })),
  });
  const element = el("label", {}, el("span", {}, label), select);
  return {
    element,
    show(query) {
      choices = choicesOf(query);
      element.hidden = choices.length < 2;
      fill(
        select,
        choices.map((choice) => el("option", {}, choice.label)),
      );
      const chosen = choices.findIndex(({ sets }) =>
        Object.entries(sets).every(([key, value]) => query.get(key) === value),
      );
      select.selectedIndex = Math.max(chosen, 0);
      element.classList.toggle("is-set", chosen > 0);
    },
  };
}

/**
 * @param {string} placeholder
 * @returns {Control}
 */
export function searchBox(placeholder) {
  const input = el("input", {
    type: "search",
    name: "text",
    placeholder,
    autocomplete: "off",
    "aria-keyshortcuts": "/",
    // One search is one step back, however many letters it has.
    input: () =>
      go(addressWith({ text: input.value || null, page: null }), currentAddress().query.has("text")),
  });
  return {
    element: el("label", { class: "search" }, el("span", {}, t("Search")), input),
    show(query) {
      if (input.value !== (query.get("text") ?? "")) input.value = query.get("text") ?? "";
    },
  };
}

export function typeMenu() {
  const types = [...new Set(facts.fields.map(([type]) => type ?? ""))];
  const options =
    types.length > 1 ? types.map((type) => /** @type {[string, string]} */ ([type, type || "–"])) : [];
  const choices = choicesFor("type", [[null, t("All")], ...options]);
  return menu("type", t("Type"), () => choices);
}

export function sliceMenu() {
  return menu("slice", t("Slice"), () => choicesFor("slice", [[null, t("All")], ...facts.slices.entries()]));
}

export function systemMenu() {
  const choices = facts.systems.map(({ name }, n) => ({
    label: name,
    sets: { system: String(n), run: null },
  }));
  const element = menu("system", t("System"), () => choices);
  return {
    ...element,
    /** @param {URLSearchParams} query */
    show: (query) => element.show(new URLSearchParams({ system: String(systemIn(query)) })),
  };
}

/**
 * Of a comparison, the first candidate by default.
 * @param {URLSearchParams} query
 */
export function systemIn(query) {
  const system = Number(query.get("system") ?? 1);
  return system in facts.systems ? system : 0;
}

/**
 * @param {URLSearchParams} query
 * @param {number} count
 */
export function firstOnPage(query, count) {
  const page = Math.min(Math.floor(Number(query.get("page"))) || 1, Math.ceil(count / PAGE_SIZE));
  return Math.max(page - 1, 0) * PAGE_SIZE;
}

/**
 * @param {number} first
 * @param {number} count
 */
export function pager(first, count) {
  const [page, pages] = [first / PAGE_SIZE + 1, Math.ceil(count / PAGE_SIZE)];
  /** @type {(to: number, label: string) => HTMLElement} */
  const link = (to, label) =>
    el("a", { class: "button", href: to >= 1 && to <= pages && addressWith({ page: to }) }, label);
  return (
    pages > 1 &&
    el(
      "nav",
      { class: "pager", "aria-label": t("Pages") },
      link(page - 1, t("Previous page")),
      el("span", {}, t("Page {page} of {pages}", { page, pages })),
      link(page + 1, t("Next page")),
    )
  );
}

export function holdingNotice() {
  if (holdsAll()) return null;
  const counts = { held: documents.size, all: facts.documentCount };
  const text = facts.hasEveryDocument
    ? t(
        "This page holds {held} of the {all} documents: the worst, and a random sample. The overview counts them all.",
        counts,
      )
    : t(
        "This report was loaded from JSON, which has only the documents with errors: the page holds {held} of {all}.",
        counts,
      );
  return el("p", { class: "notice" }, text);
}
