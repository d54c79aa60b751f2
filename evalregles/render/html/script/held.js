// The documents that the page holds, unpacked.
import { byId } from "./dom.js";
import { parseExactly, toValue } from "./json.js";
import { facts } from "./words.js";

/** @type {Map<string, Doc>} */
export const documents = new Map();
/** @type {Row[]} */
export const differences = [];

export async function unpack() {
  const packed = atob(byId("held").textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let n = 0; n < packed.length; n++) bytes[n] = packed.charCodeAt(n);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const lines = (await new Response(stream).text()).split("\n");
  for (let n = 0; n + 2 < lines.length; n += 3) {
    addBatch({ head: JSON.parse(lines[n]), right: lines[n + 1], sources: lines[n + 2] });
  }
}

/** @param {Batch} batch */
function addBatch(batch) {
  const { ids, types, failures, wrong } = batch.head;
  /** @type {Doc[]} */
  const docs = ids.map((id, n) => ({
    id,
    type: types[n],
    batch,
    number: n,
    differences: [],
    failures: new Map(),
  }));
  for (const [n, run, cause] of failures) docs[n].failures.set(run, cause);
  for (const { document: n, run, field, rows, whole } of wrong) {
    const doc = docs[n];
    for (const row of rows)
      doc.differences.push(Object.assign(row, { doc, type: doc.type, run, field, whole }));
  }
  for (const doc of docs) {
    documents.set(doc.id, doc);
    for (const row of doc.differences) differences.push(row);
  }
}

export function holdsAll() {
  return documents.size === facts.documentCount;
}

/**
 * @param {Doc} doc
 * @param {number} run
 * @returns {Row[]} its right values, then its differences
 */
export function rowsOf(doc, run) {
  /** @type {Row[]} */
  const rows = [];
  for (const { field, paths } of rightFields(doc.batch, run)) {
    for (const { path, documents: owners = [], ...sides } of paths) {
      for (let n = owners.indexOf(doc.number); n >= 0; n = owners.indexOf(doc.number, n + 1)) {
        const expected = { place: sides.places[n], value: toValue(sides.expected[n]) };
        const predicted = {
          place: (sides.predicted_places ?? sides.places)[n],
          value: toValue((sides.predicted ?? sides.expected)[n]),
        };
        rows.push({ doc, type: doc.type, run, field, path, verdict: "right", expected, predicted });
      }
    }
  }
  return rows.concat(doc.differences.filter((row) => row.run === run));
}

/**
 * @param {Batch} batch
 * @param {number} run
 */
export function rightFields(batch, run) {
  if (typeof batch.right === "string") {
    // Only a long number loses digits, and reading exactly is ten times slower.
    const parse = /[,[]-?\d{16}/.test(batch.right) ? parseExactly : JSON.parse;
    batch.right = /** @type {RightField[][]} */ (parse(batch.right));
  }
  const { system } = facts.runs[run];
  return batch.right[system].filter((field) => field.run === run - runsOf(system)[0]);
}

/** @param {number} system */
export function runsOf(system) {
  return facts.runs.flatMap((run, n) => (run.system === system ? [n] : []));
}

/** @param {number} run */
export function runName(run) {
  const { name, system } = facts.runs[run];
  return [facts.systems[system].name, runsOf(system).length > 1 && name].filter(Boolean).join(" · ");
}

/** @param {Doc} doc */
export function sourceOf({ batch, number: n }) {
  if (typeof batch.sources === "string") batch.sources = /** @type {string[]} */ (JSON.parse(batch.sources));
  return batch.sources[n] ?? null;
}

/** @param {Doc} doc */
export function slicesOf(doc) {
  return doc.batch.head.slices.map((column) => column[doc.number]);
}

/**
 * @param {Doc} doc
 * @param {number[]} runs
 */
export function countsOf(doc, runs) {
  /** @param {keyof Counts<number>} name */
  const sum = (name) =>
    runs.reduce((total, run) => total + (doc.batch.head.counts[run]?.[name][doc.number] ?? 0), 0);
  return {
    fields: sum("fields"),
    correct: sum("correct"),
    matched: sum("matched"),
    values: sum("expected") + sum("predicted"),
  };
}
