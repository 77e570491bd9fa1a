"""Score every k, select one, and classify the evidence for it."""

import logging
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from findk.cluster.base_space import Evaluation, Space
from findk.cluster.kmeans import KMeansResult
from findk.cluster.null_model import NullBaseline
from findk.cluster.scoring import (
    PLATEAU_TOLERANCE,
    adjust_for_chance,
    compute_dominance_factor,
    smooth_scores,
)
from findk.cluster.silhouette import Silhouettes
from findk.errors import UserError
from findk.serialization import Serializable

MIN_SCORED_DOCUMENTS = 4  # two clusters of two
SIMILAR_K_RATIO = 1.25  # values of k within this ratio, or one apart, give much the same clusters
# A clear verdict needs a score of MIN_CLEAR_SCORE. It also needs a margin over the null baseline of
# SAMPLING_NOISE / sqrt(documents), because a few documents can cluster by accident.
MIN_CLEAR_SCORE = 0.43
SAMPLING_NOISE = 3
MIN_K_BASE_SIZE = 4000  # without a clear k, a corpus gets a cluster for each doubling of this

Verdict = Literal["clear", "weak", "none"]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SweepRow:
    """The metrics at one k. The fields are named after the columns of silhouette.csv."""

    k: int
    silhouette: float | None = None
    score: float | None = None
    chance: float | None = None  # the null baseline of `score`
    wcss: float | None = None
    skipped: str | None = None


@dataclass(frozen=True)
class KSelection(Serializable):
    """The selected k, its alternatives, and the evidence for it."""

    chosen_k: int
    verdict: Verdict
    clear_score: float  # the score that a "clear" verdict needs at `chosen_k`
    min_k: int  # the smallest k that was eligible
    plateau: list[int]  # the values of k that score about as well
    coarser_k: int | None
    finer_k: int | None
    sweep: list[SweepRow] = field(default_factory=list)
    permutation_count: int = 0  # behind the null baseline
    silhouettes: Silhouettes | None = None  # at `chosen_k`, if they took a pass over all pairs


def select_k(
    space: Space,
    kmeans_results: list[KMeansResult],
    null_baseline: NullBaseline,
    score: str,
    threads: int = 1,
) -> KSelection:
    """Select the best of `kmeans_results`, which are in order of k.

    `score` is the `choose.score` setting: "silhouette" takes the highest mean silhouette, and
    "adjusted" the highest selection score after smoothing over k.
    """
    feasible = [result for result in kmeans_results if not result.skip_reason]
    if not feasible:
        raise UserError(
            f"No k from {kmeans_results[0].k} up is possible: {kmeans_results[0].skip_reason}. "
            "Lower k_min, or add texts that differ in the words that they share."
        )
    metrics = {result.k: result.metrics for result in feasible}
    evaluations: dict[int, Evaluation] = {}
    if space.has_pairwise_silhouettes:
        log.info(f"Measuring the silhouettes of {len(feasible)} clusterings in one pass")
        labelings = [result.labels for result in feasible]
        evaluations = dict(zip(metrics, space.evaluate_labelings(labelings, threads), strict=True))
        metrics = {k: evaluation.to_metrics() for k, evaluation in evaluations.items()}
    sweep = {
        result.k: build_sweep_row(result, metrics.get(result.k), null_baseline, score)
        for result in kmeans_results
    }

    if score == "silhouette":
        for result in feasible:
            log.info(f"k = {result.k}: silhouette {sweep[result.k].silhouette:.6f}")
    elif space.document_count < MIN_SCORED_DOCUMENTS:
        feasible = feasible[-1:]
    elif smoothable := [result.k for result in feasible if result.min_cluster_size > 1]:
        factors = {
            k: compute_dominance_factor(metrics[k] or {}, metrics.get(k + 1)) for k in smoothable
        }
        smoothed = smooth_scores({k: (sweep[k].score or 0) * factors[k] for k in smoothable})
        sweep |= {k: replace(sweep[k], score=value) for k, value in smoothed.items()}
    if not null_baseline.has_structure:
        # Texts that no test tells from their permutations are themselves a draw from the null
        # model, and a better one than the proxies behind `null_baseline`.
        sweep = {k: replace(row, chance=row.score) for k, row in sweep.items()}
    k_selection = select_from_scores(
        {result.k: sweep[result.k].score or 0 for result in feasible},
        {result.k: sweep[result.k].chance or 0 for result in feasible},
        space.document_count,
        prefer_useful=score != "silhouette",
    )
    return replace(
        k_selection,
        sweep=list(sweep.values()),
        permutation_count=null_baseline.permutation_count,
        silhouettes=evaluations[k_selection.chosen_k].silhouettes if evaluations else None,
    )


def build_sweep_row(
    result: KMeansResult, metrics: dict[str, float] | None, null_baseline: NullBaseline, score: str
) -> SweepRow:
    """Score `result` from its `metrics` (None if it was skipped) by the `score` setting."""
    if metrics is None:
        return SweepRow(result.k, skipped=result.skip_reason)
    if score == "silhouette" or "score" in metrics:
        name = "silhouette" if score == "silhouette" else "score"
        value, null_value = metrics[name], null_baseline.interpolate_metric(name, result.k)
    else:
        null_separation = null_baseline.interpolate_metric("separation", result.k)
        value, null_value = adjust_for_chance(metrics["separation"], null_separation), 0
    if score != "silhouette" and result.min_cluster_size == 1:
        value = min(value, 0)  # a single record is not a theme
    return SweepRow(result.k, metrics["silhouette"], float(value), float(null_value), result.wcss)


def select_from_scores(
    scores: Mapping[int, float],
    null_scores: Mapping[int, float],
    document_count: int,
    prefer_useful: bool = True,
) -> KSelection:
    """Select the highest of `scores`, and give the verdict on it against `null_scores`.

    Both are by ascending k. With `prefer_useful`, a k above its null score is preferred and, if no
    score is clear, one large enough for `document_count`: two halves of a million say nothing.
    """
    significant_ks = [k for k in scores if scores[k] > null_scores[k]]
    min_k, candidates = min(scores), list(scores)
    if prefer_useful:
        if max(scores.values()) < MIN_CLEAR_SCORE:
            useful_k = round(math.log2(document_count / MIN_K_BASE_SIZE))
            min_k = min(max(min_k, useful_k), max(scores))
        candidates = [k for k in scores if k >= min_k]
        candidates = [k for k in candidates if k in significant_ks] or candidates
    chosen_k = max(candidates, key=scores.__getitem__)
    best_score = scores[chosen_k]
    plateau = [
        k for k in candidates if scores[k] >= best_score - PLATEAU_TOLERANCE * abs(best_score)
    ]
    clear_score = max(MIN_CLEAR_SCORE, null_scores[chosen_k] + SAMPLING_NOISE / document_count**0.5)
    verdict: Verdict = "weak" if chosen_k in significant_ks else "none"
    return KSelection(
        chosen_k=chosen_k,
        verdict="clear" if best_score >= clear_score else verdict,
        clear_score=clear_score,
        min_k=min_k,
        plateau=plateau,
        coarser_k=_find_alternative_k(scores, (k for k in scores if k < chosen_k), chosen_k),
        finer_k=_find_alternative_k(scores, (k for k in scores if k > chosen_k), chosen_k),
    )


def _is_similar_k(k: int, other_k: int) -> bool:
    return abs(k - other_k) <= 1 or max(k, other_k) <= SIMILAR_K_RATIO * min(k, other_k)


def _find_alternative_k(
    scores: Mapping[int, float], candidates: Iterable[int], chosen_k: int
) -> int | None:
    """Return the best of `candidates`, preferring a local peak, then a k unlike `chosen_k`."""

    def get_priority(k: int) -> tuple[bool, bool, float]:
        adjacent_k = k + 1 if k < chosen_k else k - 1
        is_peak = scores[k] > scores.get(adjacent_k, scores[k])
        return is_peak, not _is_similar_k(k, chosen_k), scores[k]

    return max(candidates, key=get_priority, default=None)
