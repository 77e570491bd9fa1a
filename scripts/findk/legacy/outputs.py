"""Output directories from releases whose manifest was absent (0.1) or incomplete (0.2)."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from findk.configuration import read_yaml
from findk.errors import UserError
from findk.utils.files import read_json_object

RESULTS_OF_VERSION_0_1 = {
    *("report.html", "summary.json", "config.yaml", "assignments.csv", "clusters.csv"),
    *("silhouette.csv", "centres.csv", "cross_table.csv", "labels.parquet", "corpus.parquet"),
    *("tfidf/matrix.npz", "tfidf/terms.txt", "results.xlsx", "bundle.zip", "new_assignments.csv"),
    *("distances.csv", "term_document/matrix.mtx", "term_document/terms.csv"),
    "term_document/documents.csv",
}


def read_input_digest(directory: Path) -> str | None:
    """Return the input's SHA-256 from the summary in `directory`, if findk wrote one."""
    provenance = read_json_object(directory / "summary.json").get("provenance", {})
    return provenance["input"]["sha256"] if "findk" in provenance else None


def read_include_text(directory: Path) -> bool:
    """Return `report.include_text` from the config in `directory`; true if it has none."""
    with suppress(OSError, UserError, LookupError, TypeError):
        return read_yaml(directory / "config.yaml")["report"]["include_text"] != "false"
    return True


def find_unrecorded_files(directory: Path, names: Iterable[str]) -> set[str]:
    """Return the files that findk wrote in `directory`, which has no manifest.

    They are results of version 0.1, or a saved model that was copied in alone. `names` are
    further files to consider.
    """
    nested_files = (
        path.relative_to(directory).as_posix()
        for name in ("figures", "model", "logs")
        for path in directory.glob(f"{name}/*")
    )
    candidates = {*RESULTS_OF_VERSION_0_1, *nested_files, *names}
    existing = {name for name in candidates if (directory / name).is_file()}
    if read_input_digest(directory):
        return existing
    has_model = "findk" in read_json_object(directory / "model" / "model.json")
    return {name for name in existing if has_model and name.startswith("model/")}
