"""Sentences that explain the verdict, the distance and the method to a reader."""

from findk.cluster.base_space import Space
from findk.cluster.decomposition import MAX_COMPONENTS
from findk.cluster.graph_space import EXTRA_COMPONENTS
from findk.cluster.scoring import MAX_UNPENALIZED_K
from findk.cluster.selection import KSelection, Verdict
from findk.settings import KmeansSettings

# Each continues "The score is highest at k = {k}".
REASON_TEMPLATES: dict[Verdict, str] = {
    "none": ", but these texts group no better than copies of them with the words shuffled, so "
    "the clusters may be an accident.",
    "weak": ", where the texts group better than shuffled copies of them, but below the "
    "{clear_score:.2f} of a clear result: the clusters overlap, or the texts are too few.",
    "clear": ", where the texts group far better than shuffled copies of them, above the "
    "{clear_score:.2f} that a clear result needs.",
}


def explain_verdict(k_selection: KSelection) -> str:
    """Return the reason for the verdict of `k_selection`: `reason` in summary.json."""
    template = "The score is highest at k = {k}" + REASON_TEMPLATES[k_selection.verdict]
    if any(row.k < k_selection.min_k for row in k_selection.sweep):
        template += f" So large a corpus gets at least {k_selection.min_k} unless fewer are clear."
    return template.format(k=k_selection.chosen_k, clear_score=k_selection.clear_score)


def describe_distance(space: Space) -> str:
    """Return a phrase that says how silhouettes are measured in `space`: `measured_in`."""
    if not space.has_knn_graph:
        return "by Euclidean distance, on the TF-IDF rows"
    coordinates = "coordinates of words and meaning" if space.has_embeddings else "LSA coordinates"
    return (
        f"by cosine distance, on {coordinates} smoothed over similar texts "
        "(smoothing raises any silhouette)"
    )


def describe_method(
    space: Space,
    k_selection: KSelection,
    neighbours: int,
    kmeans: KmeansSettings,
    score: str,
    seed: int,
) -> str:
    """Return the methods paragraph on how `space` was clustered and `k_selection` made.

    `neighbours` and `score` are the settings `space.neighbours` and `choose.score`.
    """
    clustering_text = _describe_clustering(space, neighbours, kmeans, seed)
    return f"{clustering_text} {_describe_selection(space, score, k_selection.permutation_count)}"


def _describe_clustering(space: Space, n_neighbors: int, kmeans: KmeansSettings, seed: int) -> str:
    starts = f"{kmeans.starts} k-means++ start{'s' * (kmeans.starts > 1)}, seed {seed}"
    if not space.has_knn_graph:
        suffix = ", finished with Hartigan's moves" if kmeans.hartigan else ""
        return f"For each k, the rows were clustered by Euclidean k-means ({starts}){suffix}."
    features = "TF-IDF rows and sentence embeddings" if space.has_embeddings else "TF-IDF rows"
    text = (
        f"The {features} were reduced to at most {MAX_COMPONENTS} coordinates and averaged over "
        f"each document's nearest neighbours (up to {n_neighbors}). For each k, the consensus of "
        f"spherical k-means runs ({starts}) with about a third more clusters was merged down to k, "
        f"and followed by leave-one-out k-means steps on the {features}."
    )
    if len(space.fitted_indices) == space.document_count:
        return text
    return (
        f"{text} This was done on a random {len(space.fitted_indices):,} documents, and the rest "
        "were placed in the most similar cluster."
    )


def _describe_selection(space: Space, score: str, permutation_count: int) -> str:
    if score == "silhouette":
        criterion = "mean silhouette"
    elif space.has_knn_graph:
        criterion = (
            f"silhouette on the first k + {EXTRA_COMPONENTS} axes, weighted by the clusters' "
            "Gini-Simpson diversity and the gap between the closest two, and reduced above "
            f"k = {MAX_UNPENALIZED_K},"
        )
    else:
        criterion = (
            "silhouette, adjusted for that of word-shuffled text and with clusters weighted by "
            "the root of their size,"
        )
    smoothing = "" if score == "silhouette" else ", after averaging over nearly equal k"
    return (
        f"The k with the highest {criterion} was chosen{smoothing}. Structure was tested against "
        f"{permutation_count} word-shuffled copies of a sample, and by whether its texts' two "
        "halves agree."
    )
