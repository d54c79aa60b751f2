// The list of documents, the worst first.
import { addressOf } from "./address.js";
import {
  choicesFor,
  firstOnPage,
  holdingNotice,
  menu,
  PAGE_SIZE,
  pager,
  searchBox,
  sliceMenu,
  systemIn,
  systemMenu,
  typeMenu,
} from "./controls.js";
import { el, fill } from "./dom.js";
import { countsOf, documents, holdsAll, runsOf, slicesOf } from "./held.js";
import { facts, folded, number, percent, t } from "./words.js";

/** @typedef {{ doc: Doc, wrong: Row[], causes: string[] }} Entry */

/** @type {Record<string, (entry: Entry, runs: number[]) => boolean>} */
const SHOWN = {
  errors: ({ wrong }) => wrong.length > 0,
  failed: ({ causes }) => causes.length > 0,
  perfect: ({ wrong, causes }) => !wrong.length && !causes.length,
  unstable({ doc }, runs) {
    /** @param {number} run */
    const wrongFields = (run) =>
      new Set(doc.differences.filter((row) => row.run === run).map((row) => row.field));
    return new Set(runs.map((run) => JSON.stringify([...wrongFields(run)]))).size > 1;
  },
};

/** @type {Map<number, Entry[]>} */
const rankings = new Map();

/**
 * Failed documents come after those with errors, since there is nothing to look at in them.
 * @param {number} system
 */
export function worstFirst(system) {
  const runs = runsOf(system);
  const entries =
    rankings.get(system) ??
    [...documents.values()]
      .map((doc) => ({
        doc,
        wrong: doc.differences.filter(
          (row) => row.verdict !== "failed" && facts.runs[row.run].system === system,
        ),
        causes: runs.flatMap((run) => doc.failures.get(run) ?? []),
      }))
      .sort((a, b) => b.wrong.length - a.wrong.length || b.causes.length - a.causes.length);
  rankings.set(system, entries);
  return entries;
}

/** @param {string} id */
export function notHeld(id) {
  return holdsAll()
    ? t("No document that was scored has the id “{id}”.", { id })
    : t("“{id}” is not among the {n:document|documents} that this page holds. It may be one of the others.", {
        id,
        n: documents.size,
      });
}

/** @returns {View} */
export function documentsView() {
  const controls = [
    systemMenu(),
    typeMenu(),
    menu("show", t("Show"), showChoices),
    sliceMenu(),
    searchBox(t("An id")),
  ];
  const [status, list] = [el("p", { class: "status", role: "status" }), el("div")];
  const filters = el(
    "div",
    { class: "filters", role: "search" },
    ...controls.map((control) => control.element),
  );
  return {
    tab: "documents",
    element: el("div", {}, el("h1", {}, t("Documents, worst first")), holdingNotice(), filters, status, list),
    show(query) {
      for (const control of controls) control.show(query);
      const runs = runsOf(systemIn(query));
      const [type, slice, text, show] = ["type", "slice", "text", "show"].map((name) => query.get(name));
      const wanted = folded(text ?? "").trim();
      const entries = worstFirst(systemIn(query)).filter(
        (entry) =>
          (type === null || (entry.doc.type ?? "") === type) &&
          (slice === null || slicesOf(entry.doc).includes(Number(slice))) &&
          (!wanted || folded(entry.doc.id).includes(wanted)) &&
          (show === null || !Object.hasOwn(SHOWN, show) || SHOWN[show](entry, runs)),
      );
      const count = holdsAll()
        ? t("{n:document|documents}", { n: entries.length })
        : t("{n:document|documents} among those that this page holds", { n: entries.length });
      const isLookUp =
        text !== null && !entries.length && [type, slice, show].every((filter) => filter === null);
      fill(status, [el("b", {}, isLookUp ? notHeld(text) : count)]);
      const first = firstOnPage(query, entries.length);
      const onPage = entries.slice(first, first + PAGE_SIZE);
      fill(list, [onPage.length > 0 && documentsTable(onPage, runs), pager(first, entries.length)]);
    },
  };
}

/** @param {URLSearchParams} query */
function showChoices(query) {
  const choices = choicesFor("show", [
    [null, t("All")],
    ["errors", t("With errors")],
    ["failed", t("Failed")],
    ["perfect", t("With no error")],
    ["unstable", t("Unstable over runs")],
  ]);
  return runsOf(systemIn(query)).length > 1 ? choices : choices.slice(0, -1);
}

/**
 * @param {Entry[]} entries
 * @param {number[]} runs
 */
function documentsTable(entries, runs) {
  const headers = [t("Document"), t("Differences"), t("Correct"), "F1", t("Where")];
  const aligns = ["l", "r", "r", "r", "w"];
  const rows = entries.map(({ doc, wrong, causes }) => {
    const { fields, correct, matched, values } = countsOf(doc, runs);
    const run = facts.runs.length > 1 ? (wrong[0]?.run ?? runs[0]) : null;
    const names = [...new Set(wrong.map((row) => row.path))];
    const cells = [
      el("a", { href: addressOf("document", { id: doc.id, run }) }, doc.id),
      wrong.length ? number(wrong.length) : "",
      fields ? `${number(correct)}/${number(fields)}` : "",
      values ? percent(2 * matched, values) : "",
      causes.length
        ? el("span", { class: "bad" }, causes[0])
        : names.length > 0 &&
          el("span", { class: "quiet" }, names.slice(0, 6).join(", "), names.length > 6 && ", …"),
    ];
    return el(
      "tbody",
      {},
      el("tr", {}, ...cells.map((cell, n) => el("td", { class: aligns[n], "data-title": headers[n] }, cell))),
    );
  });
  const head = el(
    "thead",
    {},
    el("tr", {}, ...headers.map((header, n) => el("th", { class: aligns[n], scope: "col" }, header))),
  );
  return el(
    "div",
    { class: "panel" },
    el("div", { class: "room" }, el("table", { class: "needs-36" }, head, ...rows)),
  );
}
