// The panel that lists the records of a scope, filtered by the search query.

import { createThemeLabel } from "../components/labels.js";
import { IS_SEGMENTED, PASSAGES, countRecords, formatPassageCount, reportData } from "../data/records.js";
import { searchPassages } from "../data/search.js";
import { showMoveDialog } from "../dialogs/editing.js";
import { themeState } from "../edits/themes.js";
import { closeRecordPanel, navigate, viewState } from "../navigation.js";
import { groupBy, sortDescending } from "../utils/collections.js";
import {
  createButton,
  createCloseButton,
  createElement,
  createTag,
  findElement,
  setChildren,
} from "../utils/dom.js";
import { formatCount, formatNumber } from "../utils/strings.js";
import { createPassageList, sortPassages } from "./passage-list.js";
import { buildScope } from "./scopes.js";

const ORDER_LABELS = {
  typical: "Most typical first",
  borderline: "Least typical first",
  input: "In input order",
};
const MAX_FACETS = 6;

/** `members` are the scope's passages, and `totalMatchCount` includes the matches outside it. */
function describeResultCount(scope, members, { byText, byId }, totalMatchCount) {
  const omittedCount = scope.size === undefined ? 0 : scope.size - countRecords(members);
  if (!viewState.query) {
    return [
      `${formatPassageCount(members)}.`,
      omittedCount > 0 &&
        ` The page has no room for the other ${formatNumber(omittedCount)}: see assignments.csv.`,
    ];
  }
  return [
    IS_SEGMENTED
      ? `Found in ${formatPassageCount(byText)}, of ${formatNumber(countRecords(members))}.`
      : `Found in ${formatNumber(byText.length)} of ${formatPassageCount(members)}.`,
    byId.length > 0 &&
      ` ${formatCount(countRecords(byId), "record")} found by ${reportData.idColumn === "id" ? "id" : "row number"}.`,
    omittedCount > 0 &&
      ` Not searched: ${formatCount(omittedCount, "record")} for which the page has no room.`,
    totalMatchCount > byText.length + byId.length && [
      " ",
      createButton(
        ".link",
        "search-all",
        () => navigate({ scope: "all" }),
        `Show all ${formatNumber(totalMatchCount)} hits`,
      ),
    ],
  ];
}

function createThemeFacets(passages) {
  const pairs = passages.flatMap((passage) => themeState.themeIds[passage].map((id) => [id, passage]));
  const facets = [...groupBy(pairs, ([id]) => id)].map(([id, group]) => ({
    theme: themeState.themes[id],
    count: countRecords(group.map(([, passage]) => passage)),
  }));
  const createFacet = ({ theme, count }) =>
    createButton(
      "",
      `facet-${theme.id}`,
      () => navigate({ scope: `theme:${theme.id}` }),
      createThemeLabel(theme),
      " ",
      createTag("b", formatNumber(count)),
    );
  return createTag(
    "div.facets",
    sortDescending(facets, ({ count }) => count)
      .slice(0, MAX_FACETS)
      .map(createFacet),
  );
}

function createListActions(passages, scope) {
  const orderSelect = createElement(
    "select",
    {
      "aria-label": "Order",
      "data-key": "order",
      onchange: () => navigate({ order: orderSelect.value }, { replace: true }),
    },
    Object.entries(ORDER_LABELS).map(([value, label]) =>
      createElement("option", { value, selected: value === viewState.order }, label),
    ),
  );
  const moveAll = () =>
    showMoveDialog(passages, scope.themeId, scope.suggestedName ?? viewState.query.replaceAll('"', ""));
  return createTag(
    "p.actions",
    scope.typical && orderSelect,
    createButton("", "move-all", moveAll, `Move all ${formatNumber(passages.length)}`),
  );
}

function createResults(scope, preserveScroll) {
  const members = PASSAGES.filter(scope.includes);
  const { byText, byId } = viewState.query ? searchPassages(viewState.query) : { byText: members, byId: [] };
  const matches = { byText: byText.filter(scope.includes), byId: byId.filter(scope.includes) };
  const passages = [...matches.byId, ...sortPassages(matches.byText, scope)];
  return [
    createElement(
      "p",
      { id: "result-count", role: "status" },
      describeResultCount(scope, members, matches, byText.length + byId.length),
    ),
    viewState.query && viewState.scope === "all" && createThemeFacets(passages),
    passages.length > 1 && createListActions(passages, scope),
    createPassageList(passages, scope, preserveScroll),
  ];
}

export function renderRecordPanel({ preserveScroll }) {
  const panel = findElement("#record-panel");
  panel.hidden = !viewState.scope;
  document.body.classList.toggle("panel-open", !panel.hidden);
  if (panel.hidden) return setChildren(panel);
  const scope = buildScope(viewState.scope);
  const scrollTop = preserveScroll ? panel.scrollTop : 0;
  setChildren(
    panel,
    createTag(
      "header",
      createElement("h2", { id: "record-panel-title", tabindex: -1 }, scope.title),
      createCloseButton("close", closeRecordPanel),
    ),
    createTag("div.description", scope.description),
    reportData.includeText
      ? createResults(scope, preserveScroll)
      : createTag("p.note", "The texts were left out of this report."),
  );
  panel.scrollTop = scrollTop;
}
