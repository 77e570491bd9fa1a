// Small charts in SVG.

import { reportData } from "../data/records.js";
import { range, sum } from "../utils/collections.js";
import { createSvgElement, updateElement } from "../utils/dom.js";
import { computeWilsonInterval } from "../utils/statistics.js";
import { formatCount, formatNumber, formatPercent } from "../utils/strings.js";
import { getThemeColor } from "./labels.js";

/** A period with fewer records shows only its interval, and does not set the scale. */
export const MIN_PERIOD_RECORDS = 10;

const COMPACT_FORMAT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const formatCompact = (value) => COMPACT_FORMAT.format(value);
const createTooltip = (text) => createSvgElement("title", {}, text);

function computeTicks(low, high, maxIntervals, minStep = 0) {
  const magnitude = 10 ** Math.floor(Math.log10((high - low || 1) / maxIntervals));
  const steps = [1, 2, 5, 10].map((factor) => factor * magnitude);
  const step = Math.max(
    steps.find((candidate) => (high - low) / candidate <= maxIntervals),
    minStep,
  );
  const first = Math.ceil(low / step - 1e-9);
  return range(Math.floor(high / step + 1e-9) - first + 1).map(
    (index) => +((first + index) * step).toPrecision(9),
  );
}

const createLinearScale =
  ([low, high], start, end) =>
  (value) =>
    +(start + ((value - low) / (high - low || 1)) * (end - start)).toFixed(1);

/** Return labelled axes and their scales, as { svg, x, y }. A tick is a pair of a value and its label. */
function createAxes({ width, height, label, xDomain, yDomain, xTicks, yTicks, xTitle }) {
  const bottom = height - (xTitle ? 38 : 22);
  const [x, y] = [
    createLinearScale(xDomain, 44, width - 8),
    createLinearScale(yDomain, bottom, xTitle ? 22 : 8),
  ];
  const svg = createSvgElement(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, class: "chart", role: "img", "aria-label": label },
    yTicks.map(([value, text]) => [
      createSvgElement("path", { class: "grid", d: `M44 ${y(value)}H${width - 8}` }),
      createSvgElement("text", { x: 38, y: y(value) + 4, "text-anchor": "end" }, text),
    ]),
    xTicks.map(([value, text]) => [
      createSvgElement("path", { class: "grid", d: `M${x(value)} ${bottom}v5` }),
      createSvgElement(
        "text",
        { x: Math.min(x(value), width - 3.3 * text.length), y: bottom + 17, "text-anchor": "middle" },
        text,
      ),
    ]),
    xTitle &&
      createSvgElement("text", { x: (width + 36) / 2, y: height - 3, "text-anchor": "middle" }, xTitle),
  );
  return { svg, x, y };
}

/** Plot `metric`, a column of `reportData.sweep`, against k, and mark the reported k. */
export function createSweepChart(metric, label, width, height) {
  const getPoints = (name) =>
    reportData.sweep.filter((row) => row[name] !== null).map((row) => [row.k, row[name]]);
  const [points, baselinePoints] = [getPoints(metric), metric === "score" ? getPoints("chance") : []];
  const thresholdPoints = metric === "score" ? points.map(([k]) => [k, reportData.clearScore]) : [];
  const values = [...points, ...baselinePoints, ...thresholdPoints].map(([, value]) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const margin = 0.06 * (high - low || 1);
  const xDomain = [points[0][0] - 0.8, points.at(-1)[0] + 0.8];
  const yDomain = [low - margin, high + margin];
  const { svg, x, y } = createAxes({
    width,
    height,
    xDomain,
    yDomain,
    label: `${label} against k`,
    xTitle: "number of clusters, k",
    xTicks: computeTicks(...xDomain, 7, 1).map((k) => [k, `${k}`]),
    yTicks: computeTicks(...yDomain, 5).map((value) => [value, formatCompact(value)]),
  });
  const createLine = (className, vertices) =>
    vertices.length > 0 &&
    createSvgElement("path", {
      class: className,
      d: `M${vertices.map(([k, value]) => `${x(k)} ${y(value)}`).join("L")}`,
    });
  const selectedK = reportData.k;
  return updateElement(svg, {}, [
    createSvgElement("path", { class: "marker", d: `M${x(selectedK)} ${y(yDomain[0])}V${y(yDomain[1])}` }),
    createSvgElement(
      "text",
      { class: "marker-label", x: x(selectedK), y: 14, "text-anchor": "middle" },
      `k = ${selectedK}`,
    ),
    createLine("baseline", baselinePoints),
    createLine("threshold", thresholdPoints),
    createLine("line", points),
    points.map(([k, value]) =>
      createSvgElement(
        "circle",
        {
          class: k === selectedK ? "selected" : "point",
          cx: x(k),
          cy: y(value),
          r: k === selectedK ? 5 : 2.5,
        },
        createTooltip(`k = ${k}: ${formatNumber(value)}`),
      ),
    ),
  ]);
}

function createPeriodAxes(periods, label, yMax, formatTick, minStep) {
  const tickStride = Math.ceil(periods.length / (periods[0].length > 8 ? 3 : 4));
  return createAxes({
    width: 340,
    height: 118,
    label,
    xDomain: [-0.6, periods.length - 0.4],
    yDomain: [0, yMax],
    xTicks: [...periods.entries()].filter(([index]) => index % tickStride === 0),
    yTicks: computeTicks(0, yMax, 3.5, minStep).map((value) => [value, formatTick(value)]),
  });
}

/** Plot the number of records in each period of a breakdown. */
export function createVolumeChart({ values: periods, totals }) {
  const { svg, x, y } = createPeriodAxes(
    periods,
    "Records in each period",
    Math.max(...totals),
    formatCompact,
    1,
  );
  const columns = totals.map((total, index) =>
    createSvgElement(
      "path",
      { class: "column", "stroke-width": 200 / periods.length, d: `M${x(index)} ${y(0)}V${y(total)}` },
      createTooltip(`${periods[index]}: ${formatCount(total, "record")}`),
    ),
  );
  return updateElement(svg, {}, columns);
}

/** Plot a theme's fraction of each period, with its interval. `cells` and `peak` come from testDifferences. */
export function createTrendChart({ values: periods, totals }, { theme, cells, peak }) {
  const hasPoint = (cell) => cell.total >= Math.min(MIN_PERIOD_RECORDS, Math.max(...totals)) || cell.sign;
  const yMax = Math.max(
    0.02,
    ...cells.filter(hasPoint).map((cell) => computeWilsonInterval(cell.count, cell.total)[1]),
  );
  const { svg, x, y } = createPeriodAxes(periods, `${theme.name} over time`, yMax, formatPercent, 0.01);
  const scaleClamped = (fraction) => y(Math.min(fraction, yMax));
  function createMark(cell) {
    const { first, count, total, fraction, sign } = cell;
    const [low, high] = computeWilsonInterval(count, total);
    const [cx, cy] = [x(first), scaleClamped(fraction)];
    return createSvgElement(
      "g",
      {},
      createTooltip(
        `${periods[first]}: ${count} of ${total}, ${formatPercent(fraction)} (${formatPercent(low)} to ${formatPercent(high)})`,
      ),
      createSvgElement("path", {
        class: "interval",
        "stroke-width": Math.min(190 / periods.length, 12),
        d: `M${cx} ${scaleClamped(low)}V${scaleClamped(high)}`,
      }),
      sign
        ? createSvgElement("path", {
            class: sign > 0 ? "up" : "down",
            d: `M${cx} ${cy - 6 * sign}l6 ${10 * sign}h-12z`,
          })
        : hasPoint(cell) && createSvgElement("circle", { class: "estimate", cx, cy, r: 2.6 }),
    );
  }
  const overallFraction = sum(cells.map((cell) => cell.count)) / sum(totals);
  return updateElement(svg, { style: `--color:${getThemeColor(theme)}` }, [
    createSvgElement("path", {
      class: "baseline",
      d: `M${x(-0.6)} ${scaleClamped(overallFraction)}H${x(periods.length - 0.4)}`,
    }),
    cells.filter((cell) => cell.total).map(createMark),
    peak &&
      createSvgElement("path", {
        class: "peak-range",
        d: `M${x(peak.first - 0.45)} 7V2H${x(peak.last + 0.45)}V7`,
      }),
  ]);
}
