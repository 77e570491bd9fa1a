"""Dispatch each file of an input to its format's reader, importing heavy readers lazily."""

import logging
import re
from collections import Counter
from zipfile import ZipFile

from findk.ingest.archives import InputFile, list_archive_files, open_zip, wrap_path
from findk.ingest.decoding import decode_text
from findk.ingest.directory import InputSource
from findk.ingest.header_detection import build_table_from_rows
from findk.ingest.limits import (
    MAX_FILE_BYTES,
    UnreadableError,
    check_byte_count,
    get_decompression_limit,
)
from findk.ingest.readers.delimited import TABLE_SUFFIXES, read_delimited
from findk.ingest.readers.documents import (
    HTML_SUFFIXES,
    WORD_SUFFIXES,
    FileContent,
    is_document,
    read_document,
    read_export,
)
from findk.ingest.readers.html_pages import extract_table_rows
from findk.ingest.readers.json_records import read_json
from findk.ingest.readers.mail import read_mail
from findk.ingest.readers.references import is_printed_bibliography
from findk.ingest.table import (
    ReadOptions,
    Record,
    Table,
    build_error_record,
    build_table_from_records,
    get_text_fields,
)
from findk.utils.formatting import format_count, format_truncated_list
from findk.utils.parallel import map_shards

JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
MARKUP_START = re.compile(r"\s*<(\?xml|!doctype|html|table|head|meta|style|body)\b", re.IGNORECASE)
# Read line by line, these would give fragments of records and no error.
UNSUPPORTED_TEXT_FORMATS = {"an RTF document": r"\{\\rtf", "a web archive": "MIME-Version: "}
UNSUPPORTED_SUFFIXES = {
    "doc",
    "rds",
    "rdata",
    "pkl",
    "feather",
    "tar",
    "tgz",
    "7z",
    "db",
    "pst",
    "ost",
}
JSON_SUFFIXES = {"json", "jsonl", "ndjson"}
WORKBOOK_SUFFIXES = {"xlsx", "xlsm", "xlsb", "xls", "ods"}
STATISTICS_SUFFIXES = {"sav", "zsav", "dta"}
DATA_SUFFIXES = (
    TABLE_SUFFIXES | JSON_SUFFIXES | WORKBOOK_SUFFIXES | STATISTICS_SUFFIXES | {"parquet"}
)
EXPORT_REMEDY = "Export it as CSV, Excel, JSON or Parquet, or as a folder with one file a document"
MIN_FILES_PER_PROCESS = 8  # low, as they may be long PDFs
PROGRESS_LOG_MIN_FILES = 5000
logger = logging.getLogger(__name__)


def read_table(source: InputSource, options: ReadOptions) -> Table:
    """Read the file or directory `source` as a raw table, or raise `UnreadableError`."""
    path = source.path
    if source.files is not None:
        files = [wrap_path(file, path) for file in source.files]
        return _read_collection(files, options)
    return _read_file(wrap_path(path, path.parent), options)


def _read_file(file: InputFile, options: ReadOptions, is_in_archive: bool = False) -> Table:
    suffix = file.suffix
    if suffix in {"pdf", *WORD_SUFFIXES, *HTML_SUFFIXES}:
        return _read_single_document(file, options)
    if suffix in UNSUPPORTED_SUFFIXES:
        raise UnreadableError(f"findk does not read .{suffix} files. {EXPORT_REMEDY}")
    data = file.read(MAX_FILE_BYTES)
    if options.separator is None and (messages := read_mail(data, suffix, options.encoding)):
        return build_table_from_records(messages, {"format": "mail"})
    if data.startswith(b"PAR1") and (suffix == "parquet" or data.endswith(b"PAR1")):
        from findk.ingest.readers.parquet_files import read_parquet

        return read_parquet(data)
    if suffix in STATISTICS_SUFFIXES or data.startswith((b"$FL2", b"$FL3", b"<stata_dta>")):
        from findk.ingest.readers.spss_stata import read_statistical_file

        return read_statistical_file(data, suffix, options.encoding)
    archive = open_zip(data, MAX_FILE_BYTES) if data.startswith((b"PK\3\4", b"PK\5\6")) else None
    if archive and not {"[Content_Types].xml", "mimetype", "xl/workbook.xml"} & {
        *archive.namelist()
    }:
        if is_in_archive:
            raise UnreadableError("it is an archive in an archive. Unpack the outer one")
        return _read_archive(archive, options, get_decompression_limit(len(data), MAX_FILE_BYTES))
    if archive or data.startswith(b"\xd0\xcf\x11\xe0"):
        from findk.ingest.readers.excel import read_workbook

        return read_workbook(data, archive, suffix, options)
    text, encoding = decode_text(data, options.encoding)
    del data
    table = _read_text(text, suffix, options)
    table.metadata["encoding"] = encoding
    return table


def _read_single_document(file: InputFile, options: ReadOptions) -> Table:
    content = read_document(file, options)
    metadata = {"format": content.format, "encoding": content.encoding}
    if content.format != "document":
        return build_table_from_records(content.records, metadata)
    if file.suffix in HTML_SUFFIXES:  # a page that is little else than a table of records
        page, _ = decode_text(file.read(MAX_FILE_BYTES), options.encoding)
        rows = extract_table_rows(page) if re.search(r"(?i)<th[ >]", page) else []
        size = sum(len(cell) + 1 for row in rows for cell in row)
        if len(rows) > 10 and size > 0.8 * len(content.records[0]["text"]):
            return build_table_from_rows(rows, options, metadata | {"format": "html"})
    return build_table_from_records([{"id": file.name} | content.records[0]], metadata)


def _read_archive(archive: ZipFile, options: ReadOptions, limit: int) -> Table:
    """Read the only file, or the only table beside at most two documents, or else every file."""
    files = list_archive_files(archive, limit)
    tables = [file for file in files if file.suffix in DATA_SUFFIXES]
    if len(files) == 1 or (len(tables) == 1 and sum(map(is_document, files)) <= 2):
        table = _read_file((tables or files)[0], options, is_in_archive=True)
        if other_count := len(files) - 1:
            table.warnings.append(
                f"Read the archive's table, not its {format_count(other_count, 'other file')}."
            )
        return table
    return _read_collection(files, options, limit)


def _read_text(text: str, suffix: str, options: ReadOptions) -> Table:
    if not re.search(r'[^\s,;|"]', text):
        raise UnreadableError("it is empty. Set input to a file that holds your texts")
    if suffix in JSON_SUFFIXES or (options.separator is None and JSON_START.match(text)):
        return read_json(text, suffix, options)
    if options.separator is not None:
        return read_delimited(text, suffix, options)
    if MARKUP_START.match(text) or (suffix == "xls" and re.match(r"\s*<", text)):
        if rows := extract_table_rows(text):
            return build_table_from_rows(rows, options, {"format": "html"})
        raise UnreadableError(f"it is XML or HTML, with no table in it. {EXPORT_REMEDY}")
    for name, signature in UNSUPPORTED_TEXT_FORMATS.items():
        if re.match(rf"\s*{signature}", text[:1000]):
            raise UnreadableError(f"it is {name}, not a table. {EXPORT_REMEDY}")
    # A table's first rows may have a quoted cell that holds a chat or a reference.
    may_be_quoted = suffix in TABLE_SUFFIXES and re.match(r'(.*\n)*?(.*[,;\t|])?"', text[:600])
    if not may_be_quoted and (export := read_export(text, suffix, options)):
        return build_table_from_records(export[1], {"format": export[0]})
    if suffix not in TABLE_SUFFIXES and is_printed_bibliography(text):
        raise UnreadableError(
            "it lists references as text for printing. Export them as RIS instead, or set "
            "ingest.separator to read the file as lines or as a table"
        )
    return read_delimited(text, suffix, options)


def _read_collection(
    files: list[InputFile], options: ReadOptions, limit: int | None = None
) -> Table:
    """Read `files` as one table; an unreadable file gets an empty text and a reason.

    `limit` bounds the total text size, since an archive's files may be compressed themselves.
    """
    total_size = 0

    def read_content(file: InputFile) -> FileContent:
        nonlocal total_size
        try:
            content = read_document(file, options)
        except UnreadableError as error:
            content = FileContent("unreadable", [build_error_record(error)])
        if limit:
            total_size += sum(len(cell) for record in content.records for cell in record.values())
            check_byte_count(total_size, limit)
        return content

    contents: list[FileContent] = []
    processes = 1 if limit else options.processes  # the size total is per process
    for shard_contents in map_shards(
        lambda shard: list(map(read_content, shard)), files, processes, MIN_FILES_PER_PROCESS
    ):
        contents += shard_contents
        if len(files) > PROGRESS_LOG_MIN_FILES:
            logger.info(f"Read {len(contents):,} of {len(files):,} files")
    readable = [content for content in contents if content.format != "unreadable"]
    if files and not readable:
        *_, reason = contents[0].records[0].values()
        raise UnreadableError(
            f"none of its files is a readable document ({files[0].name}: {reason}). "
            "A folder is read as one txt, md, html, pdf, docx or eml file a document; "
            "to read a table, set input to that file"
        )
    export_count = sum(len(content.records) > 1 for content in readable)
    # If every readable file is an export, the others are its images and user lists.
    has_only_exports = export_count and all(content.format != "document" for content in readable)
    records = [
        record
        for file, content in zip(files, contents, strict=True)
        if not (has_only_exports and content.format == "unreadable")
        for record in _add_path_fields(file.name, content.records)
    ]
    encodings = Counter(content.encoding for content in readable if content.encoding)
    encoding_names = ", ".join(name for name, _ in encodings.most_common()) or None
    table = build_table_from_records(
        records, {"format": "files" if export_count else "folder", "encoding": encoding_names}
    )
    if has_only_exports and (skipped_count := len(contents) - len(readable)):
        table.warnings.append(
            f"Skipped {format_count(skipped_count, 'file')} in which no record could be read."
        )
    if len(legacy_encodings := [name for name in encodings if not name.startswith("utf")]) > 1:
        table.warnings.append(
            f"The files seem to be in several encodings "
            f"({format_truncated_list(legacy_encodings)}), "
            "but a short file is hard to judge. If accents come out wrong, set encoding."
        )
    return table


def _add_path_fields(path: str, records: list[Record]) -> list[Record]:
    """Give each of a file's `records` an id, a text and the directories of its `path`."""
    path_fields = {f"folder_{depth}": name for depth, name in enumerate(path.split("/")[:-1], 1)}
    if len(records) > 1:
        path_fields["file"] = path
    fields = get_text_fields(records)
    return [
        record
        | path_fields
        | {
            "id": f"{path}#{number}" if len(records) > 1 else path,
            "text": "\n\n".join(filter(None, (record[field] for field in fields))),
        }
        for number, record in enumerate(records, 1)
    ]
