// The page's data. `reportData` covers the whole corpus; `records` has the columns of the embedded records.
// Throughout the script, a `passage` or a `record` is an index into those columns.

import { groupBy, range } from "../utils/collections.js";
import { findElement } from "../utils/dom.js";
import { formatCount, hashText } from "../utils/strings.js";

function decodeBase64(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

async function unpackRecords(base64) {
  const stream = new Blob([decodeBase64(base64)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const arrayTypes = { Uint8: Uint8Array, Int16: Int16Array, Int32: Int32Array };
  const reviveColumn = (_, value) =>
    value?.dtype ? new arrayTypes[value.dtype](decodeBase64(value.base64).buffer) : value;
  return JSON.parse(await new Response(stream).text(), reviveColumn);
}

export const reportData = JSON.parse(findElement("#report-data").textContent);
export const records = await unpackRecords(findElement("#records").textContent);

export const PASSAGES = range(records.recordIncrements.length);
export const OMITTED_RECORD_COUNT = reportData.recordCount - records.texts.length;
/** Whether passages are parts of records: sentences or paragraphs. */
export const IS_SEGMENTED = Boolean(records.startOffsets);

/** Each passage's record. */
export const recordIndices = new Int32Array(PASSAGES.length);
for (const passage of PASSAGES)
  recordIndices[passage] = (recordIndices[passage - 1] ?? 0) + records.recordIncrements[passage];

let themeOffset = 0;
/** Each passage's themes before any edit, the main one first. */
export const REPORTED_THEME_IDS = PASSAGES.map((passage) => [
  ...records.themes.subarray(themeOffset, (themeOffset += records.themeCounts[passage])),
]);

const duplicateCounts = new Int32Array(PASSAGES.length);
for (const textId of records.textIds) duplicateCounts[textId]++;

let cachedRecord = { record: -1 };

/** Slice a record's text. `start` and `end` count code points, not UTF-16 code units. */
export function sliceRecord(record, start, end) {
  if (cachedRecord.record !== record) {
    const text = records.texts[record];
    cachedRecord = { record, codePoints: /[\ud800-\udfff]/.test(text) ? [...text] : text };
  }
  const slice = cachedRecord.codePoints.slice(start, end);
  return Array.isArray(slice) ? slice.join("") : slice;
}

export const getText = (passage) =>
  IS_SEGMENTED
    ? sliceRecord(recordIndices[passage], records.startOffsets[passage], records.endOffsets[passage])
    : records.texts[passage];
export const isBlank = (passage) => !getText(passage).trim();
export const getExclusionReason = (passage) =>
  records.exclusionReasons[records.exclusionReasonIndices[passage]];
export const getDuplicateCount = (passage) => duplicateCounts[records.textIds[passage]];
export const countRecords = (passages) => new Set(passages.map((passage) => recordIndices[passage])).size;

/** Return the cluster of `passage` at `k`, or -1. */
export const getClusterLabel = (k, passage) => records.clusterLabels[k][passage] - 1;
/** Return the names, sizes, terms, examples and sources of the clusters at `k`. */
export const getClustering = (k) => reportData.views.find((view) => view.k === k);

/** Return `passages` and all with the same texts, which a codebook cannot tell apart from them. */
export function includeDuplicates(passages) {
  const textIds = new Set(passages.map((passage) => records.textIds[passage]));
  return PASSAGES.filter((passage) => textIds.has(records.textIds[passage]));
}

let passagesByHash;

/** Return a Map from a text's hash to its passages. Built on first use, as only edits need it. */
export const getPassagesByHash = () =>
  (passagesByHash ??= groupBy(PASSAGES, (passage) => hashText(getText(passage))));

/** Return, for example, "5 records" or "7 sentences in 5 records". */
export function formatPassageCount(passages) {
  const recordCount = formatCount(countRecords(passages), "record");
  return IS_SEGMENTED ? `${formatCount(passages.length, reportData.unit)} in ${recordCount}` : recordCount;
}
