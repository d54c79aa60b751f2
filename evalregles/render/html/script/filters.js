// Which differences an address asks for, and how many the whole report has.
import { systemIn } from "./controls.js";
import { differences, documents, slicesOf } from "./held.js";
import { textOf } from "./json.js";
import { isUnsourced } from "./source.js";
import { facts, folded } from "./words.js";

export const UNSOURCED = "unsourced";

/** @type {Record<string, (row: Row, wanted: string) => boolean | undefined>} */
const TESTS = {
  type: (row, wanted) => (row.type ?? "") === wanted,
  field: (row, wanted) => row.field === wanted,
  path: (row, wanted) => row.path === wanted,
  verdict: (row, wanted) => (row.judged?.verdict ?? row.verdict) === wanted,
  run: (row, wanted) => row.run === Number(wanted),
  slice: (row, wanted) => row.doc !== null && slicesOf(row.doc).includes(Number(wanted)),
  pattern: (row, wanted) =>
    wanted === UNSOURCED ? isUnsourced(row) : row.patterns?.includes(Number(wanted)),
  cell: (row, wanted) => row.cell === Number(wanted),
  text: (row, wanted) => wanted.split(/\s+/).every((word) => searchable(row).includes(word)),
};

/** @type {WeakMap<Row, string>} */
const searchables = new WeakMap();

/** @param {Row} row */
function searchable(row) {
  const { doc, path, expected, predicted } = row;
  const text =
    searchables.get(row) ??
    folded(
      [
        doc?.id,
        expected.place ?? predicted.place ?? path,
        textOf(expected.value),
        textOf(predicted.value),
      ].join("\n"),
    );
  searchables.set(row, text);
  return text;
}

/** @type {Row[] | undefined} */
let judgedRows;

/** @param {URLSearchParams} query */
export function listIn(query) {
  if (query.get("list") === "rulings") {
    judgedRows ??= facts.rulings.map((judged) => ({
      ...judged,
      verdict: "wrong",
      doc: null,
      run: 0,
      field: judged.path,
      judged,
    }));
    return judgedRows;
  }
  if (query.get("list") === "suspects") {
    const rows = facts.suspects.flatMap(({ id, place }) =>
      (documents.get(id)?.differences ?? []).filter(
        (row) => row.run === 0 && (row.expected.place ?? row.predicted.place) === place,
      ),
    );
    return [...new Set(rows)];
  }
  const [system, change] = [systemIn(query), query.get("change")];
  const owner = change === "fixed" ? 0 : system;
  return differences.filter(
    (row) => facts.runs[row.run].system === owner && (!change || row.changed?.includes(system)),
  );
}

/**
 * @param {Row[]} rows
 * @param {URLSearchParams} query
 */
export function filtered(rows, query) {
  let kept = rows;
  for (const [name, test] of Object.entries(TESTS)) {
    const given = query.get(name);
    const wanted = name === "text" && given ? folded(given) : given;
    if (wanted !== null) kept = kept.filter((row) => test(row, wanted));
  }
  return kept;
}

/**
 * From the report's own figures. Null when they cannot answer this filter.
 * @param {URLSearchParams} query
 */
export function trueCount(query) {
  const known = ["system", "type", "field", "path", "verdict", "page"];
  if (![...query.keys()].every((name) => known.includes(name))) return null;
  /** @type {(name: string, value: string | null) => boolean} */
  const fits = (name, value) => [null, value ?? ""].includes(query.get(name));
  return facts.systems[systemIn(query)].paths
    .filter(({ type, field, path }) => fits("type", type) && fits("field", field) && fits("path", path))
    .flatMap((path) => Object.entries(path.differences))
    .reduce((sum, [verdict, count]) => sum + (fits("verdict", verdict) ? count : 0), 0);
}
