"""Find the lines that a form or a mail client adds: headings, and signatures with no delimiter."""

import re
from collections import Counter
from itertools import permutations

import pyarrow as pa
import regex

from findk.utils.strings import match_pattern

MIN_HEADING_TEXTS = 5
MIN_HEADING_FRACTION = 0.02
MIN_COOCCURRENCE = 0.8  # of the texts with a heading, those that have another of its form
MIN_SIGNATURE_TEXTS = 3
MAX_TEMPLATE_LINES = 200  # keeps their pattern fast
MARKS = r"[ \t\r#*_=\[\]【】]"
BULLET = r"(?:(?:[-•]|\d\d?[.)]|\p{So}\p{Mn}?) [*_]{0,2})?"
HEADING = regex.compile(
    rf"(?m)^(?P<mark>{MARKS}{{0,12}}+){BULLET}(?P<text>\p{{L}}[^\n:：]{{0,99}}?)(?<![.!。,])"
    rf"{MARKS}{{0,12}}+(?:(?P<colon>:(?![^\s*_])|：)|$(?=\s{{1,20}}\S))"
    r"|[.!?。] {0,3}(?P<text>\p{Lu}[\p{L} ]{1,40})(?P<colon>:) "
)
# A last paragraph of short lines, of which the first is a name.
SIGNATURE = regex.compile(
    r"\n\r?\n(\p{Lu}[\p{L}.'’-]{1,24}(?: \p{Lu}[\p{L}'’-]{1,24}){1,3}(?:\r?\n[^\r\n]{1,60}){1,5})"
    r"\s{0,9}$"
)


def find_template_lines(sample: pa.Array) -> list[str]:
    """Return the headings and the signature lines that recur in the distinct texts of `sample`."""
    texts = sample.filter(match_pattern(sample, r"[\n:：]")).to_pylist()
    headings_by_text, marked_headings = [], set()
    for text in texts:
        matches = list(HEADING.finditer(text))
        headings_by_text.append({match["text"] for match in matches})
        marked_headings |= {m["text"] for m in matches if m["colon"] or m["mark"].strip()}
    counts = Counter(heading for headings in headings_by_text for heading in headings)
    min_count = max(MIN_HEADING_TEXTS, MIN_HEADING_FRACTION * len(sample))
    ranked = sorted(counts, key=lambda heading: (-counts[heading], heading))
    frequent = {heading for heading in ranked[:MAX_TEMPLATE_LINES] if counts[heading] >= min_count}
    pair_counts = Counter(
        pair for headings in headings_by_text for pair in permutations(headings & frequent, 2)
    )
    # An unmarked line may be a frequent answer, unless the other heading implies it too.
    lines = {
        heading
        for (heading, other), count in pair_counts.items()
        if count >= MIN_COOCCURRENCE * counts[heading]
        and (heading in marked_headings or count >= MIN_COOCCURRENCE * counts[other])
    }
    signatures = Counter(match[1] for text in texts if (match := SIGNATURE.search(text)))
    for signature, count in signatures.items():
        signature_lines = list(map(str.strip, signature.splitlines()))
        if count >= MIN_SIGNATURE_TEXTS and signature_lines[0] not in marked_headings:
            lines.update(filter(None, signature_lines))
    return sorted(lines, key=lambda line: (-counts[line], line))[:MAX_TEMPLATE_LINES]


def build_template_pattern(lines: list[str]) -> str:
    """Return an RE2 pattern that matches any of `lines` as a whole line, or before a colon."""
    text = "|".join(map(re.escape, sorted(lines, key=len, reverse=True)))
    return rf"(?m)^{MARKS}*{BULLET}(?:{text}){MARKS}*(?:[:：][*_]*|$)| (?:{text}):"
