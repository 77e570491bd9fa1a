// This report's edit log. Every change to the themes goes through here, is stored, and notifies the listeners.

import {
  OMITTED_RECORD_COUNT,
  REPORTED_THEME_IDS,
  getText,
  includeDuplicates,
  reportData,
} from "../data/records.js";
import { deduplicate } from "../utils/collections.js";
import { hashText } from "../utils/strings.js";
import { isInEffect, loadUnappliedEntries } from "./recovery.js";
import { ORIGIN_HASH, STORAGE_KEY, encodeMemberships, readEntry, writeEntry } from "./storage.js";
import { getActiveEdits } from "./theme-state.js";
import { applyEdits, themeState } from "./themes.js";

const listeners = [];
let edits = [];
let unappliedEntries = [];
let didSaveFail = false;

const isApplicable = (edit) => !themeState.skippedEdits.includes(edit);
const notifyListeners = () => listeners.forEach((listener) => listener());

export const addEditListener = (listener) => listeners.push(listener);
export const getAppliedEdits = () => getActiveEdits(edits).filter(isApplicable);
export const getLastEdit = () => edits.findLast(isApplicable);
export const hasUnsavedEdits = () => didSaveFail;

/** Return the edits that cannot be applied here, as groups of { edits, entry }. This log's has no `entry`. */
export function getUnappliedEditGroups() {
  const groups = unappliedEntries.map((entry) => ({ entry, edits: getActiveEdits(entry.edits) }));
  return themeState.skippedEdits.length ? [...groups, { edits: themeState.skippedEdits }] : groups;
}

/** Read the browser's storage. Edits that could not be saved there stay as they are. */
export function loadEdits() {
  if (!didSaveFail) {
    const entry = readEntry(STORAGE_KEY);
    // report.names changes no assignment, so it may have put this entry's renames into effect.
    const hasNewNames =
      !reportData.fromCodebook &&
      entry?.themes.some((theme, id) => theme.name !== reportData.themes[id].name);
    edits = entry && !(hasNewNames && isInEffect(entry)) ? entry.edits : [];
  }
  applyEdits(edits);
  unappliedEntries = loadUnappliedEntries();
  notifyListeners();
}

function setEdits(newEdits) {
  edits = newEdits;
  applyEdits(edits);
  didSaveFail = !writeEntry({
    key: STORAGE_KEY,
    edits,
    corpusId: reportData.corpusId,
    origin: ORIGIN_HASH,
    isComplete: !OMITTED_RECORD_COUNT,
    fromCodebook: reportData.fromCodebook,
    themes: themeState.reportedThemes.map(({ key, name, parent }) => ({ key, name, parent })),
    memberships: reportData.includeText
      ? encodeMemberships(themeState.reportedThemes, REPORTED_THEME_IDS)
      : (readEntry(STORAGE_KEY)?.memberships ?? []),
    sizes: themeState.getActiveThemes().map(({ name, size }) => [name, size]),
  });
  notifyListeners();
}

function buildRenameSteps({ themeId, name, parent, terms }) {
  const [theme, target] = [themeState.resolveTheme(themeId), themeState.findThemeByName(name)];
  if (target && target !== theme) return [{ type: "merge", theme: theme.key, target: target.key }];
  const changes = { ...(name !== theme.name && { name }), ...(parent !== theme.parent && { parent }) };
  return [{ type: "rename", theme: theme.key, ...changes, ...(terms && { terms }) }];
}

function buildMoveSteps({ passages, sourceId, keep, name, parent, terms = [] }) {
  const existingTheme = themeState.findThemeByName(name);
  const target = existingTheme?.key ?? `new:${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
  const hashes = deduplicate(includeDuplicates(passages).map((passage) => hashText(getText(passage))));
  const moveStep = { type: "move", hashes, source: themeState.themes[sourceId]?.key, target, keep };
  return existingTheme ? [moveStep] : [{ type: "create", theme: target, name, parent, terms }, moveStep];
}

/**
 * Append one undoable edit. Each of `changes` sees the result of those before it, and is either:
 *   { themeId, name, parent, terms }: rename a theme, or merge it into another that has `name`
 *   { passages, sourceId, keep, name, parent, terms }: move passages and their duplicates to the theme
 *     `name`, which is created if necessary. With `keep`, they also keep their themes.
 */
export function addEdit(label, ...changes) {
  const steps = changes.flatMap((change) => {
    const newSteps = change.passages ? buildMoveSteps(change) : buildRenameSteps(change);
    newSteps.forEach((step) => themeState.applyStep(step));
    return newSteps;
  });
  setEdits([...edits, { label, steps }]);
}

export function undoLastEdit() {
  const lastEdit = getLastEdit();
  setEdits(edits.filter((edit) => edit !== lastEdit));
}

export const resetEdits = () => setEdits([...edits, { label: "Started again", reset: true }]);

/** Delete one of the groups that getUnappliedEditGroups returns. */
export function discardEditGroup({ entry }) {
  if (!entry) return setEdits(edits.filter(isApplicable));
  writeEntry({ ...entry, edits: [] });
  loadEdits();
}
