"""The labelled corpora, and problems with a known k that are sampled from them."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

SHARED = Path(__file__).resolve().parents[2] / "shared"
QUALITY_SET = (
    *("bbc", "ng20", "agnews", "stackoverflow", "searchsnippets", "masakhanews_en", "r8"),
    *("classic4", "gnad_de", "thucnews_zh", "stackexchange_large"),
)
FIELD_SET = (
    *("abstracts_zh", "acl_abstracts", "anes_problem", "assistant_domains", "bank_intents"),
    *("cfpb_complaints", "nhs_feedback", "sentences_de", "stressors"),
)
FIELD_EXTRA_SET = (
    *("airline_complaints", "anes_attack", "biomedical_titles", "city_reports_de", "happy_moments"),
    *("osha_accidents", "other_bank_intents", "petitions_zh", "restaurants_en", "restaurants_nl"),
)
SUBSET_KINDS = ("balanced", "unbalanced", "80/20", "small")
NON_ANSWER = "The reporter gave us nothing to go on"  # in no list of placeholders
FOOTER = " Sent from the company portal, please do not reply to this automatic message."
Problems = Iterator[tuple[str, pd.DataFrame]]


def get_corpus_path(name: str) -> Path:
    directory = "field" if name in FIELD_SET else "field_extra" if name in FIELD_EXTRA_SET else ""
    return SHARED / "corpora" / directory / f"{name}.csv.gz"


@cache
def read_corpus_frame(name: str) -> pd.DataFrame:
    return pd.read_csv(get_corpus_path(name), dtype=str, keep_default_na=False)


def sample_class_subsets(kind: str, seed: int) -> Problems:
    """Yield one random subset of classes from each corpus, of a `kind` in `SUBSET_KINDS`."""
    for index, name in enumerate(QUALITY_SET):
        rng = np.random.default_rng([seed, SUBSET_KINDS.index(kind), index])
        corpus = read_corpus_frame(name)
        sizes = corpus["label"].value_counts().sort_index()
        min_k, max_k = {"80/20": (2, 2), "small": (2, 5)}.get(kind, (3, 18))
        k = rng.integers(min_k, min(max_k, len(sizes)) + 1)
        sizes = sizes.iloc[rng.choice(len(sizes), k, replace=False)]
        fractions = np.geomspace({"unbalanced": 8, "80/20": 4}.get(kind, 1), 1, k)
        fractions /= fractions.sum()
        target_size = 30 * 10 ** rng.random() if kind == "small" else rng.uniform(600, 4000)
        if (sizes / fractions).min() < target_size / 4:
            sizes = sizes.sort_values(ascending=False, kind="stable")
        counts = (fractions * min(target_size, (sizes / fractions).min())).astype(int)
        parts = [
            corpus[corpus["label"] == label].sample(count, random_state=rng)
            for label, count in zip(sizes.index, counts, strict=True)
        ]
        yield name, pd.concat(parts)


def sample_shuffled_corpora(seed: int) -> Problems:
    """Yield samples of each corpus that has spaces, with the words permuted among the texts."""
    for index, name in enumerate(QUALITY_SET):
        for size in (30, 60, 100, 1000) if name != "thucnews_zh" else ():
            rng = np.random.default_rng([seed, index, size])
            corpus = read_corpus_frame(name).sample(size, random_state=rng)
            words = corpus["text"].str.split()
            permuted = rng.permutation(np.array(words.explode().fillna(""), object))
            texts = np.split(permuted, words.str.len().clip(lower=1).cumsum().to_numpy()[:-1])
            yield f"{name} {size}", corpus.assign(text=[" ".join(text) for text in texts])


def sample_polluted_corpora(seed: int) -> Problems:
    """Yield clean samples, and the same with noise. The added records have no label."""
    news = read_corpus_frame("agnews").sample(1500, random_state=seed)
    retweets = news.head(10).assign(text="RT " + news["text"].head(10), label="")
    non_answer = news.head(1).assign(text=NON_ANSWER, label="")
    yield "agnews", news
    yield "agnews, retweeted", pd.concat([news, *[retweets] * 60])
    yield "agnews, unanswered", pd.concat([news, *[non_answer] * 600])
    titles = read_corpus_frame("stackoverflow").sample(3000, random_state=seed)
    footers = np.where(np.random.default_rng(seed).random(len(titles)) < 0.3, FOOTER, "")
    yield "stackoverflow", titles
    yield "stackoverflow, footer", titles.assign(text=titles["text"] + footers)
