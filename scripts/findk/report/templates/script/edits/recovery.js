// Edits that were stored by another run's report: whether they concern this one, and are in effect in it.

import {
  OMITTED_RECORD_COUNT,
  REPORTED_THEME_IDS,
  getPassagesByHash,
  records,
  reportData,
} from "../data/records.js";
import { deduplicate } from "../utils/collections.js";
import { foldName } from "../utils/strings.js";
import { ORIGIN_HASH, readOtherEntries, replayEntry, writeEntry } from "./storage.js";
import { getActiveEdits } from "./theme-state.js";

const MIN_OVERLAP = 0.25; // of the smaller set of distinct texts, for two reports to be of one study

const reportedThemesByName = new Map(reportData.themes.map((theme) => [foldName(theme.name), theme]));
const findReportedTheme = (name) => reportedThemesByName.get(foldName(name));

/** Whether `entry` was made on this report's records, or on another version of its input. */
function isRelated(entry) {
  if (entry.corpusId === reportData.corpusId) return true;
  const hashes = entry.memberships.flatMap(([, joinedHashes]) => joinedHashes.split(" "));
  const overlap = hashes.filter((hash) => getPassagesByHash().has(hash)).length;
  if (overlap > 0 && overlap >= MIN_OVERLAP * Math.min(hashes.length, getPassagesByHash().size)) return true;
  // Without all the texts of both reports, only the report's path and the input's name can tell.
  return (OMITTED_RECORD_COUNT > 0 || !entry.isComplete) && entry.origin === ORIGIN_HASH;
}

/** Whether this run's codebook or report.names has every name, merge and parent that `state` changed. */
function hasRenames(state) {
  const configuredNames = Object.values(reportData.configuredNames).map(foldName);
  return state.getRenamedThemes().every(([before, after]) => {
    const theme = findReportedTheme(after.name);
    return (
      theme?.name === after.name &&
      (reportData.fromCodebook || configuredNames.includes(foldName(after.name))) &&
      (state.findThemeByName(before.name) || !findReportedTheme(before.name)) &&
      (state.reportedThemes[after.id]?.parent === after.parent || theme.parent === after.parent)
    );
  });
}

/** Whether this run's codebook lists each embedded text that `state` moved, under the same themes. */
function hasMoves(state, hashes) {
  const joinNames = (ids, themes) =>
    deduplicate(ids.map((id) => foldName(themes[id].name)))
      .sort()
      .join("|");
  const movedIndices = [...state.editedPassages].filter((index) => getPassagesByHash().has(hashes[index]));
  const isListed = (index) => {
    const passages = getPassagesByHash().get(hashes[index]);
    const ids = passages.flatMap((passage) => REPORTED_THEME_IDS[passage]);
    return (
      records.isManual[passages[0]] &&
      joinNames(ids, reportData.themes) === joinNames(state.themeIds[index], state.themes)
    );
  };
  return movedIndices.length > 0 && movedIndices.every(isListed);
}

/** Whether this run already has the result of the edits in `entry`. */
export function isInEffect(entry) {
  const { state, hashes } = replayEntry(entry);
  if (state.skippedEdits.length || !hasRenames(state)) return false;
  const hasSizes = entry.sizes.every(([name, size]) => findReportedTheme(name)?.size === size);
  if (state.editedPassages.size)
    return reportData.fromCodebook && (reportData.includeText ? hasMoves(state, hashes) : hasSizes);
  // Names alone cannot show that two themes have swapped theirs.
  const hasReusedName = state
    .getRenamedThemes()
    .some(([before, after]) => (state.findThemeByName(before.name) ?? after) !== after);
  return !hasReusedName || hasSizes;
}

/**
 * Return the related entries whose edits are not in effect. Those that are get the flag `isAdopted`,
 * as a later codebook may change their themes again.
 */
export function loadUnappliedEntries() {
  const relatedEntries = readOtherEntries().filter(
    (entry) => !entry.isAdopted && getActiveEdits(entry.edits).length > 0 && isRelated(entry),
  );
  const adoptedEntries = relatedEntries.filter(isInEffect);
  for (const entry of adoptedEntries) writeEntry({ ...entry, isAdopted: true, memberships: [] });
  return relatedEntries.filter((entry) => !adoptedEntries.includes(entry));
}
