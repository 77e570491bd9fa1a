"""findk from Python: the pipeline's own stages, in memory."""

import hashlib
import html
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from findk.cluster.assessment import assess_clustering
from findk.cluster.base_space import Space
from findk.cluster.kmeans import fit_kmeans
from findk.cluster.null_model import estimate_null_baseline
from findk.cluster.selection import select_k
from findk.cluster.spaces import build_space
from findk.codebook.assignment import assign_themes
from findk.codebook.reader import CODEBOOK_FILENAME, Codebook, read_codebook, read_codebook_frame
from findk.configuration import resolve_settings
from findk.describe.descriptions import describe_clusters
from findk.describe.llm_naming import apply_llm_names
from findk.embedding.encoder import Embeddings, embed_passages
from findk.embedding.model_selection import select_embedding_model
from findk.errors import UserError
from findk.export import tables
from findk.export.formats import encode_csv
from findk.export.matrices import write_data
from findk.export.new_assignments import build_new_assignments_table, get_preferred_columns
from findk.export.summary import build_summary, gather_results
from findk.export.terminal import format_summary
from findk.ingest.corpus import Corpus, read_data
from findk.model.persistence import SavedModel, build_model, load_model, serialize_model
from findk.results import Provenance, Results
from findk.serialization import OutputFiles
from findk.settings import ReadSettings, Settings
from findk.statistics.crosstab import compare_columns
from findk.text.cleaning import clean_passages
from findk.text.segmentation import split_corpus
from findk.utils.parallel import count_cpus
from findk.workflow.fingerprints import find_input, get_versions
from findk.workflow.manifest import OutputDirectory, ResultSet
from findk.workflow.stages import build_term_matrix

Texts: TypeAlias = pd.DataFrame | pd.Series | Sequence[str]


def fit(data: Texts, **options: Any) -> "Result":
    """Cluster `data`: a table, a Series or a list of texts.

    `options` are any of the pipeline's settings except `input`, `output` and `new_input`. A section
    is a dict, and `codebook` is a path, a DataFrame or a list of them.
    """
    codebook: Any = options.get("codebook")
    codebook_sources = list(codebook) if isinstance(codebook, list | tuple) else [codebook]
    has_frames = any(isinstance(source, pd.DataFrame) for source in codebook_sources)
    settings = resolve_settings([options | {"codebook": None} if has_frames else options])
    for name in ("input", "output", "new_input"):
        if name in options:
            raise UserError(
                f"findk.fit takes no {name}: pass the texts themselves, and use the result's "
                "save and assign."
            )
    corpus = read_data(data, settings.read_settings)
    codebooks = [
        read_codebook_frame(source)
        if isinstance(source, pd.DataFrame)
        else read_codebook(find_input(Path(source).expanduser(), Path(settings.output), "codebook"))
        for source in (codebook_sources if has_frames else settings.codebook_paths)
    ]
    # Single-threaded BLAS, as in the pipeline's jobs, gives identical numbers.
    with threadpool_limits(1, "blas"):
        results, space, embeddings = _run_stages(corpus, settings, codebooks, count_cpus())
    return Result(settings, results, space, embeddings, _get_record_index(data, corpus))


def load(output_directory: str | os.PathLike[str] = "results", meaning: str = "auto") -> "Model":
    """Open the model that a run or `Result.save` left in `output_directory`.

    `meaning` names a copy of its embedding model, if that has moved.
    """
    model_directory = Path(output_directory).expanduser() / "model"
    if not model_directory.is_dir():
        raise UserError(
            f"There is no saved model in {str(output_directory)!r}. Give the output directory "
            "of a run, which holds model/."
        )
    return Model(load_model(model_directory).with_embedding_source(str(meaning)))


def _run_stages(
    corpus: Corpus, settings: Settings, codebooks: list[Codebook], threads: int
) -> tuple[Results, Space, Embeddings | None]:
    seed, kmeans, report = settings.seed, settings.kmeans, settings.report
    markup, boilerplate = settings.clean.markup, settings.clean.boilerplate
    passages = split_corpus(corpus, settings.unit, settings.language, markup, boilerplate, threads)
    model_selection = select_embedding_model(passages, settings.meaning, settings.space.method)
    with ThreadPoolExecutor(threads, initializer=threadpool_limits, initargs=(1, "openmp")) as pool:
        embeddings_future = pool.submit(embed_passages, passages, model_selection, threads)
        cleaned = clean_passages(passages, settings.clean)  # one process: forking is unsafe here
        term_matrix = build_term_matrix(cleaned, model_selection, settings.tfidf)
        embeddings = embeddings_future.result()
        baseline_future = pool.submit(
            estimate_null_baseline, cleaned, term_matrix, embeddings, settings.space, seed
        )
        space = build_space(term_matrix, embeddings, settings.space, seed, threads)
        kmeans_results = list(
            pool.map(lambda k: fit_kmeans(space, k, kmeans, seed), settings.fitted_k_values)
        )
    null_baseline = baseline_future.result()
    candidates = [result for result in kmeans_results if result.k in settings.k_range]
    k_selection = select_k(space, candidates, null_baseline, settings.choose.score, threads)
    clustering = assess_clustering(
        term_matrix,
        space,
        kmeans_results,
        null_baseline,
        k_selection,
        settings.k_final,
        settings.choose,
        kmeans,
        seed,
        threads,
    )
    descriptions = describe_clusters(
        passages,
        model_selection,
        embeddings,
        cleaned,
        term_matrix,
        space,
        k_selection,
        clustering,
        settings.describe,
        settings.space,
        kmeans,
        settings.choose.score,
        seed,
        report.include_text,
    )
    if settings.describe.llm or settings.describe.llm_replies:
        descriptions = apply_llm_names(
            passages, descriptions, settings.describe, report.include_text
        )
    assignments = assign_themes(
        corpus,
        passages,
        model_selection,
        embeddings,
        cleaned,
        term_matrix,
        space,
        clustering,
        descriptions,
        codebooks,
        settings.describe,
        report.names,
        settings.space,
        seed,
        threads,
    )
    comparisons = compare_columns(
        corpus,
        term_matrix,
        clustering,
        assignments,
        settings.label_column,
        report.columns,
        report.date_column,
    )
    results = Results(
        corpus,
        passages,
        model_selection,
        cleaned,
        term_matrix,
        k_selection,
        clustering,
        descriptions,
        assignments,
        comparisons,
    )
    return results, space, embeddings


def _get_record_index(data: Texts, corpus: Corpus) -> pd.Index:
    if isinstance(data, pd.DataFrame | pd.Series):
        return data.index[corpus.row_indices]
    return pd.RangeIndex(len(data))[corpus.row_indices]


def _to_frame(table: pa.Table) -> pd.DataFrame:
    """Cluster numbers stay integers where some are missing."""
    return table.to_pandas(
        types_mapper=lambda dtype: pd.Int64Dtype() if pa.types.is_integer(dtype) else None
    )


@dataclass(frozen=True, repr=False)
class Model:
    """Fitted themes, to which new texts can be assigned."""

    saved_model: SavedModel

    def assign(self, data: Texts) -> pd.DataFrame:
        """Return the themes and clusters of `data` on its index, without refitting."""
        corpus = read_data(data, ReadSettings(), get_preferred_columns(self.saved_model))
        table = build_new_assignments_table(self.saved_model, corpus)
        return _to_frame(table).set_axis(_get_record_index(data, corpus))


@dataclass(frozen=True, repr=False)
class Result:
    """The result of `fit`. Its tables are the pipeline's, which docs/results.md describes."""

    settings: Settings
    results: Results
    space: Space
    embeddings: Embeddings | None
    index: pd.Index

    @cached_property
    def assignments(self) -> pd.DataFrame:
        return _to_frame(tables.build_assignments_table(self.results)).set_axis(self.index)

    @cached_property
    def passages(self) -> pd.DataFrame:
        return _to_frame(tables.build_passages_table(self.results, {"id": self.results.corpus.ids}))

    @cached_property
    def themes(self) -> pd.DataFrame:
        return _to_frame(self._overview_tables["themes"])

    @cached_property
    def clusters(self) -> pd.DataFrame:
        return _to_frame(self._overview_tables["clusters"])

    @cached_property
    def silhouettes(self) -> pd.DataFrame:
        return _to_frame(self._overview_tables["silhouette"])

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return _to_frame(self._overview_tables["comparisons"])

    @cached_property
    def to_code(self) -> pd.DataFrame:
        return _to_frame(tables.build_to_code_table(self.results))

    @cached_property
    def summary(self) -> dict[str, Any]:
        return build_summary(self.results, self._provenance)

    def assign(self, data: Texts) -> pd.DataFrame:
        """Return the themes and clusters of `data` on its index, without refitting."""
        return Model(self._saved_model).assign(data)

    def save(self, output: str | os.PathLike[str] = "results") -> None:
        """Write the report, the tables and the model into `output`, as the pipeline does."""
        files, input_paths = self._build_files(), self.settings.codebook_paths
        directory = OutputDirectory(Path(output).expanduser())
        directory.check_conflicts(files, input_paths)
        directory.check_text_sharing(self.settings.report)
        input_digest, include_text = (
            self._provenance.input["sha256"],
            self.settings.report.include_text,
        )
        with directory.lock_for_run():
            result_set = ResultSet(input_digest, include_text, input_paths=input_paths)
            if backup_message := directory.publish_files(files, "python", result_set):
                print(backup_message)

    def __repr__(self) -> str:
        return format_summary(self.results, self.summary)

    def _repr_html_(self) -> str:
        summary = self.summary
        verdict = f"k = {summary['final_k']}, verdict {summary['verdict']}. {summary['reason']}"
        lines = (f"<p>{html.escape(line)}</p>" for line in (verdict, *summary["warnings"]))
        table = self.themes.to_html(index=False, float_format="{:.0%}".format)
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(lines)}{table}</div>'

    def _build_files(self) -> dict[str, bytes]:
        # Deferred, so that `fit` alone does not load matplotlib.
        from findk.report.figures import draw_figures
        from findk.report.html import write_report
        from findk.report.layout import compute_layout

        results, provenance = self.results, self._provenance
        settings, clustering = (
            self.settings.to_shareable(provenance.input["name"]),
            results.clustering,
        )
        parts = [
            write_data(results.corpus, results.term_matrix, clustering),
            tables.write_tables(results, count_cpus()),
            serialize_model(self._saved_model),
        ]
        if (codebook := results.assignments.codebook) and not settings.codebook:  # a DataFrame
            settings = settings.model_copy(update={"codebook": CODEBOOK_FILENAME})
            parts.append(OutputFiles({CODEBOOK_FILENAME: encode_csv(codebook.to_table())}))
        layout, names = compute_layout(self.space, clustering, settings.seed), settings.report.names
        parts += [
            draw_figures(results.k_selection, clustering, results.descriptions, layout, names),
            write_report(results, layout, settings, provenance),
        ]
        return gather_results(results, parts, settings, provenance).contents

    @cached_property
    def _overview_tables(self) -> dict[str, pa.Table]:
        return tables.build_overview_tables(self.results)

    @cached_property
    def _saved_model(self) -> SavedModel:
        results = self.results
        return build_model(
            results.corpus,
            results.passages,
            results.model_selection,
            self.embeddings,
            results.cleaned,
            results.term_matrix,
            self.space,
            results.clustering,
            results.assignments,
        )

    @cached_property
    def _provenance(self) -> Provenance:
        digest = hashlib.sha256("\0".join(self.results.corpus.texts.to_pylist()).encode())
        return Provenance(
            **get_versions(), input={"name": "texts.csv", "sha256": digest.hexdigest()}
        )
