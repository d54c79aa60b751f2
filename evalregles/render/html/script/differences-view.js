// The list of differences.
import { addressOf, addressWith, go } from "./address.js";
import { card } from "./card.js";
import { firstOnPage, holdingNotice, PAGE_SIZE, pager } from "./controls.js";
import { awaitsDecision, moveToRow, setListing } from "./cursor.js";
import { decisions } from "./decisions.js";
import { differenceMenus } from "./difference-menus.js";
import { el, fill } from "./dom.js";
import { filtered, listIn, trueCount } from "./filters.js";
import { holdsAll } from "./held.js";
import { facts, t } from "./words.js";

/** @returns {View} */
export function differencesView() {
  const controls = differenceMenus();
  const [status, list] = [el("p", { class: "status", role: "status" }), el("div", { class: "cards" })];
  const filters = el(
    "div",
    { class: "filters", role: "search" },
    ...controls.map((control) => control.element),
  );
  /** @type {Map<string, Row>} Back finds the cursor where it was. */
  const cursors = new Map();

  return {
    tab: "differences",
    element: el("div", {}, el("h1", {}, t("Differences")), holdingNotice(), filters, status, list),
    show(query) {
      const resumes = query.has("resume");
      query.delete("resume");
      for (const control of controls) control.show(query);
      const matching = filtered(listIn(query), query);
      const rows = matching.filter((row, n) => !repeatsFailure(row, matching[n - 1]));
      const first = firstOnPage(query, rows.length);
      const onPage = rows.slice(first, first + PAGE_SIZE);
      fill(status, summary(matching, query));
      fill(list, [...onPage.map(card), pager(first, rows.length)]);
      const remembered = onPage.find((row) => row === cursors.get(location.hash));
      setListing(
        {
          rows,
          reveal: (position) =>
            go(addressWith({ page: Math.floor(position / PAGE_SIZE) + 1, resume: null }), true),
          onMove: (row) => cursors.set(location.hash, row),
        },
        remembered ? rows.indexOf(remembered) : first,
      );
      // After a reload, the review goes on where it was left.
      const wanted = resumes
        ? rows.find(awaitsDecision)
        : (remembered ?? (decisions.size > 0 && onPage.find(awaitsDecision)));
      if (wanted && (resumes || wanted !== onPage[0]) && !filters.contains(document.activeElement))
        moveToRow(wanted);
    },
  };
}

/**
 * A failed document takes one card, however many values it loses.
 * @param {Row} row
 * @param {Row | undefined} previous
 */
function repeatsFailure(row, previous) {
  return row.verdict === "failed" && previous?.doc === row.doc && previous.run === row.run;
}

/**
 * @param {Row[]} rows
 * @param {URLSearchParams} query
 * @returns {Child[]}
 */
function summary(rows, query) {
  const counts = { n: rows.length, documents: new Set(rows.map((row) => row.doc)).size };
  const all = trueCount(query);
  const failed = rows.filter((row) => row.verdict === "failed").length;
  let text = t("{n:difference|differences} in {documents:document|documents}", counts);
  if (query.get("list") === "rulings") {
    text = t("{n} of {all:ruling|rulings} by judges", { n: rows.length, all: facts.rulingCount });
  } else if (all !== null && all > rows.length) {
    text = t("{all:difference|differences}, of which this page holds {n}", { all, n: rows.length });
  } else if (all === null && !holdsAll() && facts.hasEveryDocument) {
    text = t("{n:difference|differences} among the documents that this page holds", counts);
  } else if (!rows.length) {
    text = t("No difference");
  }
  const isFiltered = [...query.keys()].some((name) => !["page", "system", "list"].includes(name));
  const cleared = addressOf("differences", { system: query.get("system"), list: query.get("list") });
  return [
    el("b", {}, text),
    failed > 0 && el("span", {}, t("{n:is|are} in failed documents", { n: failed })),
    query.has("cell") && el("span", {}, t("in one cell of a confusion table")),
    isFiltered && el("a", { href: cleared }, t("Clear the filters")),
  ];
}
