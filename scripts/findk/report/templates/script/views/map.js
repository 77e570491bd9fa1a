// The map of passages. A point's details appear beside or below it, never over it.

import { createThemeLink, getThemeColor } from "../components/labels.js";
import { createPassageText } from "../components/passages.js";
import { reportData } from "../data/records.js";
import { getThemesBySize, themeState } from "../edits/themes.js";
import { groupBy, sum } from "../utils/collections.js";
import {
  createCloseButton,
  createSvgElement,
  createTag,
  findElement,
  setChildren,
  updateElement,
} from "../utils/dom.js";
import { sliceText } from "../utils/strings.js";

const [MAP_WIDTH, MAP_HEIGHT] = [1000, 720];
const MAX_POINTER_DISTANCE = 40;

const POINTS = reportData.mapPoints.x.map((x, index) => ({
  x,
  y: (reportData.mapPoints.y[index] * MAP_HEIGHT) / 1000,
  passage: reportData.mapPoints.passage[index], // -1 if it is not embedded
  reportedThemeId: reportData.mapPoints.theme[index],
}));

const getPointTheme = ({ passage, reportedThemeId }) =>
  themeState.resolveTheme(passage >= 0 ? themeState.themeIds[passage][0] : reportedThemeId);
const computeMedian = (values) => values.sort((left, right) => left - right)[values.length >> 1];

/** Label the largest themes first, and omit any label that would overlap another. */
function createLabels(pointsByTheme) {
  const themes = getThemesBySize();
  const fontSize = Math.max(themes.length > 12 ? 14 : 18, 11_000 / Math.min(innerWidth - 32, 780));
  const maxLength = themes.length > 12 || fontSize > 24 ? 20 : 32;
  const labels = [];
  for (const theme of themes
    .filter((candidate) => pointsByTheme.has(candidate))
    .slice(0, fontSize > 24 ? 10 : 40)) {
    const points = pointsByTheme.get(theme);
    const text =
      theme.name.length > maxLength
        ? `${sliceText(theme.name, 0, maxLength - 1).replace(/,?\s+\S*$/, "")}…`
        : theme.name;
    const halfWidth = 0.32 * fontSize * sum([...text].map((character) => (character > "\u2e7f" ? 1.8 : 1)));
    const x = Math.min(
      Math.max(computeMedian(points.map((point) => point.x)), halfWidth),
      MAP_WIDTH - halfWidth,
    );
    const medianY = computeMedian(points.map((point) => point.y));
    const isUnoccupied = (y) =>
      labels.every(
        (label) =>
          Math.abs(label.x - x) > label.halfWidth + halfWidth || Math.abs(label.y - y) > 1.15 * fontSize,
      );
    const y = [0, 1.2, -1.2].map((offset) => medianY + offset * fontSize).find(isUnoccupied);
    if (y !== undefined) labels.push({ x, y, halfWidth, text });
  }
  return labels.map(({ x, y, text }) =>
    createSvgElement("text", { x, y, "font-size": fontSize, "text-anchor": "middle" }, text),
  );
}

function findNearestPoint({ clientX, clientY, currentTarget: svg }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  const getDistance = (point) => Math.hypot(point.x - x, point.y - y);
  const nearest = POINTS.reduce((best, point) => (getDistance(point) < getDistance(best) ? point : best));
  return getDistance(nearest) < MAX_POINTER_DISTANCE ? nearest : null;
}

function createPointDetails(point, onClose) {
  if (!point) {
    const action = reportData.includeText ? "read it" : "see its theme";
    return createTag("p.note", `Point at a dot to ${action}. Click or tap to keep it here.`);
  }
  const theme = getPointTheme(point);
  return [
    createTag(
      "header",
      createTag("b", theme ? createThemeLink(theme, "map") : "No theme"),
      createCloseButton(null, onClose),
    ),
    point.passage >= 0 && createPassageText(point.passage),
  ];
}

export function renderMap() {
  const pointsByTheme = groupBy(POINTS, getPointTheme);
  const pointSize = Math.min(Math.max(300 / Math.sqrt(POINTS.length), 6), 13);
  const highlight = createSvgElement("circle", { class: "highlight", r: 0 });
  let pinnedPoint = null;
  function showPoint(point) {
    updateElement(highlight, point ? { cx: point.x, cy: point.y, r: pointSize } : { r: 0 });
    setChildren(
      findElement("#map-details"),
      createPointDetails(point, () => pinPoint(null)),
    );
  }
  function pinPoint(point) {
    pinnedPoint = point;
    showPoint(point);
  }
  const svg = createSvgElement(
    "svg",
    {
      viewBox: `0 0 ${MAP_WIDTH} ${MAP_HEIGHT}`,
      role: "img",
      "aria-label": `Map of the ${reportData.unit}s, coloured by theme`,
      onpointermove: (event) =>
        !pinnedPoint && event.pointerType === "mouse" && showPoint(findNearestPoint(event)),
      onclick: (event) => pinPoint(findNearestPoint(event)),
    },
    [...pointsByTheme].map(([theme, points]) =>
      createSvgElement("path", {
        stroke: theme ? getThemeColor(theme) : "#b6bcc6",
        "stroke-width": pointSize,
        d: points.map(({ x, y }) => `M${x} ${y.toFixed()}h.1`).join(""),
      }),
    ),
    createLabels(pointsByTheme),
    highlight,
  );
  setChildren(findElement("#map-plot"), svg);
  showPoint(null);
}
