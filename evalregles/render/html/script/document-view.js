// One document: every field, right or wrong, beside its source.
import { addressOf } from "./address.js";
import { moveToRow, setListing } from "./cursor.js";
import { notHeld, worstFirst } from "./documents-view.js";
import { el, fill } from "./dom.js";
import { drawFields } from "./fields.js";
import { countsOf, documents, rightFields, rowsOf, runName, runsOf, slicesOf } from "./held.js";
import { sourceLink, sourcePanel } from "./source.js";
import { facts, number, percent, t } from "./words.js";

const MOST_VALUES = 4000; // past it, right values wait for a click
const MOST_EMPTY = 40;

/** @returns {View} */
export function documentView() {
  const element = el("div");
  return {
    tab: "documents",
    element,
    show(query) {
      const doc = documents.get(query.get("id") ?? "");
      if (!doc) {
        fill(element, [
          el("h1", {}, t("Document")),
          el("p", { class: "notice" }, notHeld(query.get("id") ?? "")),
        ]);
        return;
      }
      const asked = Number(
        query.get("run") ?? doc.differences.find((row) => row.verdict !== "failed")?.run ?? 0,
      );
      const run = asked in facts.runs ? asked : 0;
      const all = inGoldOrder(doc, run);
      const isCut = all.length > MOST_VALUES && !query.has("whole");
      const rows = isCut ? all.filter((row) => row.verdict !== "right").slice(0, MOST_VALUES) : all;
      const { elements, inOrder } = drawFields(rows);
      const source = sourcePanel(doc, rows);
      const cause = doc.failures.get(run);
      const whole = el("a", { href: addressOf("document", { id: doc.id, run, whole: 1 }) }, t("Show them"));
      fill(element, [
        heading(doc, run),
        runTabs(doc, run),
        cause &&
          el(
            "p",
            { class: "notice bad" },
            t("This document failed, so every field is wrong: {cause}.", { cause }),
          ),
        isCut &&
          el(
            "p",
            { class: "notice" },
            t("{n:value is|values are} left out here.", { n: all.length - rows.length }),
            " ",
            whole,
          ),
        !facts.hasRightValues &&
          el(
            "p",
            { class: "notice" },
            t("Only the differences are shown: this report did not keep the right values."),
          ),
        el(
          "div",
          { class: source ? "with-source" : "" },
          el(
            "section",
            { class: "panel fields", "aria-label": t("Fields") },
            ...elements,
            emptyFields(doc, all),
          ),
          source?.element,
        ),
      ]);
      setListing({ rows: inOrder, onMove: source?.point }, 0);
      if (query.has("at")) moveToRow(doc.differences[Number(query.get("at"))]);
    },
  };
}

/**
 * @param {Doc} doc
 * @param {number} run
 */
function inGoldOrder(doc, run) {
  const fields = rightFields(doc.batch, run).map(({ field }) => field);
  const ranks = new Map(fields.map((field, n) => /** @type {[string, number]} */ ([field, n])).reverse());
  return rowsOf(doc, run).sort((a, b) => (ranks.get(a.field) ?? 0) - (ranks.get(b.field) ?? 0));
}

/**
 * @param {Doc} doc
 * @param {number} run
 */
function heading(doc, run) {
  const { fields, correct, matched, values } = countsOf(doc, [run]);
  const { system } = facts.runs[run];
  const ranked = worstFirst(system);
  const rank = ranked.findIndex((entry) => entry.doc === doc);
  /** @type {(by: number, key: string, label: string) => HTMLElement} */
  const neighbour = (by, key, label) => {
    const entry = ranked[rank + by];
    const shown = facts.runs.length > 1 ? (entry?.wrong[0]?.run ?? runsOf(system)[0]) : null;
    const href = entry && addressOf("document", { id: entry.doc.id, run: shown });
    return el(
      "a",
      { class: "button", href, "aria-keyshortcuts": key },
      el("kbd", { "aria-hidden": "true" }, key.toUpperCase()),
      label,
    );
  };
  const chips = [
    fields > 0 && t("{correct} of {total:field|fields} correct", { correct, total: fields }),
    values > 0 && `F1 ${percent(2 * matched, values)}`,
    doc.type,
    ...slicesOf(doc).map((slice) => facts.slices[slice]),
  ];
  return el(
    "div",
    { class: "document-heading" },
    el(
      "div",
      {},
      el("h1", {}, el("span", { class: "quiet" }, t("Document")), " ", doc.id),
      el("ul", { class: "chips" }, ...chips.map((chip) => chip && el("li", {}, chip))),
    ),
    el(
      "div",
      { class: "actions" },
      sourceLink(doc),
      neighbour(-1, "p", t("Previous document")),
      neighbour(1, "n", t("Next document")),
    ),
  );
}

/**
 * @param {Doc} doc
 * @param {number} current
 */
function runTabs(doc, current) {
  const tabs = facts.runs.map((_, run) => {
    const count = doc.differences.filter((row) => row.run === run).length;
    return el(
      "a",
      { href: addressOf("document", { id: doc.id, run }), "aria-current": run === current && "page" },
      runName(run),
      el(
        "span",
        { class: "count", title: t("Differences") },
        doc.failures.has(run) ? t("failed") : number(count),
      ),
    );
  });
  return tabs.length > 1 && el("nav", { class: "runs", "aria-label": t("Run") }, ...tabs);
}

/**
 * A field with no value on either side has no row.
 * @param {Doc} doc
 * @param {Row[]} rows
 */
function emptyFields(doc, rows) {
  const filled = new Set(rows.map((row) => row.field));
  const names = facts.fields
    .filter(([type, field]) => type === doc.type && !filled.has(field))
    .map(([, field]) => field);
  const listed = names.slice(0, MOST_EMPTY).join(", ") + (names.length > MOST_EMPTY ? ", …" : "");
  return (
    facts.hasRightValues &&
    names.length > 0 &&
    el("p", { class: "quiet empty" }, t("No value to compare: {fields}.", { fields: listed }))
  );
}
