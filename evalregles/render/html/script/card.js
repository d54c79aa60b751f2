// One difference in a list: the gold, and what each system made of it.
import { addressOf } from "./address.js";
import { selectable } from "./cursor.js";
import { el } from "./dom.js";
import { rowsOf, runName, runsOf } from "./held.js";
import { likeness } from "./json.js";
import { excerpt, sourceFlag } from "./source.js";
import { drawValue } from "./values.js";
import { facts, t, VERDICTS } from "./words.js";

/** @param {Verdict} verdict */
export function verdictBadge(verdict) {
  return el("span", { class: `badge ${verdict}` }, VERDICTS[verdict]);
}

/** @param {Row} row */
export function card(row) {
  const { doc, judged, verdict, expected, predicted } = row;
  const cause = verdict === "failed" && doc?.failures.get(row.run);
  const at = doc?.differences.indexOf(row);
  const address =
    doc && addressOf("document", { id: doc.id, run: facts.runs.length > 1 ? row.run : null, at });
  const heading = el(
    "header",
    {},
    judged ? judgeBadge(judged) : verdictBadge(verdict),
    !cause && el("b", { class: "place" }, expected.place ?? predicted.place ?? row.path),
    doc &&
      el(
        "a",
        { class: "document", href: address },
        el("span", { class: "quiet" }, t("document")),
        " ",
        doc.id,
      ),
    doc && facts.runs.length > 1 && el("span", { class: "quiet" }, runName(row.run)),
  );
  const found = excerpt(row);
  const lines = cause
    ? line(t("Cause"), "", cause)
    : [
        ...line(t("Expected"), "expected", drawValue(expected, predicted)),
        ...predictions(row),
        ...(found ? line(t("Source"), "", found) : []),
        ...(judged?.reason ? line(t("Reason"), "", judged.reason) : []),
      ];
  return selectable(
    row,
    el("article", { class: "card" }, heading, el("dl", {}, ...lines), steps(row)),
    heading,
  );
}

/** @param {Judged} judged */
function judgeBadge({ judge, verdict }) {
  const text =
    verdict === "same" ? t("same, says {judge}", { judge }) : t("different, says {judge}", { judge });
  return el("span", { class: `badge ${verdict === "same" ? "right" : "wrong"}` }, text);
}

/**
 * @param {string} title
 * @param {string} kind
 * @param {Child[]} content
 */
function line(title, kind, ...content) {
  return [el("dt", {}, title), el("dd", { class: kind }, ...content)];
}

/** @param {Row} row */
function predictions(row) {
  const { doc } = row;
  if (!doc || facts.systems.length === 1) {
    return line(t("Predicted"), "predicted", drawValue(row.predicted, row.expected), sourceFlag(row));
  }
  return facts.systems.flatMap(({ name }, system) => {
    const runs = runsOf(system);
    if (runs.includes(row.run))
      return line(name, "predicted", drawValue(row.predicted, row.expected), sourceFlag(row));
    // Of several runs, one that is right if there is one.
    const answers = runs.map((run) => ({ run, other: counterpart(doc, run, row) }));
    const { run, other } =
      answers.find((answer) => (answer.other?.verdict ?? "right") === "right") ?? answers[0];
    const cause = doc.failures.get(run);
    if (cause) return line(name, "", verdictBadge("failed"), " ", cause);
    if (other && other.verdict !== "right")
      return line(name, "predicted", drawValue(other.predicted, row.expected));
    const isUncounted = !other && row.verdict !== "spurious" && !facts.hasRightValues;
    return line(name, "", isUncounted ? null : drawValue(other?.predicted ?? {}), " ", verdictBadge("right"));
  });
}

/**
 * The row that another run has for the same place of the gold, or else the same invented value.
 * @param {Doc} doc
 * @param {number} run
 * @param {Row} row
 */
function counterpart(doc, run, row) {
  const rows = rowsOf(doc, run).filter(
    (other) => other.path === row.path && other.expected.place === row.expected.place,
  );
  const same = rows.find((other) => likeness(other.predicted.value) === likeness(row.predicted.value));
  return row.expected.place === undefined ? same : rows.at(0);
}

/** @param {Row} row */
function steps({ steps: stages }) {
  if (!stages || stages.length < 2) return null;
  const rows = stages.map(([step, expected, predicted, isUnread]) =>
    el(
      "tr",
      {},
      el(
        "th",
        { scope: "row" },
        step ?? t("As written"),
        isUnread && el("span", { class: "flag" }, t("not read")),
      ),
      ...[expected, predicted].map((value) => el("td", {}, el("code", {}, value))),
    ),
  );
  return el(
    "details",
    {},
    el("summary", {}, t("Steps")),
    el("table", { class: "steps" }, el("tbody", {}, ...rows)),
  );
}
