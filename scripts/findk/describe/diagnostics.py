"""Warnings about a valid clustering that may mislead. Each names the setting to change."""

import numpy as np

MIN_DOMINANT_FRACTION = 0.85
MIN_LANGUAGE_FRACTION = 0.05  # of the records; rarer languages are ignored
MIN_UNCERTAINTY_COEFFICIENT = 0.8  # the fraction of the language entropy that the cluster explains


def check_dominant_cluster(sizes: list[int]) -> list[str]:
    """Return a warning if the largest of the cluster `sizes` is nearly their total."""
    fraction = max(sizes) / sum(sizes)
    if fraction < MIN_DOMINANT_FRACTION:
        return []
    return [
        f"One cluster holds nearly everything ({fraction:.0%} of the clustered records), so the "
        "others may be mere outliers. Try a larger k_final, or a lower tfidf.min_df to keep more "
        "terms."
    ]


def check_range_boundary(chosen_k: int, swept_ks: list[int]) -> list[str]:
    """Return a warning if `chosen_k` is at an end of `swept_ks` that could be extended."""
    if len(swept_ks) == 1 or chosen_k == 2 or chosen_k not in (swept_ks[0], swept_ks[-1]):
        return []
    is_largest = chosen_k == swept_ks[-1]
    boundary, remedy = ("largest", "Raise k_max") if is_largest else ("smallest", "Lower k_min")
    return [
        f"The best number of clusters, {chosen_k}, is the {boundary} that was tried, so a better "
        f"one may lie beyond it. {remedy}."
    ]


def check_language_confounding(languages: list[str], counts: np.ndarray) -> list[str]:
    """Return a warning if the cluster predicts the language, by the uncertainty coefficient.

    `counts` is the `(languages, k)` contingency table, with a row for each of `languages`.
    """
    frequent_mask = counts.sum(axis=1) >= max(MIN_LANGUAGE_FRACTION * counts.sum(), 1)
    if frequent_mask.sum() < 2:
        return []
    counts = counts[frequent_mask]
    conditional_entropy = _compute_entropy(counts) - _compute_entropy(counts.sum(axis=0))
    language_entropy = _compute_entropy(counts.sum(axis=1))
    if conditional_entropy > (1 - MIN_UNCERTAINTY_COEFFICIENT) * language_entropy:
        return []
    names = ", ".join(np.array(languages)[frequent_mask])
    finding = (
        f"The clusters merely follow language ({names}), not topic."
        if counts.shape[1] <= len(counts)
        else f"The clusters follow language ({names}) as well as topic: the same topic in two "
        "languages lands in two clusters."
    )
    return [
        f"{finding} To study one language, use assignments.csv as input, with "
        "ingest.filter_column set to detected_language and ingest.filter_values to its code."
    ]


def _compute_entropy(counts: np.ndarray) -> float:
    probabilities = counts[counts > 0] / counts.sum()
    return float(-(probabilities * np.log(probabilities)).sum())
