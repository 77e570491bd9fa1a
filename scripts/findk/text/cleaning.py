"""Tokenize normalized texts, and exclude those that are empty or stand in for an answer."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from findk.serialization import Serializable
from findk.settings import CleanSettings
from findk.text.batch_tokenization import tokenize_texts
from findk.text.boilerplate import TextCount
from findk.text.exclusions import BLANK, NO_WORDS, PLACEHOLDER
from findk.text.languages import assign_languages
from findk.text.lexicon import Lexicon, find_acronyms, find_codes, fold_stems, learn_stem_folds
from findk.text.markup import is_blank
from findk.text.negation import join_negations, keep_yes_or_no
from findk.text.non_answers import is_listed, is_non_answer
from findk.text.normalization import PreprocessingConfig, normalize_texts
from findk.text.segmentation import Passages
from findk.text.stop_words import get_stop_words
from findk.text.tokens import TokenizedCorpus, concatenate_corpora
from findk.utils.sampling import sample_texts

log = logging.getLogger(__name__)


class CleaningRules(NamedTuple):
    """The built-in rules, which a saved model from an earlier release replaces by its own."""

    get_stop_words: Callable[[str], frozenset[str]] = get_stop_words
    is_non_answer: Callable[[pa.Array], np.ndarray] = is_non_answer
    preprocessing_class: type[PreprocessingConfig] = PreprocessingConfig


CURRENT_RULES = CleaningRules()


@dataclass(frozen=True)
class CleanedCorpus(Serializable):
    # One item for each passage:
    tokens: TokenizedCorpus
    exclusion_reasons: np.ndarray  # "" if it is not excluded
    language_indices: np.ndarray  # into `languages`; -1 if it is excluded
    languages: list[str]
    settings: CleanSettings
    preprocessing: PreprocessingConfig
    footers: list[TextCount]  # the most frequent
    placeholders: list[TextCount]  # the most frequent
    warnings: list[str]
    lexicon: Lexicon | None = None  # None if `settings` tokenize as a preset does


def clean_passages(passages: Passages, clean: CleanSettings, threads: int = 1) -> CleanedCorpus:
    """Tokenize and stem `passages` by the `clean` settings."""
    texts, languages = passages.texts, passages.languages
    log.info(f"Cleaning {len(texts):,} texts ({', '.join(languages)})")
    lexicon = None
    if clean.tokenizer != "sklearn" and clean.punctuation and clean.punctuation_splits:
        sample = sample_texts(passages.normalized_texts)
        lexicon = Lexicon(
            codes=find_codes(sample, languages) if clean.digits else [],
            acronyms=find_acronyms(sample, languages) if clean.stop_words else [],
        )
    tokens, language_indices, reasons = clean_texts(
        passages.normalized_texts, clean, languages, threads, lexicon=lexicon
    )
    if lexicon:
        lexicon = learn_stem_folds(tokens, lexicon, clean.stem)
        for word in clean.keep_words:
            lexicon.corrections.pop(word.lower(), None)
        tokens = fold_stems(tokens, lexicon)
    blank_indices = np.flatnonzero(reasons == BLANK)
    reasons[blank_indices[~is_blank(texts.take(blank_indices))]] = NO_WORDS
    reasons = np.where(passages.exclusion_reasons == "", reasons, passages.exclusion_reasons)
    return CleanedCorpus(
        tokens=tokens,
        exclusion_reasons=reasons,
        language_indices=np.where(reasons == "", language_indices, -1),
        languages=languages,
        settings=clean,
        lexicon=lexicon,
        preprocessing=passages.preprocessing,
        footers=passages.footers,
        placeholders=count_most_frequent(texts.filter(reasons == PLACEHOLDER)),
        warnings=[
            f"There is no list of stop words for the language {code!r}, so its filler words "
            "count as terms. Name them in clean.drop_words, or set language if it is wrong."
            for code in languages
            if clean.stop_words and not get_stop_words(code)
        ],
    )


def count_most_frequent(texts: pa.Array, limit: int = 10) -> list[TextCount]:
    """Return the `limit` most frequent of `texts`, stripped, with their counts."""
    counts = Counter(map(str.strip, texts.to_pylist()))
    ordered = sorted(counts, key=lambda text: (-counts[text], text))
    return [TextCount(text, counts[text]) for text in ordered[:limit]]


def clean_texts(
    texts: pa.Array,
    settings: CleanSettings,
    languages: list[str],
    threads: int = 1,
    rules: CleaningRules = CURRENT_RULES,
    lexicon: Lexicon | None = None,
) -> tuple[TokenizedCorpus, np.ndarray, np.ndarray]:
    """Return the tokens of `texts`, each one's index in `languages`, and its exclusion reason.

    With a `lexicon`, its codes and acronyms are words, and negations are joined.
    """

    def tokenize_language(subset: pa.Array, language: str) -> TokenizedCorpus:
        stop_words = rules.get_stop_words(language)
        tokens = tokenize_texts(subset, settings, language, stop_words, threads, lexicon)
        if lexicon and settings.stop_words:
            tokens = keep_yes_or_no(
                join_negations(tokens, language, settings.keep_words), settings.drop_words
            )
        return tokens

    language_indices = assign_languages(texts, languages)
    if len(languages) == 1:
        tokens = tokenize_language(texts, languages[0])
    else:
        groups = [np.flatnonzero(language_indices == index) for index in range(len(languages))]
        parts = list(map(tokenize_language, map(texts.take, groups), languages))
        tokens = concatenate_corpora(parts).take_texts(np.argsort(np.concatenate(groups)))

    reasons = np.full(len(texts), "", object)
    empty_mask = tokens.count_by_text(tokens.get_content_mask()) == 0
    reasons[empty_mask] = NO_WORDS
    reasons[empty_mask & is_blank(texts)] = BLANK
    placeholder_mask = (
        rules.is_non_answer(texts) if settings.placeholders else np.zeros(len(texts), bool)
    )
    if placeholder_mask.any() and settings.keep_words:
        placeholder_mask = placeholder_mask & ~is_listed(
            texts, pa.array(settings.keep_words, texts.type)
        )
    if settings.non_answers:
        config = rules.preprocessing_class(languages, settings.markup)
        non_answers = normalize_texts(pa.array(settings.non_answers, texts.type), config)
        placeholder_mask = placeholder_mask | is_listed(texts, non_answers)
    if placeholder_mask.any():
        reasons[placeholder_mask] = PLACEHOLDER
        tokens = tokens.drop_tokens(np.repeat(placeholder_mask, tokens.lengths))
    return tokens, language_indices, reasons
