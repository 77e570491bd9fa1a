// The dialogs that rename and merge themes, and move passages.

import { createThemeLabel } from "../components/labels.js";
import { formatPassageCount, includeDuplicates, isBlank, reportData } from "../data/records.js";
import { addEdit } from "../edits/edit-log.js";
import { themeState } from "../edits/themes.js";
import { deduplicate } from "../utils/collections.js";
import { createElement, createTag } from "../utils/dom.js";
import { foldName, normalizeName, quoteName } from "../utils/strings.js";
import { createField, createNameInput, showDialog } from "./dialog.js";

function createThemeSelect(excludedId, ...extraOptions) {
  const themes = themeState
    .getActiveThemes()
    .filter((theme) => theme.id !== excludedId)
    .sort((left, right) => left.name.localeCompare(right.name));
  const options = themes.map((theme) => createElement("option", { value: theme.id }, theme.name));
  return createElement("select", { name: "theme" }, options, extraOptions);
}

/** Return the spelling of an existing parent that `name` matches, or else `name`. */
const resolveParentName = (name) =>
  themeState.getActiveThemes().find((theme) => foldName(theme.parent) === foldName(name))?.parent ?? name;

const mergeThemes = (source, target) =>
  addEdit(`Merged ${quoteName(source.name)} into ${quoteName(target.name)}`, {
    themeId: source.id,
    name: target.name,
  });

export function showRenameDialog(theme) {
  const nameInput = createNameInput(theme.name);
  const parentInput = createElement("input", {
    name: "parent",
    value: theme.parent,
    list: "parents",
    autocomplete: "off",
    dir: "auto",
  });
  const parents = deduplicate(themeState.getActiveThemes().map(({ parent }) => parent)).filter(Boolean);
  const content = [
    createField("Name", nameInput),
    createField("Broad group", parentInput),
    createElement(
      "datalist",
      { id: "parents" },
      parents.map((value) => createElement("option", { value })),
    ),
    createTag("p.note", "The name of another theme merges the two."),
  ];
  showDialog("Rename", content, "Rename", () => {
    const name = normalizeName(nameInput.value);
    const existingTheme = themeState.findThemeByName(name);
    if (existingTheme && existingTheme !== theme) return mergeThemes(theme, existingTheme);
    const typedParent = resolveParentName(normalizeName(parentInput.value));
    const isOwnParent = typedParent === theme.parent && theme.parent === theme.name;
    const parent = isOwnParent ? name : typedParent;
    const suffix = typedParent === theme.parent ? "" : `, in ${parent ? quoteName(parent) : "no group"}`;
    addEdit(`Renamed ${quoteName(theme.name)} to ${quoteName(name)}${suffix}`, {
      themeId: theme.id,
      name,
      parent,
    });
  });
}

export function showRenameGroupDialog(parent, themes) {
  const nameInput = createNameInput(parent);
  showDialog("Rename the group", createField("Name", nameInput), "Rename", () => {
    const newParent = normalizeName(nameInput.value);
    const changes = themes.map((theme) => ({ themeId: theme.id, name: theme.name, parent: newParent }));
    addEdit(`Renamed the group ${quoteName(parent)} to ${quoteName(newParent)}`, ...changes);
  });
}

export function showMergeDialog(theme) {
  const select = createThemeSelect(theme.id);
  showDialog(["Merge ", createThemeLabel(theme)], createField("Into", select), "Merge", () =>
    mergeThemes(theme, themeState.themes[select.value]),
  );
}

/** `sourceId` is the theme that `selectedPassages` leave. Without it they leave all their themes. */
export function showMoveDialog(selectedPassages, sourceId, suggestedName = "") {
  const passages = includeDuplicates(selectedPassages.filter((passage) => !isBlank(passage)));
  if (!passages.length)
    return showDialog("Nothing to move", createTag("p", "A codebook cannot list a record that has no text."));
  const select = createThemeSelect(sourceId, createElement("option", { value: "new" }, "A new theme…"));
  const nameInput = createNameInput(suggestedName);
  const nameField = createField("Its name", nameInput);
  const keepCheckbox = createElement("input", { type: "checkbox", name: "keep" });
  const toggleNameField = () => (nameField.hidden = nameInput.disabled = select.value !== "new");
  select.onchange = toggleNameField;
  toggleNameField();
  const { unit } = reportData;
  const content = [
    createField("To", select),
    nameField,
    createTag("label.checkbox", keepCheckbox, " Also keep the present theme"),
    passages.length > selectedPassages.length &&
      createTag("p.note", `${unit[0].toUpperCase()}${unit.slice(1)}s with the same wording move together.`),
  ];
  showDialog(`Move ${formatPassageCount(passages)}`, content, "Move", () => {
    const name = themeState.themes[select.value]?.name ?? normalizeName(nameInput.value);
    const [keep, parent] = [keepCheckbox.checked, themeState.themes[sourceId]?.parent ?? ""];
    const label = `${keep ? "Added" : "Moved"} ${formatPassageCount(passages)} to ${quoteName(name)}`;
    addEdit(label, { passages, sourceId, keep, name, parent });
  });
}
