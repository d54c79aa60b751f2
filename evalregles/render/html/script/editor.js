// The dialog in which a reviewer types what the gold should have.
import { el, fill } from "./dom.js";
import { parseExactly } from "./json.js";
import { t } from "./words.js";

/**
 * @param {Edit} edit
 * @param {(json: string) => void} accept
 */
export function askForValue(edit, accept) {
  const start = edit.expected === "null" ? (edit.value ?? "null") : edit.expected;
  const value = parseExactly(start);
  const isJson = el("input", { type: "checkbox", checked: typeof value !== "string" });
  const input = el("textarea", { rows: "3", dir: "auto", "aria-label": t("What the gold should have") });
  input.value = typeof value === "string" ? value : JSON.stringify(value, null, start.length > 60 ? 2 : 0);
  input.rows = Math.min(14, 2 + input.value.split("\n").length);
  const untouched = [input.value, isJson.checked].join();
  const problem = el("p", { class: "bad", role: "alert" });

  function save() {
    let json = input.value ? JSON.stringify(input.value) : "null";
    try {
      if (isJson.checked && input.value) json = JSON.stringify(parseExactly(input.value));
    } catch {
      fill(problem, [t("This is not JSON. For a plain text, untick the box.")]);
      return;
    }
    if (/"\$any":(?!\[[^\]])/.test(json)) {
      fill(problem, [t("$any takes a list of right answers.")]);
      return;
    }
    close();
    // The box turns CRLF into LF, which is no correction.
    if ([input.value, isJson.checked].join() === untouched) json = start;
    if (json !== edit.expected) accept(json);
  }

  function close() {
    dialog.close();
    dialog.remove();
  }

  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    save();
  });
  const dialog = el(
    "dialog",
    { "aria-label": t("What the gold should have"), cancel: close },
    el("h2", {}, t("What the gold should have")),
    el("p", { class: "quiet" }, `${edit.id} · ${edit.place}`),
    input,
    el("label", { class: "check" }, isJson, t("As JSON: a number, true, a list…")),
    el("p", { class: "quiet" }, t("Leave it empty for null.")),
    problem,
    el(
      "div",
      { class: "actions" },
      el("button", { click: close }, t("Cancel")),
      el("button", { class: "primary", click: save }, t("Correct the gold")),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  input.select();
}
