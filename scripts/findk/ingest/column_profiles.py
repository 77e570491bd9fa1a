"""Infer the types and categories of columns, to tell records from headers and fragments."""

import re
from collections import Counter
from functools import cached_property
from statistics import median

from findk.ingest.column_selection import (
    COLUMN_NAMES,
    QUESTION_MARKS,
    count_words,
    has_name_suffix,
    is_common_name,
)
from findk.ingest.table import Row, normalize_name

MISSING_VALUES = {"", "na", "n/a", "nan", "null", "none", "-", "?", "unknown", "#n/a"}
NUMBER_OR_DATE = re.compile(
    r"[-+(#$€£ ]*\d[\d\s.,:/'%+\-TZe)$€£年月日]*([ap]m)?( ?[A-Z]{2,4}([-+][\d:]+)?)?"
    r"|(\w{3,9},? ){0,2}\d{1,2}[., -]+(\w{3,9}[., -]+)?\d{2,4}([ ,]+[\d:]+( ?[ap]m)?)?",
    re.IGNORECASE,
)
IDENTIFIER = re.compile(r"[A-Za-z]+(_[A-Za-z\d]+)+|[A-Za-z][a-z]+([A-Z][a-z]*)+|[QqVv]\d+\w*")
QUESTION_ENDS = (*QUESTION_MARKS, ":", "：")
SENTENCE_ENDS = (".", "!", "。", "！")
PROSE_SCORE = -0.5  # a sentence above sentences is more often a record than a question


def infer_cell_type(cell: str) -> str:
    """Classify `cell` as "number" (which includes dates), "link", "code" or "words"."""
    if len(cell) < 40 and NUMBER_OR_DATE.fullmatch(cell):
        return "number"
    if " " in cell or not cell.isascii():
        return "words"
    if "@" in cell or "://" in cell:
        return "link"
    return "code" if re.search(r"\d", cell) else "words"


def mask_digits(cell: str) -> str:
    """Replace each run of digits in `cell` with 9, to compare ids: "R_9" for R_041."""
    return re.sub(r"\d+", "9", cell)


def _has_question_mark(cell: str) -> bool:
    return any(mark in cell for mark in QUESTION_MARKS)


class ColumnProfile:
    """Statistics of a sample of one column's cells."""

    def __init__(self, cells: Row) -> None:
        self.cells = [cell for cell in cells if cell.lower() not in MISSING_VALUES]
        self.is_mostly_filled = 2 * sum(map(bool, cells)) >= len(cells) > 0
        self.values = Counter(self.cells)

    @cached_property
    def type(self) -> str | None:
        """The type of at least 80% of the cells, or None if there is none or it is "words"."""
        most_frequent = Counter(map(infer_cell_type, self.cells)).most_common(1)
        is_typed = (
            most_frequent
            and most_frequent[0][0] != "words"
            and most_frequent[0][1] >= 0.8 * len(self.cells)
        )
        return most_frequent[0][0] if is_typed else None

    @cached_property
    def is_category(self) -> bool:
        singleton_count = sum(frequency == 1 for frequency in self.values.values())
        return len(self.cells) >= 4 and singleton_count <= 0.1 * len(self.cells)

    @cached_property
    def max_word_count(self) -> int:
        return max(map(count_words, self.cells), default=0)

    def conflicts_with(self, cell: str) -> bool:
        """Whether `cell` is words in a column of numbers, dates, links or codes."""
        return (
            bool(self.type)
            and cell.lower() not in MISSING_VALUES
            and infer_cell_type(cell) == "words"
        )

    def score_as_name(self, cell: str) -> float:
        """Score `cell`: positive if it resembles the column's name, negative if a value."""
        if cell.lower() in MISSING_VALUES or not self.cells:
            return 0
        if cell in self.values:
            return -1
        if self.type == "code" and infer_cell_type(cell) == "code":
            has_same_pattern = any(mask_digits(value) == mask_digits(cell) for value in self.cells)
            return 0.5 if not has_same_pattern and len(cell) < min(map(len, self.cells)) else -1
        if self.type:
            return 1 if infer_cell_type(cell) != self.type else -1
        if infer_cell_type(cell) == "number":
            return 0
        if cell.endswith(QUESTION_ENDS) and self._compute_suffix_fraction(QUESTION_ENDS) < 0.05:
            return 1
        if IDENTIFIER.fullmatch(cell) and not any(map(IDENTIFIER.fullmatch, self.cells)):
            return 1
        word_count, word_counts = (
            count_words(cell),
            [count_words(value[:400]) for value in self.cells],
        )
        if cell.endswith(SENTENCE_ENDS) or word_count > 4:
            return self._score_sentence_as_name(cell, word_count)
        is_rare = sum(value <= word_count for value in word_counts) < 0.05 * len(word_counts)
        is_outlier = is_rare and word_count * max(word_count, 2) < median(word_counts) - (
            word_count > 2
        )
        return 0.5 if is_outlier or self.is_category else 0

    def _score_sentence_as_name(self, cell: str, word_count: int) -> float:
        """Score a long `cell`, which is either a free answer or the wording of a question."""
        if self.is_category and word_count > self.max_word_count:
            return 1
        if self.max_word_count <= 4 and word_count > 2 * self.max_word_count:
            return 0.25
        question_count = sum(map(_has_question_mark, self.cells))
        is_only_question = _has_question_mark(cell) and question_count < 0.05 * len(self.cells)
        return 0.25 if is_only_question else PROSE_SCORE

    def _compute_suffix_fraction(self, suffixes: tuple[str, ...]) -> float:
        return sum(cell.endswith(suffixes) for cell in self.cells) / len(self.cells)


class TableProfile:
    """The column profiles of sample `rows`, and the `expected_names` of their header."""

    def __init__(self, rows: list[Row], expected_names: set[str]) -> None:
        self.expected_names = {normalize_name(name) for name in expected_names}
        self.is_ragged = max(Counter(map(len, rows)).values(), default=0) < 0.8 * len(rows)
        width = int(median(map(len, rows))) if rows else 0
        self.columns = [
            ColumnProfile([row[i] if i < len(row) else "" for row in rows]) for i in range(width)
        ]

    def count_known_names(self, row: Row) -> int:
        """Count the cells of `row` that are common or expected column names."""
        return sum(
            is_common_name(cell) or normalize_name(cell[:500]) in self.expected_names
            for cell in row
        )

    def score_as_header(self, row: Row) -> float:
        """Score `row`: positive if it resembles a header, negative if a record."""
        scores, has_prose = [], False
        for i, cell in enumerate(row):
            column = self.columns[i] if i < len(self.columns) else ColumnProfile([])
            score = column.score_as_name(cell)
            if cell not in column.values and self.count_known_names([cell]):
                score = 2
            elif score > 0 and has_name_suffix(cell, COLUMN_NAMES):
                score = 1
            # Sentences count once, or many open questions would outweigh the typed columns.
            scores.append((cell, 0 if score == PROSE_SCORE and has_prose else score))
            has_prose |= score == PROSE_SCORE
        numbers = [cell for cell in row if infer_cell_type(cell) == "number"]
        word_score = sum(score for cell, score in scores if infer_cell_type(cell) != "number")
        # Columns may be named by codes or years: all different, and mostly in rising order.
        sort_keys = [list(map(int, re.findall(r"\d+", cell))) for cell in numbers]
        is_rising = len(sort_keys) > 3 and sort_keys == sorted(sort_keys)
        if len(set(numbers)) == len(numbers) and (word_score > 2 or (word_score > 0 and is_rising)):
            return word_score
        return sum(score for _, score in scores)

    def is_spanned_by(self, row: Row) -> bool:
        """Whether `row` spans the table, as a header or a record does and a title does not."""
        are_names = all(
            0 < count_words(cell) <= 2 and infer_cell_type(cell) != "number" for cell in row
        )
        if self.is_ragged and len(row) > 1 and are_names:
            return True  # unquoted commas make the records look wider than they are
        filled_indices = [i for i, column in enumerate(self.columns) if column.is_mostly_filled]
        covered_indices = [i for i in filled_indices if i < len(row) and row[i]]
        if len(row) > 1 and not row[0]:  # pandas and R leave the first column unnamed
            filled_indices = [i for i in filled_indices if i > 0]
        return 2 * len(covered_indices) > len(filled_indices) or not filled_indices

    def count_conflicts_and_matches(self, row: Row) -> tuple[int, int]:
        """Count the cells of `row` that conflict with, and that match, their column's type."""
        pairs = list(zip(self.columns, row, strict=False))
        match_count = sum(column.type == infer_cell_type(cell) for column, cell in pairs)
        return sum(column.conflicts_with(cell) for column, cell in pairs), match_count
