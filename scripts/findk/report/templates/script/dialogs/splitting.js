// The dialog that splits a theme along the clusters at another k.

import { createTermList, createThemeLabel } from "../components/labels.js";
import { formatPassageCount, getClusterLabel, getClustering, getText, reportData } from "../data/records.js";
import { decodeEntities } from "../data/search.js";
import { addEdit } from "../edits/edit-log.js";
import { getThemePassages, themeState } from "../edits/themes.js";
import { groupBy, sortDescending } from "../utils/collections.js";
import { createElement, createTag, setChildren, updateElement } from "../utils/dom.js";
import { normalizeName, quoteName, sliceText } from "../utils/strings.js";
import { createField, createNameInput, showDialog } from "./dialog.js";

const MIN_PART_FRACTION = 0.05; // of the theme; smaller parts stay with the largest
const EXCERPT_LENGTH = 140;

/** Return the parts into which the clusters at `k` divide `passages`, as { cluster, passages }, largest first. */
function partitionByCluster(k, passages) {
  const parts = [...groupBy(passages, (passage) => getClusterLabel(k, passage))]
    .map(([cluster, members]) => ({ cluster, passages: members }))
    .filter((part) => part.cluster >= 0 && part.passages.length >= MIN_PART_FRACTION * passages.length);
  return sortDescending(parts, (part) => part.passages.length);
}

function makeUniqueName(name, reservedNames) {
  const isAvailable = (candidate) =>
    !themeState.findThemeByName(candidate) && !reservedNames.includes(candidate);
  let uniqueName = name;
  for (let suffix = 2; !isAvailable(uniqueName); suffix++) uniqueName = `${name} (${suffix})`;
  return uniqueName;
}

/** The largest part keeps the theme's name, unless findk generated that. */
function suggestPartNames(theme, { clustering, parts }) {
  const hasGeneratedName =
    !reportData.fromCodebook &&
    getClustering(reportData.k).names.includes(theme.name) &&
    !Object.values(reportData.configuredNames).includes(theme.name);
  const largestName = clustering.names[parts[0].cluster];
  const names = [hasGeneratedName && !themeState.findThemeByName(largestName) ? largestName : theme.name];
  for (const { cluster } of parts.slice(1)) names.push(makeUniqueName(clustering.names[cluster], names));
  return names;
}

function createPartItems({ clustering, parts }, themePassages, names) {
  const movedPassages = new Set(parts.slice(1).flatMap((part) => part.passages));
  const remainingPassages = themePassages.filter((passage) => !movedPassages.has(passage));
  return parts.map(({ cluster, passages }, index) => {
    const text = getText(
      clustering.examples[cluster].find((passage) => passages.includes(passage)) ?? passages[0],
    );
    return createTag(
      "li",
      updateElement(createNameInput(names[index], "part"), { "aria-label": "The part's name" }),
      createTag(
        "p.note",
        createTag("b", formatPassageCount(index ? passages : remainingPassages)),
        " ",
        createTermList(clustering.terms[cluster].slice(0, 6)),
      ),
      createTag(
        "p.note",
        createTag(
          "q",
          sliceText(decodeEntities(text), 0, EXCERPT_LENGTH),
          text.length > EXCERPT_LENGTH && "…",
        ),
      ),
    );
  });
}

function splitTheme({ id, name, parent }, { clustering, parts }, names) {
  const changes = parts.map(({ cluster, passages }, index) => ({
    ...(index ? { passages, sourceId: id } : { themeId: id }),
    name: names[index],
    parent,
    terms: clustering.terms[cluster],
  }));
  addEdit(`Split ${quoteName(name)} into ${parts.length}`, ...changes);
}

export function showSplitDialog(theme) {
  const passages = getThemePassages(theme.id);
  const splits = reportData.views
    .filter(({ k }) => reportData.fromCodebook || k >= reportData.k)
    .map((clustering) => ({ clustering, parts: partitionByCluster(clustering.k, passages) }))
    .filter(({ parts }) => parts.length > 1);
  const title = ["Split ", createThemeLabel(theme)];
  if (!splits.length) {
    const message = "No finer k divides this theme. Search within it, and move the hits to a new theme.";
    return showDialog(title, createTag("p", message));
  }
  const balancedSplit = splits.find(({ parts }) => parts[1].passages.length >= passages.length / 5);
  const options = splits.map((split, value) =>
    createElement(
      "option",
      { value, selected: split === balancedSplit },
      `k = ${split.clustering.k}: ${split.parts.length} parts`,
    ),
  );
  const select = createElement("select", { name: "k", onchange: renderPreview }, options);
  const partList = createTag("ol.parts");
  function renderPreview() {
    const split = splits[select.value];
    setChildren(partList, createPartItems(split, passages, suggestPartNames(theme, split)));
  }
  renderPreview();
  showDialog(title, [createField("Along the clusters at", select), partList], "Split", () => {
    const names = [...partList.querySelectorAll("input")].map((input) => normalizeName(input.value));
    splitTheme(theme, splits[select.value], names);
  });
}
