// Labels and links for themes and clusters.

import { getClustering, reportData } from "../data/records.js";
import { openRecordPanel } from "../navigation.js";
import { createButton, createElement, createTag, joinChildren } from "../utils/dom.js";

export const getThemeColor = (theme) => reportData.colors[theme.id % reportData.colors.length];

export const createThemeLabel = (theme) =>
  createTag(
    "span.theme-label",
    createElement("i.swatch", { style: `--color:${getThemeColor(theme)}` }),
    createTag("bdi", theme.name),
  );

export const createThemeLink = (theme, keyPrefix) =>
  createButton(
    ".unstyled",
    `${keyPrefix}-${theme.id}`,
    () => openRecordPanel(`theme:${theme.id}`),
    createThemeLabel(theme),
  );

/** In a report without texts, this is only the cluster's name. */
export function createClusterLink(k, cluster, keyPrefix) {
  const name = createTag("bdi", getClustering(k).names[cluster]);
  if (!reportData.includeText) return name;
  return createButton(
    ".unstyled",
    `${keyPrefix}-${k}-${cluster}`,
    () => openRecordPanel(`cluster:${k}:${cluster}`),
    name,
  );
}

/** Return the badges of one of `reportData.clusters`: its rating, and any heterogeneity. */
export const createClusterBadges = (cluster, { omitDistinct = false } = {}) => [
  cluster.rating &&
    !(omitDistinct && cluster.rating === "distinct") &&
    createTag(`span.badge.${cluster.rating}`, cluster.rating),
  cluster.isHeterogeneous && createTag("span.badge.overlapping", "mixed bag"),
];

export const createTermList = (terms, ...prefix) =>
  createTag(
    "span.terms",
    prefix,
    joinChildren(
      terms.map((term) => createTag("bdi", term)),
      " ",
    ),
  );

export const createBar = (fraction, theme) =>
  createTag(
    "span.bar",
    createElement("i", { style: `width:${100 * fraction}%;--color:${getThemeColor(theme)}` }),
  );
