// A passage's text: as a one-line example, or within its record.

import { IS_SEGMENTED, getText, recordIndices, records, sliceRecord } from "../data/records.js";
import { decodeEntities, estimateMatchOffset, highlightMatches } from "../data/search.js";
import { openRecordPanel } from "../navigation.js";
import { createButton, createElement, createTag, updateElement } from "../utils/dom.js";
import { formatNumber, sliceText } from "../utils/strings.js";

// In characters.
const EXAMPLE_LENGTH = 200;
const EXCERPT_LENGTH = 420;
const CONTEXT_LENGTH = 130;

/** Return a button that shows the start of `passage`, and opens it in the record panel. */
export function createExampleLink(passage, keyPrefix) {
  const text = decodeEntities(getText(passage)).trim();
  const excerpt = text.length > EXAMPLE_LENGTH ? `${sliceText(text, 0, EXAMPLE_LENGTH)}…` : text;
  const button = createButton(
    ".unstyled.example",
    `${keyPrefix}-${passage}`,
    () => openRecordPanel(`text:${passage}`),
    createTag("q", createTag("bdi", excerpt)),
  );
  return updateElement(button, { title: "Open in full" });
}

/** Return up to `maxLength` characters of the record before `passage`, and as many after it. */
function getContext(passage, maxLength) {
  if (!IS_SEGMENTED) return ["", ""];
  const [record, start, end] = [
    recordIndices[passage],
    records.startOffsets[passage],
    records.endOffsets[passage],
  ];
  return [
    sliceRecord(record, Math.max(start - maxLength, 0), start),
    sliceRecord(record, end, end + maxLength),
  ];
}

/** Return `passage` in its context, with the search `terms` marked. Unless `isExpanded`, a long text is cut. */
export function createPassageText(passage, terms = [], isExpanded = false) {
  const passageText = decodeEntities(getText(passage));
  const [before, after] = getContext(passage, isExpanded ? Infinity : 10 * CONTEXT_LENGTH).map(
    decodeEntities,
  );
  const text = before + passageText + after;
  const [passageStart, passageEnd] = [before.length, before.length + passageText.length];
  let [start, end] = [0, text.length];
  if (!isExpanded && text.length > EXCERPT_LENGTH + CONTEXT_LENGTH) {
    const matchOffset = estimateMatchOffset(passageText, terms);
    start = Math.max(
      passageStart + (matchOffset > EXCERPT_LENGTH - CONTEXT_LENGTH ? matchOffset : 0) - CONTEXT_LENGTH,
      0,
    );
    end = Math.min(start + EXCERPT_LENGTH + CONTEXT_LENGTH / 2, passageEnd + CONTEXT_LENGTH, text.length);
  }
  const sliceVisible = (low, high) => sliceText(text, Math.max(low, start), Math.min(high, end));
  const body = highlightMatches(sliceVisible(passageStart, passageEnd), terms);
  const node = createElement(
    "p.text",
    { dir: "auto" },
    start > 0 && "…",
    IS_SEGMENTED
      ? [
          createTag("span.context", sliceVisible(0, passageStart)),
          createTag("span.passage", body),
          createTag("span.context", sliceVisible(passageEnd, end)),
        ]
      : body,
    end < text.length && "…",
    !text.trim() && createTag("i.note", "no text"),
  );
  if (end - start < text.length) {
    const expandText = () => {
      const expandedNode = updateElement(createPassageText(passage, terms, true), { tabindex: -1 });
      node.replaceWith(expandedNode);
      expandedNode.focus({ preventScroll: true });
      expandedNode.querySelector(".passage")?.scrollIntoView({ block: "nearest" });
    };
    const length = formatNumber(records.texts[recordIndices[passage]].length);
    node.append(" ", createButton(".link.expand", null, expandText, `Cut: show all ${length} characters`));
  }
  return node;
}
