// The record panel's list of passages: their order, their items and their lazy rendering.

import { createThemeLink } from "../components/labels.js";
import { createPassageText } from "../components/passages.js";
import {
  getClusterLabel,
  getClustering,
  getDuplicateCount,
  getExclusionReason,
  isBlank,
  recordIndices,
  records,
  reportData,
} from "../data/records.js";
import { parseQuery } from "../data/search.js";
import { showMoveDialog } from "../dialogs/editing.js";
import { addEdit } from "../edits/edit-log.js";
import { themeState } from "../edits/themes.js";
import { viewState } from "../navigation.js";
import { deduplicate, groupBy, sortDescending, splitIntoChunks } from "../utils/collections.js";
import { createButton, createElement, createTag, findElement, setChildren } from "../utils/dom.js";
import { formatNumber, quoteName } from "../utils/strings.js";

const CHUNK_SIZE = 40;
const ESTIMATED_ITEM_HEIGHT = 90; // in pixels
const PRIORITY_WEIGHT = 1e5; // more than the range of the similarities and silhouettes

let observer;

/** The fit scores refer to clusters. Within a theme, a manual label outranks them, as does the cluster's theme. */
function getPriority(passage, themeId) {
  if (themeId === undefined) return 0;
  const clusterThemeId = reportData.clusters[getClusterLabel(reportData.k, passage)]?.theme ?? -1;
  return (
    (clusterThemeId >= 0 && themeState.resolveTheme(clusterThemeId).id === themeId) +
    2 * records.isManual[passage]
  );
}

/** Sort by `viewState.order`, with the scope's examples first and duplicates after all distinct texts. */
export function sortPassages(passages, scope) {
  if (viewState.order === "input" || !scope.typical) return passages;
  const [examples = [], scores, direction] =
    viewState.order === "borderline"
      ? [scope.borderline, records.silhouettes, -1]
      : [scope.typical, records.centroidSimilarities, 1];
  const getSortKey = (passage) =>
    direction * (scores[passage] + PRIORITY_WEIGHT * getPriority(passage, scope.themeId));
  const passageSet = new Set(passages);
  const sorted = deduplicate([
    ...examples.filter((passage) => passageSet.has(passage)),
    ...sortDescending(passages, getSortKey),
  ]);
  const seenTextIds = new Set();
  const isFirstOccurrence = (passage) =>
    !seenTextIds.has(records.textIds[passage]) && Boolean(seenTextIds.add(records.textIds[passage]));
  return [...groupBy(sorted, isFirstOccurrence).values()].flat();
}

function confirmTheme(passage) {
  const { name } = themeState.themes[themeState.themeIds[passage][0]];
  addEdit(`Confirmed a ${reportData.unit} in ${quoteName(name)}`, { passages: [passage], keep: true, name });
}

function createPassageItem(passage, index, scope, terms) {
  const [themeIds, isEdited] = [themeState.themeIds[passage], themeState.editedPassages.has(passage)];
  const [duplicateCount, exclusionReason] = [getDuplicateCount(passage), getExclusionReason(passage)];
  const nearestClusterName = getClustering(reportData.k).names[records.nearestClusters[passage] - 1];
  const metadata = [
    createTag("span", `${reportData.idColumn} `, createTag("bdi.id", records.ids[recordIndices[passage]])),
    themeIds
      .filter((id) => id !== scope.themeId)
      .map((id) => createThemeLink(themeState.themes[id], `passage-theme-${index}`)),
    !themeIds.length &&
      createTag("span.badge", exclusionReason ? `set aside: ${exclusionReason}` : "no theme"),
    duplicateCount > 1 && createTag("span", `one of ${formatNumber(duplicateCount)} with this wording`),
    isEdited
      ? createTag("span", "your edit")
      : records.isManual[passage] > 0 && createTag("span", "in the codebook"),
    scope.typical &&
      viewState.order === "borderline" &&
      createTag("span", nearestClusterName && `next best cluster: ${nearestClusterName}`),
  ];
  const buttons = [
    scope.canConfirm &&
      themeIds.length > 0 &&
      !isEdited &&
      createButton("", `confirm-${index}`, () => confirmTheme(passage), "Right"),
    !isBlank(passage) &&
      createButton("", `move-${index}`, () => showMoveDialog([passage], scope.themeId), "Move"),
  ];
  return createTag(
    "li",
    createPassageText(passage, terms, scope.isExpanded),
    createTag("div.metadata", metadata, createTag("span.buttons", buttons)),
  );
}

/**
 * Return chunks that render as they near the viewport, so that a list of any length scrolls.
 * With `preserveScroll`, they take the heights of the chunks that they replace.
 */
export function createPassageList(passages, scope, preserveScroll) {
  const terms = parseQuery(viewState.query);
  const previousRects = preserveScroll
    ? [...document.querySelectorAll(".passage-list")].map((node) => node.getBoundingClientRect())
    : [];
  const renderers = new Map();
  observer?.disconnect();
  observer = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.isIntersecting && renderers.get(entry.target)()),
    { root: findElement("#record-panel"), rootMargin: "100% 0%" },
  );
  return splitIntoChunks(passages, CHUNK_SIZE).map((chunk, chunkIndex) => {
    const rect = previousRects[chunkIndex];
    const node = createElement("ol.passage-list", {
      style: `height:${rect?.height ?? ESTIMATED_ITEM_HEIGHT * chunk.length}px`,
    });
    function renderChunk() {
      observer.unobserve(node);
      node.style.height = "";
      setChildren(
        node,
        chunk.map((passage, offset) =>
          createPassageItem(passage, chunkIndex * CHUNK_SIZE + offset, scope, terms),
        ),
      );
    }
    renderers.set(node, renderChunk);
    if (rect ? rect.bottom > 0 && rect.top < 2 * innerHeight : chunkIndex === 0) renderChunk();
    else observer.observe(node);
    return node;
  });
}
