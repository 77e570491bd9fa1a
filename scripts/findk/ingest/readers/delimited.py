"""Read CSV, TSV and files with one text a line."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from findk.ingest.column_profiles import ColumnProfile
from findk.ingest.column_selection import ID_NAMES, compute_prose_score, has_name_suffix
from findk.ingest.header_detection import HEADER_SEARCH_ROWS, Header, detect_header
from findk.ingest.limits import UnreadableError
from findk.ingest.row_repair import estimate_width, has_rows_inside_quotes, repair_rows
from findk.ingest.table import ReadOptions, Row, Table, transpose_rows
from findk.utils.strings import match_pattern

SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n)', re.IGNORECASE)
TABLE_SUFFIXES = {"csv", "tsv", "tab", "psv", "xls"}
SEPARATORS = ("\t", ";", "|", ",")  # on a tie the one that is rarer in prose wins
SEPARATOR_ALIASES = {"tab": "\t", "\\t": "\t", "none": "", "space": " ", "comma": ","}
DIALECT_SAMPLE_ROWS = 300
DIALECT_SAMPLE_CHARACTERS = 500_000


@dataclass(frozen=True)
class Dialect:
    """The separator and quoting of a delimited file."""

    separator: str  # "" if each row is one cell
    quote: str = '"'  # "" if quotes are literal
    multiline: bool = True  # whether a quoted cell may hold line breaks


def split_rows(text: str, dialect: Dialect, start: int = 0) -> Iterator[tuple[Row, int]]:
    """Yield each row of `text` from offset `start`, even if empty, with the next row's offset.

    A quote counts only if it opens a cell and its partner closes one; any other is literal, so a
    stray quote never consumes the following rows.
    """
    separator, quote = dialect.separator, dialect.quote
    match_cell = _compile_cell_pattern(dialect).match
    while start < len(text):
        end = text.find("\n", start)
        line = text[start:end] if end >= 0 else text[start:]
        if not quote or quote not in line:
            start += len(line) + 1
            yield line.split(separator) if separator else [line], start
            continue
        row = []
        while cell := match_cell(text, start):
            strict, lenient, unquoted, terminator = cell.groups()
            if strict is not None:
                row.append(strict.replace(quote * 2, quote))
            else:
                row.append(unquoted if lenient is None else lenient.replace("\\" + quote, quote))
            start = cell.end()
            if terminator in ("\n", ""):
                break
        yield row, start


def _compile_cell_pattern(dialect: Dialect) -> re.Pattern[str]:
    q, separator = dialect.quote or '"', re.escape(dialect.separator or "\n")
    padding = "[" + " \t\r".replace(dialect.separator or "\n", "") + "]*+"
    ordinary = rf"[^{q}\\]" if dialect.multiline else rf"[^{q}\\\n]"
    strict = rf"(?:{ordinary}++|\\|{q}{q})*+"
    # Ad hoc exports leave inner quotes undoubled: \", a "quoted phrase", a 26" rim, isn't.
    inner_quote = rf"\\{q}?|(?<=[ (]){q}[^{q}\n]*+{q}|(?<=\d){q}(?= \w)|(?<=\w){q}(?=\w)"
    lenient = rf"(?:{ordinary}++|{inner_quote})*+"
    unquoted = rf"[^{separator}\n]*+" if len(dialect.separator) < 2 else r"[^\n]*?"
    quoted = rf"{padding}{q}(?:({strict})|({lenient})){q}{padding}"
    return re.compile(rf"(?:{quoted}|({unquoted}))({separator}|\n|\Z)")


def split_with_arrow(
    text: str, dialect: Dialect, width: int, start: int = 0
) -> list[pa.Array] | None:
    """Parse `text` from offset `start` into `width` columns, many times faster than `split_rows`.

    Return None unless the quoting is strictly valid and every row has `width` cells.
    """
    q, separator = dialect.quote, dialect.separator
    if not (q and dialect.multiline and len(separator.encode()) == 1 and start < len(text)):
        return None
    data = pa.py_buffer(text.encode("utf-8", "replace"))[
        len(text[:start].encode("utf-8", "replace")) :
    ]
    offsets = pa.array([0, len(data)]).buffers()[1]
    text_array = pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, data])  # not a copy
    escaped_separator = rf"\x{ord(separator):02x}"
    unquoted = (
        rf"(?: *[^{q}{escaped_separator}\r\n \t][^{escaped_separator}\r\n]*)?"
        if separator != " "
        else rf"[^{q} \r\n]*"
    )
    cell = rf"(?:{q}(?:[^{q}]|{q}{q})*{q}|{unquoted}{'' if separator == ' ' else '| +'})"
    if not match_pattern(text_array, rf"\A{cell}(?:[{escaped_separator}\n]{cell})*\z")[0]:
        return None
    names = [str(i) for i in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            pyarrow.csv.ParseOptions(delimiter=separator, quote_char=q, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:  # ragged rows
        return None
    return [column.combine_chunks() for column in table.columns] if len(table) else None


def read_delimited(text: str, suffix: str, options: ReadOptions) -> Table:
    """Parse `text` as CSV, TSV or one text a line, detecting what `options` leave unset."""
    declaration = SEPARATOR_LINE.match(text)
    if declaration:
        text = text[declaration.end() :]  # its line break stays, so rows keep their numbers
    is_prose = suffix not in TABLE_SUFFIXES
    dialect = _detect_dialect(text, options, declaration[1] if declaration else None, is_prose)
    table = _parse_table(text, dialect, options)
    if dialect.separator and has_rows_inside_quotes(
        list(table.columns.values()), dialect.separator
    ):
        table = _parse_table(text, replace(dialect, multiline=False), options)
        table.warnings.append("Quotes that open in one row and close in another were read as text.")
    return table


def _parse_table(text: str, dialect: Dialect, options: ReadOptions) -> Table:
    first_rows = _sample_first_rows(text, dialect, options.header_row or 0)
    sample = [row for row, _ in first_rows]
    is_lines = not dialect.quote  # where only a name such as "text" is a header
    header = detect_header(sample, options, min_score=2 if is_lines else 0.5)
    body = [row for row in sample[header.end :] if any(row)]
    if _has_row_names(header, body):
        header.rows[0].insert(0, "")
    width = len(header.names) or (estimate_width(body) if body else 1)
    start = first_rows[header.end - 1][1] if header.end else 0
    columns = split_with_arrow(text, dialect, width, start)
    if columns is None:
        numbered_rows = enumerate(split_rows(text, dialect, start), header.end + 1)
        rows = {number: row for number, (row, _) in numbered_rows if "".join(row).strip()}
        header.warnings += repair_rows(rows, width, dialect.separator)
        columns = transpose_rows(list(rows.values()), width)
    separator = {"\t": "tab", "": "none"}.get(dialect.separator, dialect.separator)
    format_name = "lines" if is_lines else "tsv" if separator == "tab" else "csv"
    return header.build_table(
        _strip_padding(columns, body), {"format": format_name, "separator": separator}
    )


def _has_row_names(header: Header, body: list[Row]) -> bool:
    """Whether `body` starts with an unnamed column of row numbers, as R's write.table adds."""
    if len(header.rows) != 1 or not body:
        return False
    names = header.rows[0]
    if any(
        len(row) != len(names) + 1 or not row[0].isdigit() or row[-1][:1] == " " for row in body
    ):
        return False
    last_score, previous_score = (compute_prose_score([row[i] for row in body]) for i in (-1, -2))
    is_numbered = [row[0] for row in body] == [str(i + 1) for i in range(len(body))]
    is_filled = all(row[-1] for row in body)
    return (
        is_numbered
        and is_filled
        and (last_score > previous_score or not has_name_suffix(names[0], ID_NAMES))
    )


def _strip_padding(columns: list[pa.Array], body: list[Row]) -> list[pa.Array]:
    """Strip spaces from `columns` if they pad the separator, as in "1, red, Some text"."""
    second_cells = [row[1] for row in body if len(row) > 1 and row[1]]
    if second_cells and sum(cell.startswith(" ") for cell in second_cells) > len(second_cells) / 2:
        return [pc.utf8_trim(column, " ") for column in columns]
    return columns


def _sample_first_rows(
    text: str, dialect: Dialect, skipped_count: int = 0
) -> list[tuple[Row, int]]:
    """Return enough rows to detect the layout, each with the next row's offset."""
    rows, non_empty_count = [], -skipped_count
    for row, end in split_rows(text, dialect):
        rows.append((row, end))
        non_empty_count += any(row)
        if non_empty_count >= DIALECT_SAMPLE_ROWS or (
            end > DIALECT_SAMPLE_CHARACTERS and non_empty_count > HEADER_SEARCH_ROWS
        ):
            break
    return rows


def _detect_dialect(
    text: str, options: ReadOptions, declared_separator: str | None, is_prose: bool
) -> Dialect:
    """`declared_separator` is from a sep= line; `is_prose` means that `text` may be no table."""
    explicit_separator = declared_separator
    if options.separator is not None:
        explicit_separator = SEPARATOR_ALIASES.get(options.separator.lower(), options.separator)
        if set(explicit_separator) & set('"\r\n'):
            raise UnreadableError("ingest.separator cannot be a quote or a line break")
    if explicit_separator is not None:
        return _detect_quote(text, explicit_separator) if explicit_separator else Dialect("", "")
    prefix = text[:DIALECT_SAMPLE_CHARACTERS]
    dialects = [_detect_quote(text, separator) for separator in SEPARATORS if separator in prefix]
    scores = {dialect: _score_dialect(text, dialect, options, is_prose) for dialect in dialects}
    if any(scores.values()):
        return max(scores, key=lambda dialect: scores[dialect])
    return Dialect("", "" if is_prose else '"')


def _detect_quote(text: str, separator: str) -> Dialect:
    """Choose single quotes only if they enclose more cells than double quotes, and are needed."""
    prefix, escaped_separator = text[:DIALECT_SAMPLE_CHARACTERS], re.escape(separator)

    def find_quoted_cells(quote: str) -> list[str]:
        quoted = rf"{quote}((?:[^{quote}]|{quote}{quote}|(?<=\w){quote}\w)*+){quote}"
        return re.findall(
            rf"(?:^|{escaped_separator}) ?{quoted}(?={escaped_separator}|$)",
            prefix,
            re.M,
        )

    single_quoted = find_quoted_cells("'")
    line_count = prefix.count("\n") + 1 - sum(cell.count("\n") for cell in single_quoted)
    protects_separator = any(separator in cell and "\n" not in cell for cell in single_quoted)
    if (protects_separator or 2 * len(single_quoted) >= line_count) and len(single_quoted) > len(
        find_quoted_cells('"')
    ):
        return Dialect(separator, "'")
    return Dialect(separator)


def _score_dialect(text: str, dialect: Dialect, options: ReadOptions, is_prose: bool) -> float:
    """Score how well `dialect` parses `text` as a table; 0 if its separator is punctuation."""
    sample = [row for row, _ in _sample_first_rows(text, dialect, options.header_row or 0)]
    rows = [row for row in sample if any(cell.strip() for cell in row)]
    split_lines = [row for row in rows if len(row) > 1]
    if not split_lines:
        return 0
    header = detect_header(sample, replace(options, header_rows=options.header_rows or 1))
    names = header.rows[0] if header.rows and header.score >= 1 else []
    # In prose a space follows each comma or semicolon. Between cells there seldom is one.
    widths = [1 + sum(not cell.startswith(" ") for cell in row[1:]) for row in split_lines]
    if dialect.separator == "\t":
        widths = [len(row) for row in split_lines]
    multi_cell_widths = [width for width in widths if width > 1]
    consistency = max(Counter(multi_cell_widths).values(), default=0) / len(rows)
    body = [row for row in sample[header.end :] if any(row)]
    if len(names) > 1 and (not body or sum(len(row) > 1 for row in body) >= 0.3 * len(body)):
        is_unpadded = len(sample[header.start]) > 1 and not sample[header.start][1].startswith(" ")
        if (
            is_unpadded
            or multi_cell_widths
            or sum(len(row) >= len(names) for row in body) >= 0.9 * len(body)
        ):
            return 2 + consistency + min(len(names), 10) / 10
    if len(split_lines) < 0.7 * len(rows):
        return 0
    first_column = ColumnProfile([row[0].strip() for row in split_lines])
    is_keyed = len(split_lines) > 1 and first_column.type is not None
    if is_keyed and (consistency > 0.7 or not is_prose):
        return 1 + consistency
    if len(rows[0]) == 1 and dialect.separator != "\t":
        return 0  # one name above texts that happen to hold the separator
    is_labeled = first_column.is_category and len(multi_cell_widths) >= 0.95 * len(rows)
    return consistency if consistency >= 0.9 or is_labeled else 0
