"""Theme assignment, with a codebook and without one."""

import numpy as np
import pandas as pd
import pytest

from helpers.codebooks import SAMPLE, SMALL_CODEBOOK, THEME_NAMES, fit_themes


@pytest.mark.parametrize("meaning", ["none", "auto"])
def test_few_examples_or_names_classify_the_remaining_texts(meaning):
    result = fit_themes(codebook=SMALL_CODEBOOK, meaning=meaning)
    assert (result.assignments["theme"] == SAMPLE["theme"]).mean() > 0.85
    assert result.summary["codebook"]["agreement"] > 0.7
    assert list(result.themes["examples"]) == [5] * 6
    assert len(result.to_code) == 20
    assert not result.to_code["text"].isin(SMALL_CODEBOOK["text"]).any()
    result = fit_themes(codebook=pd.DataFrame({"theme": THEME_NAMES}), meaning=meaning)
    assert (result.assignments["theme"] == SAMPLE["theme"]).mean() > 0.75
    assert result.summary["codebook"]["agreement"] is None


def test_agreement_is_low_for_random_labels():
    themes = np.random.default_rng(0).choice(list("ABCDEF"), 120)
    result = fit_themes(codebook=SAMPLE[:120].assign(theme=themes))
    assert list(result.assignments["theme"][:120]) == list(themes)
    assert result.summary["codebook"]["agreement"] < 0.3


def test_result_is_invariant_to_row_order():
    shuffled = fit_themes(SAMPLE.sample(frac=1, random_state=0), codebook=SMALL_CODEBOOK[::-1])
    baseline = fit_themes(codebook=SMALL_CODEBOOK)
    pd.testing.assert_frame_equal(shuffled.themes, baseline.themes)
    assert shuffled.assignments["theme"].sort_index().equals(baseline.assignments["theme"])


def test_clusters_with_the_same_name_interleave_their_terms():
    clusters = fit_themes().clusters
    themes = fit_themes(report={"names": dict.fromkeys(clusters["key"][:2], "Both")}).themes
    assert (themes["theme"][0], themes["size"][0]) == ("Both", clusters["size"][:2].sum())
    first_terms = list(clusters["top_terms"][:2].str.split(", ").str[0])
    assert themes["top_terms"][0].split(", ")[:2] == first_terms
    assert list(themes["top_terms"][1:]) == list(clusters["top_terms"][2:])


def test_clusters_with_the_same_name_merge_and_round_trip_as_a_codebook():
    clusters = fit_themes().clusters.drop_duplicates("parent")[:2]
    names = dict(zip(clusters["key"], ["Both", "both "], strict=True))
    result = fit_themes(report={"names": names})
    sizes = result.themes.set_index("theme")["size"]
    assert (len(sizes), sizes["Both"]) == (5, clusters["size"].sum())
    refitted = fit_themes(codebook=result.assignments).assignments
    assert refitted[["theme", "parent"]].equals(result.assignments[["theme", "parent"]])
