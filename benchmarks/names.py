"""Score the themes' names by a model that naming does not use.

envs/run python benchmarks/names.py [CORPUS ...], by default the English coded corpora.

The score is the fraction of sampled texts that are nearest to their own theme's name. The baseline
names each theme by its first three top terms.
"""

import sys

import numpy as np
import pandas as pd
import pyarrow as pa

import findk
from corpora import FIELD_EXTRA_SET, FIELD_SET, read_corpus_frame
from findk.embedding.encoder import embed_texts
from findk.embedding.model_selection import select_embedding_model

JUDGE_MODEL = "sentence-transformers/all-mpnet-base-v2"
SAMPLE_SIZE = 150


def score_names(corpus_name: str) -> dict[str, float]:
    result = findk.fit(read_corpus_frame(corpus_name)["text"])
    model = select_embedding_model(result.results.passages, JUDGE_MODEL, "neighbours").model
    sample = result.assignments.dropna(subset="cluster").sample(SAMPLE_SIZE, random_state=0)
    clusters = result.clusters
    print(f"{corpus_name}: {'; '.join(clusters['name'])}", flush=True)
    keywords = [", ".join(terms.split(", ")[:3]) for terms in clusters["top_terms"]]
    texts = pa.array([*clusters["name"], *keywords, *sample["text"]])
    *name_vectors, vectors = np.split(embed_texts(texts, model), [len(clusters), 2 * len(clusters)])
    return {
        kind: ((vectors @ names.T).argmax(axis=1) + 1 == sample["cluster"]).mean()
        for kind, names in zip(("names", "top terms"), name_vectors, strict=True)
    }


if __name__ == "__main__":
    english = [
        name for name in FIELD_SET + FIELD_EXTRA_SET if name[-3:] not in ("_de", "_nl", "_zh")
    ]
    table = pd.DataFrame({name: score_names(name) for name in sys.argv[1:] or english}).T
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())
