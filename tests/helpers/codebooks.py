"""Inputs for the tests of themes. The sample's `theme` column is the independent ground truth."""

import pandas as pd

import findk
from helpers.pipeline import read_sample

FAST_SETTINGS = {"text_column": "text", "k_min": 6, "k_max": 6, "meaning": "none"}
SAMPLE = read_sample()
THEME_NAMES = sorted(set(SAMPLE["theme"]))
SMALL_CODEBOOK = SAMPLE.groupby("theme").head(5)[["theme", "text"]]


def fit_themes(data=SAMPLE, **settings):
    return findk.fit(data, **FAST_SETTINGS | settings)


def build_codebook(*rows):
    return pd.DataFrame(rows, columns=["theme", "text", "parent"][: len(rows[0])])
