"""Agreement of the themes with known labels, and confidence intervals for proportions."""

from dataclasses import dataclass

import numpy as np

from findk.errors import UserError
from findk.utils.arrays import count_pairs

Z_95 = 1.96  # the normal quantile of a two-sided 95% interval


@dataclass(frozen=True)
class LabelAgreement:
    """Agreement with `label_column`, over the records that have both a label and a theme."""

    cluster_counts: np.ndarray  # (labels, clusters), in records
    record_count: int
    ari: float
    ami: float


def compute_label_agreement(
    label_column: str,
    labels: np.ndarray,
    label_count: int,
    clusters: np.ndarray,
    themes: np.ndarray,
) -> LabelAgreement:
    """Compute the adjusted Rand index and adjusted mutual information of `labels` and `themes`.

    `labels`, `clusters` and `themes` each hold one index for each record, or -1 for none.
    """
    from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

    valid_mask = (labels >= 0) & (themes >= 0)
    if not valid_mask.any():
        raise UserError(
            f"label_column {label_column!r} is blank for every record that has a theme. "
            "Name a column of known classes, or none."
        )
    return LabelAgreement(
        cluster_counts=count_pairs(labels, clusters, label_count, int(clusters.max()) + 1),
        record_count=int(valid_mask.sum()),
        ari=adjusted_rand_score(labels[valid_mask], themes[valid_mask]),
        ami=adjusted_mutual_info_score(labels[valid_mask], themes[valid_mask]),
    )


def compute_wilson_interval(
    counts: np.ndarray, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the bounds of the 95% Wilson score interval for each of `counts / totals`.

    Where `totals` is 0, the bounds are 0 and 1.
    """
    denominator = totals + Z_95**2
    center = (counts + Z_95**2 / 2) / denominator
    spread = Z_95 * np.sqrt(counts * (totals - counts) / np.maximum(totals, 1) + Z_95**2 / 4)
    return center - spread / denominator, center + spread / denominator
