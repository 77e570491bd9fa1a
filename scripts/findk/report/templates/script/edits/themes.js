// This report's themes with the user's edits applied, and the counts that follow from them.

import {
  OMITTED_RECORD_COUNT,
  PASSAGES,
  REPORTED_THEME_IDS,
  getExclusionReason,
  getPassagesByHash,
  recordIndices,
  records,
  reportData,
} from "../data/records.js";
import { groupBy, range, sortDescending } from "../utils/collections.js";
import { formatNumber } from "../utils/strings.js";
import { ThemeState } from "./theme-state.js";

/** A record's status is the greatest of its passages'. */
export const RecordStatus = { EXCLUDED: 0, UNASSIGNED: 1, ASSIGNED: 2 };

// Across runs, a codebook's theme is identified by its name, and a theme of clusters by its index.
const REPORTED_THEMES = reportData.themes.map((theme, id) => ({
  ...theme,
  key: reportData.fromCodebook ? `name:${theme.name}` : `index:${id}`,
}));

/** Change it through edit-log.js. */
export const themeState = new ThemeState(REPORTED_THEMES, REPORTED_THEME_IDS, (hash) =>
  getPassagesByHash().get(hash),
);

/** The embedded records' `statuses`, and the corpus's `excludedCount`, `includedCount` and `unassignedCount`. */
export const recordTotals = {};

export const getThemePassages = (id) => PASSAGES.filter((passage) => themeState.hasTheme(passage, id));
export const getThemesBySize = () => sortDescending(themeState.getActiveThemes(), (theme) => theme.size);
export const getThemesByParent = () => groupBy(getThemesBySize(), (theme) => theme.parent);

/** Return the cluster whose passages are exactly those of `theme`, if any. */
export function getEquivalentCluster(theme) {
  const clusters = reportData.clusters.filter((cluster) => cluster.theme === theme.id);
  return !reportData.fromCodebook && !theme.isChanged && clusters.length === 1 ? clusters[0] : undefined;
}

/** The size is an upper bound if an omitted record may have had both of two merged themes. */
export const formatThemeSize = (theme) =>
  (theme.isMerged && reportData.isMultiLabel && OMITTED_RECORD_COUNT ? "up to " : "") +
  formatNumber(theme.size);

/** Count the embedded records by theme (rows) and by `getValue(record)` (columns, or -1 for none). */
function crossTabulate(themeIds, rowCount, columnCount, getValue) {
  const counts = range(rowCount).map(() => Array(columnCount).fill(0));
  const lastRecords = new Int32Array(rowCount).fill(-1);
  for (const passage of PASSAGES) {
    const record = recordIndices[passage];
    for (const id of themeIds[passage]) {
      if (lastRecords[id] !== record && getValue(record) >= 0) counts[id][getValue(record)]++;
      lastRecords[id] = record;
    }
  }
  return counts;
}

/** Return `reportedCounts` (themes by values) after the edits. Omitted records follow only merges. */
function adjustCounts(reportedCounts, getValue) {
  const columnCount = reportedCounts[0].length;
  const counts = crossTabulate(themeState.themeIds, themeState.themes.length, columnCount, getValue);
  crossTabulate(REPORTED_THEME_IDS, reportedCounts.length, columnCount, getValue).forEach((row, id) =>
    row.forEach(
      (count, value) => (counts[themeState.resolveTheme(id).id][value] += reportedCounts[id][value] - count),
    ),
  );
  return counts;
}

/** Return the counts of the breakdown at index `column`, by theme id and value, after the edits. */
export const computeBreakdownCounts = (column) =>
  adjustCounts(reportData.breakdowns[column].counts, (record) => records.columnValues[column][record]);

function computeRecordStatuses(themeIds) {
  const { EXCLUDED, UNASSIGNED, ASSIGNED } = RecordStatus;
  const statuses = new Uint8Array(records.texts.length);
  for (const passage of PASSAGES) {
    const status = themeIds[passage].length ? ASSIGNED : getExclusionReason(passage) ? EXCLUDED : UNASSIGNED;
    statuses[recordIndices[passage]] = Math.max(statuses[recordIndices[passage]], status);
  }
  return statuses;
}

/** Update `themeState`, each theme's `size` and `recordTotals` to the result of `edits`. */
export function applyEdits(edits) {
  themeState.replay(edits);
  const reportedSizes = reportData.themes.map((theme) => [theme.size]);
  adjustCounts(reportedSizes, () => 0).forEach(([size], id) => (themeState.themes[id].size = size));
  const [reportedStatuses, statuses] = [REPORTED_THEME_IDS, themeState.themeIds].map(computeRecordStatuses);
  const countStatus = (values, status) => values.filter((value) => value === status).length;
  const countIncrease = (status) => countStatus(statuses, status) - countStatus(reportedStatuses, status);
  const includedCount = reportData.includedCount - countIncrease(RecordStatus.EXCLUDED);
  Object.assign(recordTotals, {
    statuses,
    includedCount,
    excludedCount: reportData.recordCount - includedCount,
    unassignedCount: reportData.unassignedCount + countIncrease(RecordStatus.UNASSIGNED),
  });
}
