"""Name each cluster by one or two noun phrases that cover its members and set it apart."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from findk.describe.naming import get_name_key
from findk.describe.noun_phrases import NounPhrases, find_noun_phrases
from findk.describe.phrases import UNSPACED_PATTERN, PhraseIndex, is_same_word
from findk.describe.top_terms import Contrast, select_top

CANDIDATE_COUNT = 24
MULTIWORD_WEIGHT = 1.8  # a phrase says more than its head word
SINGLE_CHARACTER_WEIGHT = 0.3
MIN_FORM_FRACTION = 0.1
SIMILARITY_EXPONENT = 2.5
# A second phrase is added if the first leaves MIN_UNCOVERED_FRACTION of the members uncovered, it
# adds MIN_SECOND_SCORE of the first's score, and its embedding is not that of a synonym.
MIN_UNCOVERED_FRACTION = 0.3
MIN_SECOND_SCORE = 0.18
MAX_SECOND_SIMILARITY = 0.6
DESCRIPTION_PHRASE_COUNT = 5
# A parent's phrase is used by MIN_CHILD_COVERAGE of a child's members, in children that together
# have MIN_SHARED_FRACTION of the parent's.
MIN_CHILD_COVERAGE = 0.12
MIN_SHARED_FRACTION = 0.8
MIN_PARENT_SCORE = 0.7  # as a fraction of the best phrase's, or a filler word would win
MAX_LISTED_CHILDREN = 3
CASE_SAMPLE_SIZE = 12  # texts that decide a phrase's capitalization
CATCH_ALL_NAME = "Other"
MAX_CATCH_ALL_COVERAGE = 0.2


class ClusterName(NamedTuple):
    name: str
    first_position: int  # of its first phrase among the cluster's candidates, or -1
    coverage: float  # the fraction of the members that contain a word of the name


@dataclass(frozen=True)
class NameCandidates:
    """The phrases that could name one cluster."""

    index: PhraseIndex
    candidates: np.ndarray  # in `index`
    phrases: list[str]  # lowercase
    scores: np.ndarray
    member_mask: np.ndarray  # over the documents of `index`
    vectors: np.ndarray | None = None  # the phrases' centered unit embeddings

    def with_embeddings(self, vectors: np.ndarray, centroid: np.ndarray) -> "NameCandidates":
        """Weight the scores by the cosine of the phrases' `vectors` to the cluster's `centroid`."""
        weights = (vectors @ centroid).clip(0.02) ** SIMILARITY_EXPONENT
        return replace(self, scores=self.scores * weights, vectors=vectors)

    def find_members(self, candidates: np.ndarray) -> np.ndarray:
        """Return whether each member has each of `candidates`: `(candidates, members)`."""
        mask = np.zeros((len(candidates), len(self.member_mask)), bool)
        mask[self.index.find_postings(candidates)] = True
        return mask[:, self.member_mask]


class Namer:
    """Names the clusters of any clustering of `texts`, which are the passages' texts.

    A phrase that fewer than `min_records` records use is never part of a name or a description.
    """

    def __init__(self, texts: pa.Array, min_records: int) -> None:
        self._texts, self._min_records = texts, min_records
        self._noun_phrases: dict[PhraseIndex, NounPhrases] = {}
        self._cased_phrases: dict[str, str] = {}

    def find_candidates(self, contrast: Contrast) -> NameCandidates:
        """Score phrases by their coverage of the members in `contrast`, their lift and form."""
        index, member_mask = contrast.phrase_index, contrast.member_mask
        if index not in self._noun_phrases:
            self._noun_phrases[index] = find_noun_phrases(index)
        noun_phrases, base_rate = self._noun_phrases[index], member_mask.mean()
        frequencies = np.zeros(len(index.word_ids))
        frequencies[contrast.candidates] = contrast.frequencies
        precisions = frequencies / (index.document_frequency + 1)
        lifts = ((precisions - base_rate) / max(1 - base_rate, 1e-9)).clip(1e-4)
        salience = frequencies / member_mask.sum() * np.sqrt(lifts)
        salience[0] = 0  # the stop words

        allowed_mask = noun_phrases.record_counts[contrast.candidates] >= self._min_records
        candidates = contrast.candidates[allowed_mask]
        word_ids = index.word_ids[candidates]
        word_counts = np.count_nonzero(word_ids, axis=1)
        # A phrase also stands for the members that use only some of its words.
        scores = np.sqrt(salience[candidates] * salience[word_ids].sum(axis=1) / word_counts)
        scores *= np.where(word_counts > 1, MULTIWORD_WEIGHT, 1)
        scores *= noun_phrases.weights[candidates] ** 1.5
        best = select_top(np.arange(len(candidates)), scores, CANDIDATE_COUNT)
        form_counts = index.count_forms(member_mask)
        phrases = [
            self._format_phrase(index, candidate, form_counts)
            for candidate in candidates[best].tolist()
        ]
        weights = [SINGLE_CHARACTER_WEIGHT if len(phrase) == 1 else 1 for phrase in phrases]
        return NameCandidates(index, candidates[best], phrases, scores[best] * weights, member_mask)

    def _format_phrase(self, index: PhraseIndex, candidate: int, form_counts: np.ndarray) -> str:
        """A word takes the members' form if, by `form_counts`, they hardly use its noun form."""
        token_ids = [i for i in self._noun_phrases[index].token_ids[candidate].tolist() if i >= 0]
        if len(token_ids) == 1:
            own_id = index.select_form(candidate, form_counts)
            is_unused = form_counts[token_ids[0]] < MIN_FORM_FRACTION * form_counts[own_id]
            if is_unused and (
                self._min_records == 1 or index.form_record_counts[own_id] >= self._min_records
            ):
                token_ids = [own_id]
        return " ".join(index.tokens.surface_forms[i] for i in token_ids).rstrip(",")

    def select_names(
        self, clusters: list[NameCandidates], noun: str = "Theme"
    ) -> list[ClusterName]:
        """Name `clusters` distinctly. The one with the best phrase selects first.

        One with no phrase is named by `noun` and a number.
        """
        used_keys, names = set[str](), dict[int, ClusterName]()
        best_scores = [cluster.scores.max(initial=0) for cluster in clusters]
        for position in np.argsort(np.negative(best_scores), kind="stable").tolist():
            name = self._select_name(clusters[position], used_keys)
            names[position] = name or ClusterName(f"{noun} {position + 1}", -1, 0)
        return [names[position] for position in range(len(clusters))]

    def select_parent_name(
        self,
        parent: NameCandidates,
        passage_labels: np.ndarray,
        children: list[tuple[NameCandidates, ClusterName]],
        used_keys: set[str],
    ) -> str | None:
        """Name `parent` by a phrase that its `children` share, or else by the first few of them.

        `passage_labels` has each passage's cluster. The name is not in `used_keys`.
        """
        member_labels = passage_labels[parent.index.passage_indices[parent.member_mask]]
        membership = member_labels[:, None] == np.unique(member_labels)
        sizes = membership.sum(axis=0)
        coverages = parent.find_members(parent.candidates) @ membership.astype(np.float32) / sizes
        shared_mask = (coverages >= MIN_CHILD_COVERAGE) @ sizes >= MIN_SHARED_FRACTION * sizes.sum()
        shared_mask &= parent.scores >= MIN_PARENT_SCORE * parent.scores.max(initial=0)
        order = np.argsort(-parent.scores, kind="stable")
        options = [self._restore_case(parent, position) for position in order[shared_mask[order]]]
        phrases = [
            "other"
            if name.name == CATCH_ALL_NAME
            else self._restore_case(child, name.first_position)
            for child, name in sorted(children, key=lambda pair: pair[1].name == CATCH_ALL_NAME)
            if name.first_position >= 0
        ][:MAX_LISTED_CHILDREN]
        if len(phrases) > 1:
            options.append(f"{', '.join(phrases[:-1])} & {phrases[-1]}")
        unused = (option for option in options if get_name_key(option) not in used_keys)
        return next(map(_capitalize, unused), None)

    def _select_name(self, cluster: NameCandidates, used_keys: set[str]) -> ClusterName | None:
        """Select a name whose first phrase is not in `used_keys`, and add it to them."""
        unused_mask = [get_name_key(phrase) not in used_keys for phrase in cluster.phrases]
        if not any(unused_mask):
            return None
        scores, index = cluster.scores * unused_mask, cluster.index
        first = int(scores.argmax())
        word_ids = index.word_ids[cluster.candidates[first]]
        covered_mask = cluster.find_members(word_ids[word_ids > 0]).any(axis=0)
        incidence = cluster.find_members(cluster.candidates)
        gains = scores * (incidence & ~covered_mask).sum(axis=1) / incidence.sum(axis=1)
        is_incomplete = 1 - covered_mask.mean() > MIN_UNCOVERED_FRACTION
        gains *= _get_disjoint_mask(cluster, first) if is_incomplete else 0
        if cluster.vectors is not None:
            gains *= cluster.vectors @ cluster.vectors[first] < MAX_SECOND_SIMILARITY
        selected, second = [first], int(gains.argmax())
        if gains[second] > MIN_SECOND_SCORE * scores[first]:
            selected.append(second)
            covered_mask |= incidence[second]
        name = " & ".join(self._restore_case(cluster, position) for position in selected)
        used_keys |= {get_name_key(cluster.phrases[first]), get_name_key(name)}
        return ClusterName(_capitalize(name), first, float(covered_mask.mean()))

    def describe_cluster(self, cluster: NameCandidates, name: ClusterName) -> str:
        """List the phrases that cover most members of `cluster`, starting with that of `name`."""
        if (first := name.first_position) < 0:
            return ""
        incidence = cluster.find_members(cluster.candidates)
        selected, scores = [first], cluster.scores * _get_disjoint_mask(cluster, first)
        while len(selected) < DESCRIPTION_PHRASE_COUNT and scores.any():
            uncovered_counts = (incidence & ~incidence[selected].any(axis=0)).sum(axis=1)
            selected.append(int((np.sqrt(scores) * (uncovered_counts + 1)).argmax()))
            scores *= _get_disjoint_mask(cluster, selected[-1])
        *others, last = (f"“{self._restore_case(cluster, position)}”" for position in selected)
        listed = f"{', '.join(others)} or {last}" if others else last
        return f"{incidence[selected].any(axis=0).mean():.0%} of its texts mention {listed}."

    def _restore_case(self, cluster: NameCandidates, position: int) -> str:
        """Return a phrase with the capitals and hyphens that it usually has inside a sentence."""
        phrase = cluster.phrases[position]
        if phrase not in self._cased_phrases and not UNSPACED_PATTERN.match(phrase):
            _, documents = cluster.index.find_postings(cluster.candidates[[position]])
            texts = self._texts.take(cluster.index.passage_indices[documents[:CASE_SAMPLE_SIZE]])
            words = "[- '’]".join(map(re.escape, phrase.split()))
            pattern = re.compile(rf"(?<=[\w,] ){words}\b", re.IGNORECASE)
            matches = (pattern.search(text) for text in texts.to_pylist() if not text.isupper())
            counts = Counter(match[0] for match in matches if match)
            counts[phrase] += 1
            self._cased_phrases[phrase] = max(counts, key=lambda form: (counts[form], form))
        return self._cased_phrases.get(phrase, phrase)


def name_catch_all(names: list[ClusterName], incoherent_mask: np.ndarray) -> list[ClusterName]:
    """Rename the cluster in `incoherent_mask` whose name covers fewest members, if very few."""
    coverages = np.where(incoherent_mask, [name.coverage for name in names], 1)
    is_taken = get_name_key(CATCH_ALL_NAME) in (get_name_key(name.name) for name in names)
    if is_taken or coverages.min() > MAX_CATCH_ALL_COVERAGE:
        return names
    position = coverages.argmin()
    renamed = names[position]._replace(name=CATCH_ALL_NAME)
    return [*names[:position], renamed, *names[position + 1 :]]


def _get_disjoint_mask(cluster: NameCandidates, position: int) -> np.ndarray:
    """Return which of the phrases of `cluster` share no word with the one at `position`."""
    word_lists = list(map(cluster.index.get_content_words, cluster.candidates.tolist()))
    return np.array(
        [
            not any(is_same_word(word, other) for word in words for other in word_lists[position])
            for words in word_lists
        ]
    )


def _capitalize(name: str) -> str:
    """Capitalize the first letter, unless the first word has a capital already, as "iPhone"."""
    return name[0].upper() + name[1:] if name.split()[0].islower() else name
