"""Write report.html."""

import pyarrow as pa
import yaml

from findk.export.reproduction import build_resolved_config
from findk.export.sharing import get_shared_id_column, redact_config
from findk.export.summary import build_summary
from findk.report.identity import compute_report_ids
from findk.report.layout import Layout
from findk.report.page import render_page
from findk.report.payload import NO_RECORDS, build_report_data, pack_records, select_records
from findk.report.rerun import describe_downloads
from findk.results import Provenance, Results
from findk.serialization import OutputFiles
from findk.settings import Settings
from findk.statistics.crosstab import Crosstab
from findk.text.cleaning import count_most_frequent
from findk.text.stemming import has_stemmer


def write_report(
    results: Results, layout: Layout, settings: Settings, provenance: Provenance
) -> OutputFiles:
    """Render `results` and the map `layout` as report.html, and plot any themes over time."""
    corpus, term_matrix, assignments = results.corpus, results.term_matrix, results.assignments
    include_text = settings.report.include_text
    summary = build_summary(results, provenance, include_text)
    config = redact_config(build_resolved_config(results, settings, provenance))
    del config["reproduces"]
    ((id_column, ids),) = get_shared_id_column(corpus, settings).items()
    ids = ids.cast(pa.large_string())
    embedded = select_records(results, layout, ids) if include_text else NO_RECORDS
    report_data = build_report_data(results, layout, embedded) | {
        "idColumn": id_column,
        "includeText": include_text,
        "configuredNames": settings.report.names,
        "labelAgreement": summary["agreement"],
        **compute_report_ids(corpus.texts, results.passages.unit, assignments),
        "inputName": summary["input"]["name"],
    }
    if include_text:
        report_data |= describe_downloads(settings, config, corpus.metadata["format"])
    stemmed_languages = list(filter(has_stemmer, summary["languages"]))
    page = render_page(
        report_data,
        pack_records(results, ids, embedded),
        summary=summary,
        settings=config,
        settings_yaml=yaml.safe_dump(config, sort_keys=False, allow_unicode=True),
        row_filter=corpus.metadata["filter"],
        method_description=results.descriptions.method,
        alternative_ks=sorted(filter(None, {summary["coarser"], summary["finer"]})),
        codebook_agreement=assignments.agreement,
        stemmed_languages=stemmed_languages if settings.clean.stem else [],
        term_count=len(term_matrix.terms),
        frequency_limits=term_matrix.frequency_limits,
        passage_count=int(term_matrix.duplicate_counts.sum()),
        quotations=_collect_quotations(results) if include_text else None,
    )
    timeline_files = _write_timeline(results.comparisons.crosstabs, assignments.names)
    return OutputFiles({"report.html": page.encode()} | timeline_files)


def _collect_quotations(results: Results) -> dict[str, list]:
    """Collect what the section on cleaning quotes from the texts."""
    term_matrix = results.term_matrix
    duplicate_mask = term_matrix.expand_to_passages(term_matrix.duplicate_counts) > 1
    duplicates = count_most_frequent(results.passages.texts.filter(duplicate_mask))
    return {
        "repeated": [quotation for quotation in duplicates if quotation.count > 1],
        "placeholders": results.cleaned.placeholders,
        "footers": results.cleaned.footers,
        "too_common": term_matrix.too_common_terms,
    }


def _write_timeline(crosstabs: list[Crosstab], theme_names: list[str]) -> dict[str, bytes]:
    """Plot the one figure that depends on the themes, if one of `crosstabs` is of dates."""
    crosstab = next((crosstab for crosstab in crosstabs if crosstab.period), None)
    if not crosstab:
        return {}
    from findk.report.timeline import draw_timeline  # only a run with dates imports matplotlib

    return {"figures/over_time.svg": draw_timeline(crosstab, theme_names)}
