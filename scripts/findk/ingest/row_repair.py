"""Repair rows split by an unquoted separator or line break, or merged by a stray quote."""

from itertools import pairwise
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc

from findk.ingest.column_profiles import TableProfile, infer_cell_type, mask_digits
from findk.ingest.column_selection import compute_prose_score, count_words
from findk.ingest.table import SAMPLE_ROWS, Row, may_contain_byte
from findk.utils.formatting import format_count, format_truncated_list
from findk.utils.strings import to_string_array

PROSE_SEPARATORS = (",", ";")  # followed by a space, these may be punctuation


def repair_rows(rows: dict[int, Row], width: int, separator: str) -> list[str]:
    """Rejoin texts split at an unquoted `separator` or line break, and return warnings.

    `rows` is keyed by row number and modified in place. `width` is the table's column count.
    """
    trailing_count = sum(
        row[width:] == [""] for row in rows.values()
    )  # a separator after the last cell
    has_trailing_separator = trailing_count > sum(
        len(row) == width and row[-1] != "" for row in rows.values()
    )
    multiline_numbers = _join_broken_rows(rows, width + has_trailing_separator, separator)
    short_numbers = [number for number, row in rows.items() if len(row) < width]
    for row in (row for row in rows.values() if len(row) > width):
        split_count = sum(cell.startswith(" ") and not cell.isspace() for cell in row[1:])
        while len(row) > width and not row[-1].strip():
            # After a split text, an empty last cell belongs to the last column.
            if split_count == len(row) - width and not row[-1]:
                break
            row.pop()
    long_numbers = [number for number, row in rows.items() if len(row) > width]
    merged_numbers = _join_split_cells(rows, long_numbers, width, separator) if long_numbers else []
    surplus_numbers = [number for number in long_numbers if len(rows[number]) > width]
    problems = [
        (multiline_numbers, "an unquoted line break inside a text, which was put together again"),
        (merged_numbers, f"an unquoted {separator!r} inside a text, which was put together again"),
        (surplus_numbers, "more cells than the header names; they were kept as further columns"),
        (short_numbers, "fewer cells than the table is wide; the last ones were taken as blank"),
    ]
    return [
        f"{format_count(len(numbers), 'row')} (number {format_truncated_list(numbers)}) "
        f"had {problem}."
        for numbers, problem in problems
        if numbers
    ]


class _Schema:
    """What the complete rows say about each column: the evidence for or against joining a line."""

    def __init__(self, complete_rows: list[Row], first_values: set[str]) -> None:
        sample = complete_rows[:: len(complete_rows) // SAMPLE_ROWS + 1]
        self.first_values = first_values
        self.profile = TableProfile([[cell.strip() for cell in row] for row in sample], set())
        self.columns = self.profile.columns
        scores = [
            compute_prose_score([row[i][:1500] for row in sample]) for i in range(len(self.columns))
        ]
        self.text_index = scores.index(max(scores))
        self.is_prose = [score > max(scores) / 4 for score in scores]
        self.has_words = [any(map(column.conflicts_with, column.cells)) for column in self.columns]
        # If the text comes first, a line without the cells that every record has is its start.
        required_columns = [
            column.cells for column in self.columns[1:] if len(column.cells) == len(sample)
        ]
        has_key = any(len(set(cells)) == len(cells) > 9 for cells in required_columns)
        self.is_text_first = self.is_prose[0] and (len(required_columns) > 1 or has_key)

    def is_too_long(self, index: int, cell: str) -> bool:
        """Whether `cell` is prose and column `index` is not."""
        return (
            not self.is_prose[index] and count_words(cell) > self.columns[index].max_word_count + 2
        )

    def find_conflicts(self, row: Row) -> tuple[bool, bool]:
        """Whether `row`, read as a record, has a cell of the wrong type, and a new category.

        `row` has at least a cell for each column; any surplus counts as part of the text.
        """
        surplus = len(row) - len(self.columns)
        has_wrong_type = has_new_category = False
        for index, column in enumerate(self.columns):
            if index == self.text_index:
                continue
            cell = row[index + surplus * (index > self.text_index)].strip()
            is_mistyped = column.conflicts_with(cell) and not self.has_words[index]
            has_wrong_type |= is_mistyped or self.is_too_long(index, cell)
            known_values = column.values if index else self.first_values
            is_category = column.is_category and not column.type
            has_new_category |= is_category and bool(cell) and cell not in known_values
        return has_wrong_type, has_new_category

    def can_start_record(self, row: Row, cell_count: int) -> bool:
        """Whether the first of the `cell_count` cells of a short `row` fits the first column."""
        column = self.columns[0]
        first_cell = " ".join(row[: len(row) - cell_count + 1]).strip()
        if not first_cell:
            return True
        if column.type:
            return column.type in (infer_cell_type(first_cell), infer_cell_type(row[0].strip()))
        if column.is_category:
            return row[0].strip() in self.first_values
        return count_words(first_cell) <= column.max_word_count

    def continues_record(self, row: Row, cell_count: int, offset: int) -> bool:
        """Whether a short `row` is the rest of a cell in column `offset`, and the cells after."""
        later_cells = enumerate(row[len(row) - cell_count + 1 :], offset + 1)
        is_misaligned = any(self.is_too_long(index, cell) for index, cell in later_cells)
        if not self.can_start_record(row, cell_count):
            return bool(self.columns[0].type) or not is_misaligned
        completes_record = cell_count > 1 and offset + cell_count == len(self.columns)
        shifted_row = [""] * offset + row
        return completes_record and _count_matching_cells(
            shifted_row, self.profile
        ) > _count_matching_cells(row, self.profile)


def _join_broken_rows(rows: dict[int, Row], width: int, separator: str) -> list[int]:
    """Join the lines of each record that unquoted line breaks split; return their row numbers."""
    cell_counts = {number: len(row) for number, row in rows.items()}
    is_padded = not any(len(row) == width and not _find_spaced_cells(row) for row in rows.values())
    if separator in PROSE_SEPARATORS and not is_padded:
        cell_counts = {
            number: len(row) - len(_find_spaced_cells(row)) for number, row in rows.items()
        }
    complete_rows = [
        row for number, row in rows.items() if cell_counts[number] == len(row) == width
    ]
    if not complete_rows or min(cell_counts.values()) >= width:
        return []
    schema = _Schema(complete_rows, {row[0].strip() for row in rows.values() if len(row) == width})
    record_numbers = set()  # lines with every cell, unless their values show them to be prose
    for number, row in rows.items():
        if cell_counts[number] >= width:
            record_numbers.add(number)
        elif len(row) >= width:
            has_wrong_type, has_new_category = schema.find_conflicts(row)
            if not (has_wrong_type or (has_new_category and len(row) > width)):
                record_numbers.add(number)
                if not has_new_category:  # otherwise a fragment below may still complete it
                    cell_counts[number] = width
    continuations = _find_continuations(rows, cell_counts, record_numbers, schema)
    for start, numbers in continuations.items():
        pieces = [[cell] for cell in rows[start]]
        for previous_number, number in pairwise([start, *numbers]):
            row = rows.pop(number)
            pieces[-1] += ["\n" * (number - previous_number), row[0]]
            pieces += [[cell] for cell in row[1:]]
        rows[start] = list(map("".join, pieces))
    return list(continuations)


def _find_continuations(
    rows: dict[int, Row], cell_counts: dict[int, int], record_numbers: set[int], schema: _Schema
) -> dict[int, list[int]]:
    """Map the number of each split record's first line to the numbers of its other lines."""
    width = len(schema.columns)
    last_record = max(number for number, cell_count in cell_counts.items() if cell_count > 1)
    continuations: dict[int, list[int]] = {}
    start = total_cells = 0  # the current record's first line, and its cell count so far
    for number, cell_count in cell_counts.items():
        if total_cells < width:
            can_append = (
                start > 0
                and total_cells + cell_count - 1 <= width
                and schema.is_prose[total_cells - 1]
            )
        else:  # a line below the last record may as well be a footnote
            is_inside_table = number < last_record or bool(continuations)
            can_append = cell_count == 1 and schema.is_prose[-1] and is_inside_table
        if not can_append:
            is_continuation = False
        elif schema.is_text_first and total_cells == 1 and start not in record_numbers:
            is_continuation = True
        else:
            is_continuation = number not in record_numbers and schema.continues_record(
                rows[number], cell_count, total_cells - 1
            )
        if is_continuation:
            continuations.setdefault(start, []).append(number)
            total_cells += cell_count - 1
        else:
            start, total_cells = number, cell_count
    return continuations


def _join_split_cells(
    rows: dict[int, Row], long_numbers: list[int], width: int, separator: str
) -> list[int]:
    complete_rows = [row for row in rows.values() if len(row) == width][:SAMPLE_ROWS]
    # If most rows are longer by cells with no leading space, those are unnamed columns.
    unspaced_numbers = [number for number in long_numbers if not _find_spaced_cells(rows[number])]
    if 2 * len(unspaced_numbers) > len(rows):
        return []
    # Complete rows may be few, so also sample those that merging at prose commas completes.
    merged_rows = (
        _merge_cells(rows[number], set(_find_spaced_cells(rows[number])), separator)
        for number in long_numbers[:SAMPLE_ROWS]
    )
    sample = complete_rows + [row for row in merged_rows if len(row) == width]
    sample = sample or [rows[number] for number in long_numbers[:SAMPLE_ROWS]]
    scores = [compute_prose_score([row[i][:1500] for row in sample]) for i in range(width)]
    text_index = scores.index(max(scores))
    profile = TableProfile([[cell.strip() for cell in row] for row in complete_rows], set())
    merged_numbers = []
    for number in long_numbers:
        row = rows[number]
        surplus = len(row) - width
        spaced_indices = _find_spaced_cells(row)
        split_indices = (
            spaced_indices
            if len(spaced_indices) == surplus
            else list(range(text_index + 1, text_index + 1 + surplus))
        )
        repaired_row = _merge_cells(row, set(split_indices), separator)
        gain = _count_matching_cells(repaired_row, profile) - _count_matching_cells(row, profile)
        is_split_text = bool(set(spaced_indices) & set(split_indices)) or (
            text_index == width - 1 and separator == ","
        )
        if gain > 0 or (gain == 0 and is_split_text):
            rows[number] = repaired_row
            merged_numbers.append(number)
    return merged_numbers


def _find_spaced_cells(row: Row) -> list[int]:
    """Return the indices of the cells that start with a space, as prose does after a comma."""
    return [i for i in range(1, len(row)) if row[i].startswith(" ")]


def _merge_cells(row: Row, split_indices: set[int], separator: str) -> Row:
    cells: list[Row] = []
    for i, cell in enumerate(row):
        if i in split_indices:
            cells[-1].append(cell)
        else:
            cells.append([cell])
    return [separator.join(parts) for parts in cells]


def _count_matching_cells(row: Row, profile: TableProfile) -> int:
    """Count the cells of `row` that have their column's type or one of its categories."""
    cells = [cell.strip() for cell in row]
    pairs = zip(profile.columns, cells, strict=False)
    return profile.count_conflicts_and_matches(cells)[1] + sum(
        column.is_category and cell in column.values for column, cell in pairs
    )


def estimate_width(rows: list[Row]) -> int:
    """Estimate the column count of headerless `rows`, ignoring commas in prose."""
    widths = [len(row) - len(_find_spaced_cells(row)) for row in rows]
    if median(widths) == 1:
        return min((len(row) for row in rows if len(row) > 1), default=1)
    return int(median(widths)) if len(set(map(len, rows))) > 1 else len(rows[0])


def has_rows_inside_quotes(columns: list[pa.Array], separator: str) -> bool:
    """Whether the multiline cells of `columns` are really rows between two stray quotes."""
    verdicts = []
    for i, column in enumerate(columns if len(columns) > 1 else []):
        if not may_contain_byte(column, b"\n"):
            continue
        key_values = pc.unique(columns[0 if i else -1])
        for row_index in pc.indices_nonzero(pc.match_substring(column, "\n"))[:50].to_pylist():
            lines = [
                line.split(separator) for line in column[row_index].as_py().split("\n") if line
            ]
            widths = [len(line) for line in lines]
            # The first line lacks the cells before the quote, and the last those after it.
            min_widths = [len(columns) - i, *[len(columns)] * (len(lines) - 2), i + 1]
            key_pattern = mask_digits(columns[0][row_index].as_py())
            has_key_pattern = (
                i > 0
                and "9" in key_pattern
                and all(mask_digits(line[0]) == key_pattern for line in lines[1:])
            )
            keys = [line[0] for line in lines[1:]] if i else [line[-1] for line in lines[:-1]]
            has_known_keys = (
                all(keys) and pc.all(pc.is_in(to_string_array(keys), key_values)).as_py()
            )
            has_enough_cells = len(lines) > 1 and all(
                width >= min_width for width, min_width in zip(widths, min_widths, strict=True)
            )
            has_exact_widths = widths == min_widths and (separator == "\t" or len(lines) > 4)
            verdicts.append(
                has_exact_widths or (has_enough_cells and (has_key_pattern or has_known_keys))
            )
    return bool(verdicts) and all(verdicts)
