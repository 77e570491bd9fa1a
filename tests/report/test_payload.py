"""The data that the page's script reads."""

from findk.report.payload import classify_silhouette


def test_silhouette_is_classified_after_rounding():
    assert [classify_silhouette(value) for value in (0.346, 0.344, 0.196, 0.194)] == [
        *("distinct", "overlapping", "overlapping", "diffuse")
    ]
