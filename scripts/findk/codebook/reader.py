"""Read and merge the user's codebooks: themes, their parents and their example texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from findk.codebook.matching import hash_texts
from findk.describe.naming import THEME_SEPARATOR, get_name_key, normalize_name
from findk.errors import UserError
from findk.ingest import table as ingest_table
from findk.ingest.directory import InputSource
from findk.ingest.limits import UnreadableError
from findk.ingest.readers.dispatch import read_table
from findk.ingest.table import ReadOptions, Table, strip_protective_apostrophes
from findk.legacy.codebooks import is_legacy_parent
from findk.settings import MAX_K
from findk.utils.formatting import format_count, format_truncated_list
from findk.utils.strings import to_string_array

if TYPE_CHECKING:
    import pandas as pd

CODEBOOK_FILENAME = "codebook.csv"  # wherever findk writes one
COLUMNS = ("theme", "text", "parent")
WORKBOOK_SHEET = "assignments"  # of findk's workbook, whose unread sheets need no warning


@dataclass(frozen=True)
class Codebook:
    """Themes, and the texts that are examples of them."""

    themes: list[str]  # in alphabetical order
    parents: list[str]  # one for each theme, or ""
    texts: pa.Array  # the examples, in the file's order, once for each theme of their row
    theme_indices: np.ndarray  # one for each example
    warnings: list[str]  # these may quote the file
    renames: dict[str, str] = field(default_factory=dict)  # of earlier files' themes, by name key

    def to_table(self) -> pa.Table:
        """Return a table that reads back as this codebook."""
        indices = np.r_[np.arange(len(self.themes)), self.theme_indices]
        return pa.table(
            {
                "theme": to_string_array(self.themes).take(indices),
                "parent": to_string_array(self.parents).take(indices),
                "text": pa.concat_arrays([to_string_array([""] * len(self.themes)), self.texts]),
            }
        )


def read_codebook(source: InputSource) -> Codebook:
    """Read the codebook in `source`, which may have any input format. Errors name the file."""
    try:
        return _parse_table(_read_raw_table(lambda: read_table(source, ReadOptions(COLUMNS))))
    except UserError as error:
        message = str(error).replace("codebook", f"codebook {source.path.name!r}", 1)
        raise UserError(message) from None


def read_codebook_frame(frame: "pd.DataFrame") -> Codebook:
    """Read the codebook in `frame`, which has the same columns as a file."""
    from findk.ingest.readers.dataframe import read_dataframe  # deferred: it imports pandas

    return _parse_table(_read_raw_table(lambda: read_dataframe(frame)))


def _read_raw_table(read: Callable[[], Table]) -> Table:
    """Call `read`, and reword the readers' errors, which are about `input`, for `codebook`."""
    try:
        return read()
    except UnreadableError as error:
        reason = re.sub("([Ss]et) input", r"\1 codebook", str(error))
        reason = reason.replace("your texts", "your themes")
        raise UserError(f"Cannot read the codebook: {reason}.") from error


def _parse_table(table: Table) -> Codebook:
    # The exact name takes precedence over one that differs in case.
    columns = {ingest_table.normalize_name(name): cells for name, cells in table.columns.items()}
    columns |= table.columns
    if "theme" not in columns:
        suffix = f", only {format_truncated_list(list(table.columns), 20)}" if columns else ""
        raise UserError(
            f"The codebook has no column named 'theme'{suffix}. "
            "Give it a first row of column names: theme, and optionally text and parent."
        )
    blank_column = to_string_array([""] * len(table))
    theme_cells, texts, parent_cells, replaces_cells = (
        strip_protective_apostrophes(columns.get(name, blank_column))
        for name in (*COLUMNS, "replaces")
    )
    themes_by_row = [_split_names(cell) for cell in theme_cells.to_pylist()]
    row_indices = np.repeat(np.arange(len(themes_by_row)), list(map(len, themes_by_row)))
    themes, theme_indices = _factorize_names([theme for row in themes_by_row for theme in row])
    _validate_theme_count(len(themes))
    listed_parents = [
        parent
        for row, cell in zip(themes_by_row, parent_cells.to_pylist(), strict=True)
        for parent in _parse_parents(cell, len(row))
    ]
    row_numbers = row_indices + (table.metadata.get("header_row") or 0) + 1
    default_keys = _find_default_parents(columns, parent_cells.to_pylist())
    parents = _resolve_parents(themes, theme_indices, listed_parents, row_numbers, default_keys)
    warnings = _collect_warnings(table, columns, themes_by_row, len(themes))
    renames = {
        get_name_key(old_name): row[0]
        for row, cell in zip(themes_by_row, replaces_cells.to_pylist(), strict=True)
        if row and cell
        for old_name in _split_names(cell)
    }
    texts = texts.take(row_indices)
    has_text = np.array([bool(text.strip()) for text in texts.to_pylist()])
    return Codebook(
        themes, parents, texts.filter(has_text), theme_indices[has_text], warnings, renames
    )


def _validate_theme_count(theme_count: int) -> None:
    if not theme_count:
        raise UserError("The codebook's column 'theme' is empty. Name a theme in it.")
    if theme_count > MAX_K:
        raise UserError(
            f"The codebook has {theme_count:,} themes, past the limit of {MAX_K:,}. Check that "
            "its column 'theme' holds the names of themes."
        )


def _collect_warnings(
    table: Table, columns: dict[str, pa.Array], themes_by_row: list[list[str]], theme_count: int
) -> list[str]:
    warnings = [] if table.metadata.get("sheet") == WORKBOOK_SHEET else list(table.warnings)
    if "text" not in columns and sum(map(len, themes_by_row)) > theme_count:
        warnings.append("It has no column named 'text', so only the themes' names count.")
    if "themes" in columns:
        rows = zip(themes_by_row, columns["themes"].to_pylist(), strict=True)
        if row_count := sum(0 < len(row) < len(_split_names(cell)) for row, cell in rows):
            warnings.append(
                "Only its column 'theme' counts, and 'themes' has more in "
                f"{format_count(row_count, 'row')}. To keep them, write them in 'theme', joined "
                f"by {THEME_SEPARATOR!r}, or correct passages.csv."
            )
    return [f"The codebook: {warning}" for warning in warnings]


def merge_codebooks(earlier: Codebook, later: Codebook) -> Codebook:
    """Return `earlier` as corrected by `later`, whose examples, names and parents take precedence.

    A theme of `earlier` is dropped if `later` moves all its examples elsewhere.
    """
    keep_mask = ~np.isin(hash_texts(earlier.texts), hash_texts(later.texts))
    remaining_indices = earlier.theme_indices[keep_mask]
    emptied = set(earlier.theme_indices.tolist()) - set(remaining_indices.tolist())
    earlier_names = [later.renames.get(get_name_key(name), name) for name in earlier.themes]
    spellings, parents = dict[str, str](), dict[str, str]()
    for index, name in enumerate(earlier_names):
        if get_name_key(earlier.themes[index]) not in later.renames:
            parents[get_name_key(name)] = earlier.parents[index]
        if index not in emptied:
            spellings[get_name_key(name)] = name
    for name, parent in zip(later.themes, later.parents, strict=True):
        spellings[key := get_name_key(name)] = name
        parents[key] = parent or parents.get(key, "")
    keys = sorted(spellings)
    index_by_key = {key: index for index, key in enumerate(keys)}
    earlier_indices, later_indices = (
        np.array([index_by_key.get(get_name_key(name), -1) for name in names])
        for names in (earlier_names, later.themes)
    )
    parent_names, parent_indices = _factorize_names([parents[key] for key in keys])
    return Codebook(
        [spellings[key] for key in keys],
        [parent_names[index] for index in parent_indices],
        pa.concat_arrays([earlier.texts.filter(keep_mask), later.texts]),
        np.r_[earlier_indices[remaining_indices], later_indices[later.theme_indices]],
        earlier.warnings + later.warnings,
    )


def _split_names(cell: str) -> list[str]:
    return [name for part in normalize_name(cell).split(THEME_SEPARATOR) if (name := part.strip())]


def _parse_parents(cell: str, theme_count: int) -> list[str]:
    """A row of several themes needs as many parents: a single one may be stale after an edit."""
    parents = _split_names(cell) if theme_count > 1 else [normalize_name(cell)]
    return parents if len(parents) == theme_count else [""] * theme_count


def _factorize_names(names: list[str]) -> tuple[list[str], np.ndarray]:
    """Return the distinct `names` in their most frequent spellings, and each name's index."""
    counts, spellings = Counter(names), dict[str, str]()
    for name in sorted(counts, key=lambda name: (get_name_key(name), -counts[name], name)):
        spellings.setdefault(get_name_key(name), name)
    index_by_key = {key: index for index, key in enumerate(spellings)}
    index_by_name = {name: index_by_key[get_name_key(name)] for name in counts}
    return list(spellings.values()), np.array([index_by_name[name] for name in names], int)


def _find_default_parents(columns: dict[str, pa.Array], parent_cells: list[str]) -> set[str]:
    """Return the name keys of the parents that findk wrote, if `columns` are one of its tables.

    In a table of records, these are each cluster's most frequent parent.
    """
    if "top_terms" in columns:  # one row for each theme
        return set(map(get_name_key, parent_cells))
    if "cluster" not in columns:
        return set()
    counts = Counter(zip(columns["cluster"].to_pylist(), parent_cells, strict=True))
    parent_by_cluster = dict(sorted(counts, key=counts.__getitem__))
    return set(map(get_name_key, parent_by_cluster.values()))


def _resolve_parents(
    themes: list[str],
    theme_indices: np.ndarray,
    listed_parents: list[str],
    row_numbers: np.ndarray,
    default_keys: set[str],
) -> list[str]:
    """Return one parent for each of `themes`. The arrays have an item for each of `listed_parents`.

    Merging and moving leave stale default parents, which `default_keys` identifies, so those never
    conflict. Custom parents do.
    """
    names, name_indices = _factorize_names(listed_parents)
    rows_by_theme: list[dict[str, list[int]]] = [defaultdict(list) for _ in themes]
    entries = zip(theme_indices.tolist(), name_indices.tolist(), row_numbers.tolist(), strict=True)
    for theme_index, name_index, row_number in entries:
        if names[name_index]:
            rows_by_theme[theme_index][names[name_index]].append(row_number)
    resolved = []
    for theme, rows_by_parent in zip(themes, rows_by_theme, strict=True):
        parents = sorted(rows_by_parent, key=lambda parent: (-len(rows_by_parent[parent]), parent))
        custom_parents = [
            name
            for name in parents
            if get_name_key(name) not in default_keys and not is_legacy_parent(name)
        ]
        if len(custom_parents) > 1:
            conflicts = [
                f"{parent!r} ({format_count(len(rows_by_parent[parent]), 'row')}: "
                f"{format_truncated_list(rows_by_parent[parent], 3)})"
                for parent in custom_parents[:4]
            ]
            raise UserError(
                f"The codebook puts the theme {theme!r} under more than one parent: "
                f"{' and '.join(conflicts)}. Give those rows the same parent, or empty the wrong "
                "cells: a theme's parent need be in only one of its rows."
            )
        resolved.append([*custom_parents, *parents, ""][0])
    return resolved
