"""Tokenized texts as a ragged array of vocabulary indices."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from findk.utils.arrays import concatenate_ranges, lengths_to_offsets, sum_segments
from findk.utils.sampling import hash_strings, mix_hashes

# Scripts without spaces between words, as the inside of a character class for `regex`.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
HASH_BLOCK_TOKENS = 1 << 18  # the temporaries of this many fit in the CPU cache


@dataclass(frozen=True)
class TokenizedCorpus:
    """Every token of every text, in order. Stop words stay, since phrases and footers need them."""

    # One item for each word of the vocabulary:
    surface_forms: list[str]
    stems: list[str]  # "" for a stop word or any other word that is not counted
    # One item for each token:
    token_ids: np.ndarray  # its index in the vocabulary
    clause_start_mask: np.ndarray  # whether it starts a text or follows punctuation
    offsets: np.ndarray  # text i is token_ids[offsets[i] : offsets[i + 1]]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def get_text_indices(self) -> np.ndarray:
        """Return the index of each token's text."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def get_content_mask(self) -> np.ndarray:
        """Return whether each token is a content word: one that has a stem."""
        return np.fromiter(map(bool, self.stems), bool, len(self.stems))[self.token_ids]

    def count_by_text(self, token_mask: np.ndarray) -> np.ndarray:
        """Count each text's tokens for which `token_mask` is true."""
        return sum_segments(token_mask, self.offsets)

    def compute_known_fractions(self, known_stems: Container[str]) -> np.ndarray:
        """Return the fraction of each text's content words whose stem is in `known_stems`."""
        known_mask = np.array([stem in known_stems for stem in self.stems], bool)[self.token_ids]
        content_counts = self.count_by_text(self.get_content_mask())
        return self.count_by_text(known_mask) / np.maximum(content_counts, 1)

    def take_texts(self, indices: np.ndarray) -> "TokenizedCorpus":
        """Return the texts at `indices`, with the same vocabulary."""
        lengths = self.lengths[indices]
        positions = concatenate_ranges(self.offsets[indices], lengths)
        return replace(
            self,
            token_ids=self.token_ids[positions],
            clause_start_mask=self.clause_start_mask[positions],
            offsets=lengths_to_offsets(lengths),
        )

    def drop_tokens(self, drop_mask: np.ndarray) -> "TokenizedCorpus":
        """Remove the tokens in `drop_mask`. A token that follows a gap starts a clause."""
        clause_start_mask, keep_mask = self.clause_start_mask.copy(), ~drop_mask
        clause_start_mask[1:] |= drop_mask[:-1]
        return replace(
            self,
            token_ids=self.token_ids[keep_mask],
            clause_start_mask=clause_start_mask[keep_mask],
            offsets=lengths_to_offsets(self.count_by_text(keep_mask)),
        )

    def trim_vocabulary(self) -> "TokenizedCorpus":
        """Return the same texts with only their own words, in order of first occurrence."""
        token_count = len(self.token_ids)
        first_positions = np.full(len(self.surface_forms), token_count)
        np.minimum.at(first_positions, self.token_ids, np.arange(token_count))
        order = np.argsort(first_positions, kind="stable")
        used_ids = order[: np.count_nonzero(first_positions < token_count)].tolist()
        return replace(
            self,
            surface_forms=[self.surface_forms[index] for index in used_ids],
            stems=[self.stems[index] for index in used_ids],
            token_ids=np.argsort(order).astype(np.int32)[self.token_ids],
        )

    def compute_content_hashes(self) -> np.ndarray:
        """Return a 64-bit hash of each text's token sequence, the same in any corpus."""
        word_hashes = hash_strings(map("{} {}".format, self.surface_forms, self.stems))
        content_hashes = np.zeros(len(self), np.uint64)
        block_starts = np.arange(0, len(self.token_ids), HASH_BLOCK_TOKENS)
        boundaries = np.unique(np.searchsorted(self.offsets, block_starts))
        for start, stop in zip(boundaries, [*boundaries[1:], len(self)], strict=False):
            token_ids = self.token_ids[self.offsets[start] : self.offsets[stop]]
            offsets = self.offsets[start : stop + 1] - self.offsets[start]
            positions = concatenate_ranges(np.zeros(stop - start, np.int64), np.diff(offsets))
            sums = np.zeros(len(token_ids) + 1, np.uint64)
            np.cumsum(mix_hashes(word_hashes[token_ids] + positions.view(np.uint64)), out=sums[1:])
            content_hashes[start:stop] = np.diff(sums[offsets])
        return content_hashes


def concatenate_corpora(parts: Sequence[TokenizedCorpus]) -> TokenizedCorpus:
    """Concatenate the texts of `parts`, and also their vocabularies."""
    first_ids = lengths_to_offsets(np.array([len(part.stems) for part in parts])).tolist()
    return TokenizedCorpus(
        [form for part in parts for form in part.surface_forms],
        [stem for part in parts for stem in part.stems],
        np.concatenate(
            [part.token_ids + first for part, first in zip(parts, first_ids, strict=False)]
        ),
        np.concatenate([part.clause_start_mask for part in parts]),
        lengths_to_offsets(np.concatenate([part.lengths for part in parts])),
    )


def get_most_frequent_forms(tokens: TokenizedCorpus) -> dict[str, str]:
    """Map each stem in `tokens` to its most frequent surface form; ties go alphabetically."""
    forms = pa.array(tokens.surface_forms, pa.large_string())
    form_indices = np.asarray(forms.dictionary_encode().indices)
    word_counts = np.bincount(tokens.token_ids, minlength=len(form_indices))
    vocabulary = pa.table(
        {
            "stem": pa.array(tokens.stems, pa.large_string()),
            "form": forms,
            "count": np.bincount(form_indices, word_counts)[form_indices],
        }
    ).filter(word_counts > 0)
    best_last = vocabulary.sort_by([("count", "ascending"), ("form", "descending")])
    by_stem = dict(zip(best_last["stem"].to_pylist(), best_last["form"].to_pylist(), strict=True))
    by_stem.pop("", None)
    return by_stem
