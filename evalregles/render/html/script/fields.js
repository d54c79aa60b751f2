// A document's rows, laid out: values side by side, and each list of objects as a table of paired items.
import { verdictBadge } from "./card.js";
import { selectable } from "./cursor.js";
import { el } from "./dom.js";
import { jsonOf } from "./json.js";
import { sourceFlag } from "./source.js";
import { drawValue } from "./values.js";
import { t } from "./words.js";

const MOST_COLUMNS = 12; // an item with more keys reads better as lines

/** @typedef {{ row: Row, list: string, item: string, column: string }} Cell */

/**
 * @param {Row[]} rows field by field
 * @returns the elements, and the differences in the order that they are drawn
 */
export function drawFields(rows) {
  /** @type {Row[]} */
  const inOrder = [];
  /** @type {HTMLElement[]} */
  const elements = [];
  /** @type {HTMLElement | null} */
  let lines = null;
  for (const ofField of groupBy(rows, (row) => row.field).values()) {
    const lists = groupBy(ofField.map(cellOf), (cell) => cell.list);
    for (const [list, cells] of [...lists].sort((a, b) => Number(a[0] > b[0]) - Number(a[0] < b[0]))) {
      const columns = [...new Set(cells.map((cell) => cell.column))];
      if (list && columns.some(Boolean) && columns.length <= MOST_COLUMNS) {
        elements.push(itemsTable(list, columns, cells, inOrder));
        lines = null;
        continue;
      }
      if (!lines) {
        lines = el("div", { class: "lines" }, linesHeader());
        elements.push(lines);
      }
      for (const { row } of cells.sort(byPlace)) lines.append(valueLine(row, inOrder));
    }
  }
  return { elements, inOrder };
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

/**
 * `lines[2].price` is the column `price` of the item `2` of the list `lines`.
 * @param {string | undefined} place
 * @param {string} field
 */
function partsOf(place, field) {
  const start = place?.startsWith(field) ? field.length : 0;
  const match = place && /^(.*?)\[(\d+)\]\.?(.*)$/s.exec(place.slice(start));
  return match ? { list: place.slice(0, start) + match[1], item: match[2], rest: match[3] } : null;
}

/**
 * @param {Row} row
 * @returns {Cell}
 */
function cellOf(row) {
  const parts = partsOf(row.expected.place ?? row.predicted.place, row.field);
  const rest = parts?.rest ?? "";
  const column = /^\[\d+\]$/.test(rest) ? rest : rest.replace(/\[\d+\]/g, "").replace(/^\./, "");
  return { row, list: parts?.list ?? "", item: parts?.item ?? "", column };
}

const collator = new Intl.Collator("en", { numeric: true });

/**
 * In the gold's order; what only the prediction has comes last.
 * @param {Cell} a
 * @param {Cell} b
 */
function byPlace({ row: a }, { row: b }) {
  const isInvented = Number(a.expected.place === undefined) - Number(b.expected.place === undefined);
  return (
    isInvented ||
    collator.compare(a.expected.place ?? a.predicted.place ?? "", b.expected.place ?? b.predicted.place ?? "")
  );
}

function linesHeader() {
  return el(
    "div",
    { class: "line titles" },
    ...[t("Field"), t("Expected"), t("Predicted")].map((title) => el("span", {}, title)),
  );
}

/**
 * @param {Row} row
 * @param {Row[]} inOrder
 */
function valueLine(row, inOrder) {
  const { verdict, expected, predicted } = row;
  const isRight = verdict === "right";
  const name = el(
    "div",
    { class: "place" },
    expected.place ?? predicted.place ?? row.path,
    !isRight && verdictBadge(verdict),
  );
  const isAsWritten = isRight && jsonOf(expected.value) === jsonOf(predicted.value);
  const line = el(
    "div",
    { class: `line ${verdict}${isAsWritten ? " as-written" : ""}` },
    name,
    el("div", { class: "expected", "data-title": t("Expected") }, drawValue(expected, predicted)),
    el(
      "div",
      { class: "predicted", "data-title": t("Predicted") },
      drawValue(predicted, expected),
      sourceFlag(row),
    ),
  );
  if (isRight || verdict === "failed") return line;
  inOrder.push(row);
  return selectable(row, line);
}

/**
 * @param {string} list
 * @param {string[]} columns
 * @param {Cell[]} cells
 * @param {Row[]} inOrder
 */
function itemsTable(list, columns, cells, inOrder) {
  /** @type {Map<string, string>} the gold's item that each predicted one faces */
  const faces = new Map();
  for (const { row, item } of cells) {
    const predicted = row.expected.place !== undefined && partsOf(row.predicted.place, row.field);
    if (predicted) faces.set(predicted.item, item);
  }
  const paired = new Set(faces.values());
  const items = groupBy(cells.sort(byPlace), ({ row, item }) =>
    row.expected.place === undefined ? (faces.get(item) ?? `+${item}`) : item,
  );
  const rows = [...items].map(([item, inItem]) => {
    const { verdict } = inItem[0].row;
    const isLone = !paired.has(item) && inItem.every(({ row }) => row.verdict === verdict);
    const byColumn = groupBy(inItem, (cell) => cell.column);
    const values = columns.map((column) =>
      el(
        "td",
        { class: "w", "data-title": column },
        ...(byColumn.get(column) ?? []).map(({ row }) => itemValue(row, isLone, inOrder)),
      ),
    );
    const name = el(
      "td",
      { class: "l item" },
      item.startsWith("+") ? "" : `[${item}]`,
      isLone && verdictBadge(verdict),
    );
    return el("tbody", {}, el("tr", {}, name, ...values));
  });
  const head = el("tr", {}, el("th"), ...columns.map((column) => el("th", { scope: "col" }, column)));
  // One of the widths that `assets.py` has a rule for.
  const width = 20 + 8 * Math.max(0, Math.ceil((6.5 * columns.length - 16) / 8));
  const table = el("table", { class: `items needs-${width}` }, el("thead", {}, head), ...rows);
  const legend = el(
    "span",
    { class: "legend" },
    el("span", { class: "expected" }, t("Expected")),
    el("span", { class: "predicted" }, t("Predicted")),
  );
  const hasErrors = cells.some(({ row }) => row.verdict !== "right");
  return el(
    "div",
    { class: "list" },
    el("h3", {}, list, hasErrors && legend),
    el("div", { class: "room" }, table),
  );
}

/**
 * @param {Row} row
 * @param {boolean} isLone whether its whole item has its verdict
 * @param {Row[]} inOrder
 */
function itemValue(row, isLone, inOrder) {
  const { verdict, expected, predicted } = row;
  if (verdict === "right") {
    const isAsWritten = jsonOf(expected.value) === jsonOf(predicted.value);
    return el(
      "div",
      { class: "right" },
      drawValue(expected),
      !isAsWritten && el("div", { class: "accepted" }, drawValue(predicted)),
    );
  }
  const element = el(
    "div",
    { class: `both ${verdict}` },
    verdict !== "spurious" &&
      el("div", { class: "expected", title: t("Expected") }, drawValue(expected, predicted)),
    (verdict === "wrong" || verdict === "spurious") &&
      el(
        "div",
        { class: "predicted", title: t("Predicted") },
        drawValue(predicted, expected),
        sourceFlag(row),
      ),
  );
  if (verdict !== "wrong" && !isLone) element.lastElementChild?.append(" ", verdictBadge(verdict));
  if (verdict === "failed") return element;
  inOrder.push(row);
  return selectable(row, element);
}
