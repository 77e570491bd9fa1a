// The clusters' stability and, with a codebook, its held-out agreement, candidates and uncertain passages.

import { createClusterBadges, createClusterLink, createTermList } from "../components/labels.js";
import { createExampleLink } from "../components/passages.js";
import { getClustering, reportData } from "../data/records.js";
import { openRecordPanel } from "../navigation.js";
import { sortDescending } from "../utils/collections.js";
import {
  createButton,
  createElement,
  createTable,
  createTag,
  findElement,
  setChildren,
} from "../utils/dom.js";
import { formatCount, formatNumber, formatPercent } from "../utils/strings.js";

function createClusterTable() {
  const { k, clusters, themes, fromCodebook } = reportData;
  const rows = clusters.map((cluster, index) => [
    [createTag("span.number", index + 1), createClusterLink(k, index, "cluster")],
    formatNumber(getClustering(k).sizes[index]),
    createTag("td.text-cell", cluster.silhouette.toFixed(2), " ", createClusterBadges(cluster)),
    createTag("td.wide-only", cluster.stability.toFixed(2)),
    createTag(
      "td.text-cell.wide-only",
      fromCodebook
        ? createTag("bdi", themes[cluster.theme]?.name ?? "none")
        : createClusterLink(k, cluster.nearestCluster, `nearest-${index}`),
    ),
    createTag("td.wide-only", createTag("code", cluster.key)),
  ]);
  const relationHeading = fromCodebook ? "commonest theme" : "closest to";
  return createTable(
    ".clusters",
    ["cluster", "records", "silhouette", "stability", relationHeading, "key"],
    rows,
  );
}

function createAgreementTable() {
  // The lowest agreement first, and untested themes last.
  const rows = sortDescending(reportData.themes, (theme) => -(theme.agreement ?? 2)).map((theme) => [
    createTag("bdi", theme.name),
    formatNumber(theme.exampleCount),
    theme.agreement === null ? "not tested" : formatPercent(theme.agreement),
  ]);
  return [
    createTag("h3", "Agreement by theme"),
    createTable(".agreement", ["theme in the codebook", "examples", "come back"], rows),
  ];
}

function createCandidateList() {
  const { k, candidates, subjects, clusters, includeText } = reportData;
  const { sizes, terms } = getClustering(k);
  const createItem = (cluster) =>
    createTag(
      "li",
      createTag("b", createClusterLink(k, cluster, "candidate")),
      " ",
      createTag("small", formatCount(sizes[cluster], "record")),
      createTermList(terms[cluster]),
      clusters[cluster].typical.slice(0, 1).map((passage) => createExampleLink(passage, "candidate")),
    );
  const heading = createTag("h3", "Candidates for new themes");
  if (!candidates.length) return subjects.length ? null : [heading, createTag("p.note", "None was found.")];
  return [
    heading,
    createTag(
      "p.note",
      "The codebook does not cover these clusters.",
      includeText && createTag("span.screen-only", " Open one, and move it all to a new theme."),
    ),
    createElement("ul.suggestions", { id: "candidates" }, candidates.map(createItem)),
  ];
}

function createSubjectList() {
  const { subjects, includeText } = reportData;
  const createItem = ({ name, size, terms, typical }, index) => {
    const [label, scope] = [createTag("bdi", name), `subject:${index}`];
    return createTag(
      "li",
      createTag("b", includeText ? createButton(".unstyled", scope, () => openRecordPanel(scope), label) : label),
      " ",
      createTag("small", formatCount(size, "record")),
      createTermList(terms),
      typical.slice(0, 1).map((passage) => createExampleLink(passage, "subject")),
    );
  };
  if (!subjects.length) return null;
  return [
    createTag("h3", "Subjects among the records with no theme"),
    createElement("ul.suggestions", { id: "subjects" }, subjects.map(createItem)),
  ];
}

function createUncertainList() {
  const passages = reportData.uncertainPassages;
  if (!passages.length) return null;
  return [
    createTag("h3", "Most worth coding next"),
    createTag("p.note", "Giving these their theme by hand would help the placing most."),
    createTag(
      "ul.suggestions",
      passages.slice(0, 5).map((passage) => createTag("li", createExampleLink(passage, "uncertain"))),
    ),
    createButton(
      ".screen-only",
      "uncertain",
      () => openRecordPanel("uncertain"),
      `Code all ${passages.length}`,
    ),
  ];
}

export function renderDiagnostics() {
  setChildren(findElement("#clusters"), createClusterTable());
  if (!reportData.fromCodebook) return;
  setChildren(
    findElement("#codebook-diagnostics"),
    createTag("div", createAgreementTable()),
    createTag("div", createCandidateList(), createSubjectList(), createUncertainList()),
  );
}
