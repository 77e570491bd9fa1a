"""Build summary.json, which completes a set of results."""

from collections import Counter
from typing import Any

import numpy as np

from findk.export.formats import encode_json
from findk.export.reproduction import build_resolved_config, encode_config
from findk.export.terminal import format_summary
from findk.ingest.corpus import Corpus
from findk.results import Provenance, Results
from findk.serialization import OutputFiles
from findk.settings import Settings
from findk.statistics.crosstab import Comparisons


def gather_results(
    results: Results, parts: list[OutputFiles], settings: Settings, provenance: Provenance
) -> OutputFiles:
    """Merge the files of `parts`, and add config.yaml, summary.json and the terminal's message."""
    summary = build_summary(results, provenance)
    contents = {name: content for part in parts for name, content in part.contents.items()}
    contents["config.yaml"] = encode_config(build_resolved_config(results, settings, provenance))
    contents["summary.json"] = encode_json(summary)  # last: its presence marks a complete set
    return OutputFiles(contents, format_summary(results, summary))


def build_summary(
    results: Results, provenance: Provenance, include_text: bool = True
) -> dict[str, Any]:
    """Build the content of summary.json for `results`.

    Without `include_text`, omit whatever may quote the input: file names, cells and headings.
    """
    clustering, k_selection = results.clustering, results.k_selection
    assignments, model = results.assignments, results.model_selection.model
    reasons, language_indices = results.exclusion_reasons, results.language_indices
    language_counts = np.bincount(language_indices[language_indices >= 0]).tolist()
    return {
        "records": len(results.corpus),
        "clustered": int((reasons == "").sum()),
        "documents": len(clustering.labels),
        "unit": results.passages.unit,
        "meaning": results.model_selection.public_name,
        "meaning_revision": model.revision if model else None,
        "final_k": clustering.k,
        "chosen_k": k_selection.chosen_k,
        "verdict": k_selection.verdict,
        "reason": results.descriptions.reason,
        "clear_score": k_selection.clear_score,
        "plateau": k_selection.plateau,
        "coarser": k_selection.coarser_k,
        "finer": k_selection.finer_k,
        "measured_in": results.descriptions.measured_in,
        "silhouette": clustering.sweep_row.silhouette,
        "score": clustering.sweep_row.score,
        "warnings": _collect_warnings(results, include_text),
        "clusters": _summarize_clusters(results),
        "themes": [
            {
                "theme": theme.name,
                "parent": theme.parent,
                "size": size,
                "description": theme.description,
            }
            for theme, size in zip(assignments.themes, assignments.sizes.tolist(), strict=True)
        ],
        "codebook": _summarize_codebook(results) if assignments.codebook else None,
        "set_aside": dict(sorted(Counter(reasons[reasons != ""]).items())),
        "languages": {
            code: count
            for code, count in zip(results.cleaned.languages, language_counts, strict=False)
            if count
        },
        "agreement": _summarize_label_agreement(results.comparisons),
        "input": _summarize_input(results.corpus, include_text),
        "shared_columns": results.comparisons.shared_columns,
        "provenance": provenance.model_dump(),
    }


def _collect_warnings(results: Results, include_text: bool) -> list[str]:
    codebook = results.assignments.codebook
    read_warnings = results.corpus.metadata["warnings"] + (codebook.warnings if codebook else [])
    if read_warnings and not include_text:
        read_warnings = ["Reading the input gave warnings, which are not shared."]
    return [
        *results.descriptions.warnings,
        *read_warnings,
        *results.model_selection.warnings,
        *results.cleaned.warnings,
        *results.term_matrix.list_warnings(),
        *results.assignments.warnings,
    ]


def _summarize_clusters(results: Results) -> list[dict[str, Any]]:
    return [
        {
            "cluster": index + 1,
            "key": cluster.key,
            "name": results.assignments.cluster_names[index],
            "parent": cluster.parent,
            "size": cluster.size,
            "top_terms": cluster.top_terms,
            "stability": float(results.clustering.stability[index]),
            "mixed_bag": bool(results.clustering.incoherent_mask[index]),
        }
        for index, cluster in enumerate(results.descriptions.clusters)
    ]


def _summarize_codebook(results: Results) -> dict[str, Any]:
    assignments = results.assignments
    unassigned_mask = (assignments.main_themes < 0) & (results.exclusion_reasons == "")
    return {
        "listed": len(np.unique(results.passages.record_indices[assignments.manual_mask])),
        "without_theme": int(unassigned_mask.sum()),
        "agreement": assignments.agreement and round(assignments.agreement, 6),
        "candidates": [cluster + 1 for cluster in assignments.candidate_clusters],
        "subjects": [
            {"name": subject.name, "size": subject.size, "top_terms": subject.top_terms}
            for subject in assignments.subjects
        ],
    }


def _summarize_label_agreement(comparisons: Comparisons) -> dict[str, Any] | None:
    crosstab, agreement = comparisons.label_crosstab, comparisons.label_agreement
    if not (crosstab and agreement):
        return None
    return {
        "column": crosstab.column,
        "records": agreement.record_count,
        "ari": round(agreement.ari, 6),
        "ami": round(agreement.ami, 6),
    }


def _summarize_input(corpus: Corpus, include_text: bool) -> dict[str, Any]:
    metadata = corpus.metadata
    if include_text:
        return {key: value for key, value in metadata.items() if key != "warnings"}
    return {
        "name": metadata["name"],
        "records": metadata["records"],
        "format": metadata["format"],
        "description": f"Read {len(corpus):,} records from {metadata['name']}.",
    }
