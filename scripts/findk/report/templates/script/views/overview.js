// The first screen: the headline, and the themes under their groups.

import {
  createBar,
  createClusterBadges,
  createTermList,
  createThemeLink,
  getThemeColor,
} from "../components/labels.js";
import { createExampleLink } from "../components/passages.js";
import { OMITTED_RECORD_COUNT, PASSAGES, countRecords, records, reportData } from "../data/records.js";
import { createDownloadButton } from "../dialogs/downloads.js";
import { showRenameGroupDialog } from "../dialogs/editing.js";
import { getAppliedEdits } from "../edits/edit-log.js";
import {
  formatThemeSize,
  getEquivalentCluster,
  getThemesByParent,
  getThemesBySize,
  recordTotals,
  themeState,
} from "../edits/themes.js";
import { openRecordPanel } from "../navigation.js";
import { sum } from "../utils/collections.js";
import {
  createButton,
  createElement,
  createTag,
  findElement,
  setChildren,
  updateElement,
} from "../utils/dom.js";
import { formatCount, formatNumber, formatPercent } from "../utils/strings.js";

const formatPercentOfRecords = (size) => formatPercent(size / recordTotals.includedCount);

function createThemeRow(theme, maxSize) {
  const cluster = getEquivalentCluster(theme);
  const isMember = (passage) => themeState.hasTheme(passage, theme.id);
  const typicalPassage = theme.typical.find(isMember) ?? PASSAGES.find(isMember);
  return createElement(
    "li.theme",
    { style: `--color:${getThemeColor(theme)}` },
    createButton(
      ".unstyled.theme-header",
      `theme-${theme.id}`,
      () => openRecordPanel(`theme:${theme.id}`),
      createTag("span.name", createTag("bdi", theme.name)),
      createBar(theme.size / maxSize, theme),
      createTag("b.percentage", formatPercentOfRecords(theme.size)),
      createTag("span.size", formatThemeSize(theme)),
    ),
    createTermList(theme.terms, cluster && createClusterBadges(cluster, { omitDistinct: true })),
    typicalPassage !== undefined && createExampleLink(typicalPassage, "typical"),
  );
}

/** Return the number of records with any of `themes`, or undefined if omitted records may have several. */
function countGroupRecords(themes) {
  if (OMITTED_RECORD_COUNT)
    return reportData.isMultiLabel && themes.length > 1 ? undefined : sum(themes.map((theme) => theme.size));
  const ids = new Set(themes.map((theme) => theme.id));
  return countRecords(PASSAGES.filter((passage) => themeState.themeIds[passage].some((id) => ids.has(id))));
}

function createGroupHeading(parent, themes) {
  const size = countGroupRecords(themes);
  const renameButton = createButton(
    ".link.screen-only",
    `group-${themes[0].id}`,
    () => showRenameGroupDialog(parent, themes),
    "rename",
  );
  return createTag(
    "h2",
    createTag("bdi", parent || "In no group"),
    parent && updateElement(renameButton, { "aria-label": `Rename the group ${parent}` }),
    size !== undefined && [
      createTag("b.percentage", formatPercentOfRecords(size)),
      createTag("span.size", formatNumber(size)),
    ],
  );
}

/** Name the three largest themes, if the grouping keeps them from the top of a long list. */
function renderLargestThemes(themes, groups) {
  const isReordered = [...groups.values()]
    .flat()
    .slice(0, 3)
    .some((theme, index) => theme !== themes[index]);
  const createItem = (theme) =>
    createTag("span", createThemeLink(theme, "largest"), ` ${formatPercentOfRecords(theme.size)}`);
  setChildren(
    findElement("#largest-themes"),
    isReordered && themes.length > 6 && [createTag("span", "Largest:"), themes.slice(0, 3).map(createItem)],
  );
}

function renderTotals() {
  const { unassignedCount, excludedCount } = recordTotals;
  const createScopeLink = (scope, label) =>
    reportData.includeText
      ? createButton(".link", scope, () => openRecordPanel(scope), label)
      : createTag("span", label);
  setChildren(
    findElement("#totals"),
    getAppliedEdits().length > 0 && createTag("span.badge", "Edited in this page"),
    reportData.includeText && createScopeLink("all", "All records"),
    unassignedCount > 0 && createScopeLink("unassigned", `${formatNumber(unassignedCount)} with no theme`),
    excludedCount > 0 && createScopeLink("excluded", `${formatNumber(excludedCount)} more set aside`),
  );
}

function renderGroups(themes, groups) {
  const hasHeadings = groups.size > 1 || !groups.has("");
  const isOwnGroup = (parent, members) => members.length === 1 && members[0].name === parent;
  const createGroup = ([parent, members]) =>
    createTag(
      "div.group",
      hasHeadings && !isOwnGroup(parent, members) && createGroupHeading(parent, members),
      createTag(
        "ol",
        members.map((theme) => createThemeRow(theme, themes[0].size || 1)),
      ),
    );
  findElement("main").style.setProperty("--digits", formatNumber(reportData.includedCount).length);
  findElement("#groups").classList.toggle("multi-column", themes.length > 8 && groups.size > 2);
  setChildren(findElement("#groups"), [...groups].map(createGroup));
}

export function renderOverview() {
  const [themes, groups] = [getThemesBySize(), getThemesByParent()];
  findElement("#headline").textContent =
    `${formatCount(themes.length, "theme")} in ${formatCount(recordTotals.includedCount, "record")}`;
  renderLargestThemes(themes, groups);
  renderTotals();
  renderGroups(themes, groups);
  setChildren(
    findElement("#download"),
    reportData.includeText && [
      createDownloadButton(".link", "download-unedited"),
      OMITTED_RECORD_COUNT > 0 &&
        ` The page holds ${formatNumber(records.texts.length)} of the ${formatNumber(reportData.recordCount)} records. Sizes count them all, but a move or a split reaches only those held.`,
    ],
  );
}
