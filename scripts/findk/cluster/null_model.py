"""A permutation test: what the method scores on the corpus with its tokens randomly permuted."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from findk.cluster.base_space import DocumentFeatures, take_embeddings
from findk.cluster.decomposition import compute_term_points, project_documents
from findk.cluster.scoring import adjust_for_chance
from findk.cluster.spaces import build_space_from_features, compute_document_embeddings
from findk.cluster.split_half import has_embedding_agreement, has_token_agreement
from findk.embedding.encoder import Embeddings
from findk.serialization import Serializable
from findk.settings import KmeansSettings, SpaceSettings
from findk.text.cleaning import CleanedCorpus
from findk.text.tfidf import DocumentTermMatrix, apply_tfidf, compute_idf
from findk.utils.linalg import center_and_normalize
from findk.utils.sampling import shuffle_by_hash

K_GRID = (2, 4, 8, 16, 32)
SINGLE_INIT = KmeansSettings(starts=1)
SAMPLE_SIZES = {"neighbours": 8000, "none": 1000}  # by `space.method`
SAMPLE_SIZE_WITH_EMBEDDINGS = 1000
SPLIT_HALF_SAMPLE_SIZE = 1000
MAX_SAMPLE_ENTRIES = 60_000  # long documents show their structure in a smaller sample
MIN_SAMPLE_SIZE = 200  # overrides MAX_SAMPLE_ENTRIES
MIN_PERMUTATIONS, MAX_PERMUTATIONS = 3, 8
# The observed text must exceed its permutations by MIN_MARGIN plus three standard deviations. A few
# permutations can agree by chance, so the deviation is at least that seen among many of them:
# about NOISE_SCALE / sqrt(documents).
MIN_MARGIN = 0.04
NOISE_SCALE = 0.6


@dataclass(frozen=True)
class NullBaseline(Serializable):
    """The metrics that are expected without topics, and whether the corpus has any."""

    permutation_count: int
    k_grid: list[int]  # the values of k at which the permutations were clustered
    mean_metrics: dict[str, list[float]]  # over the permutations, at each of `k_grid`
    has_structure: bool  # whether the observed texts passed a permutation test

    def interpolate_metric(self, name: str, k: int) -> float:
        """Return the expected value of the metric `name` at `k`, interpolated on log k."""
        return np.interp(np.log(k), np.log(self.k_grid), self.mean_metrics[name])


def estimate_null_baseline(
    cleaned: CleanedCorpus,
    term_matrix: DocumentTermMatrix,
    embeddings: Embeddings | None,
    space: SpaceSettings,
    seed: int,
) -> NullBaseline:
    """Estimate the null baseline of `term_matrix` under the `space` settings.

    The corpus has structure if it passes any of three tests: the split-half test on `embeddings`,
    that on the tokens of `cleaned`, or the comparison of its separation with its permutations'.
    """
    document_embeddings = compute_document_embeddings(term_matrix, embeddings)
    baseline = _run_permutation_test(term_matrix, document_embeddings, space, seed)
    indices, _ = _sample_documents(term_matrix, SPLIT_HALF_SAMPLE_SIZE, seed)
    tokens = cleaned.tokens.take_texts(term_matrix.first_passage_indices[indices])
    embeddings_agree = embeddings is not None and has_embedding_agreement(
        embeddings.half_vectors, seed
    )
    if embeddings_agree or has_token_agreement(tokens, seed):
        return replace(baseline, has_structure=True)
    if space.method == "neighbours" and embeddings is None:
        return baseline
    # The comparison is valid only in the graph space without embeddings: unsmoothed rows differ
    # too little from their permutations.
    graph_settings = space.model_copy(update={"method": "neighbours"})
    graph_baseline = _run_permutation_test(term_matrix, None, graph_settings, seed)
    return replace(baseline, has_structure=graph_baseline.has_structure)


def permute_tokens(counts: sp.csr_matrix, seed: int) -> sp.csr_matrix:
    """Permute the tokens of `counts` among the documents, preserving row and column sums."""
    tokens = np.random.default_rng(seed).permutation(np.repeat(counts.indices, counts.data))
    indptr = np.concatenate([[0], counts.data.cumsum()])[counts.indptr]
    permuted = sp.csr_matrix((np.ones(len(tokens), np.int32), tokens, indptr), counts.shape)
    permuted.sum_duplicates()
    return permuted


def _sample_documents(
    term_matrix: DocumentTermMatrix, limit: int, seed: int
) -> tuple[np.ndarray, sp.csr_matrix]:
    """Return a sample's indices and counts, without the terms that only one document in it has."""
    indices = shuffle_by_hash(term_matrix.content_hashes, limit, seed)
    cumulative_entries = np.diff(term_matrix.counts.indptr)[indices].cumsum()
    indices = indices[: max((cumulative_entries <= MAX_SAMPLE_ENTRIES).sum(), MIN_SAMPLE_SIZE)]
    counts = term_matrix.counts[indices]
    document_frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    counts = counts[:, document_frequencies >= min(document_frequencies.max(), 2)]
    nonempty_mask = np.diff(counts.indptr) > 0
    if nonempty_mask.sum() > 1:
        return indices[nonempty_mask], counts[nonempty_mask]
    return indices, counts


def _run_permutation_test(
    term_matrix: DocumentTermMatrix,
    embeddings: np.ndarray | None,
    settings: SpaceSettings,
    seed: int,
) -> NullBaseline:
    """Cluster permutations of a sample at a few values of k, and compare the sample with them."""
    limit = SAMPLE_SIZES[settings.method] if embeddings is None else SAMPLE_SIZE_WITH_EMBEDDINGS
    indices, observed_counts = _sample_documents(term_matrix, limit, seed)
    sample_size, hashes = len(indices), term_matrix.content_hashes[indices]
    embeddings = take_embeddings(embeddings, indices)
    k_grid = [k for k in K_GRID if k <= max(sample_size / 5, 2)]
    budget = MAX_SAMPLE_ENTRIES // max(observed_counts.nnz, 1) if embeddings is None else 0
    permutation_count = int(np.clip(budget, MIN_PERMUTATIONS, MAX_PERMUTATIONS))

    def weight_counts(counts: sp.csr_matrix) -> sp.csr_matrix:
        return apply_tfidf(counts, compute_idf(counts, "raw"), term_matrix.settings.weighting)

    def evaluate_counts(counts: sp.csr_matrix) -> dict[str, list[float]]:
        """Cluster `counts`, and return each metric's values over `k_grid`."""
        tfidf_matrix, proxies = weight_counts(counts), None
        if embeddings is not None:
            # Embedding each permutation would be too slow, so a term is represented by the mean
            # embedding of the documents that contain it.
            centered = center_and_normalize(embeddings)
            term_points = compute_term_points(weight_counts(observed_counts), centered)
            proxies = project_documents(tfidf_matrix, term_points).astype(np.float32)
        features = DocumentFeatures(tfidf_matrix, proxies, hashes, np.ones(sample_size))
        space = build_space_from_features(features, settings, seed)
        labelings = [space.fit_predict(k, seed, SINGLE_INIT) for k in k_grid]
        rows = [evaluation.to_metrics() for evaluation in space.evaluate_labelings(labelings)]
        return {name: [row[name] for row in rows] for name in rows[0]}

    trials = [
        evaluate_counts(permute_tokens(observed_counts, seed + 1 + index))
        for index in range(permutation_count)
    ]
    null_metrics = {name: np.array([trial[name] for trial in trials]) for name in trials[0]}
    mean_metrics = {name: values.mean(axis=0).tolist() for name, values in null_metrics.items()}
    if embeddings is not None:  # the proxy embeddings would favor the observed texts
        return NullBaseline(permutation_count, k_grid, mean_metrics, has_structure=False)
    expected = np.array(mean_metrics["separation"])
    observed = np.array(evaluate_counts(observed_counts)["separation"])
    margin = adjust_for_chance(observed, expected).mean()
    deviation = adjust_for_chance(null_metrics["separation"], expected).mean(axis=1).std(ddof=1)
    threshold = MIN_MARGIN + 3 * max(deviation, NOISE_SCALE / sample_size**0.5)
    return NullBaseline(permutation_count, k_grid, mean_metrics, bool(margin > threshold))
