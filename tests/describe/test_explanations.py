"""The sentences that explain a verdict."""

import pytest

from findk.cluster.selection import select_from_scores
from findk.describe.explanations import explain_verdict


@pytest.mark.parametrize(
    ("curve", "null_score", "expected"),
    [
        ([0.1, 0.6, 0.1], 0.6, "may be an accident."),
        ([0.1, 0.2, 0.1], 0.05, "below the 0.43 of a clear result"),
        ([0.1, 0.6, 0.1], 0.05, "above the 0.43 that a clear result needs."),
    ],
)
def test_each_verdict_has_its_sentence(curve, null_score, expected):
    scores = dict(enumerate(curve, 2))
    reason = explain_verdict(select_from_scores(scores, dict.fromkeys(scores, null_score), 1000))
    assert reason.startswith("The score is highest at k = 3") and expected in reason
