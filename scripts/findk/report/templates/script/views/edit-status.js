// The bar that undoes and downloads edits, and the notices of edits that cannot be applied.

import { showDialog } from "../dialogs/dialog.js";
import { createDownloadButton, createEditList, downloadEditGroup } from "../dialogs/downloads.js";
import {
  discardEditGroup,
  getAppliedEdits,
  getLastEdit,
  getUnappliedEditGroups,
  hasUnsavedEdits,
  resetEdits,
  undoLastEdit,
} from "../edits/edit-log.js";
import { createButton, createElement, createTag, findElement, setChildren } from "../utils/dom.js";
import { formatCount } from "../utils/strings.js";

export function renderEditBar() {
  const [bar, lastEdit, editCount] = [findElement("#edit-bar"), getLastEdit(), getAppliedEdits().length];
  bar.hidden = !lastEdit;
  document.body.classList.toggle("edited", !bar.hidden);
  if (!lastEdit) return setChildren(bar);
  const status = hasUnsavedEdits()
    ? "This browser cannot keep them: download them before you leave."
    : createTag("bdi", lastEdit.label);
  setChildren(
    bar,
    createElement("span", { role: "status" }, createTag("b", formatCount(editCount, "edit")), " ", status),
    createButton("", "undo", undoLastEdit, "Undo"),
    editCount > 0 && createButton(".reset", "reset", resetEdits, "Start again"),
    createDownloadButton(".primary", "download"),
  );
}

function showDiscardDialog(group) {
  const content = [
    createEditList(group.edits),
    createTag("p.note", "The report in which you made them loses them too."),
  ];
  showDialog("Discard these edits?", content, "Discard", () => discardEditGroup(group));
}

const createNotice = (group, index) =>
  createTag(
    "p",
    createTag("b", `${formatCount(group.edits.length, "edit")} from another run cannot be applied here. `),
    group.entry
      ? "That report had other themes or records. "
      : "This report lacks their texts, or has other names. ",
    createButton("", `download-unapplied-${index}`, () => downloadEditGroup(group), "Download"),
    " ",
    createButton("", `discard-unapplied-${index}`, () => showDiscardDialog(group), "Discard"),
  );

export const renderUnappliedEdits = () =>
  setChildren(findElement("#unapplied-edits"), getUnappliedEditGroups().map(createNotice));
