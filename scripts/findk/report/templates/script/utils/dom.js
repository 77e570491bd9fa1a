// DOM construction. Strings only ever become text nodes, so user text is never parsed as markup.
// Children may be nested arrays, and falsy ones are skipped.

import { flattenAndCompact } from "./collections.js";

export const findElement = (selector) => document.querySelector(selector);
export const findByFocusKey = (key) => key && findElement(`[data-key="${CSS.escape(key)}"]`);

/** Set `attributes` on `node` and append `children`. An attribute "onX" adds a listener for the event X. */
export function updateElement(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of flattenAndCompact(children)) node.append(child);
  return node;
}

export function setChildren(node, ...children) {
  node.replaceChildren();
  return updateElement(node, {}, children);
}

/** `selector` is a tag name and any classes, such as "p.note". */
export function createElement(selector, attributes = {}, ...children) {
  const [tagName, ...classes] = selector.split(".");
  const node = document.createElement(tagName);
  if (classes.length) node.className = classes.join(" ");
  return updateElement(node, attributes, children);
}

/** Like createElement, without attributes. */
export const createTag = (selector, ...children) => createElement(selector, {}, ...children);

export const createSvgElement = (tagName, attributes, ...children) =>
  updateElement(document.createElementNS("http://www.w3.org/2000/svg", tagName), attributes, children);

/** `focusKey` identifies the button across renders, so that it keeps the focus. */
export const createButton = (classes, focusKey, onclick, ...label) =>
  createElement(`button${classes}`, { type: "button", "data-key": focusKey, onclick }, ...label);

export const createCloseButton = (focusKey, onclick) =>
  updateElement(createButton(".close", focusKey, onclick, "×"), { "aria-label": "Close" });

/** The first cell of each row is its header. A cell may be a <td> or its content. */
export function createTable(classes, headings, rows) {
  const headerCells = headings.map((heading) => createElement("th", { scope: "col" }, heading));
  const createRow = ([header, ...cells]) =>
    createTag(
      "tr",
      createElement("th", { scope: "row" }, header),
      cells.map((cell) => (cell?.tagName === "TD" ? cell : createTag("td", cell))),
    );
  return createTag(
    `table${classes}`,
    createTag("thead", createTag("tr", headerCells)),
    createTag("tbody", rows.map(createRow)),
  );
}

export const joinChildren = (children, separator) =>
  children.map((child, index) => [index > 0 && separator, child]);
