"""Format counts and lists for messages."""

import re
from collections.abc import Iterable, Sequence

UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")


def format_count(count: int, noun: str) -> str:
    """Format `count` with `noun` in the singular or plural: "1 row", "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_truncated_list(items: Sequence[object], limit: int = 5) -> str:
    """Join the first `limit` of `items` and count the rest: "a, b and 3 more"."""
    suffix = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(map(str, items[:limit])) + suffix


def format_enumeration(items: Iterable[object]) -> str:
    """Join one or more `items` as in a sentence: "a, b and c"."""
    *leading, last = map(str, items)
    return f"{', '.join(leading)} and {last}" if leading else last


def to_single_line(text: str) -> str:
    """Collapse each run of whitespace and control characters in `text` to one space, and strip."""
    return " ".join(UNPRINTABLE.sub(" ", text).split())
