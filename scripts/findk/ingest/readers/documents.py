"""Read a file that is not a table: a document, or references, messages or cues."""

import re
from dataclasses import dataclass
from zipfile import ZipFile

from lxml import etree

from findk.ingest.archives import InputFile, open_zip
from findk.ingest.decoding import decode_text
from findk.ingest.limits import (
    MAX_DOCUMENT_FILE_BYTES,
    MAX_FILE_BYTES,
    UnreadableError,
    check_document_length,
)
from findk.ingest.readers.chats import read_chat, read_slack_day, read_telegram_page
from findk.ingest.readers.html_pages import html_to_text
from findk.ingest.readers.mail import MAIL_SUFFIXES, read_mail
from findk.ingest.readers.references import read_references
from findk.ingest.readers.subtitles import read_cues
from findk.ingest.table import ReadOptions, Record

HTML_SUFFIXES = {"html", "htm", "xhtml"}
WORD_SUFFIXES = {"docx", "docm"}
PROSE_SUFFIXES = {"md", "markdown", "rst", "pdf", *HTML_SUFFIXES}  # these may quote an export
EXPORT_SUFFIXES = {"ris", "nbib", "enw", "ciw", "bib", "bibtex", "vtt", "srt", "sbv", "msg"}
SUFFIXES = {"txt", "text", "", *PROSE_SUFFIXES, *WORD_SUFFIXES, *EXPORT_SUFFIXES, *MAIL_SUFFIXES}
MAILDIR_NAME = re.compile(r"(^|/)\d{9,}[._][^/]*\.[^/]*$")
WORD_TAG_TEXT = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}


@dataclass(frozen=True)
class FileContent:
    """The records of one file, with its format and encoding."""

    format: str
    records: list[Record]
    encoding: str | None = None


def is_document(file: InputFile) -> bool:
    """Whether the suffix of `file` is that of a document or an export."""
    return file.suffix in SUFFIXES or file.suffix.isdigit()  # mail archives number their files


def read_document(file: InputFile, options: ReadOptions) -> FileContent:
    """Read `file` as one document, or as the references, messages or cues that it holds."""
    suffix = file.suffix
    if suffix == "json" and (messages := read_slack_day(file.read(MAX_DOCUMENT_FILE_BYTES))):
        return FileContent("chat", messages)
    if not (is_document(file) or MAILDIR_NAME.search(file.name)):
        raise UnreadableError("files of its type are not read as documents")
    data = file.read(MAX_FILE_BYTES if "mb" in suffix else MAX_DOCUMENT_FILE_BYTES)
    if options.separator is None and (messages := read_mail(data, suffix, options.encoding)):
        return FileContent("mail", messages)
    if suffix == "pdf" or suffix in WORD_SUFFIXES:
        text, encoding = (
            _extract_pdf_text(data) if suffix == "pdf" else _extract_word_text(data),
            None,
        )
    else:
        text, encoding = decode_text(data, options.encoding)
    if suffix in HTML_SUFFIXES:
        if messages := read_telegram_page(text):
            return FileContent("chat", messages, encoding)
        text = html_to_text(text)
    if suffix not in PROSE_SUFFIXES and (export := read_export(text, suffix, options)):
        return FileContent(*export, encoding)
    check_document_length(len(text), "it")
    return FileContent("document", [{"text": text}], encoding)


def read_export(text: str, suffix: str, options: ReadOptions) -> tuple[str, list[Record]] | None:
    """Return the format and the records if `text` is references, cues or a chat, else None."""
    if options.separator is not None:
        return None
    export = read_references(text, suffix) or read_cues(text, suffix) or read_chat(text, suffix)
    if suffix in EXPORT_SUFFIXES and not (export and export[1]):
        raise UnreadableError(f"it has no records of the kind that a .{suffix} file holds")
    return export


def _extract_pdf_text(data: bytes) -> str:
    import pypdfium2

    pages, size = [], 0
    try:
        with pypdfium2.PdfDocument(data) as pdf:
            for page in pdf:
                pages.append(page.get_textpage().get_text_range())
                page.close()
                size += len(pages[-1])
                check_document_length(size, "it")
    except pypdfium2.PdfiumError as error:
        raise UnreadableError("the PDF is damaged or needs a password") from error
    # PDFium marks a hyphen at the end of a line, which splits one word, with U+FFFE.
    text = "\n".join(pages).replace("\r\n", "\n").replace("\ufffe", "").strip()
    if not text:
        raise UnreadableError("the PDF has no text; a scan needs OCR first")
    return text


def _extract_word_text(data: bytes) -> str:
    """Return the body, then the notes. Tags match in any namespace, for Strict OOXML."""
    archive = open_zip(data, MAX_DOCUMENT_FILE_BYTES)
    try:
        parts = [
            name
            for part_name in ("document", "footnotes", "endnotes")
            for name in archive.namelist()
            if re.fullmatch(rf"word/{part_name}\d*\.xml", name)
        ]
        body, *notes = (_extract_part_text(archive, name) for name in parts)
    except (ValueError, etree.XMLSyntaxError) as error:
        raise UnreadableError("it is not a Word document, or is damaged") from error
    return "\n".join([body, *notes]).strip()


def _extract_part_text(archive: ZipFile, name: str) -> str:
    root = etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))
    # Second copies of a passage, deletions, reading aids, and a paragraph's tab stops.
    etree.strip_elements(root, "{*}Fallback", "{*}moveFrom", "{*}del", "{*}rt", "{*}pPr")
    pieces = []
    for event, element in etree.iterwalk(root, ("start", "end"), tag="{*}*"):
        tag = element.tag.rpartition("}")[2]
        if event == "start":
            pieces.append(element.text or "" if tag == "t" else WORD_TAG_TEXT.get(tag, ""))
        elif tag == "txbxContent":  # a text box ends in the middle of a paragraph
            pieces.append("\n")
    return "".join(pieces).strip()
