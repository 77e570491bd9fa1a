"""Find how each candidate term is best written as a name, from the words around it.

A noun phrase tends to follow a determiner or a preposition and to end before a stop word or
punctuation, and a verb tends to precede an object. Counting these cues needs no tagger.
"""

from typing import NamedTuple

import numpy as np

from findk.describe.phrases import PhraseIndex
from findk.text.ngrams import NgramOccurrences
from findk.text.tokens import TokenizedCorpus

# English, German, Dutch, French and Spanish. In other languages only the ending is a cue.
DETERMINERS = """
    the a an my our your his her their its this these no any some every another der die das den dem
    des ein eine einen einem einer eines mein meine de het een mijn onze deze le la les l un une mon
    ma mes el los las una mi su
"""
PREPOSITIONS = """
    of in on at for with about from by without during von mit für auf bei aus über nach im am zum
    zur vom beim van met voor op bij over aan de d du au aux pour avec sur dans en del con para por
"""
CONJUNCTIONS = "and or und oder en et ou y o"
OBJECT_WORDS = "the a an my our your his her their me us them him it you up out"
PLURAL_WEIGHT = 2  # a heading is "Delays", even if texts mostly say "delay"
FRAGMENT_WEIGHT = 0.3  # of a phrase with any other stop word inside, as "food was good"


class NounPhrases(NamedTuple):
    """The best written form of each candidate of a `PhraseIndex`."""

    token_ids: np.ndarray  # (candidates, MAX_PHRASE_LENGTH), padded with -1
    weights: np.ndarray  # from 0 to 1: how much it is used as a complete noun phrase
    record_counts: np.ndarray  # the records that use this very form


class _ContextCues(NamedTuple):
    """One Boolean for each token."""

    follows_stop_word: np.ndarray
    follows_noun_marker: np.ndarray
    ends_phrase: np.ndarray
    precedes_object: np.ndarray


def find_noun_phrases(index: PhraseIndex) -> NounPhrases:
    """Select the surface form of each candidate in `index` that reads most like a noun phrase."""
    tokens = index.tokens
    cues, form_count = _find_context_cues(tokens), len(tokens.surface_forms)
    object_rates = np.bincount(tokens.token_ids, cues.precedes_object, form_count) / (
        np.bincount(tokens.token_ids, minlength=form_count) + 1
    )
    inner_mask = tokens.get_content_mask() | _match_tokens(tokens, PREPOSITIONS + CONJUNCTIONS)
    is_plural = [form.endswith("s") for form in tokens.surface_forms]
    number_weights = np.where(is_plural, PLURAL_WEIGHT, 1)
    token_documents = tokens.get_text_indices()

    def select_forms(ngrams: NgramOccurrences) -> NounPhrases:
        length = ngrams.word_ids.shape[1]
        starts, ends = ngrams.positions, ngrams.positions + length - 1
        spans = starts[:, None] + np.arange(length)
        form_keys = tokens.token_ids[spans] @ form_count ** np.arange(length, dtype=np.int64)
        _, first_indices, forms = np.unique(form_keys, return_index=True, return_inverse=True)
        counts, form_spans = np.bincount(forms), spans[first_indices]

        def count_cue(cue_mask: np.ndarray) -> np.ndarray:
            return np.bincount(forms, cue_mask, len(counts))

        noun_rates = (count_cue(cues.follows_noun_marker[starts]) + 0.6) / (
            count_cue(cues.follows_stop_word[starts]) + 1
        )
        end_rates = (count_cue(cues.ends_phrase[ends]) + 0.7) / (counts + 1)
        weights = np.minimum(0.25 + noun_rates, 1) * np.minimum(1.6 * end_rates, 1)
        weights *= np.maximum(1 - 2 * object_rates[tokens.token_ids[form_spans[:, -1]]], 0.2)
        weights[~inner_mask[form_spans].all(axis=1)] *= FRAGMENT_WEIGHT

        candidates = ngrams.ngram_ids[first_indices]
        preferences = (
            weights * np.sqrt(counts) * number_weights[tokens.token_ids[form_spans[:, -1]]]
        )
        order = np.lexsort((-preferences, candidates))
        best = order[np.unique(candidates[order], return_index=True)[1]]
        shape = len(ngrams.word_ids), index.word_ids.shape[1]
        selected = NounPhrases(np.full(shape, -1), np.zeros(shape[0]), np.zeros(shape[0]))
        selected.token_ids[candidates[best], :length] = tokens.token_ids[form_spans[best]]
        selected.weights[candidates[best]] = weights[best]
        record_counts = index.count_records(forms, token_documents[starts])
        selected.record_counts[candidates[best]] = record_counts[best]
        return selected

    content_mask = index.unigrams.ngram_ids > 0
    positions, word_ids = np.flatnonzero(content_mask), index.unigrams.ngram_ids[content_mask]
    unigrams = NgramOccurrences(index.unigrams.word_ids, positions, word_ids)
    parts = map(select_forms, [unigrams, *index.collocations])
    return NounPhrases(*map(np.concatenate, zip(*parts, strict=True)))


def _match_tokens(tokens: TokenizedCorpus, word_list: str) -> np.ndarray:
    words = set(word_list.split())
    return np.array([form in words for form in tokens.surface_forms], bool)[tokens.token_ids]


def _find_context_cues(tokens: TokenizedCorpus) -> _ContextCues:
    stop_mask, continues_clause = ~tokens.get_content_mask(), ~tokens.clause_start_mask
    follows_stop_word = continues_clause & np.roll(
        stop_mask & ~_match_tokens(tokens, CONJUNCTIONS), 1
    )
    return _ContextCues(
        follows_stop_word,
        follows_stop_word & np.roll(_match_tokens(tokens, DETERMINERS + PREPOSITIONS), 1),
        np.roll(stop_mask | ~continues_clause, -1),
        np.roll(continues_clause & _match_tokens(tokens, OBJECT_WORDS), -1),
    )
