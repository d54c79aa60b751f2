// Shows the view that the address names.
import { currentAddress, go } from "./address.js";
import { clearCursor, showDecisions } from "./cursor.js";
import { decisions, restoreDecisions } from "./decisions.js";
import { differencesView } from "./differences-view.js";
import { documentView } from "./document-view.js";
import { documentsView } from "./documents-view.js";
import { announce, byId, el, fill } from "./dom.js";
import { unpack } from "./held.js";
import { reviewView } from "./review-view.js";
import { addToolbar } from "./toolbar.js";
import { facts, number, t } from "./words.js";

/** @type {Map<string, View>} */
const views = new Map();
/** @type {Map<string, number>} */
const scrolls = new Map();
/** @type {string | null} */
let shownAddress = null;

function route() {
  if (location.hash === shownAddress) return;
  if (shownAddress !== null) scrolls.set(shownAddress, scrollY);
  shownAddress = location.hash;
  const { view: name, query } = currentAddress();
  const view = views.get(name);
  const scroll = scrolls.get(shownAddress) ?? 0;
  for (const tab of document.querySelectorAll("#views a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#${view?.tab ?? "overview"}` ? "page" : null;
  }
  byId("overview").hidden = Boolean(view);
  byId("view").hidden = !view;
  clearCursor();
  if (!view?.element.isConnected) fill(byId("view"), [view?.element]);
  scrollTo(0, 0);
  view?.show(query);
  if (query.has("section")) document.getElementById(`section-${query.get("section")}`)?.scrollIntoView();
  else if (scroll && !scrollY) scrollTo(0, scroll);
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element ? event.target.closest('a[href^="#"]') : null;
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.closest(".contents")) shownAddress = null; // the reader may have scrolled away from that section
  go(link.getAttribute("href") ?? "");
}

function addCopyButtons() {
  for (const code of document.querySelectorAll(".code pre")) {
    const copy = async () => {
      getSelection()?.selectAllChildren(code);
      try {
        await navigator.clipboard.writeText(code.textContent ?? "");
        announce(t("Copied."));
      } catch {
        // It stays selected, to be copied by hand.
      }
    };
    code.after(el("button", { class: "small", click: copy }, t("Copy")));
  }
}

async function addDocuments() {
  await unpack();
  views
    .set("differences", differencesView())
    .set("documents", documentsView())
    .set("document", documentView());
  addToolbar();
  if (facts.isRedacted) return;
  views.set("review", reviewView());
  addEventListener("decided", () => {
    fill(byId("decided"), [number(decisions.size)]).hidden = !decisions.size;
    showDecisions();
  });
  restoreDecisions();
}

history.scrollRestoration = "manual";
addCopyButtons();
addEventListener("click", followLink);
if (facts) await addDocuments();
addEventListener("hashchange", route);
route();
document.body.dataset.ready = "";
