// Returning edits to the pipeline: as a codebook or, in a report without texts, as a setting or a list.

import {
  OMITTED_RECORD_COUNT,
  PASSAGES,
  formatPassageCount,
  getClustering,
  getExclusionReason,
  records,
  reportData,
} from "../data/records.js";
import { formatCodebook, listEntryExamples, listExamples } from "../edits/codebook.js";
import { getAppliedEdits } from "../edits/edit-log.js";
import { themeState } from "../edits/themes.js";
import { createButton, createElement, createTag, findElement } from "../utils/dom.js";
import { formatCount } from "../utils/strings.js";
import { showDialog } from "./dialog.js";

export const createEditList = (edits) =>
  createTag(
    "ol",
    edits.map((edit) => createTag("li", createTag("bdi", edit.label))),
  );

function downloadFile(fileName, content, type = "text/csv") {
  const href = URL.createObjectURL(new Blob(["\ufeff", content], { type }));
  createElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function downloadManualCodebook() {
  const passages = PASSAGES.filter(
    (passage) => records.isManual[passage] || themeState.editedPassages.has(passage),
  );
  downloadFile(reportData.byHandFile, formatCodebook(themeState, listExamples(passages), true));
  findElement("#dialog-title").textContent = `${reportData.byHandFile} is downloaded`;
  findElement("#dialog .command").textContent = reportData.byHandCommand;
}

function downloadCodebook() {
  const { codebookFile, command, fromCodebook, unit } = reportData;
  downloadFile(codebookFile, formatCodebook(themeState, listExamples(PASSAGES), fromCodebook));
  const unassigned = PASSAGES.filter(
    (passage) => !themeState.themeIds[passage].length && !getExclusionReason(passage),
  );
  const notes = [
    "A browser may give a second download another name, such as codebook (1).csv.",
    `It lists each ${unit} in full with its theme, so share it as you would the texts.`,
    fromCodebook && [
      "That fixes findk's guesses too. To have it guess again, from better examples, use this file instead: ",
      createButton(".link", "download-manual", downloadManualCodebook, "only what was coded by hand"),
      ".",
    ],
    unassigned.length > 0 &&
      `It leaves out ${formatPassageCount(unassigned)} with no theme. findk will try again to place them.`,
    fromCodebook && "It adds to your earlier codebook, so keep that too.",
    OMITTED_RECORD_COUNT > 0 &&
      `It leaves out the ${formatCount(OMITTED_RECORD_COUNT, "record")} for which the page has no room. Each will go to the theme that it resembles, so the counts will differ from these.`,
  ];
  showDialog(`${codebookFile} is downloaded`, [
    createTag(
      "p",
      "Send it to whoever runs findk. With the file beside the input, this gives every table and a new report with your themes:",
    ),
    createTag("pre.command", command),
    notes.filter(Boolean).map((note) => createTag("p.note", note)),
  ]);
}

function showEditsWithoutText() {
  const editList = createEditList(getAppliedEdits());
  const reason = "This report has no texts, so it cannot write a codebook. ";
  if (reportData.fromCodebook) {
    return showDialog("Send your edits back", [
      createTag("p", reason, "Send this list to whoever keeps the codebook, to make the same changes in it."),
      editList,
    ]);
  }
  const yamlLines = reportData.clusters
    .map((cluster, index) => [
      cluster.key,
      themeState.resolveTheme(cluster.theme),
      getClustering(reportData.k).names[index],
    ])
    .filter(([key, theme, reportedName]) => key in reportData.configuredNames || theme.name !== reportedName)
    .map(([key, theme]) => `    ${key}: ${JSON.stringify(theme.name)}\n`);
  showDialog("Send your edits back", [
    createTag(
      "p",
      reason,
      "Whoever runs findk gets your names and merges by putting these lines in its config file:",
    ),
    createTag("pre.command", "report:\n  names:\n", yamlLines),
    createTag("p.note", "Broad groups cannot be set that way. Your edits were:"),
    editList,
  ]);
}

/** Download a group of unapplied edits: as a codebook if this report has texts for one, or else as a list. */
export function downloadEditGroup({ entry, edits }) {
  const { state, examples = [], missingCount } = entry ? listEntryExamples(entry) : {};
  if (!examples.length) {
    downloadFile("edits.txt", edits.map((edit) => `${edit.label}\r\n`).join(""), "text/plain");
    return showDialog("edits.txt is downloaded", [
      createTag(
        "p",
        "It lists these edits. They apply again in a report with the earlier input and settings, which can download them as a codebook if it has the texts.",
      ),
      createEditList(edits),
    ]);
  }
  downloadFile(reportData.codebookFile, formatCodebook(state, examples, entry.fromCodebook));
  showDialog(`${reportData.codebookFile} is downloaded`, [
    createTag(
      "p",
      "It has the other report's themes, with your edits. With the file beside the input, this applies them:",
    ),
    createTag("pre.command", reportData.command),
    missingCount > 0 &&
      createTag(
        "p.note",
        `It leaves out ${formatCount(missingCount, "text")} that this report does not have.`,
      ),
    createEditList(edits),
  ]);
}

export const createDownloadButton = (classes, focusKey) =>
  reportData.includeText
    ? createButton(classes, focusKey, downloadCodebook, "Download codebook")
    : createButton(classes, focusKey, showEditsWithoutText, "Send edits back");
