"""Tokenize many texts of one language, processing each distinct chunk only once."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from findk.settings import CleanSettings
from findk.text.lexicon import Lexicon
from findk.text.markup import MARKUP, MARKUP_PREFILTER, add_word_boundaries, blank_unclosed_elements
from findk.text.stemming import load_stemmer
from findk.text.tokenization import CLAUSE_BREAK, PLAIN_WORD, Tokenizer
from findk.text.tokens import TokenizedCorpus, concatenate_corpora
from findk.utils.arrays import (
    concatenate_ranges,
    factorize,
    get_segment_start_mask,
    lengths_to_offsets,
    sum_segments,
)
from findk.utils.parallel import map_shards
from findk.utils.strings import erase_pattern, match_pattern, transform_matching

SHARD_BYTES = 8 << 20
MIN_WORDS_PER_PROCESS = 15_000  # words
MAX_STEMMED_LENGTH = 60  # anything longer is no word, and a stemmer's time on it is not linear
SYLLABIC_CHARACTER = regex.compile(r"[\p{Han}\p{Hangul}]")  # one such character can be a word


class RaggedIds(NamedTuple):
    """Row i is ids[offsets[i] : offsets[i + 1]]."""

    ids: np.ndarray
    offsets: np.ndarray

    def expand_ids(self, parts: "RaggedIds") -> "RaggedIds":
        """Replace each id by that row of `parts`."""
        lengths = np.diff(parts.offsets).astype(np.int32)[self.ids]
        ids = parts.ids[concatenate_ranges(parts.offsets[self.ids], lengths)]
        return RaggedIds(ids, lengths_to_offsets(sum_segments(lengths, self.offsets)))


def tokenize_texts(
    texts: pa.Array,
    settings: CleanSettings,
    language: str,
    stop_words: frozenset[str],
    threads: int = 1,
    lexicon: Lexicon | None = None,
) -> TokenizedCorpus:
    """Tokenize and stem `texts` of one `language`, by `settings` and without `stop_words`."""
    lexicon = lexicon or Lexicon()
    tokenizer = Tokenizer(settings, language, stop_words, lexicon.codes, lexicon.acronyms)
    phrases = [word for word in settings.drop_words if len(_tokenize_entry(word, tokenizer)) > 1]
    with ThreadPoolExecutor(threads) as pool:
        shards = pool.map(
            partial(_split_into_chunks, tokenizer=tokenizer, phrases=phrases),
            _split_into_shards(texts),
        )
    shard_vocabularies, shard_chunk_ids = zip(*shards, strict=True)
    chunks = pc.dictionary_encode(pa.concat_arrays(shard_vocabularies))
    pieces, piece_ids = _factorize_lists(tokenizer.split_pieces(chunks.dictionary))
    surface_forms, word_ids = _tokenize_pieces(pieces, tokenizer, threads)
    chunk_word_ids = piece_ids.expand_ids(word_ids)

    def build_shard_tokens(first: int, text_chunk_ids: RaggedIds) -> TokenizedCorpus:
        chunk_ids = np.asarray(chunks.indices)[first:].take(text_chunk_ids.ids)
        ids, offsets = RaggedIds(chunk_ids, text_chunk_ids.offsets).expand_ids(chunk_word_ids)
        return TokenizedCorpus([], [], ids, get_segment_start_mask(offsets), offsets).drop_tokens(
            ids == 0
        )

    first_ids = lengths_to_offsets(np.array(list(map(len, shard_vocabularies))))
    with ThreadPoolExecutor(threads) as pool:
        parts = list(pool.map(build_shard_tokens, first_ids, shard_chunk_ids))
    get_stem = _build_stem_function(settings, language, tokenizer)
    stemmed = map_shards(
        lambda words: list(map(get_stem, words)), surface_forms, threads, MIN_WORDS_PER_PROCESS
    )
    stems = list(chain.from_iterable(stemmed))
    return replace(concatenate_corpora(parts), surface_forms=surface_forms, stems=stems)


def _tokenize_pieces(
    pieces: pa.Array, tokenizer: Tokenizer, threads: int
) -> tuple[list[str], RaggedIds]:
    """Return the distinct words, with CLAUSE_BREAK as word 0, and those of each piece."""

    def tokenize_shard(shard: Sequence[str]) -> pa.Array:
        return pa.array(list(map(tokenizer, shard)), pa.list_(pieces.type))

    plain_mask = match_pattern(pieces, PLAIN_WORD)
    shard_words = map_shards(
        tokenize_shard, pieces.filter(~plain_mask).to_pylist(), threads, MIN_WORDS_PER_PROCESS
    )
    split_words = pa.concat_arrays(shard_words)
    words = [pa.array([CLAUSE_BREAK], pieces.type), pieces.filter(plain_mask), split_words.values]
    surface_forms, ids = factorize(pa.concat_arrays(words))
    starts, sizes = plain_mask.cumsum(), np.ones(len(pieces), np.int32)
    starts[~plain_mask] = 1 + plain_mask.sum() + np.asarray(split_words.offsets)[:-1]
    sizes[~plain_mask] = split_words.value_lengths()
    return surface_forms, RaggedIds(
        ids[concatenate_ranges(starts, sizes)], lengths_to_offsets(sizes)
    )


def _split_into_shards(texts: pa.Array) -> list[pa.Array]:
    starts = lengths_to_offsets(np.asarray(pc.binary_length(texts)))[:-1]
    boundaries = [0, *(np.flatnonzero(np.diff(starts // SHARD_BYTES)) + 1).tolist(), len(texts)]
    return [texts[first:last] for first, last in pairwise(boundaries)]


def _split_into_chunks(
    texts: pa.Array, tokenizer: Tokenizer, phrases: list[str]
) -> tuple[pa.Array, RaggedIds]:
    if tokenizer.settings.markup:
        texts = transform_matching(
            texts,
            MARKUP_PREFILTER,
            lambda subset: erase_pattern(blank_unclosed_elements(subset), MARKUP),
        )
    if phrases:
        texts = erase_pattern(texts, _build_phrase_pattern(phrases))
    return _factorize_lists(tokenizer.split_chunks(texts))


def _factorize_lists(lists: pa.ListArray) -> tuple[pa.Array, RaggedIds]:
    encoded = pc.dictionary_encode(lists.values)
    return encoded.dictionary, RaggedIds(np.asarray(encoded.indices), np.asarray(lists.offsets))


def _build_stem_function(
    settings: CleanSettings, language: str, tokenizer: Tokenizer
) -> Callable[[str], str]:
    """Return a function from a word to its stem, or to "" if the word is not counted."""
    stem = load_stemmer(language) if settings.stem else str
    stop_words = set(tokenizer.stop_words)
    if tokenizer.splits_at_punctuation and not tokenizer.is_sklearn:  # people also type "dont"
        stop_words |= {word.replace("'", "") for word in stop_words if word.endswith("n't")}
    keep_words = set(map(tokenizer.to_lowercase, tokenizer.keep_words))
    entries = [_tokenize_entry(word, tokenizer) for word in settings.drop_words]
    dropped_stems = {stem(tokenizer.to_lowercase(words[0])) for words in entries if len(words) == 1}
    min_length, is_lowercased = settings.min_word_length, settings.lowercase

    codes = set(tokenizer.codes.values())

    def get_stem(word: str) -> str:
        if word in codes:
            return "" if word.lower() in dropped_stems else word
        lower = word if is_lowercased else tokenizer.to_lowercase(word)
        is_short = len(word) < min_length and not SYLLABIC_CHARACTER.match(word)
        if (is_short or lower in stop_words) and lower not in keep_words:
            return ""
        root = (stem(lower) or lower) if len(lower) <= MAX_STEMMED_LENGTH else lower
        if root in dropped_stems and lower not in keep_words:
            return ""
        if word == lower:
            return root
        prefix_length = len(commonprefix([lower, root]))  # stemmers know only lower case
        return word[:prefix_length] + root[prefix_length:]

    return get_stem


def _tokenize_entry(entry: str, tokenizer: Tokenizer) -> list[str]:
    return [word for chunk in entry.split() for word in tokenizer(chunk) if word != CLAUSE_BREAK]


def _build_phrase_pattern(phrases: list[str]) -> str:
    longest_first = sorted(map(str.strip, phrases), key=len, reverse=True)
    alternatives = (
        add_word_boundaries(phrase, r"\s+".join(map(re.escape, phrase.split())))
        for phrase in longest_first
    )
    return "(?i)" + "|".join(alternatives)
