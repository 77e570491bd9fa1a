"""Patterns for URLs, e-mail addresses and HTML tags.

The patterns are RE2's, which Arrow runs in linear time and without the GIL.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from findk.utils.strings import match_pattern, transform_matching

URL_TAIL = r"[!#-;=?-~À-ɏͰ-ӿ]*"  # stops at Chinese or Thai, which may follow with no space
TAG = r"/?[a-z][a-z0-9:-]*(?:\s+[a-z:-]+(?:\s+[a-z:-]+)*\s*=[^<>]*?)?\s*/?"
MARKUP = "(?is)" + "|".join(
    [
        r"^\s*(?:(?-i:RT)(?:\s+@\w+:?|:|\s)\s*|rt\s+@\w+:?\s*)+",
        r"<script\b[^<>]*>.*?</script>|<style\b[^<>]*>.*?</style>|<!--.*?-->|<[!?][a-z][^<>]*>",
        rf"<{TAG}>|&lt;{TAG}&gt;",  # needs "=" after a space, so that "a <b and c> d" survives
        rf"(?:\b(?:https?|ftp)://|\bwww\.|\b[a-z0-9.-]+\.(?:com|org|net|edu|gov|co|ly)/){URL_TAIL}",
        r"(?:mailto:)?[\w.%+-]+@[\w-]+(?:\.[\w-]+)+",
        r"\B@\w+",
    ]
)
MARKUP_PREFILTER = r"[<@]|&lt;|://|(?i:www\.|\.(?:com|org|net|edu|gov|co|ly)/|^\s*rt)"
REDACTION = (
    r"\b(?:[Xx]{2,}(?:[/.:-](?:[Xx]{2,}|\d+))+|X{3,}\d*|x{4,}\d*)\b"
    r"|[\[<{(](?i:redacted|removed|withheld|anonymi[sz]ed|geschwärzt|name (?:removed|redacted))"
    r"[\]>})]|\bREDACTED\b|\[\*\*[^\[\]]{1,60}\*\*\]"
    r"|[\[<{](?:NAME|PERSON|DATE|EMAIL|PHONE|ADDRESS|LOCATION|ORG)(?:_[A-Z]+)?[_ ]?\d*[\]>}]"
)
MAX_UNCLOSED_ELEMENTS = 20
ELEMENT_DELIMITERS = {r"<script\b[^<>]*>": "</script>", r"<style\b[^<>]*>": "</style>"}
ELEMENT_DELIMITERS["<!--"] = "-->"


class RewriteRule(NamedTuple):
    prefilter: str  # an RE2 pattern that matches every text that `rewrite` would change
    rewrite: Callable[[str], str]


def blank_unclosed_elements(texts: pa.Array) -> pa.Array:
    """Prepare `texts` for `MARKUP`, which scans to the end of a text for each unclosed element."""

    def blank_openers(text: str) -> str:
        for opener, closer in ELEMENT_DELIMITERS.items():
            start = max((match.end() for match in re.finditer(closer, text, re.I)), default=0)
            tail, count = re.subn(opener, lambda tag: " " * len(tag[0]), text[start:], flags=re.I)
            text = text[:start] + tail if count > MAX_UNCLOSED_ELEMENTS else text
        return text

    return transform_matching(
        texts,
        "(?i)<(?:script|style|!--)",
        lambda subset: pa.array(map(blank_openers, subset.to_pylist()), subset.type),
    )


def add_word_boundaries(literal: str, pattern: str) -> str:
    """Anchor `pattern`, which matches `literal`, at word boundaries; RE2 knows only ASCII ones."""
    before, after = (r"\b" if re.match(r"(?a)\w", literal[index]) else "" for index in (0, -1))
    return before + pattern + after


def is_blank(texts: pa.Array) -> np.ndarray:
    """Return a mask of the `texts` that have only white space and control characters."""
    return match_pattern(texts, r"^[\s\pZ\pC]*$")
