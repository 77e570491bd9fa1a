// Edit logs in the browser's storage: one entry for each `assignmentId`. An entry holds no text.
//
// Beside its `edits`, an entry has what another report needs to interpret them: the reported `themes`,
// the `memberships` of the texts' hashes in those, and the `sizes` after the edits.

import { getPassagesByHash, reportData } from "../data/records.js";
import { deduplicate, groupBy } from "../utils/collections.js";
import { hashText } from "../utils/strings.js";
import { ThemeState } from "./theme-state.js";

export const STORAGE_KEY_PREFIX = "findk-edits-";
export const STORAGE_KEY = STORAGE_KEY_PREFIX + reportData.assignmentId;
export const ORIGIN_HASH = hashText(`${location.pathname} ${reportData.inputName}`);

/** The entry under `key`, or null if there is none or it is unreadable. */
export function readEntry(key) {
  try {
    const entry = JSON.parse(localStorage.getItem(key));
    return entry?.edits && entry.themes && entry.memberships ? { ...entry, key } : null;
  } catch {
    return null;
  }
}

/** Store `entry` under its key, or remove it if it has no edits. Returns whether the browser allowed it. */
export function writeEntry({ key, ...entry }) {
  try {
    if (entry.edits.length) localStorage.setItem(key, JSON.stringify(entry));
    else localStorage.removeItem(key);
    return true;
  } catch {
    return false;
  }
}

export function readOtherEntries() {
  try {
    const keys = Object.keys(localStorage).filter(
      (key) => key.startsWith(STORAGE_KEY_PREFIX) && key !== STORAGE_KEY,
    );
    return keys.sort().map(readEntry).filter(Boolean);
  } catch {
    return [];
  }
}

/** Pairs of theme keys and the hashes of the texts that have exactly those themes. */
export function encodeMemberships(reportedThemes, themeIds) {
  const getKeys = ([, passages]) =>
    JSON.stringify(
      deduplicate(passages.flatMap((passage) => themeIds[passage])).map((id) => reportedThemes[id].key),
    );
  return [...groupBy(getPassagesByHash(), getKeys)].map(([keys, texts]) => [
    JSON.parse(keys),
    texts.map(([hash]) => hash).join(" "),
  ]);
}

/** An entry's themes after its edits, as { state, hashes }. The state's passages index `hashes`. */
export function replayEntry({ themes: reportedThemes, memberships, edits }) {
  const idsByHash = new Map();
  for (const [keys, hashes] of memberships) {
    const ids = keys.map((key) => reportedThemes.findIndex((theme) => theme.key === key));
    for (const hash of hashes.split(" ")) idsByHash.set(hash, ids);
  }
  for (const step of edits.flatMap((edit) => edit.steps ?? []))
    for (const hash of step.hashes ?? []) if (!idsByHash.has(hash)) idsByHash.set(hash, []);
  const hashes = [...idsByHash.keys()];
  const passages = new Map(hashes.map((hash, index) => [hash, [index]]));
  const withTerms = reportedThemes.map((theme) => ({ ...theme, terms: [] }));
  const state = new ThemeState(withTerms, [...idsByHash.values()], (hash) => passages.get(hash));
  return { state: state.replay(edits), hashes };
}
