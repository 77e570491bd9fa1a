"""Format the summary of a run for the terminal."""

import json
import shlex
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc

from findk.results import Results
from findk.statistics.crosstab import Comparisons
from findk.text.segmentation import Passages
from findk.utils.formatting import format_count

MAX_CLUSTERS, MAX_THEMES, MAX_CANDIDATES, MAX_TERMS = 32, 24, 6, 5
NAME_WIDTH = 32
# unit=paragraph is suggested for at most this many documents, of at least this median size.
MAX_LONG_DOCUMENTS, MIN_LONG_DOCUMENT_BYTES = 200, 2500


def format_summary(results: Results, summary: dict[str, Any]) -> str:
    """Format `summary`, the content of summary.json, and suggest settings that suit `results`."""
    exclusions = "; ".join(f"{count:,} {reason}" for reason, count in summary["set_aside"].items())
    lines = [
        summary["input"]["description"],
        f"Clustered {summary['clustered']:,} of {summary['records']:,} records; "
        f"set aside: {exclusions or 'none'}.",
        f"Chosen k = {summary['chosen_k']}, verdict {summary['verdict']}. {summary['reason']}",
    ]
    if summary["final_k"] != summary["chosen_k"]:
        lines.append(f"Reporting on k = {summary['final_k']}, as k_final asks.")
    if summary["codebook"]:
        lines += _format_codebook(summary)
    else:
        lines += map(_format_cluster, summary["clusters"][:MAX_CLUSTERS])
    lines += (f"Warning: {warning}" for warning in summary["warnings"])
    lines += _suggest_unit(results.passages)
    lines += _suggest_report_settings(results.comparisons)
    return "\n".join(lines)


def _format_cluster(cluster: dict[str, Any]) -> str:
    """Format one of `clusters` in summary.json or, without its number, one of `subjects`."""
    number, terms = cluster.get("cluster", ""), ", ".join(cluster["top_terms"][:MAX_TERMS])
    return f"{number:4}  {cluster['size']:8,}  {cluster['name']:{NAME_WIDTH}}  {terms}"


def _format_codebook(summary: dict[str, Any]) -> Iterator[str]:
    codebook, themes = summary["codebook"], summary["themes"]
    yield (
        f"The codebook has {format_count(len(themes), 'theme')}, and lists {codebook['listed']:,} "
        f"of the records. Of the others, {codebook['without_theme']:,} resemble no theme."
    )
    for theme in themes[:MAX_THEMES]:
        yield f"{theme['size']:14,}  {' '.join(theme['theme'].split()):.80}"
    if omitted := themes[MAX_THEMES:]:
        yield f"{'':16}and {len(omitted):,} more, in themes.csv"
    if (agreement := codebook["agreement"]) is not None:
        yield f"Held-out agreement: {agreement:.0%} of its examples come back to their theme."
    if candidates := codebook["candidates"]:
        cluster_count = format_count(len(candidates), "cluster")
        yield f"Candidates for new themes: {cluster_count} that it leaves out."
        for number in candidates[:MAX_CANDIDATES]:
            yield _format_cluster(summary["clusters"][number - 1])
    if subjects := codebook["subjects"]:
        yield "Subjects among the records with no theme:"
        yield from map(_format_cluster, subjects)


def _suggest_unit(passages: Passages) -> Iterator[str]:
    if passages.unit == "text" and len(passages) <= MAX_LONG_DOCUMENTS:
        # In bytes, as a Chinese character carries more than a Latin one.
        sizes = np.asarray(pc.binary_length(passages.texts))
        if np.median(sizes) >= MIN_LONG_DOCUMENT_BYTES:
            yield (
                "These are a few long documents. To find the themes inside them, add "
                "unit=paragraph after --config."
            )


def _suggest_report_settings(comparisons: Comparisons) -> Iterator[str]:
    suggested = {
        "columns": comparisons.suggested_columns,
        "date_column": comparisons.suggested_date_column,
    }
    suggested = {key: value for key, value in suggested.items() if value}
    if suggested and not comparisons.crosstabs:
        option = shlex.quote(f"report={json.dumps(suggested, ensure_ascii=False)}")
        yield "To compare the themes by your columns, and so share those, add this after --config:"
        yield f"  {option}"
