// The page's one modal dialog, and the fields of its forms.

import { createButton, createElement, createTag, findElement, setChildren } from "../utils/dom.js";

export const closeDialog = () => findElement("#dialog").close();
export const isDialogOpen = () => findElement("#dialog").open;

/** Show `content` as a form. Without `submitLabel` and `onSubmit`, the dialog only informs. */
export function showDialog(title, content, submitLabel, onSubmit) {
  function handleSubmit(event) {
    event.preventDefault();
    closeDialog();
    onSubmit();
  }
  const actions = createTag(
    "p.actions",
    onSubmit && createElement("button.primary", { type: "submit" }, submitLabel),
    createButton("", null, closeDialog, onSubmit ? "Cancel" : "Close"),
  );
  const heading = createElement("h2", { id: "dialog-title" }, title);
  setChildren(
    findElement("#dialog"),
    createElement("form", { onsubmit: handleSubmit }, heading, content, actions),
  ).showModal();
}

export const createField = (label, control) => createTag("label.field", createTag("span", label), control);

export const createNameInput = (value, name = "name") =>
  createElement("input", {
    name,
    value,
    required: true,
    pattern: ".*\\S.*",
    autocomplete: "off",
    dir: "auto",
    onfocus: (event) => event.target.select(),
  });
