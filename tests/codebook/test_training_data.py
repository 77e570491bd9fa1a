"""The examples that the classifier is trained on."""

import pandas as pd

from findk.codebook import training_data
from helpers.codebooks import SAMPLE, build_codebook, fit_themes


def test_only_texts_outside_the_corpus_are_embedded(monkeypatch):
    embed_texts, embedded_texts = training_data.embed_texts, []

    def record_and_embed(texts, *arguments):
        embedded_texts.extend(texts.to_pylist())
        return embed_texts(texts, *arguments)

    monkeypatch.setattr(training_data, "embed_texts", record_and_embed)
    fit_themes(
        codebook=pd.concat([SAMPLE, build_codebook(("Trains", "The train was late."))]),
        meaning="auto",
    )
    assert embedded_texts == ["The train was late.", "Trains"]


def test_large_codebook_is_sampled_for_training_and_matched_in_full():
    rows = SAMPLE.sample(100_000, replace=True, random_state=0, ignore_index=True)
    rows["text"] += " " + rows.index.astype(str)
    result = fit_themes(codebook=pd.concat([rows, build_codebook(("Odd", SAMPLE["text"][0]))]))
    assert result.themes["examples"].sum() == 100_001
    assert result.assignments["theme"][0] == "Odd"
    assert (result.assignments["theme"] == SAMPLE["theme"]).mean() > 0.95
