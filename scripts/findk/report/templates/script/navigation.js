// The view state, which the browser's history keeps.

import { reportData } from "./data/records.js";
import { findByFocusKey, findElement } from "./utils/dom.js";

const PAGE_DIGEST = document.body.dataset.digest;
const DEFAULT_VIEW_STATE = { scope: null, query: "", order: "typical", k: reportData.k };

/** Change it through navigate. `scope` says what the record panel lists: see views/scopes.js. */
export const viewState = { ...DEFAULT_VIEW_STATE };

const listeners = [];
let openerFocusKey;

/** Call `listener(previousViewState)` after each navigation. */
export const addNavigationListener = (listener) => listeners.push(listener);

/** Show a history entry's state. One that another report left at this address is ignored. */
export function restoreViewState(historyState) {
  const previous = { ...viewState };
  Object.assign(viewState, DEFAULT_VIEW_STATE, historyState?.pageDigest === PAGE_DIGEST && historyState);
  for (const listener of listeners) listener(previous);
}

/** Apply `changes` to the view state. With `replace`, the Back button skips the state before. */
export function navigate(changes, { replace = false } = {}) {
  const historyState = { ...viewState, ...changes, pageDigest: PAGE_DIGEST };
  restoreViewState(historyState);
  history[replace ? "replaceState" : "pushState"](historyState, "");
}

export function openRecordPanel(scope) {
  if (!findElement("#record-panel").contains(document.activeElement))
    openerFocusKey = document.activeElement.dataset.key;
  navigate({ scope, query: "" });
  findElement("#record-panel-title").focus();
}

export function closeRecordPanel() {
  navigate({ scope: null, query: "" });
  findByFocusKey(openerFocusKey)?.focus();
}
