"""The presets' matrices against scikit-learn and R themselves."""

import platform
import random
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from helpers.text import run_stages

ASCII = (
    "the The THE a I of and don't Don't cannot can't it's we'll well NA null TRUE e-mail U.S.A. "
    "a1b 42 3.14 x_y _ (kiln) kiln, kiln. glaze clay Clay wheel fire ash <b> &amp; RT @potter "
    'http://a.example/b "quoted" c++ $5 #tag back\\slash th3e the\x01kiln a\x1cb \x7f'
)
FOREIGN = " Größe größe İSTANBUL ΟΔΟΣ cafe\u0301 café don’t 火车站 ﬁre a\u00a0b किसान ²³"


def generate_random_texts(seed, pieces, count=60):
    rng, pieces = random.Random(seed), pieces.split(" ")
    gaps = [" "] * 8 + ["  ", "\t", "\n", "\r\n", "\x0b", "\x0c"]
    texts = [
        "".join(rng.choice(pieces) + rng.choice(gaps) for _ in range(rng.randrange(60)))
        for _ in range(count)
    ]
    return [*texts, texts[0], "", "the", "?!"]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"min_df": 2},
        {"min_df": 1, "max_features": 150},
        {"min_df": 2, "max_df": 5, "ngram_range": [2, 3]},
        {"max_df": 0.4, "ngram_range": [1, 1]},
    ],
)
def test_notebook_equals_scikit_learn_to_the_last_bit(seed, changes):
    texts = generate_random_texts(seed, ASCII + FOREIGN)
    config = {
        "max_df": 0.8,
        "max_features": 200_000,
        "min_df": 0.2,
        "ngram_range": (1, 3),
    } | changes
    reference = TfidfVectorizer(**config | {"ngram_range": tuple(config["ngram_range"])})
    expected = reference.fit_transform(texts).toarray()
    actual = run_stages(texts, preset="notebook", tfidf=changes)
    assert actual.terms == list(reference.get_feature_names_out())
    assert actual.matrix.dtype == np.float64
    np.testing.assert_allclose(actual.matrix.toarray(), expected, rtol=1e-15, atol=0)
    if platform.machine() == "x86_64":  # elsewhere a compiler may fuse a multiply and an add
        assert (actual.matrix.toarray() == expected).all()
    assert set(actual.reasons) == {""}


TM = """
library(tm)
folder <- commandArgs(TRUE)
files <- sort(list.files(folder, "txt$", full.names = TRUE))
read <- function(file) rawToChar(readBin(file, "raw", 1e6))
docs <- VCorpus(VectorSource(vapply(files, read, "", USE.NAMES = FALSE)))
drop_stop_words <- function(doc) removeWords(doc, stopwords("en"))
lower <- content_transformer(tolower)
steps <- c(lower, removePunctuation, removeNumbers, drop_stop_words, stripWhitespace)
for (step in steps) docs <- tm_map(docs, step)
weights <- as.matrix(weightTfIdf(DocumentTermMatrix(docs, list(wordLengths = c(1, Inf)))))
write.csv(weights, file.path(folder, "weights.csv"), row.names = FALSE)
"""


def has_tm():
    command = ["Rscript", "-e", "library(tm)"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


@pytest.mark.parametrize("everywhere", ["", " ubiquitous"])
def test_tm_equals_r(tmp_path, everywhere):
    if not has_tm():
        pytest.skip("needs R with tm")
    texts = [text + everywhere for text in generate_random_texts(3, ASCII)]
    for number, text in enumerate(texts):
        (tmp_path / f"{number:03}.txt").write_bytes(text.encode())
    (tmp_path / "tm.R").write_text(TM)
    subprocess.run(["Rscript", tmp_path / "tm.R", tmp_path], check=True, capture_output=True)
    weights = pd.read_csv(tmp_path / "weights.csv")

    actual = run_stages(texts, preset="tm")
    assert actual.terms == sorted(weights.columns)
    expected = weights[actual.terms].to_numpy()
    expected = expected / np.linalg.norm(expected, axis=1, keepdims=True).clip(1e-300)
    np.testing.assert_allclose(actual.matrix.toarray(), expected, atol=1e-12)
    assert (actual.matrix.getnnz(axis=1) == 0).sum() == (~expected.any(axis=1)).sum() >= 3
