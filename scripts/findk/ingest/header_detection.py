"""Detect the header: below any title rows, and one to three rows deep."""

import re
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from findk.ingest.column_profiles import QUESTION_ENDS, TableProfile
from findk.ingest.column_selection import split_name
from findk.ingest.limits import UnreadableError
from findk.ingest.table import ReadOptions, Row, Table, name_columns, transpose_rows
from findk.utils.formatting import format_count

HEADER_SEARCH_ROWS = 40  # non-empty rows searched for a header
PROFILE_ROWS = 100
QUALTRICS_MARKER = re.compile(r'\{\s*["\']+ImportId')
SURVEYMONKEY_MARKERS = {"Open-Ended Response", "Response"}


@dataclass
class Header:
    """The rows that name a table's columns."""

    start: int = 0  # index of its first row
    end: int = 0  # index of the row after it; 0 if there is no header
    rows: list[Row] = field(default_factory=list)
    score: float = 0  # positive if its cells resemble names more than values
    warnings: list[str] = field(default_factory=list)

    @property
    def names(self) -> Row:
        """The names in the top row; a blank there is an option of the question to its left."""
        names, question = [], ""
        for top_cell, lower_cell in self._pair_rows():
            question = top_cell or question
            names.append(
                top_cell
                or (f"{question} - {lower_cell}" if question and lower_cell else lower_cell)
            )
        while names and not names[-1]:
            names.pop()
        return names

    def _pair_rows(self) -> list[tuple[str, str]]:
        top_row, next_row = [*self.rows, [], []][:2]
        width = max(len(top_row), len(next_row))
        return list(zip(_pad_row(top_row, width), _pad_row(next_row, width), strict=True))

    def build_table(self, columns: list[pa.Array], metadata: dict[str, Any]) -> Table:
        """Build the table of `columns` under this header, adding its position to `metadata`."""
        position = {"header_row": self.start + 1 if self.rows else 0, "header_rows": len(self.rows)}
        table = Table(name_columns(self.names, columns), metadata | position, list(self.warnings))
        for name, (_, next_row) in zip(self.names, self._pair_rows(), strict=False):
            if next_row and name in table.columns:
                table.aliases.setdefault(next_row, name)
        if not self.rows and len(table.columns) == 1:
            table.aliases["text"] = next(iter(table.columns))
        return table.drop_empty_rows()


def build_table_from_rows(rows: list[Row], options: ReadOptions, metadata: dict[str, Any]) -> Table:
    """Detect the header in `rows`, and build the table of the rows below it."""
    header = detect_header(rows, options)
    body = [row for row in rows[header.end :] if any(row)]
    return header.build_table(transpose_rows(body, len(header.names)), metadata)


def detect_header(rows: list[Row], options: ReadOptions, min_score: float = 0.5) -> Header:
    """Detect the header in a table's first `rows`, empty ones included, unless `options` set it.

    If the best candidate scores below `min_score`, the table has no header.
    """
    if 0 in (options.header_row, options.header_rows):
        return Header()
    stripped_rows = (
        [cell.strip() for cell in row] for row in rows[: (options.header_row or 0) + 400]
    )
    indexed_rows = [(i, row) for i, row in enumerate(stripped_rows) if any(row)]
    if options.header_row:
        indexed_rows = [(i, row) for i, row in indexed_rows if i >= options.header_row - 1]
        if not indexed_rows or indexed_rows[0][0] >= options.header_row:
            raise UnreadableError(
                f"ingest.header_row is {options.header_row}, but that row is empty"
            )
    if not indexed_rows:
        return Header()
    row_indices, non_empty_rows = [i for i, _ in indexed_rows], [row for _, row in indexed_rows]
    expected_names = options.named_columns
    first_index, score = (
        (0, 1.0)
        if options.header_row
        else _find_header_start(non_empty_rows, row_indices, expected_names)
    )
    if score < min_score and not options.header_rows:
        warning = (
            f"Row {row_indices[0] + 1} was read as a record. If it names the columns, "
            f"set ingest.header_row to {row_indices[0] + 1}."
        )
        return Header(warnings=[warning] if score >= 0 and min_score < 1 else [])
    depth = options.header_rows or _count_header_rows(
        non_empty_rows[first_index:], row_indices[first_index:], expected_names
    )
    last_index = min(first_index + depth, len(non_empty_rows)) - 1
    header = Header(
        row_indices[first_index],
        row_indices[last_index] + 1,
        non_empty_rows[first_index : last_index + 1],
        score,
    )
    if score < 1 and not options.header_rows:
        header.warnings.append(
            f"Row {header.start + 1} was read as the header. If it is a record, "
            "set ingest.header_row to 0."
        )
    if first_index > 0:
        header.warnings.append(
            f"Skipped {format_count(first_index, 'title row')} above the header "
            f"in row {header.start + 1}."
        )
    return header


def _profile_rows_below(rows: list[Row], row_index: int, expected_names: set[str]) -> TableProfile:
    rows_below = [row for row in rows[row_index + 1 :][:PROFILE_ROWS] if row != rows[row_index]]
    complete_rows = [row for row in rows_below if len(row) >= len(rows[row_index])]
    if 5 * len(complete_rows) > len(rows_below):
        rows_below = complete_rows  # without the fragments that unquoted line breaks leave
    # The first two rows may still belong to the header.
    return TableProfile(rows_below[2:] if len(rows_below) > 8 else rows_below, expected_names)


def _find_header_start(
    rows: list[Row], row_indices: list[int], expected_names: set[str]
) -> tuple[int, float]:
    """Return the index in `rows` of the header's first row, and its score.

    The search stops at the first record, so that a record is never skipped as a title.
    """
    gap_indices = [
        i for i in range(1, len(row_indices[:15])) if row_indices[i] > row_indices[i - 1] + 1
    ]
    if len(gap_indices) > 3:
        gap_indices = []  # the file is double-spaced, so an empty row does not set titles apart
    best_index, best_score, best_name_count = 0, None, 0
    for i, row in enumerate(rows[: min(HEADER_SEARCH_ROWS, max(1, len(rows) - 1))]):
        profile = _profile_rows_below(rows, i, expected_names)
        next_row = rows[i + 1] if i + 1 < len(rows) else [""]
        score, name_count, match_count = (
            profile.score_as_header(row),
            profile.count_known_names(row),
            profile.count_conflicts_and_matches(row)[1],
        )
        if _is_option_row(row, next_row, profile):
            return i, max(score, 1)
        if row[0].startswith(("# ", "//")) or not (profile.is_spanned_by(row) or name_count > 1):
            continue
        follows_gap = i in gap_indices and score >= 1 and name_count >= best_name_count
        is_better = (
            score > 0
            and (name_count > 1 or not match_count)
            and (name_count > best_name_count or follows_gap)
        )
        if best_score is None or is_better:
            best_index, best_score, best_name_count = i, score, name_count
            if score > 0 and (name_count > 1 or _is_question_row(row, next_row, profile)):
                break
        may_be_title = (
            any(i < gap <= 5 for gap in gap_indices) and not match_count and not best_name_count
        )
        if score <= 0 and not may_be_title:
            break
    return best_index, -1 if best_score is None else best_score


def _count_header_rows(rows: list[Row], row_indices: list[int], expected_names: set[str]) -> int:
    """Count the rows of the header that starts at `rows[0]`."""
    for i, row in enumerate(rows[1:3], 2):
        if any(map(QUALTRICS_MARKER.match, row)):
            return i
    if len(rows) < 3:
        return 1
    profile = TableProfile(rows[2:PROFILE_ROWS], expected_names)
    top_row, next_row = rows[:2]
    if next_row == top_row:
        return 1
    if _is_option_row(top_row, next_row, profile) or _is_question_row(top_row, next_row, profile):
        return 2
    conflict_count, match_count = profile.count_conflicts_and_matches(next_row)
    if conflict_count > 1 and not match_count and len(rows) > 5:
        raise UnreadableError(
            f"row {row_indices[1] + 1} has words where the rows below it have numbers or dates, "
            "so it may be part of the header. Set ingest.header_rows to 2 if it is, "
            "or to 1 if not"
        )
    return 1


def _is_option_row(top_row: Row, next_row: Row, profile: TableProfile) -> bool:
    """Whether `next_row` is SurveyMonkey's: blank under the id, options under questions."""
    if (
        not top_row[0]
        or next_row[0]
        or sum(map(bool, top_row)) < 2
        or profile.count_conflicts_and_matches(top_row)[1]
    ):
        return False
    if SURVEYMONKEY_MARKERS & set(next_row):
        return True
    fills_gap = any(
        cell and not name
        for name, cell in zip(_pad_row(top_row, len(next_row)), next_row, strict=False)
    )
    return (
        fills_gap
        and profile.count_conflicts_and_matches(top_row[:1])[0] > 0
        and not profile.count_conflicts_and_matches(next_row)[1]
    )


def _is_question_row(top_row: Row, next_row: Row, profile: TableProfile) -> bool:
    """Whether `next_row` is Qualtrics': "Start Date" under StartDate, a question under Q1."""
    conflict_count, match_count = profile.count_conflicts_and_matches(next_row)
    pairs = [(name, cell) for name, cell in zip(top_row, next_row, strict=False) if name and cell]
    repeats_name = any(split_name(name) == split_name(cell) for name, cell in pairs)
    has_question = any(cell.endswith(QUESTION_ENDS) for _, cell in pairs)
    coded_questions = [cell for name, cell in pairs if re.fullmatch(r"[QV]\d+\w*", name)]
    if conflict_count:
        return conflict_count > 2 * match_count and (
            repeats_name or (has_question and conflict_count > 1) or bool(coded_questions)
        )
    are_all_questions = len(coded_questions) > 1 and all(
        cell.endswith(QUESTION_ENDS) for cell in coded_questions
    )
    return not match_count and are_all_questions


def _pad_row(row: Row, width: int) -> Row:
    return row + [""] * (width - len(row))
