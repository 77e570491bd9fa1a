// What the record panel can list. A scope's name is a kind and its integer arguments, such as "theme:3".
//
// A scope has a `title` and `includes(passage)`, and optionally:
//   description            content below the title
//   size                   its number of records in the whole corpus
//   typical, borderline    passages to list first in those orders; without `typical` it has input order only
//   themeId                the theme that a move takes passages from
//   suggestedName          for a new theme of all its passages
//   isExpanded, canConfirm whether texts are shown uncut, and have a button that confirms their theme

import { createTermList, createThemeLabel, createThemeLink } from "../components/labels.js";
import { getClusterLabel, getClustering, recordIndices, records, reportData } from "../data/records.js";
import { showMergeDialog, showRenameDialog } from "../dialogs/editing.js";
import { showSplitDialog } from "../dialogs/splitting.js";
import {
  RecordStatus,
  computeBreakdownCounts,
  getEquivalentCluster,
  recordTotals,
  themeState,
} from "../edits/themes.js";
import { viewState } from "../navigation.js";
import { sum } from "../utils/collections.js";
import { createButton, createTag, joinChildren } from "../utils/dom.js";
import { formatPercent, formatRange } from "../utils/strings.js";

const hasStatus = (passage, status) => recordTotals.statuses[recordIndices[passage]] === status;

function createThemeDescription(theme, cluster) {
  const nearestTheme = cluster && themeState.resolveTheme(reportData.clusters[cluster.nearestCluster].theme);
  const notes = [
    `${formatPercent(theme.size / recordTotals.includedCount)} of the records`,
    theme.parent && theme.parent !== theme.name && ["group: ", createTag("bdi", theme.parent)],
    cluster?.rating && `${cluster.rating} (silhouette ${cluster.silhouette.toFixed(2)})`,
    cluster && theme.description?.replace(/\.$/, ""),
    cluster?.isHeterogeneous && "a mixed bag, which may hold several themes",
    nearestTheme && ["closest to ", createThemeLink(nearestTheme, "closest")],
  ];
  const actions = [
    createButton("", "rename", () => showRenameDialog(theme), "Rename"),
    themeState.getActiveThemes().length > 1 &&
      createButton("", "merge", () => showMergeDialog(theme), "Merge"),
    reportData.includeText && createButton("", "split", () => showSplitDialog(theme), "Split"),
  ];
  return [
    createTag("p.note", joinChildren(notes.filter(Boolean), " · ")),
    createTermList(theme.terms),
    createTag("p.actions", actions),
  ];
}

const SCOPE_BUILDERS = {
  all: () => ({
    title: viewState.query ? "Search" : "All records",
    includes: () => true,
    size: reportData.recordCount,
  }),
  excluded: () => ({
    title: "Set aside",
    description: "These played no part in forming the clusters.",
    includes: (passage) => hasStatus(passage, RecordStatus.EXCLUDED),
    size: recordTotals.excludedCount,
  }),
  unassigned: () => ({
    title: "Records with no theme",
    description: "They resemble no theme of the codebook.",
    includes: (passage) => hasStatus(passage, RecordStatus.UNASSIGNED),
    size: recordTotals.unassignedCount,
  }),
  uncertain: () => ({
    title: "Most worth coding next",
    description: "Confirm each one's theme or move it, then download the codebook.",
    includes: (passage) => reportData.uncertainPassages.includes(passage),
    typical: reportData.uncertainPassages,
    canConfirm: true,
  }),
  subject(index) {
    const { name, size, terms, typical, passages } = reportData.subjects[index];
    const members = new Set(passages);
    return {
      title: createTag("bdi", name),
      description: [createTag("p.note", "A subject that the codebook lacks"), createTermList(terms)],
      includes: (passage) => members.has(passage),
      suggestedName: name,
      size,
      typical,
    };
  },
  text: (selected) => ({
    title: "One record",
    includes: (passage) => passage === selected,
    isExpanded: true,
  }),
  theme(id) {
    const theme = themeState.resolveTheme(id);
    const cluster = getEquivalentCluster(theme);
    return {
      title: createThemeLabel(theme),
      description: createThemeDescription(theme, cluster),
      includes: (passage) => themeState.hasTheme(passage, theme.id),
      size: theme.size,
      typical: theme.typical,
      borderline: cluster?.borderline,
      themeId: theme.id,
    };
  },
  cluster(k, cluster) {
    const { names, terms, sizes, examples } = getClustering(k);
    const { typical, borderline } =
      k === reportData.k ? reportData.clusters[cluster] : { typical: examples[cluster] };
    return {
      title: createTag("bdi", names[cluster]),
      description: [createTag("p.note", `Cluster ${cluster + 1} of ${k}`), createTermList(terms[cluster])],
      includes: (passage) => getClusterLabel(k, passage) === cluster,
      size: sizes[cluster],
      suggestedName: names[cluster],
      typical,
      borderline,
    };
  },
  cell(column, first, last, id) {
    const [breakdown, theme] = [reportData.breakdowns[column], themeState.resolveTheme(id)];
    const isInRange = (value) => value >= first && value <= last;
    return {
      title: createThemeLabel(theme),
      description: [
        "Only where ",
        createTag("b", createTag("bdi", breakdown.column)),
        " is ",
        createTag("b", createTag("bdi", formatRange(breakdown.values, first, last))),
      ],
      includes: (passage) =>
        isInRange(records.columnValues[column][recordIndices[passage]]) &&
        themeState.hasTheme(passage, theme.id),
      size: sum(computeBreakdownCounts(column)[theme.id].slice(first, last + 1)),
      themeId: theme.id,
    };
  },
};

/** Return the scope called `name`, or that of all records if an undo has removed its theme. */
export function buildScope(name) {
  const [kind, ...parameters] = name.split(":");
  const isThemeMissing = ["theme", "cell"].includes(kind) && !themeState.themes[parameters.at(-1)];
  return isThemeMissing ? SCOPE_BUILDERS.all() : SCOPE_BUILDERS[kind](...parameters.map(Number));
}
