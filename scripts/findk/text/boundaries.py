"""Where a text's paragraphs and sentences start and end.

ICU finds the ends of sentences. It takes every line end for one, knows few abbreviations and
expects capitals, so it reads a copy of the text, of the same length, in which those are corrected.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import regex
from icu4py.breakers import SentenceBreaker

Span = tuple[int, int]

MAX_PARAGRAPH_LENGTH = 1000  # characters
MAX_SENTENCE_LENGTH = 600
WRAP_WIDTHS = range(36, 133)
# Languages that write "the 3rd" as "3."
ORDINAL_DOT = {"cs", "da", "de", "et", "fi", "hr", "hu", "is", "lv", "no", "pl", "sk", "sl", "tr"}

BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*|[\f\u2029]|(?i:</p>|<br ?/?>\s*<br ?/?>)")
LIST_ITEM = re.compile(r"\s*(?:[-*+–—]\s|[•◦▪‣·]|\(?(?:\d{1,2}|[a-z])[.)]\s)")
SPEAKER = regex.compile(r"\s*\p{Lu}[\w.]{0,20}(?: \w{1,20})?:\s")
LINE_END = regex.compile(r"[\p{Sentence_Terminal}…][\"'\p{Pf}\p{Pe}]{0,3}\s*$", regex.REVERSE)
LETTER = regex.compile(r"\p{L}")
GAP = regex.compile(r"\s+|[，、；]")
ABBREVIATIONS = (
    "dr|drs|mr|mrs|ms|mx|prof|st|mt|sr|jr|sra|dra|mme|mlle|hr|fr|rev|gov|sen|capt|sgt|lt|vs|cf|eg"
    "|ie|viz|al|approx|appt|dept|esp|incl|fig|figs|eq|vol|pp|ca|nr|bzw|vgl|ggf|evtl|inkl|sog|mio|mrd"
)
# Each alternative ends in a mark that does not end a sentence.
FALSE_SENTENCE_END = regex.compile(
    rf"\.(?<=\b(?:(?i:{ABBREVIATIONS})|(?<!&)[\p{{Lu}}--I]"
    rf"|(?:\p{{L}}\.\ ?\p{{Ll}}|\p{{L}}\.\p{{L}}))\.)"
    r"(?!\s+(?:The|Then|This|They|There|It|We|He|She|But|I)\s)"
    r"|\.(?<=(?:^|\n)\s{0,8}(?:\d{1,2}|\p{L})\.)"
    r"|\.(?=\s?\d)(?<=\b(?i:no|p|art|jan|feb|aug|sept?|oct|nov|dec)\.)"
    r"|[?!](?=[\"”’)]\s\p{Ll}|[\w&%-]{1,40}=)"
    r"|[“‘](?<=[。！？].)",  # or in a quote that opens the next one
    regex.V1,
)
ORDINAL = regex.compile(r"\.(?<=\b\d{1,2}\.)")
# Ends that ICU passes over: before a small letter, or with no space after them.
MISSED_SENTENCE_END = regex.compile(
    r"\.(?<=\p{L}{2}\.)(?<!\b(?i:etc|usw|inc|ltd|co|corp|min|mins|hrs|max)\.)(?=\s+\p{Ll})"
    r"|\.(?<=\p{Ll}{3}\.)(?=\p{Lu}\p{Ll})"
)
NUMBERED = re.compile(r"(?<!\S)(\d)[.)](?=\s)")


def find_sentence_spans(text: str, language: str) -> list[Span]:
    """Return the `(start, end)` offsets of the sentences of `text`, by the rules of `language`."""
    ends = _find_sentence_ends(text, _unwrap_lines(text), language)
    return [
        part
        for span in _split_at_offsets(text, ends)
        for part in _split_long_span(text, span, [], MAX_SENTENCE_LENGTH)
    ]


def find_paragraph_spans(text: str, language: str) -> list[Span]:
    """Return the `(start, end)` offsets of the paragraphs of `text`.

    Blank lines separate them; failing those, or where a paragraph is too long, line ends do.
    """
    blocks = _split_at_offsets(text, (gap.end() for gap in BLANK_LINE.finditer(text)))
    spans = []
    for block_start, block_end in blocks:
        if len(blocks) > 1 and block_end - block_start <= MAX_PARAGRAPH_LENGTH:
            spans.append((block_start, block_end))
            continue
        block = text[block_start:block_end]
        unwrapped = _unwrap_lines(block)
        ends = (
            _find_sentence_ends(block, unwrapped, language)
            if len(block) > MAX_PARAGRAPH_LENGTH
            else []
        )
        for span in _split_at_offsets(block, _find_paragraph_ends(unwrapped)):
            parts = _split_long_span(block, span, ends, MAX_PARAGRAPH_LENGTH)
            spans += [(block_start + start, block_start + end) for start, end in parts]
    return spans


def _unwrap_lines(text: str) -> str:
    """Replace each line break that only wraps a long line by a space."""
    text = text.replace("\r\n", " \n").replace("\r", "\n")
    if "\n" not in text:
        return text
    lines = text.split("\n")
    lengths = sorted(len(line.rstrip()) for line in lines if line.strip()) or [0]
    width = lengths[len(lengths) * 9 // 10]
    unfinished_flags = [
        len(line) >= WRAP_WIDTHS.start and not LINE_END.search(line, len(line) - 8)
        for line in lines[:-1]
    ]
    is_wrapped = width in WRAP_WIDTHS and 3 * sum(unfinished_flags) >= len(lengths) - 1
    pieces = []
    for (line, next_line), is_unfinished in zip(pairwise(lines), unfinished_flags, strict=True):
        word = (next_line.split(None, 1) or [""])[0]
        is_full = is_wrapped and len(line) + len(word) >= 0.8 * width
        is_continued = is_full or (
            word[:1].islower() and (is_unfinished or line.rstrip().endswith(","))
        )
        starts_block = not word or LIST_ITEM.match(next_line) or SPEAKER.match(next_line)
        pieces += [line, " " if is_continued and not starts_block else "\n"]
    return "".join([*pieces, lines[-1]])


def _find_paragraph_ends(unwrapped: str) -> Iterator[int]:
    """A heading stays with what follows it, and a list with what leads to it."""
    offset = 0
    for line, next_line in pairwise(unwrapped.split("\n")):
        offset += len(line) + 1
        is_closed = (
            LINE_END.search(line) or len(line) > WRAP_WIDTHS.stop or SPEAKER.match(next_line)
        )
        if is_closed and not LIST_ITEM.match(next_line):
            yield offset


def _find_sentence_ends(text: str, unwrapped: str, language: str) -> list[int]:
    ends = [gap.end() for gap in BLANK_LINE.finditer(text)]
    items = list(NUMBERED.finditer(unwrapped))
    if len(items) > 1 and [item[1] for item in items] == list("123456789"[: len(items)]):
        ends += [item.start() for item in items]
        unwrapped = NUMBERED.sub(r"\1_", unwrapped)
    unwrapped = MISSED_SENTENCE_END.sub("!", FALSE_SENTENCE_END.sub("_", unwrapped))
    if language in ORDINAL_DOT:
        unwrapped = ORDINAL.sub("_", unwrapped)
    # By the pieces' lengths, since ICU's own positions count UTF-16 units.
    return sorted([*ends, *accumulate(map(len, SentenceBreaker(unwrapped, language)))])


def _split_at_offsets(text: str, ends: Iterable[int]) -> list[Span]:
    """At least one. A piece with no letter, such as a number or a smiley, joins its neighbour."""
    starts, has_letter = [0], False
    for start, end in pairwise([0, *ends, len(text)]):
        if LETTER.search(text, start, end):
            starts += [start] if has_letter else []
            has_letter = True
    return [_strip_span(text, *span) for span in pairwise([*starts, len(text)])]


def _strip_span(text: str, start: int, end: int) -> Span:
    piece = text[start:end].rstrip()
    return start + len(piece) - len(piece.lstrip()), start + len(piece)


def _split_long_span(text: str, span: Span, ends: list[int], max_length: int) -> Iterator[Span]:
    """Parts of about one size, cut at one of `ends` if possible, and otherwise between words."""
    start, end = span
    while (remaining := end - start) > max_length:
        target = start + remaining // -(-remaining // max_length)
        low, high = start + max_length // 10, start + max_length
        candidates = ends[bisect_left(ends, low) : bisect_right(ends, high)]
        candidates = candidates or [gap.end() for gap in GAP.finditer(text, low, high)] or [target]
        cut = min(candidates, key=lambda offset: abs(offset - target))
        if text[start:cut].strip():
            yield _strip_span(text, start, cut)
        start = cut
    yield _strip_span(text, start, end)
