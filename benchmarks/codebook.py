"""Measure the accuracy of a codebook and of `assign`, on the field set.

envs/run python benchmarks/codebook.py [BENCHMARK ...], where the benchmarks are examples,
multilabel, withheld_code, added_code, active_learning, outliers, names and rerun.
"""

import re
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score

import findk
from corpora import FIELD_SET, get_corpus_path, read_corpus_frame
from findk.api import Result
from findk.codebook.assignment import ThemeAssignments, assign_themes
from findk.codebook.reader import read_codebook_frame

FINANCE_LABELS = ("banking", "credit_cards")


def read_field_corpus(name: str) -> pd.DataFrame:
    return read_corpus_frame(name if name in FIELD_SET else f"field/{name}")


@cache
def fit_corpus(name: str, unit: str = "text") -> Result:
    return findk.fit(read_field_corpus(name)["text"], unit=unit)


def apply_codebook(result: Result, codebook: pd.DataFrame) -> ThemeAssignments:
    """Rerun only the stage that depends on `codebook`."""
    settings, results = result.settings, result.results
    return assign_themes(
        results.corpus,
        results.passages,
        results.model_selection,
        result.embeddings,
        results.cleaned,
        results.term_matrix,
        result.space,
        results.clustering,
        results.descriptions,
        [read_codebook_frame(codebook)],
        settings.describe,
        {},
        settings.space,
        settings.seed,
    )


def get_main_theme_names(assignments: ThemeAssignments) -> np.ndarray:
    return np.array([*assignments.names, ""])[assignments.main_themes]


def to_codebook(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.rename(columns={"label": "theme"})


def print_table(rows: dict[str, dict[str, float]]) -> None:
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string(), end="\n\n", flush=True)


def evaluate_examples(name: str, count: int) -> dict[str, float]:
    corpus, result = read_field_corpus(name), fit_corpus(name)
    examples = corpus.groupby("label").head(count)
    test_mask, labels = ~corpus.index.isin(examples.index), corpus["label"].to_numpy(str)
    assignments = apply_codebook(result, to_codebook(examples))
    numbers = "code " + pd.Series(pd.factorize(labels)[0]).astype(str)
    numbered_themes = get_main_theme_names(apply_codebook(result, examples.assign(theme=numbers)))
    vectors = result.embeddings.vectors[result.embeddings.vector_indices]
    baseline = LogisticRegression(C=10, max_iter=1000).fit(vectors[~test_mask], labels[~test_mask])
    return {
        "accuracy": (get_main_theme_names(assignments) == labels)[test_mask].mean(),
        "empty": (assignments.main_themes < 0)[test_mask].mean(),
        "held-out agreement": assignments.agreement or 0,
        "codes numbered": (numbered_themes == numbers)[test_mask].mean(),
        "logistic regression": baseline.score(vectors[test_mask], labels[test_mask]),
    }


def measure_examples() -> None:
    for count in (5, 20):
        print(f"The other texts, from the first {count} of each code. An empty theme is wrong.")
        print_table({name: evaluate_examples(name, count) for name in FIELD_SET})
    print("From the codes' names alone, where they are not numbers.")
    rows = {}
    for name in FIELD_SET:
        if not (labels := read_field_corpus(name)["label"]).str.isdigit().all():
            themes = get_main_theme_names(
                apply_codebook(fit_corpus(name), pd.DataFrame({"theme": labels.unique()}))
            )
            rows[name] = {"accuracy": (themes == labels).mean(), "empty": (themes == "").mean()}
    print_table(rows)


def measure_multilabel() -> None:
    print("Mean Cohen's kappa over the codes of nhs_several_codes, from five texts of each.")
    corpus = read_field_corpus("nhs_several_codes")
    truth = corpus["label"].str.get_dummies("|").astype(bool)
    pairs = corpus.assign(theme=corpus["label"].str.split("|")).explode("theme")
    initial = pairs.groupby("theme").head(5)
    single = pairs[pairs["label"] == pairs["theme"]]
    codebooks = {
        "the first five, with that code": initial,
        "the first five, with all their codes": pairs.loc[initial.index.unique()],
        "the first five that have one code": single.groupby("theme").head(5),
    }

    def compute_mean_kappa(unit: str, codebook: pd.DataFrame) -> float:
        assignments = apply_codebook(fit_corpus("nhs_several_codes", unit), codebook)
        predicted = pd.DataFrame(assignments.record_themes.toarray(), columns=assignments.names)
        test_mask = ~corpus.index.isin(codebook.index)
        return float(
            np.mean(
                [
                    cohen_kappa_score(truth[code][test_mask], predicted[code][test_mask])
                    for code in truth
                ]
            )
        )

    print_table(
        {
            variant: {
                f"unit={unit}": compute_mean_kappa(unit, codebook) for unit in ("text", "sentence")
            }
            for variant, codebook in codebooks.items()
        }
    )


def measure_withheld_code() -> None:
    print("The codebook lists the first 70% of the texts, but none of one code: ranks 2, 4 and 6.")
    rows = {}
    for name in FIELD_SET:
        corpus, result, trials = read_field_corpus(name), fit_corpus(name), []
        labels, clusters = corpus["label"], result.assignments["cluster"] - 1
        for withheld_label in labels.value_counts().index[1:6:2]:
            training_rows = (corpus.index < 0.7 * len(corpus)) & (labels != withheld_label)
            assignments = apply_codebook(result, to_codebook(corpus[training_rows]))
            themes = get_main_theme_names(assignments)
            known_mask = ~training_rows & (labels != withheld_label)
            is_withheld = [
                (labels[clusters == cluster] == withheld_label).mean() > 0.5
                for cluster in assignments.candidate_clusters
            ]
            is_withheld += [
                (labels[subject.passage_indices] == withheld_label).mean() > 0.5
                for subject in assignments.subjects
            ]
            trials.append(
                {
                    "new code: empty": (themes[labels == withheld_label] == "").mean(),
                    "a candidate": any(is_withheld),
                    "other candidates": len(is_withheld) - sum(is_withheld),
                    "old codes: empty": (themes[known_mask] == "").mean(),
                    "old codes: accuracy": (themes == labels)[known_mask].mean(),
                }
            )
        rows[name] = pd.DataFrame(trials).mean().to_dict()
    print_table(rows)


def measure_added_code() -> None:
    print("The same, but the missing code is added with five examples: the share of it found.")
    rows = {}
    for name in FIELD_SET:
        corpus = read_field_corpus(name)
        added_mask = corpus["label"] == corpus["label"].value_counts().index[1]
        training_rows = pd.concat(
            [corpus[(corpus.index < 0.7 * len(corpus)) & ~added_mask], corpus[added_mask][:5]]
        )
        themes = get_main_theme_names(apply_codebook(fit_corpus(name), to_codebook(training_rows)))
        rows[name] = {"accuracy": (themes == corpus["label"])[added_mask][5:].mean()}
    print_table(rows)


def measure_active_learning() -> None:
    print("The other texts, from five of each code and then 20 more: to_code.csv's, or random.")
    rows = {}
    for name in FIELD_SET:
        corpus, result = read_field_corpus(name), fit_corpus(name)
        initial = corpus.groupby("label").head(5)
        suggested = corpus.loc[apply_codebook(result, to_codebook(initial)).uncertain_passages]

        def compute_accuracy(
            additional: pd.DataFrame, initial: pd.DataFrame = initial, name: str = name
        ) -> float:
            training_rows = pd.concat([initial, additional])
            correct_mask = (
                get_main_theme_names(apply_codebook(fit_corpus(name), to_codebook(training_rows)))
                == read_field_corpus(name)["label"]
            )
            return correct_mask.drop(training_rows.index).mean()

        samples = [corpus.drop(initial.index).sample(20, random_state=seed) for seed in range(3)]
        rows[name] = {
            "none": compute_accuracy(initial[:0]),
            "random": np.mean(list(map(compute_accuracy, samples))),
        }
        rows[name]["offered"] = compute_accuracy(suggested)
    print_table(rows)


def measure_outliers() -> None:
    print("fits_none after fitting four fifths of a corpus.")
    queries, rows = read_field_corpus("assistant_domains"), {}
    for name in ("bank_intents", "stressors", "nhs_feedback", "acl_abstracts", "anes_problem"):
        texts, trials = read_field_corpus(name)["text"], []
        for seed in range(3):
            held_out = texts.sample(frac=0.2, random_state=seed)
            result = findk.fit(texts.drop(held_out.index), seed=seed)
            out_of_domain = result.assign(queries["text"][~queries["label"].isin(FINANCE_LABELS)])
            in_domain = result.assign(held_out)
            trials.append(
                (
                    out_of_domain["fits_none"].mean(),
                    in_domain["fits_none"].mean(),
                    in_domain["cluster"].isna().mean(),
                )
            )
        columns = "assistant queries, not about money", "its own held-out", "own, set aside"
        rows[name] = dict(zip(columns, np.mean(trials, axis=0), strict=True))
    print_table(rows)


def measure_names() -> None:
    print("The share of a cluster's texts that hold a term of its name, or a longer form of one.")

    def compute_coverage(texts: pd.Series, terms: str) -> float:
        pattern = "|".join(re.escape(term.removesuffix("s")) for term in terms.split(", ")[:3])
        return texts.str.contains(pattern, case=False).mean()

    rows = {}
    for name in FIELD_SET:
        result = fit_corpus(name)
        texts, clusters = result.assignments.groupby("cluster")["text"], result.clusters
        rows[name] = {}
        for column in ("name", "top_terms"):
            pairs = zip(clusters["cluster"], clusters[column], strict=True)
            coverages = np.array(
                [compute_coverage(texts.get_group(cluster), terms) for cluster, terms in pairs]
            )
            rows[name] |= {
                column: coverages.mean(),
                f"{column}: under half": (coverages < 0.5).mean(),
            }
    print_table(rows)


def measure_rerun() -> None:
    print("Seconds for a cold run, and for a rerun after an edit of the codebook.")
    rows = {}
    for name in ("stressors", "cfpb_complaints", "sentences_de"):
        with tempfile.TemporaryDirectory() as directory:

            def time_run(*config: str, name: str = name, directory: str = directory) -> float:
                command = [sys.executable, "-m", "findk", str(get_corpus_path(name)), *config]
                start = time.perf_counter()
                subprocess.run(command, cwd=directory, check=True, capture_output=True)
                return time.perf_counter() - start

            cold = time_run()
            codebook = pd.read_csv(Path(directory, "results", "assignments.csv"), dtype=str)
            codebook["theme"] = codebook["theme"].replace(codebook["theme"][0], "Renamed")
            codebook.to_csv(Path(directory, "codebook.csv"), index=False)
            edited = time_run("--config", "codebook=codebook.csv")
        rows[name] = {"cold": cold, "rerun": edited, "ratio": edited / cold}
    print_table(rows)


if __name__ == "__main__":
    functions = (
        measure_examples,
        measure_multilabel,
        measure_withheld_code,
        measure_added_code,
        measure_active_learning,
        measure_outliers,
        measure_names,
        measure_rerun,
    )
    benchmarks = {function.__name__.removeprefix("measure_"): function for function in functions}
    for benchmark_name in sys.argv[1:] or benchmarks:
        benchmarks[benchmark_name]()
