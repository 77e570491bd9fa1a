"""Texts on a topic that the codebook lacks stay unassigned."""

import pandas as pd
import pytest

from helpers.codebooks import SAMPLE, SMALL_CODEBOOK, THEME_NAMES, build_codebook, fit_themes


@pytest.mark.parametrize("meaning", ["none", "auto"])
@pytest.mark.parametrize("keeps_old_rows", [True, False])
def test_new_topic_is_a_candidate_cluster(meaning, keeps_old_rows):
    new_topic_mask = SAMPLE["theme"] == THEME_NAMES[0]
    labeled_mask = ~new_topic_mask & (SAMPLE.index < 200)
    data = SAMPLE if keeps_old_rows else SAMPLE[~labeled_mask]
    result = fit_themes(data, codebook=SAMPLE[labeled_mask], meaning=meaning)
    actual = result.assignments
    assert actual["theme"][new_topic_mask].isna().mean() > (0.9 if keeps_old_rows else 0.7)
    assert (actual["theme"] == data["theme"])[~new_topic_mask & ~labeled_mask].mean() > 0.85
    (candidate,) = result.clusters.query("candidate")["cluster"]
    assert actual["cluster"][new_topic_mask].mode()[0] == candidate
    assert "Candidates for new themes: 1 cluster" in repr(result)


@pytest.mark.parametrize("meaning", ["none", "auto"])
def test_small_or_unused_theme_does_not_absorb_a_new_topic(meaning):
    new_topic_mask = SAMPLE["theme"] == THEME_NAMES[0]
    codebook = pd.concat(
        [SAMPLE[~new_topic_mask], build_codebook(("Astronomy",), ("Other",))], ignore_index=True
    )
    codebook.loc[:2, "theme"] = "Moved"
    assert (
        fit_themes(codebook=codebook, meaning=meaning)
        .assignments["theme"][new_topic_mask]
        .isna()
        .mean()
        > 0.8
    )


@pytest.mark.parametrize("meaning", ["none", "auto"])
@pytest.mark.parametrize("examples", [0, 3])
def test_candidate_cluster_is_covered_by_a_name_and_few_examples(meaning, examples):
    new_topic_mask = SAMPLE["theme"] == THEME_NAMES[0]
    codebook = pd.concat(
        [
            SAMPLE[~new_topic_mask],
            SAMPLE[new_topic_mask][:examples],
            build_codebook((THEME_NAMES[0],)),
        ]
    )
    result = fit_themes(codebook=codebook, meaning=meaning)
    assert (result.assignments["theme"][new_topic_mask] == THEME_NAMES[0]).mean() > 0.8
    assert not result.clusters["candidate"].any()


@pytest.mark.parametrize("meaning", ["none", "auto"])
def test_outlier_text_gets_no_theme(meaning):
    outliers = ["Quarks and gluons obey chromodynamics.", "Gluons bind quarks into hadrons."]
    result = fit_themes([*SAMPLE["text"], *outliers], codebook=SMALL_CODEBOOK, meaning=meaning)
    assert result.assignments["theme"][-2:].isna().all()
    predicted = result.assign(
        ["Photosynthesis converts sunlight via chlorophyll.", SAMPLE["text"][99]]
    )
    assert list(predicted["theme"].fillna("")) == ["", SAMPLE["theme"][99]]
    assert list(predicted["fits_none"]) == [True, False]


def test_duplicated_text_needs_a_high_score_or_a_manual_label():
    filler, complaint = "Resident left the council line", "My recycling bin was not collected"
    texts = [*SAMPLE["text"], *[complaint] * 100, *[filler] * 100]
    result = fit_themes(texts, codebook=SMALL_CODEBOOK, k_min=8, k_max=8)
    actual = result.assignments["theme"]
    assert actual[-100:].isna().all()
    assert result.assign([filler])["theme"].isna().all()
    assert actual.iloc[-101] == SAMPLE["theme"][SAMPLE["text"].str.contains("recycling")].mode()[0]
    codebook = pd.concat([SMALL_CODEBOOK, build_codebook(("Dropped", filler))])
    assert set(fit_themes(texts, codebook=codebook).assignments["theme"][-100:]) == {"Dropped"}


def test_new_topic_without_a_cluster_is_found_among_the_unassigned_records():
    new_topic_mask = SAMPLE["theme"] == THEME_NAMES[0]
    result = fit_themes(codebook=SAMPLE[~new_topic_mask], k_final=2)
    assert not result.clusters["candidate"].any()
    (subject,) = result.results.assignments.subjects
    assert (
        new_topic_mask[subject.passage_indices].all() and subject.size > 0.8 * new_topic_mask.sum()
    )
    assert subject.name in repr(result).partition("Subjects among the records with no theme")[2]
