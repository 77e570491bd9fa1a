// Writing themes as a codebook's CSV. An example is a pair of a theme and a text.

import { IS_SEGMENTED, getPassagesByHash, getText, isBlank, records } from "../data/records.js";
import { deduplicate, groupBy } from "../utils/collections.js";
import { hashText } from "../utils/strings.js";
import { replayEntry } from "./storage.js";
import { themeState } from "./themes.js";

// Formulas get a leading apostrophe, as in findk's own CSV files. The codebook's reader removes it.
const FORMULA_PATTERN = /^(?:[\t\r]|[\t\n\f\r ]*[=+\-@＝＋－＠])/;
const NUMBER_PATTERN = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$/;

const formatCsvCell = (text) =>
  `"${FORMULA_PATTERN.test(text) && !NUMBER_PATTERN.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;

/** Return the examples that give `passages` their current themes. */
export function listExamples(passages) {
  const { themes, themeIds } = themeState;
  const passagesByText = groupBy(
    passages.filter((passage) => !isBlank(passage)),
    (passage) => records.textIds[passage],
  );
  return [...passagesByText.values()].flatMap((duplicates) => {
    const ids = deduplicate(duplicates.flatMap((passage) => themeIds[passage]));
    // If a text has several rows, findk takes its nth duplicate's main theme from the nth row.
    const mainIds = ids.length > 1 ? duplicates.map((passage) => themeIds[passage][0] ?? ids[0]) : [];
    return [...mainIds, ...ids.filter((id) => !mainIds.includes(id))].map((id) => [
      themes[id],
      getText(duplicates[0]),
    ]);
  });
}

/** Return a stored entry's theme `state`, its `examples` among this report's texts, and `missingCount`. */
export function listEntryExamples(entry) {
  const { state, hashes } = replayEntry(entry);
  const texts = new Map([...getPassagesByHash()].map(([hash, [passage]]) => [hash, getText(passage)]));
  if (IS_SEGMENTED) for (const text of records.texts) texts.set(hashText(text), text);
  const examples = hashes.flatMap((hash, index) =>
    texts.get(hash)?.trim() ? state.themeIds[index].map((id) => [state.themes[id], texts.get(hash)]) : [],
  );
  return { state, examples, missingCount: hashes.filter((hash) => !texts.has(hash)).length };
}

/**
 * Return the CSV of `examples` and of every other theme in `state`. If the file `followsCodebooks`,
 * its column `replaces` carries renames and merges to their examples.
 */
export function formatCodebook(state, examples, followsCodebooks) {
  const renamedThemes = followsCodebooks ? state.getRenamedThemes() : [];
  const entries = [...examples, ...renamedThemes.map(([reported, theme]) => [theme, "", reported.name])];
  const listedThemes = new Set(entries.map(([theme]) => theme));
  for (const theme of state.getActiveThemes()) if (!listedThemes.has(theme)) entries.push([theme, ""]);
  const rows = entries.map(([theme, text, replaces = ""]) => [theme.name, theme.parent, text, replaces]);
  const columnCount = renamedThemes.length ? 4 : 3;
  const formatRow = (row) => `${row.slice(0, columnCount).map(formatCsvCell).join(",")}\r\n`;
  return [["theme", "parent", "text", "replaces"], ...rows].map(formatRow).join("");
}
