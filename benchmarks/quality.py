"""Score findk against known classes. docs/method.md shows the results.

envs/run python benchmarks/quality.py BENCHMARK [--meaning none] [--draw N] [--seeds N] [--jobs N]

coded      the 19 coded corpora, with three seeds or --seeds
set        the eleven corpora of the quality set, likewise
peers      the same for LSA + KMeans and sIB
subsets    random subsets of their classes, from draw N; --kinds selects among them
shuffled   verdicts on word-shuffled text
polluted   the cost of retweets, a repeated non-answer and footers
one_row    the fraction of the field corpora's texts that one more row regroups
"""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from threadpoolctl import threadpool_limits

import corpora
from corpora import read_corpus_frame
from findk.cluster.kmeans import fit_kmeans
from findk.cluster.null_model import estimate_null_baseline
from findk.cluster.selection import KSelection, select_k
from findk.cluster.spaces import build_space
from findk.configuration import resolve_settings
from findk.describe.hierarchy import group_clusters
from findk.embedding.encoder import embed_passages
from findk.embedding.model_selection import select_embedding_model
from findk.ingest.corpus import read_data
from findk.text.cleaning import clean_passages
from findk.text.segmentation import split_corpus
from findk.utils.linalg import sum_by_cluster
from findk.workflow.stages import build_term_matrix

FIRST_SEED = 10
HELD_OUT_DRAW = 100  # the method was tuned on lower draws only
Scores = dict[str, Any]


class Problem(NamedTuple):
    name: str
    corpus: pd.DataFrame
    seeds: tuple[int, ...]


class Sweep(NamedTuple):
    """The outcome of one seed. Labels are by record, and -1 for one that is set aside."""

    k_selection: KSelection
    labels_by_k: dict[int, np.ndarray]
    parent_labels: np.ndarray


def run_sweeps(texts: pd.Series, meaning: str, seeds: tuple[int, ...]) -> Iterator[Sweep]:
    """Run the stages of `findk.fit` up to the selection of k, embedding `texts` only once."""
    settings = resolve_settings([{"meaning": meaning}])
    corpus, clean = read_data(texts, settings.read_settings), settings.clean
    passages = split_corpus(corpus, "text", settings.language, clean.markup, clean.boilerplate)
    model_selection = select_embedding_model(passages, meaning, settings.space.method)
    cleaned, embeddings = clean_passages(passages, clean), embed_passages(passages, model_selection)
    term_matrix = build_term_matrix(cleaned, model_selection, settings.tfidf)
    for seed in seeds:
        baseline = estimate_null_baseline(cleaned, term_matrix, embeddings, settings.space, seed)
        space = build_space(term_matrix, embeddings, settings.space, seed)
        results = [fit_kmeans(space, k, settings.kmeans, seed) for k in settings.k_range]
        k_selection = select_k(space, results, baseline, settings.choose.score)
        labels_by_k = {result.k: result.labels for result in results if not result.skip_reason}
        labels = labels_by_k[k := k_selection.chosen_k]
        groups = group_clusters(sum_by_cluster(space.points, labels, k), np.bincount(labels))
        yield Sweep(
            k_selection,
            {k: term_matrix.expand_to_passages(labels) for k, labels in labels_by_k.items()},
            term_matrix.expand_to_passages(groups[labels]),
        )


def compute_agreement(suffix: str, classes: pd.Series, labels: np.ndarray) -> Scores:
    return {
        f"ARI {suffix}": adjusted_rand_score(classes, labels),
        f"AMI {suffix}": adjusted_mutual_info_score(classes, labels),
    }


def get_found_mask(classes: pd.Series, labels: np.ndarray) -> np.ndarray:
    """Return, for each class, whether some cluster matches it with an F1 of 0.5 or more."""
    table = pd.crosstab(classes.to_numpy(), labels)
    counts = table.to_numpy()
    sizes = np.add.outer(counts.sum(axis=1), counts.sum(axis=0))
    return (4 * counts >= sizes)[:, table.columns >= 0].any(axis=1)


def score_findk(problem: Problem, meaning: str) -> Iterator[Scores]:
    labelled_mask = (problem.corpus["label"] != "").to_numpy()
    classes = problem.corpus["label"][labelled_mask]
    for sweep in run_sweeps(problem.corpus["text"], meaning, problem.seeds):
        true_k, own_k = classes.nunique(), sweep.k_selection.chosen_k
        score = next(row.score for row in sweep.k_selection.sweep if row.k == own_k)
        scores = {"true k": true_k, "own k": own_k, "score": score}
        for suffix, k in (("true", true_k), ("own", own_k)):
            if k in sweep.labels_by_k:
                scores |= compute_agreement(suffix, classes, sweep.labels_by_k[k][labelled_mask])
        found_mask = get_found_mask(classes, sweep.labels_by_k[own_k][labelled_mask])
        parent_mask = get_found_mask(classes, sweep.parent_labels[labelled_mask])
        yield scores | {
            "found": found_mask.mean(),
            "or as parent": (found_mask | parent_mask).mean(),
            "verdict": sweep.k_selection.verdict,
        }


def score_one_row(problem: Problem, meaning: str) -> Iterator[Scores]:
    """Each seed leaves out another text that has no duplicate, and compares with the full run."""
    texts = problem.corpus["text"]
    for seed, full in zip(problem.seeds, run_sweeps(texts, meaning, problem.seeds), strict=True):
        keep_mask = texts != texts.drop_duplicates(keep=False).sample(random_state=seed).item()
        reduced = next(run_sweeps(texts[keep_mask], meaning, (seed,)))
        k = reduced.k_selection.chosen_k
        counts = pd.crosstab(reduced.labels_by_k[k], full.labels_by_k[k][keep_mask]).to_numpy()
        matched_count = counts[linear_sum_assignment(counts, maximize=True)].sum()
        yield {
            "regrouped": 1 - matched_count / counts.sum(),
            "same k": k == full.k_selection.chosen_k,
        }


def score_peers(problem: Problem, meaning: str) -> Iterator[Scores]:
    sys.path.append(str(corpora.SHARED / "tools"))
    from peers import features
    from sib import SIB
    from sklearn.cluster import KMeans

    texts, classes = problem.corpus["text"], problem.corpus["label"]
    if problem.name.endswith("_zh"):  # the peers split at spaces, so they get character bigrams
        texts = texts.map(lambda text: " ".join(map("".join, zip(text, text[1:], strict=False))))
    k, points, counts = classes.nunique(), features("exact", texts), features("sib", texts)
    for seed in problem.seeds:
        kmeans = KMeans(k, random_state=seed).fit_predict(points)
        sib = SIB(n_clusters=k, random_state=seed, n_init=10, n_jobs=1).fit(counts).labels_
        yield compute_agreement("LSA", classes, kmeans) | compute_agreement("sIB", classes, sib)


def list_problems(options: argparse.Namespace) -> list[Problem]:
    seeds, draw = tuple(range(FIRST_SEED, FIRST_SEED + options.seeds)), options.draw
    if options.benchmark == "subsets":
        return [
            Problem(kind, corpus, seeds)
            for kind in options.kinds
            for _, corpus in corpora.sample_class_subsets(kind, draw)
        ]
    if options.benchmark == "polluted":
        return [Problem(*sample, seeds) for sample in corpora.sample_polluted_corpora(draw)]
    names = {
        "coded": corpora.FIELD_SET + corpora.FIELD_EXTRA_SET,
        "one_row": corpora.FIELD_SET,
        "shuffled": ("shuffled_long", "shuffled_short"),
    }.get(options.benchmark, corpora.QUALITY_SET)
    problems = [Problem(name, read_corpus_frame(name), seeds) for name in names]
    if options.benchmark == "shuffled":
        problems += [Problem(*each, seeds[:1]) for each in corpora.sample_shuffled_corpora(draw)]
    return problems


def score_problem(options: argparse.Namespace, problem: Problem) -> list[Scores]:
    scorer = {"peers": score_peers, "one_row": score_one_row}.get(options.benchmark, score_findk)
    with threadpool_limits(1):
        return [{"name": problem.name} | scores for scores in scorer(problem, options.meaning)]


def print_scores(rows: pd.DataFrame) -> None:
    groups = rows.groupby("name", sort=False)
    table = groups.mean(numeric_only=True)
    table.loc["mean"] = table.mean()
    if "verdict" in rows:
        table["verdicts"] = groups["verdict"].agg(lambda each: each.value_counts().to_dict())
        table["own k"] = groups["own k"].agg(list)
    print(table.round(3).to_string())
    if "verdict" in rows:
        print(rows.groupby("verdict")["AMI own"].agg(["count", "mean"]).round(3).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    benchmarks = ("coded", "set", "peers", "subsets", "shuffled", "polluted", "one_row")
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--meaning", default="auto")
    parser.add_argument("--kinds", nargs="+", default=corpora.SUBSET_KINDS)
    parser.add_argument("--draw", type=int, default=HELD_OUT_DRAW)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        results = pool.map(partial(score_problem, options), list_problems(options))
        print_scores(pd.DataFrame([row for rows in results for row in rows]))


if __name__ == "__main__":
    main()
