// Search. A bare word matches as a substring, as in a spreadsheet's filter; a quoted phrase, as whole words.

import { createTag } from "../utils/dom.js";
import { PASSAGES, getText, recordIndices, records, reportData } from "./records.js";

const ASCII_ONLY = /^[\x00-\x7f]*$/;
const LETTER_FOLDS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
// Not every combining mark: those of Japanese, Thai or Hindi distinguish words.
const IGNORED_MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200b]/g;
// A letter or digit of a script that puts spaces between its words.
const WORD_CHARACTER = String.raw`(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}])[\p{L}\p{N}\p{M}]`;
const TIME_SLICE_MS = 15;

const decodedEntities = new Map();
const foldedTexts = [];
let foldedIds;

/** Decode HTML entities such as "&amp;". The parser receives only the entity, never the text around it. */
export function decodeEntities(text) {
  return text.replace(/&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,30});/gi, (entity) => {
    if (!decodedEntities.has(entity)) {
      const { textContent } = new DOMParser().parseFromString(`<body>${entity}`, "text/html").body;
      decodedEntities.set(entity, [...textContent].length > 2 ? entity : textContent);
    }
    return decodedEntities.get(entity);
  });
}

/** Fold case, accents, typographic punctuation and compatibility forms. */
function foldText(text) {
  if (ASCII_ONLY.test(text)) return text.toLowerCase();
  const withAsciiPunctuation = text
    .replace(/[‘’‚‛ʼ´]/g, "'")
    .replace(/[“”„‟«»]/g, '"')
    .replace(/[‐‑–—]/g, "-");
  const unaccented = withAsciiPunctuation.normalize("NFKD").replace(IGNORED_MARKS, "").toLowerCase();
  return unaccented.replace(/[ßæœøłđıς]/g, (letter) => LETTER_FOLDS[letter]).normalize("NFC");
}

function foldPassagesUpTo(end) {
  while (foldedTexts.length < Math.min(end, PASSAGES.length))
    foldedTexts.push(foldText(decodeEntities(getText(foldedTexts.length))));
}

/** Fold all passages in short time slices, so that the first search need not. */
export function prepareSearchInBackground() {
  const deadline = performance.now() + TIME_SLICE_MS;
  while (foldedTexts.length < PASSAGES.length && performance.now() < deadline)
    foldPassagesUpTo(foldedTexts.length + 20);
  if (foldedTexts.length < PASSAGES.length) setTimeout(prepareSearchInBackground);
}

const escapeRegExp = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** Return the terms of `query`, as { word, pattern, isPhrase }. A text must match all of them. */
export function parseQuery(query) {
  return [...foldText(decodeEntities(query)).matchAll(/"([^"]*)"?|[^\s"]+/g)].flatMap(([word, phrase]) => {
    if (phrase === undefined) return [{ word, pattern: new RegExp(escapeRegExp(word), "u") }];
    const words = phrase.trim().split(/\s+/);
    const buildBoundary = (edge, assertion) => (new RegExp(edge, "u").test(phrase.trim()) ? assertion : "");
    const source =
      buildBoundary(`^${WORD_CHARACTER}`, `(?<!${WORD_CHARACTER})`) +
      words.map(escapeRegExp).join("\\s+") +
      buildBoundary(`${WORD_CHARACTER}$`, `(?!${WORD_CHARACTER})`);
    return words[0] ? [{ word: words[0], pattern: new RegExp(source, "u"), isPhrase: true }] : [];
  });
}

/** Return the passages that match `query`: `byText`, and any others `byId` of their record. */
export function searchPassages(query) {
  foldPassagesUpTo(Infinity);
  const terms = parseQuery(query);
  const matchesTerms = (text) =>
    terms.every((term) => text.includes(term.word) && (!term.isPhrase || term.pattern.test(text)));
  const byText = PASSAGES.filter((passage) => matchesTerms(foldedTexts[passage]));
  foldedIds ??= records.ids.map(foldText);
  const filterById = (predicate) =>
    PASSAGES.filter(
      (passage) => predicate(foldedIds[recordIndices[passage]]) && !matchesTerms(foldedTexts[passage]),
    );
  const requestedId = foldText(query)
    .trim()
    .replace(/^"(.*)"$/, "$1");
  let byId = filterById((id) => id === requestedId);
  if (!byText.length && !byId.length && reportData.idColumn === "id") byId = filterById(matchesTerms);
  return { byText, byId };
}

/** Return `text` as children for an element, with each match of `terms` in a <mark>. */
export function highlightMatches(text, terms) {
  if (!terms.length) return text;
  const sourceOffsets = []; // for each offset in `folded`, the offset in `text`
  let folded = "";
  for (const character of text.matchAll(/\P{M}\p{M}*/gu)) {
    folded += foldText(character[0]);
    while (sourceOffsets.length < folded.length) sourceOffsets.push(character.index);
  }
  sourceOffsets.push(text.length);
  const children = [];
  let offset = 0;
  for (const match of folded.matchAll(new RegExp(terms.map((term) => term.pattern.source).join("|"), "gu"))) {
    const [start, end] = [sourceOffsets[match.index], sourceOffsets[match.index + match[0].length]];
    children.push(text.slice(offset, start), createTag("mark", text.slice(start, end)));
    offset = end;
  }
  return [children, text.slice(offset)];
}

/** Return the offset of the first term in `text`. It is approximate, as folding changes lengths. */
export function estimateMatchOffset(text, terms) {
  const STEP = 60;
  let remaining = terms.length ? foldText(text).search(terms[0].pattern) : 0;
  let offset = 0;
  for (; remaining >= STEP && offset < text.length; offset += STEP)
    remaining -= foldText(text.slice(offset, offset + STEP)).length;
  return Math.max(offset + remaining, 0);
}
