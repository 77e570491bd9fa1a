"""Write bundle.zip: the report, the tables and all that is needed to reproduce them."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import pyarrow as pa
from jinja2 import StrictUndefined, Template

from findk.codebook.reader import CODEBOOK_FILENAME
from findk.errors import UserError
from findk.export.columns import make_unique_name
from findk.export.formats import encode_csv, encode_json, encode_parquet, encode_zip
from findk.export.reproduction import build_resolved_config, encode_config
from findk.export.sharing import (
    compute_file_digests,
    encode_bundled_tables,
    get_shared_columns,
    get_shared_id_column,
    has_only_corpus_examples,
    redact_config,
)
from findk.export.summary import build_summary
from findk.ingest.corpus import Corpus
from findk.paths import REQUIREMENTS
from findk.results import Provenance, Results
from findk.serialization import OutputFiles
from findk.settings import WORD_LISTS, IngestSettings, Settings
from findk.statistics.crosstab import Comparisons

README_TEMPLATE = Path(__file__).with_name("templates") / "bundle.md"
CORPUS_FILENAME = "corpus.parquet"


def write_bundle(
    results: Results,
    report_files: list[OutputFiles],
    settings: Settings,
    provenance: Provenance,
    include_corpus: bool,
) -> OutputFiles:
    """Archive `report_files` with the shared tables, config and summary of `results`.

    `include_corpus` is the setting `bundle.include_corpus`, which adds the texts.
    """
    corpus, include_text = results.corpus, settings.report.include_text
    if include_corpus and not include_text:
        raise UserError(
            "bundle.include_corpus asks for the texts, but report.include_text is false, which "
            "keeps them out of everything shared. Change one of the two."
        )
    files = encode_bundled_tables(results, settings)
    config = redact_config(build_resolved_config(results, settings, provenance))
    config["reproduces"]["tables"] = compute_file_digests(files)

    codebook, withheld_codebooks = results.assignments.codebook, {}
    if codebook and include_text and has_only_corpus_examples(codebook, corpus, results.passages):
        files[CODEBOOK_FILENAME] = encode_csv(codebook.to_table())
        config["codebook"] = CODEBOOK_FILENAME
    else:
        withheld_codebooks = _name_withheld_codebooks(settings.codebook_paths, files)
        names = list(withheld_codebooks)
        config["codebook"] = names[0] if len(names) == 1 else names or None
    if include_corpus:
        files[CORPUS_FILENAME], overrides = _encode_corpus(corpus, results.comparisons, settings)
        config |= overrides
        config["reproduces"]["input_sha256"] = compute_file_digests(files)[CORPUS_FILENAME]

    files |= {name: content for part in report_files for name, content in part.contents.items()}
    readme = _render_readme(config, files, withheld_codebooks, settings)
    files |= {
        "config.yaml": encode_config(config),
        "summary.json": encode_json(build_summary(results, provenance, include_text)),
        "requirements.txt": REQUIREMENTS.read_bytes(),
        "README.md": readme.encode() + b"\n",
    }
    lines = (f"{digest}  {name}\n" for name, digest in compute_file_digests(files).items())
    return OutputFiles({"bundle.zip": encode_zip(files | {"SHA256SUMS": "".join(lines).encode()})})


def _name_withheld_codebooks(paths: list[Path], file_names: Collection[str]) -> dict[str, str]:
    """Return the author's file names, by names for the config that collide with no bundled file."""
    names: dict[str, str] = {}
    for path in paths:
        existing_names = [*file_names, *names, CORPUS_FILENAME, "config.yaml", "summary.json"]
        names[make_unique_name(path.name, existing_names, "codebook-")] = path.name
    return names


def _encode_corpus(
    corpus: Corpus, comparisons: Comparisons, settings: Settings
) -> tuple[bytes, dict[str, Any]]:
    """Return `corpus` as Parquet without its private columns, and the settings that read it."""
    columns = get_shared_columns(corpus, comparisons)
    ((id_name, ids),) = get_shared_id_column(corpus, settings).items()
    id_column, text_column = make_unique_name(id_name, columns), make_unique_name("text", columns)
    table = pa.table({id_column: ids, text_column: corpus.texts} | columns)
    return encode_parquet(table), {
        "input": CORPUS_FILENAME,
        "id_column": id_column if id_name == "id" else None,
        "text_column": [text_column],
        "encoding": None,
        "ingest": IngestSettings().model_dump(),
    }


def _render_readme(
    config: dict[str, Any],
    files: dict[str, bytes],
    withheld_codebooks: dict[str, str],
    settings: Settings,
) -> str:
    source = README_TEMPLATE.read_text("utf-8")
    withheld_lists = () if settings.report.include_text else WORD_LISTS
    return Template(source, undefined=StrictUndefined, trim_blocks=True).render(
        config=config,
        files=files,
        withheld={name: len(getattr(settings.clean, name)) for name in withheld_lists},
        codebooks=withheld_codebooks,
    )
