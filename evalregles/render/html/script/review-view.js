// The review as a whole: how it works, what has been decided, and its file.
import { addressOf } from "./address.js";
import { firstOnPage, PAGE_SIZE, pager } from "./controls.js";
import { describe } from "./cursor.js";
import { canUndo, decisions, reviewer, saveDecisions, undo, withdraw } from "./decisions.js";
import { el, fill } from "./dom.js";
import { parseExactly, toValue } from "./json.js";
import { decisionsFile } from "./lines.js";
import { drawValue } from "./values.js";
import { facts, t } from "./words.js";

/** @returns {View} */
export function reviewView() {
  const name = el("input", {
    name: "by",
    autocomplete: "name",
    input() {
      reviewer.name = name.value;
      saveDecisions();
    },
  });
  const download = el("button", { class: "primary", click: downloadDecisions });
  const [notice, list] = [el("div"), el("div")];
  const file = el(
    "section",
    { class: "panel" },
    el("h2", {}, t("Score with your decisions")),
    el(
      "div",
      { class: "filters" },
      el("label", {}, el("span", {}, t("Your name, to sign them")), name),
      download,
    ),
    el("p", {}, t("Save the file beside the rules, put this line at their top, and score again:")),
    el("div", { class: "code" }, el("pre", {}, 'decisions = "decisions*.jsonl"')),
    el(
      "p",
      { class: "quiet" },
      t("A new download replaces the last one from this report. Keep those from earlier reports."),
    ),
  );
  const element = el(
    "div",
    {},
    el("h1", {}, t("Review")),
    notice,
    el("div", { class: "halves" }, howTo(), file),
    list,
  );
  let shownQuery = new URLSearchParams();

  function draw() {
    if (name.value !== reviewer.name) name.value = reviewer.name;
    download.disabled = !decisions.size;
    fill(download, [t("Download {n:decision|decisions}", { n: decisions.size })]);
    const warning = t("This browser will not keep your review. Download it before you leave.");
    fill(notice, [!reviewer.isKept && el("p", { class: "notice weak" }, warning)]);
    fill(list, decided(shownQuery));
  }

  addEventListener("decided", () => element.isConnected && draw());
  return {
    tab: "review",
    element,
    show(query) {
      shownQuery = query;
      draw();
    },
  };
}

function howTo() {
  const keys = [
    ["S", t("Same"), t("The prediction is as good as the gold.")],
    ["E", t("Real error"), t("It stays wrong, whatever the rules later allow.")],
    ["G", t("Gold is wrong"), t("The gold takes the prediction.")],
    ["T", t("Type the gold"), t("Neither is right: type what the gold should have.")],
  ];
  /** @type {(list: string | null, label: string) => HTMLElement} */
  const start = (list, label) =>
    el(
      "a",
      { class: list ? "button" : "button primary", href: addressOf("differences", { list, resume: 1 }) },
      label,
    );
  return el(
    "section",
    { class: "panel" },
    el("h2", {}, t("One key for each difference")),
    el(
      "dl",
      { class: "keys" },
      ...keys.flatMap(([key, name, meaning]) => [
        el("dt", {}, el("kbd", {}, key), name),
        el("dd", {}, meaning),
      ]),
    ),
    el("p", { class: "quiet" }, t("J and K move, U undoes, Enter opens the document, and / searches.")),
    el(
      "div",
      { class: "actions" },
      start(null, t("Review the differences")),
      facts.suspects.length > 0 && start("suspects", t("Suspect gold")),
      facts.rulings.length > 0 && start("rulings", t("Judges’ rulings")),
    ),
  );
}

/**
 * @param {URLSearchParams} query
 * @returns {Child[]}
 */
function decided(query) {
  const latestFirst = [...decisions].reverse();
  const first = firstOnPage(query, latestFirst.length);
  const actions = el(
    "div",
    { class: "actions" },
    canUndo() && el("button", { click: undo }, t("Undo")),
    decisions.size > 0 && el("button", { click: () => withdraw([...decisions.keys()]) }, t("Discard all")),
  );
  return [
    el(
      "div",
      { class: "document-heading" },
      el("h2", {}, t("{n:decision|decisions}", { n: decisions.size })),
      actions,
    ),
    el("div", { class: "cards" }, ...latestFirst.slice(first, first + PAGE_SIZE).map(decisionCard)),
    pager(first, latestFirst.length),
  ];
}

/** @param {[string, Decision]} entry */
function decisionCard([key, decision]) {
  const isRuling = "pair" in decision;
  const { id, expected } = isRuling ? decision.pair : decision.edit;
  const other = isRuling ? decision.pair.predicted : decision.edit.action === "add" && decision.edit.value;
  /** @type {(title: string, kind: string, json: string) => Child[]} */
  const side = (title, kind, json) => [
    el("dt", {}, title),
    el("dd", { class: kind }, drawValue({ place: "", value: toValue(parseExactly(json)) })),
  ];
  return el(
    "article",
    { class: "card", "data-decision": isRuling ? decision.verdict : "corrected" },
    el(
      "header",
      {},
      el("b", { class: "place" }, isRuling ? decision.pair.path : decision.edit.place),
      id === null
        ? el("span", { class: "quiet" }, t("in every document"))
        : el("a", { href: addressOf("document", { id }) }, id),
      el("span", { class: "decision" }, ...describe(decision)),
      el("button", { class: "small", click: () => withdraw([key]) }, t("Withdraw")),
    ),
    el(
      "dl",
      {},
      ...side(t("Expected"), "expected", expected),
      ...(other ? side(t("Predicted"), "predicted", other) : []),
    ),
  );
}

function downloadDecisions() {
  const content = new Blob(
    [decisionsFile([...decisions.values()], reviewer.name.trim() || reviewer.browser)],
    {
      type: "application/jsonl",
    },
  );
  const href = URL.createObjectURL(content);
  // Files are read in the order of their names, and a later line replaces an earlier one.
  const time = new Date().toLocaleString("sv").replace(/\D/g, "-");
  el("a", { href, download: `decisions-${time}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
