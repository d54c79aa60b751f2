// The filters of the list of differences, each with the choices that the others leave.
import { choicesFor, menu, searchBox, sliceMenu, systemIn, systemMenu, typeMenu } from "./controls.js";
import { filtered, listIn, UNSOURCED } from "./filters.js";
import { holdsAll, runsOf } from "./held.js";
import { textOf } from "./json.js";
import { facts, number, t, VERDICTS } from "./words.js";

export function differenceMenus() {
  return [
    menu("list", t("List"), listChoices),
    systemMenu(),
    menu("change", t("Against the baseline"), changeChoices),
    typeMenu(),
    menu("path", t("Path"), pathChoices),
    menu("verdict", t("Verdict"), verdictChoices),
    menu("pattern", t("Pattern"), patternChoices),
    sliceMenu(),
    menu("run", t("Run"), runChoices),
    searchBox(t("An id, a place or a value")),
  ];
}

function listChoices() {
  const lists = choicesFor("list", [
    [null, t("Differences")],
    ["suspects", t("Suspect gold")],
    ["rulings", t("Judges’ rulings")],
  ]);
  const sizes = [1, facts.suspects.length, facts.rulings.length];
  return lists.filter((_, n) => sizes[n]);
}

/** @param {URLSearchParams} query */
function changeChoices(query) {
  if (query.has("list") || (!systemIn(query) && !query.has("change"))) return [];
  return choicesFor("change", [
    [null, t("All differences")],
    ["broken", t("Broken")],
    ["fixed", t("Fixed")],
  ]);
}

/**
 * How many differences each choice of one menu would show, under the other filters.
 * @param {URLSearchParams} query
 * @param {string[]} names the filters of that menu
 * @param {(row: Row) => string[]} keysOf
 */
function tally(query, names, keysOf) {
  const others = new URLSearchParams([...query].filter(([name]) => !names.includes(name)));
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const row of filtered(listIn(others), others)) {
    for (const key of keysOf(row)) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  // On a page that holds a sample, a count would pass for the whole.
  /** @type {(label: string, key: string) => string} */
  const counted = (label, key) => (holdsAll() ? `${label} (${number(counts.get(key) ?? 0)})` : label);
  return { counts, counted };
}

/** @param {URLSearchParams} query */
function pathChoices(query) {
  const { counts, counted } = tally(query, ["field", "path"], (row) =>
    row.field === row.path ? [`path ${row.path}`] : [`field ${row.field}`, `path ${row.path}`],
  );
  const chosen = ["path", "field"].find((name) => query.has(name));
  const name = chosen && query.get(chosen);
  // A link names a field, which is its own only path when it holds no list or object.
  const key = chosen === "field" && counts.has(`field ${name}`) ? `field ${name}` : `path ${name}`;
  const keys = new Set([...counts.keys(), ...(chosen ? [key] : [])]);
  const choices = [...keys].map((each) => {
    const [kind, text] = [each.slice(0, each.indexOf(" ")), each.slice(each.indexOf(" ") + 1)];
    const sets =
      each === key
        ? { field: query.get("field"), path: query.get("path") }
        : { field: null, path: null, [kind]: text };
    return {
      text,
      label: counted(kind === "field" ? t("{field}, all of it", { field: text }) : text, each),
      sets,
    };
  });
  choices.sort((a, b) => (a.text < b.text ? -1 : Number(a.text > b.text)));
  return [{ label: t("All"), sets: { field: null, path: null } }, ...choices];
}

/** @param {URLSearchParams} query */
function verdictChoices(query) {
  const { counts, counted } = tally(query, ["verdict"], (row) => [row.judged?.verdict ?? row.verdict]);
  const present = Object.entries({ ...VERDICTS, same: t("Same"), different: t("Different") })
    .filter(([verdict]) => counts.has(verdict) || query.get("verdict") === verdict)
    .map(([verdict, label]) => /** @type {[string, string]} */ ([verdict, counted(label, verdict)]));
  return choicesFor("verdict", [[null, t("All")], ...present]);
}

/** @param {URLSearchParams} query */
function patternChoices(query) {
  const { counts, counted } = tally(query, ["pattern"], (row) => row.patterns?.map(String) ?? []);
  /** @type {[string | null, string][]} */
  const options = [[null, t("All")]];
  if (facts.hasSources) options.push([UNSOURCED, t("not in the source")]);
  for (const [n, { path, summary: trait, example }] of facts.patterns.entries()) {
    if (!counts.has(String(n)) && query.get("pattern") !== String(n)) continue;
    const isShared = facts.patterns.some(
      (other, k) => k !== n && other.path === path && other.summary === trait,
    );
    const label = [path, trait, isShared && !facts.isRedacted && textOf(example).slice(0, 30)]
      .filter(Boolean)
      .join(" · ");
    options.push([String(n), counted(label, String(n))]);
  }
  return choicesFor("pattern", options);
}

/** @param {URLSearchParams} query */
function runChoices(query) {
  const runs = runsOf(query.get("change") === "fixed" ? 0 : systemIn(query));
  const options = runs.map((run) => /** @type {[number, string]} */ ([run, facts.runs[run].name]));
  return runs.length > 1 ? choicesFor("run", [[null, t("All")], ...options]) : [];
}
