// The entry point: connects the views to navigation, edits and the browser's events.
//
// Imports go one way: utils < data < navigation.js, edits < components < dialogs < views < main.js.
// report/page.py links the modules into one script, and says which forms of import and export it supports.

import { reportData } from "./data/records.js";
import { prepareSearchInBackground } from "./data/search.js";
import { closeDialog, isDialogOpen } from "./dialogs/dialog.js";
import { addEditListener, loadEdits } from "./edits/edit-log.js";
import { STORAGE_KEY_PREFIX } from "./edits/storage.js";
import {
  addNavigationListener,
  closeRecordPanel,
  navigate,
  restoreViewState,
  viewState,
} from "./navigation.js";
import { findByFocusKey, findElement, updateElement } from "./utils/dom.js";
import { renderComparisons } from "./views/comparisons.js";
import { renderDiagnostics } from "./views/diagnostics.js";
import { renderEditBar, renderUnappliedEdits } from "./views/edit-status.js";
import { bindExplorerControls, renderExplorer, renderScores } from "./views/k-selection.js";
import { renderMap } from "./views/map.js";
import { renderOverview } from "./views/overview.js";
import { renderRecordPanel } from "./views/record-panel.js";

// The views that every edit renders again, besides the record panel.
const THEME_VIEWS = [renderOverview, renderEditBar, renderUnappliedEdits, renderComparisons, renderMap];

/** Call `render`. If that removes the focused element, focus its replacement or else the nearest heading. */
function preserveFocus(render) {
  const focused = document.activeElement;
  render();
  if (focused.isConnected) return;
  const replacement =
    findByFocusKey(focused.dataset.key) ?? findElement("#record-panel-title") ?? findElement("#headline");
  replacement.focus({ preventScroll: true });
}

function handleEdit() {
  preserveFocus(() => {
    renderRecordPanel({ preserveScroll: true });
    for (const render of THEME_VIEWS) render();
  });
}

function handleNavigation(previous) {
  const hasChanged = (property) => previous[property] !== viewState[property];
  const searchInput = findElement("#search");
  if (reportData.includeText && searchInput.value.trim() !== viewState.query)
    searchInput.value = viewState.query;
  preserveFocus(() => {
    if (hasChanged("k")) renderExplorer();
    if (["scope", "query", "order"].some(hasChanged)) renderRecordPanel({ preserveScroll: false });
  });
}

function handleSearchInput({ target, isComposing }) {
  if (isComposing) return;
  const [query, { scope }] = [target.value.trim(), viewState];
  const isGlobal = !scope || scope === "all" || scope.startsWith("text:");
  navigate({ query, scope: isGlobal ? query && "all" : scope }, { replace: Boolean(viewState.query) });
}

/** Another tab has changed the stored edits, so an open dialog may be out of date. */
function handleStorageChange({ key }) {
  if (!key?.startsWith(STORAGE_KEY_PREFIX)) return;
  closeDialog();
  loadEdits();
}

function bindSectionLinks() {
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.onclick = (event) => {
      event.preventDefault();
      navigate({ scope: null, query: "" });
      updateElement(findElement(link.hash), { tabindex: -1 }).focus({ preventScroll: true });
      findElement(link.hash).scrollIntoView();
    };
  }
}

function expandDetailsWhilePrinting() {
  let expandedDetails = [];
  addEventListener("beforeprint", () => {
    expandedDetails = [...document.querySelectorAll(":is(#scores, #settings, .warnings):not([open])")];
    for (const details of expandedDetails) details.open = true;
  });
  addEventListener("afterprint", () => expandedDetails.forEach((details) => (details.open = false)));
}

function bindEvents() {
  addEditListener(handleEdit);
  addNavigationListener(handleNavigation);
  for (const type of ["input", "compositionend"])
    findElement("#search")?.addEventListener(type, handleSearchInput);
  findElement("#select-methods").onclick = () => getSelection().selectAllChildren(findElement("#methods"));
  addEventListener("popstate", (event) => restoreViewState(event.state));
  addEventListener("storage", handleStorageChange);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && viewState.scope && !isDialogOpen()) closeRecordPanel();
  });
  bindSectionLinks();
  bindExplorerControls();
  expandDetailsWhilePrinting();
}

function renderLanguageNames() {
  const languageNames = new Intl.DisplayNames("en", { type: "language" });
  for (const node of document.querySelectorAll("[data-language]"))
    node.textContent = languageNames.of(node.textContent);
}

renderLanguageNames();
if (innerWidth > 736) findElement(".warnings")?.setAttribute("open", "");
bindEvents();
loadEdits();
renderDiagnostics();
renderScores();
renderExplorer();
restoreViewState(history.state);
prepareSearchInBackground();
document.body.dataset.ready = "";
