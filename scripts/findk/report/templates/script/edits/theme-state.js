// Applying an edit log to a report's themes. Nothing here depends on the report that is open.
//
// An edit is { label, steps }, or { label, reset: true }, which cancels all before it. A step is one of:
//   { type: "rename", theme, name, parent, terms }   changes only the properties that it has
//   { type: "merge", theme, target }
//   { type: "create", theme, name, parent, terms }
//   { type: "move", hashes, source, target, keep }
// Steps refer to themes by key and to texts by hash, so that they mean the same in another run's report.
// Browsers store them, so a change to this format must still read the old one.

import { deduplicate, flattenAndCompact, range, sortDescending } from "../utils/collections.js";
import { foldName } from "../utils/strings.js";

/** The edits since the last reset. A reset is an edit too, so that it can be undone. */
export const getActiveEdits = (edits) => edits.slice(edits.findLastIndex((edit) => edit.reset) + 1);

/** Themes and their passages, as edits change them. */
export class ThemeState {
  /** `reportedThemeIds` has each passage's themes. `findPassages(hash)` returns a text's passages, if any. */
  constructor(reportedThemes, reportedThemeIds, findPassages) {
    Object.assign(this, { reportedThemes, reportedThemeIds, findPassages });
    this.replay([]);
  }

  /** Start from the reported themes, then apply each active edit whole or add it to `skippedEdits`. */
  replay(edits) {
    // By id. A merged theme stays in the list, with `mergedInto`.
    this.themes = this.reportedThemes.map((theme, id) => ({ ...theme, id }));
    this.themeIds = [...this.reportedThemeIds];
    this.editedPassages = new Set(); // moved or confirmed
    this.skippedEdits = [];
    for (const edit of getActiveEdits(edits)) {
      if (this.canApply(edit)) edit.steps.forEach((step) => this.applyStep(step));
      else this.skippedEdits.push(edit);
    }
    return this;
  }

  hasTheme(passage, id) {
    return this.themeIds[passage].includes(id);
  }

  getActiveThemes() {
    return this.themes.filter((theme) => theme.mergedInto === undefined);
  }

  /** The theme `id`, or the one that it was merged into. */
  resolveTheme(id) {
    const theme = this.themes[id];
    return theme?.mergedInto === undefined ? theme : this.resolveTheme(theme.mergedInto);
  }

  findThemeByKey(key) {
    return this.resolveTheme(this.themes.findIndex((theme) => theme.key === key));
  }

  findThemeByName(name) {
    return this.getActiveThemes().find((theme) => foldName(theme.name) === foldName(name));
  }

  /** Pairs of a reported theme and what it is now, where the name or the parent differs. */
  getRenamedThemes() {
    return this.reportedThemes
      .map((reported, id) => [reported, this.resolveTheme(id)])
      .filter(([reported, theme]) => reported.name !== theme.name || reported.parent !== theme.parent);
  }

  /** Whether the edit's themes and texts are all here, and no other theme has a name that it gives. */
  canApply({ steps }) {
    const createdKeys = steps.filter((step) => step.type === "create").map((step) => step.theme);
    const exists = (key) => key === undefined || createdKeys.includes(key) || this.findThemeByKey(key);
    const isFree = (name) => {
      const owner = this.findThemeByName(name);
      return !owner || steps.some((step) => step.theme === owner.key);
    };
    return steps.every(
      ({ theme, source, target, name, hashes = [] }) =>
        [theme, source, target].every(exists) &&
        (name === undefined || isFree(name)) &&
        hashes.every((hash) => this.findPassages(hash)),
    );
  }

  applyStep({ type, theme: key, ...step }) {
    if (type === "create") this.themes.push({ terms: [], typical: [], ...step, key, id: this.themes.length });
    else if (type === "rename") Object.assign(this.findThemeByKey(key), step);
    else if (type === "merge") this.mergeThemes(this.findThemeByKey(key), this.findThemeByKey(step.target));
    else this.moveTexts(step);
  }

  mergeThemes(source, target) {
    if (source === target) return;
    const pair = sortDescending([target, source], (theme) => this.reportedThemes[theme.id]?.size ?? 0);
    const termsByRank = range(Math.max(target.terms.length, source.terms.length)).map((rank) =>
      pair.map((theme) => theme.terms[rank]),
    );
    target.terms = deduplicate(flattenAndCompact(termsByRank)).slice(0, termsByRank.length);
    target.isChanged = target.isMerged = true;
    source.mergedInto = target.id;
    this.themeIds = this.themeIds.map((ids) =>
      ids.includes(source.id) ? deduplicate(ids.map((id) => (id === source.id ? target.id : id))) : ids,
    );
  }

  /** The target replaces the source, or all the themes of a passage that is not in the source. */
  moveTexts({ hashes, source, target, keep }) {
    const [sourceId, targetId] = [source, target].map((key) => this.findThemeByKey(key)?.id);
    for (const passage of hashes.flatMap((hash) => this.findPassages(hash))) {
      const ids = this.themeIds[passage];
      const isKept = (id) => keep || (ids.includes(sourceId) && id !== sourceId);
      this.themeIds[passage] = deduplicate([...ids.map((id) => (isKept(id) ? id : targetId)), targetId]);
      this.editedPassages.add(passage);
      for (const id of [...ids, targetId]) this.themes[id].isChanged = true;
    }
  }
}
