"""Read the files that are meant to be shared."""

from helpers.pipeline import extract_text


def read_shared_files(project):
    """Return all text in the report, workbook and bundle of `project`, where they exist."""
    paths = [project.results / name for name in ("report.html", "results.xlsx", "bundle.zip")]
    return "\n".join(extract_text(path.name, path.read_bytes()) for path in paths if path.exists())
