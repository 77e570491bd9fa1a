// The themes against the user's columns, dates and known classes.
// `column` is an index into `reportData.breakdowns`; a row is a theme with the result of testDifferences.

import { MIN_PERIOD_RECORDS, createTrendChart, createVolumeChart } from "../components/charts.js";
import { createBar, createThemeLabel } from "../components/labels.js";
import { reportData } from "../data/records.js";
import { computeBreakdownCounts, getThemesByParent } from "../edits/themes.js";
import { openRecordPanel } from "../navigation.js";
import { range, sortDescending, splitIntoChunks, sum } from "../utils/collections.js";
import {
  createButton,
  createElement,
  createTable,
  createTag,
  findElement,
  setChildren,
} from "../utils/dom.js";
import { testDifferences } from "../utils/statistics.js";
import { formatCount, formatNumber, formatPercent, formatRange } from "../utils/strings.js";

const MAX_TABLE_COLUMNS = 7; // so that a table fits on paper
const MAX_TABULATED_VALUES = 28;
const MAX_FINDINGS = 6;
const MAX_TOP_VALUES = 5;

const createSignificanceMark = ({ sign }) =>
  sign !== 0 &&
  createElement(sign > 0 ? "span.up" : "span.down", { title: "beyond chance" }, sign > 0 ? "▲" : "▼");

function createCellLink(column, theme, cell, keyPrefix, ...label) {
  if (!reportData.includeText || !cell.count) return label;
  const scope = `cell:${column}:${cell.first}:${cell.last}:${theme.id}`;
  return createButton(".unstyled", `${keyPrefix}-${scope}`, () => openRecordPanel(scope), label);
}

function createFindings(column, { values }, rows) {
  const findings = rows.flatMap(({ theme, cells, peak }) =>
    (peak ? [peak] : cells).filter((cell) => cell.sign).map((cell) => ({ theme, cell })),
  );
  if (!findings.length) return createTag("p.findings", "No difference is beyond chance.");
  // An excess in one value implies a deficit in others, so deficits are listed only for themes with no excess.
  const themesWithExcess = new Set(findings.filter(({ cell }) => cell.sign > 0).map(({ theme }) => theme));
  const informativeFindings = findings.filter(
    ({ theme, cell }) => cell.sign > 0 || !themesWithExcess.has(theme),
  );
  const createItem = ({ theme, cell }) =>
    createTag(
      "li",
      createSignificanceMark(cell),
      " ",
      createCellLink(column, theme, cell, "finding", createTag("b", createTag("bdi", theme.name))),
      ` is ${formatPercent(cell.fraction)} of `,
      createTag("b", createTag("bdi", formatRange(values, cell.first, cell.last))),
      ` (${formatNumber(cell.count)} of ${formatNumber(cell.total)}), against ${formatPercent(cell.restFraction)} of the rest.`,
    );
  return createTag(
    "ul.findings",
    sortDescending(informativeFindings, ({ cell }) => -cell.pValue)
      .slice(0, MAX_FINDINGS)
      .map(createItem),
  );
}

function createCountTables(column, { values, totals }, rows) {
  function createCell(theme, cell) {
    const label = [
      createSignificanceMark(cell),
      " ",
      createTag("b", formatPercent(cell.fraction)),
      " ",
      createTag("small", formatNumber(cell.count)),
    ];
    return createTag(
      `td.${["below", "neutral", "above"][cell.sign + 1]}`,
      cell.total > 0 && createCellLink(column, theme, cell, "cell", label),
    );
  }
  const columnCount = Math.ceil(values.length / Math.ceil(values.length / MAX_TABLE_COLUMNS));
  return splitIntoChunks(range(values.length), columnCount).map((indices) => {
    const headings = ["share and records", ...indices.map((index) => createTag("bdi", values[index]))];
    const themeRows = rows.map(({ theme, cells }) => [
      createThemeLabel(theme),
      ...indices.map((index) => createCell(theme, cells[index])),
    ]);
    const totalRow = ["All records", ...indices.map((index) => formatNumber(totals[index]))];
    return createTag("div.scroll", createTable(".counts", headings, [...themeRows, totalRow]));
  });
}

function createTopValueLists(column, { values, isLabelColumn }, rows) {
  const lists = rows.map(({ theme, cells }) => {
    const sortedCells = sortDescending(
      cells.filter((cell) => cell.count),
      (cell) => cell.count,
    );
    const total = sum(sortedCells.map((cell) => cell.count));
    const topCells = sortedCells.filter(
      (cell, rank) => rank < MAX_TOP_VALUES && (!rank || cell.count >= 0.05 * total),
    );
    const remainder = total - sum(topCells.map((cell) => cell.count));
    const createItem = (cell) =>
      createTag(
        "li",
        createBar(cell.count / total, theme),
        createTag("b", formatPercent(cell.count / total)),
        createTag(
          "span",
          createCellLink(column, theme, cell, "top-value", createTag("bdi", values[cell.first])),
          " ",
          !isLabelColumn && createSignificanceMark(cell),
          " ",
          createTag("small", `${formatNumber(cell.count)} of its ${formatCount(cell.total, "record")}`),
        ),
      );
    const remainderItem =
      remainder > 0 &&
      createTag(
        "li.note",
        createTag("span"),
        formatPercent(remainder / total),
        createTag("span", `${formatNumber(remainder)} in ${sortedCells.length - topCells.length} more`),
      );
    return createTag(
      "div.top-values",
      createTag("h4", createThemeLabel(theme)),
      createTag("ul", topCells.map(createItem), remainderItem),
    );
  });
  const noun = isLabelColumn ? "class" : "value";
  return [
    createTag("p.note", `What each theme is made of, and how much of each ${noun} it holds.`),
    createTag("div.columns", lists),
  ];
}

function createTimeSeries(column, breakdown, rows) {
  const { period } = breakdown;
  const undatedCount = reportData.includedCount - sum(breakdown.totals);
  const createFigure = (title, chart) => createTag("figure", createTag("h4", title), chart);
  return [
    createTag(
      "div.small-multiples",
      createFigure(`Records in each ${period}`, createVolumeChart(breakdown)),
      rows.map((row) => createFigure(createThemeLabel(row.theme), createTrendChart(breakdown, row))),
    ),
    createTag(
      "p.note",
      `A dot is the theme's share of a ${period}'s records, its band the 95% interval, and the dashed line the share overall. A bracket marks a run of ${period}s that is raised beyond chance. Each plot has its own scale. A ${period} of fewer than ${MIN_PERIOD_RECORDS} records shows only its band.`,
      undatedCount > 0 &&
        ` Left out: ${formatCount(undatedCount, "record")} with no date, or one far from all the others.`,
    ),
    createTag(
      "details.disclosure",
      createTag("summary", `The counts by ${period}`),
      createCountTables(column, breakdown, rows),
    ),
  ];
}

function createComparison(breakdown, column) {
  const counts = computeBreakdownCounts(column);
  const themes = [...getThemesByParent().values()].flat();
  const results = testDifferences(
    themes.map((theme) => counts[theme.id]),
    breakdown.totals,
    breakdown.period,
  );
  const rows = results.map((result, index) => ({ theme: themes[index], ...result }));
  const columnName = createTag("bdi.column", breakdown.column);
  if (breakdown.isLabelColumn) {
    const { ari, ami, records: recordCount } = reportData.labelAgreement;
    return createTag(
      "div.comparison",
      createTag("h3", "Against the known classes in ", columnName),
      createTag(
        "p",
        `The themes agree with them at ${ari.toFixed(2)} by the adjusted Rand index (ARI) and ${ami.toFixed(2)} by adjusted mutual information (AMI), on ${formatCount(recordCount, "record")}. For both, 1 is a perfect match and 0 is chance.`,
      ),
      createTopValueLists(column, breakdown, rows),
    );
  }
  const createCategoryBody =
    breakdown.values.length > MAX_TABULATED_VALUES ? createTopValueLists : createCountTables;
  const createBody = breakdown.period ? createTimeSeries : createCategoryBody;
  return createTag(
    "div.comparison",
    createTag("h3", breakdown.period ? "Over time, by " : "By ", columnName),
    breakdown.values.length
      ? [createFindings(column, breakdown, rows), createBody(column, breakdown, rows)]
      : createTag("p", "This column is blank."),
  );
}

export function renderComparisons() {
  if (reportData.breakdowns.length)
    setChildren(findElement("#breakdowns"), reportData.breakdowns.map(createComparison));
}
