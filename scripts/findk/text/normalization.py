"""Normalize texts for tokenizing and embedding: repair them, and strip markup and footers."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from findk.text.boilerplate import build_footer_pattern
from findk.text.framing import FRAMING_RULES, REPLY_RULES, TAG_RULES
from findk.text.markup import (
    MARKUP,
    MARKUP_PREFILTER,
    REDACTION,
    RewriteRule,
    blank_unclosed_elements,
)
from findk.text.repairs import LINE_BREAK_RULE, REPAIR_RULES
from findk.text.templates import build_template_pattern
from findk.utils.strings import erase_pattern, match_pattern, transform_matching

MIN_PARALLEL_BYTES = 1 << 20
DELIMITED_MATCH = re.compile("\x01[^\x02]*\x02")

PatternRemover = Callable[[pa.Array, str], pa.Array]


@dataclass(frozen=True)
class PreprocessingConfig:
    """All that is needed to normalize new texts as a corpus's were. Saved with the model."""

    languages: list[str]  # most frequent first
    strip_markup: bool
    footers: list[str] = field(default_factory=list)
    template_lines: list[str] = field(default_factory=list)
    # Saved models of earlier formats override these.
    framing_rules: ClassVar[Sequence[RewriteRule]] = (*REPLY_RULES, *FRAMING_RULES)
    redaction_pattern: ClassVar[str | None] = REDACTION


def normalize_texts(texts: pa.Array, config: PreprocessingConfig, threads: int = 1) -> pa.Array:
    """Repair `texts` and remove what `config` names. The array is returned as is if unchanged."""
    if (
        threads > 1
        and texts.nbytes > MIN_PARALLEL_BYTES
        and (config.strip_markup or config.footers)
    ):
        size = len(texts) // (4 * threads) + 1
        shards = (texts[start : start + size] for start in range(0, len(texts), size))
        with ThreadPoolExecutor(threads) as pool:  # Arrow matches patterns without the GIL
            return pa.concat_arrays(pool.map(partial(normalize_texts, config=config), shards))
    if config.strip_markup:
        texts = transform_matching(
            texts, _join_prefilters(REPAIR_RULES), partial(_apply_rules, REPAIR_RULES)
        )
    return _remove_noise(texts, config, erase_pattern)


def restore_line_breaks(texts: pa.Array, config: PreprocessingConfig) -> pa.Array:
    """Turn escaped line breaks in `texts` into real ones, preserving every character offset."""
    return _apply_rules([LINE_BREAK_RULE], texts) if config.strip_markup else texts


def blank_noise(texts: pa.Array, config: PreprocessingConfig) -> pa.Array:
    """Overwrite what `normalize_texts` would remove with spaces, preserving every offset."""
    return _remove_noise(texts, config, _blank_pattern)


def _remove_noise(texts: pa.Array, config: PreprocessingConfig, remove: PatternRemover) -> pa.Array:
    def remove_markup(subset: pa.Array) -> pa.Array:
        return remove(blank_unclosed_elements(_apply_rules(TAG_RULES, subset)), MARKUP)

    def remove_pattern(texts: pa.Array, pattern: str) -> pa.Array:
        return _transform_unless_emptied(texts, pattern, lambda subset: remove(subset, pattern))

    if config.strip_markup:
        markup_prefilter = f"{_join_prefilters(TAG_RULES)}|{MARKUP_PREFILTER}"
        texts = _transform_unless_emptied(texts, markup_prefilter, remove_markup)
        texts = _transform_unless_emptied(
            texts,
            _join_prefilters(config.framing_rules),
            partial(_apply_rules, config.framing_rules),
        )
        if config.redaction_pattern:
            texts = remove_pattern(texts, config.redaction_pattern)
    if config.template_lines:
        texts = remove_pattern(texts, build_template_pattern(config.template_lines))
    if config.footers:
        texts = remove_pattern(texts, build_footer_pattern(config.footers))
    return texts


def _join_prefilters(rules: Sequence[RewriteRule]) -> str:
    return "|".join(f"(?:{rule.prefilter})" for rule in rules)


def _apply_rules(rules: Sequence[RewriteRule], texts: pa.Array) -> pa.Array:
    for prefilter, rewrite in rules:
        texts = transform_matching(texts, prefilter, partial(_map_texts, rewrite))
    return texts


def _map_texts(function: Callable[[str], str], texts: pa.Array) -> pa.Array:
    return pa.array(map(function, texts.to_pylist()), texts.type)


def _transform_unless_emptied(
    texts: pa.Array, prefilter: str, transform: Callable[[pa.Array], pa.Array]
) -> pa.Array:
    """A text that would be left without a letter stays as it is."""

    def transform_or_keep(originals: pa.Array) -> pa.Array:
        transformed = transform(originals)
        return pc.if_else(match_pattern(transformed, r"\pL"), transformed, originals)

    return transform_matching(texts, prefilter, transform_or_keep)


def _blank_pattern(texts: pa.Array, pattern: str) -> pa.Array:
    delimited = pc.replace_substring_regex(
        erase_pattern(texts, "[\x01\x02]"), pattern, "\x01\\0\x02"
    )
    return _map_texts(
        partial(DELIMITED_MATCH.sub, lambda match: " " * (len(match[0]) - 2)), delimited
    )
