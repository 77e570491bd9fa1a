"""Read e-mail: one message, a mailbox, or Outlook's .msg. The text is the body."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parsedate_to_datetime
from io import BytesIO
from itertools import chain

from findk.ingest.decoding import decode_text
from findk.ingest.limits import UnreadableError, check_document_length
from findk.ingest.readers.html_pages import html_to_text
from findk.ingest.table import Record, build_error_record

MAIL_SUFFIXES = {"eml", "emlx", "mbox", "mbx"}
HEADERS = re.compile(rb"(?:From .*\n)?((?:[A-Za-z][\w.-]*:.*\n(?:[ \t]++\S.*\n)*+)++)")
MACHINE_HEADERS = {b"message-id", b"mime-version", b"received", b"return-path", b"content-type"}
ENVELOPE = re.compile(rb"\nFrom (?:\S.{0,300}\d:\d\d.{0,60}|-? ?\r?)\n(?=[\w-]+:)")
HEADER_COLUMNS = {"subject": "subject", "from": "sender", "to": "to", "x-gmail-labels": "labels"}
MAX_MIME_HEADER_CHARACTERS = 2000
# Mail programs declare these charsets, but write a superset or use a name that Python lacks.
CHARSET_CODECS = {
    charset: codec
    for codec, charsets in {
        "cp1252": "iso-8859-1 cp28591",
        "cp1254": "iso-8859-9 cp28599",
        "cp874": "tis-620 iso-8859-11",
        "cp932": "shift_jis shift-jis x-sjis windows-31j",
        "cp949": "ks_c_5601-1987 euc-kr cp51949",
        "cp950": "big5",
        "gb18030": "gb2312 gbk x-gbk cp936 cp51936 cp54936",
        "euc_jp": "x-euc-jp cp20932 cp51932",
        "iso2022_jp_ext": "iso-2022-jp iso-2022-jp-1 csiso2022jp cp50220 cp50221 cp50222",
        "iso2022_kr": "cp50225",
        "iso8859-8": "iso-8859-8-i cp38598",
        "koi8-r": "cp20866",
        "koi8-u": "cp21866",
        "hz": "cp52936",
    }.items()
    for charset in charsets.split()
} | {f"cp{28590 + part}": f"iso8859-{part}" for part in (2, 3, 4, 5, 6, 7, 8, 13, 15)}
# Property tags of MS-OXPROPS: the id, then the type.
INTERNET_CODE_PAGE, MESSAGE_CODE_PAGE, SUBMIT_TIME = 0x3FDE0003, 0x3FFD0003, 0x00390040


class _BoundedPolicy(Compat32):
    """Truncate MIME headers, whose parameters the standard library parses in quadratic time."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        is_mime = name.lower().startswith("content-")
        return name, value[:MAX_MIME_HEADER_CHARACTERS].replace("\0", "") if is_mime else value


def read_mail(data: bytes, suffix: str, encoding: str | None) -> list[Record]:
    """Return the messages in `data`, or an empty list if it is not mail.

    `encoding` applies to the parts that declare no charset.
    """
    if suffix == "msg" and data.startswith(b"\xd0\xcf\x11\xe0"):
        return [_parse_outlook_message(data, encoding)]
    data = data.removeprefix(b"\xef\xbb\xbf")
    if suffix == "emlx" and (size := re.match(rb"\d{1,10} *\n", data)):  # Apple adds its own notes
        data = data[size.end() :][: int(size[0])]
    if not (data and suffix in MAIL_SUFFIXES or _has_headers(data, suffix)):
        return []
    messages = _split_mailbox(data) if data.startswith(b"From ") else [data]
    return [_parse_message(message, encoding) for message in messages]


def _has_headers(data: bytes, suffix: str) -> bool:
    """Whether `data` starts with mail headers. A .txt memo may have From and Subject too."""
    block = HEADERS.match(data, 0, 50_000)
    names = set(re.findall(rb"(?m)^([\w-]+):", block[1].lower())) if block else set()
    is_plain_text = suffix in ("txt", "text", "md") and not data.startswith(b"From ")
    required_names = MACHINE_HEADERS if is_plain_text else MACHINE_HEADERS | {b"subject", b"date"}
    return b"from" in names and bool(names & required_names)


def _split_mailbox(mailbox: bytes) -> Iterator[bytes]:
    start = 0
    for end in chain((line.start() + 1 for line in ENVELOPE.finditer(mailbox)), [len(mailbox)]):
        yield re.sub(rb"\n>(>*From )", rb"\n\1", mailbox[start:end])
        start = end


def _parse_message(data: bytes, encoding: str | None) -> Record:
    try:
        message = message_from_bytes(data, policy=_BoundedPolicy())
        fields = {
            name: _decode_header_field(message, key)
            for key, name in HEADER_COLUMNS.items()
            if key in message
        }
        with suppress(ValueError, OverflowError):
            fields["date"] = f"{parsedate_to_datetime(str(message['date'])):%Y-%m-%d %H:%M:%S}"
        text = _extract_body(message, encoding)
        check_document_length(len(text), "it")
    except UnreadableError as error:
        return build_error_record(error)
    except RecursionError:
        return build_error_record(UnreadableError("its parts are nested too deeply"))
    return {"text": text or fields.get("subject", "")} | fields


def _decode_header_field(message: Message, name: str) -> str:
    try:
        pieces = decode_header(message.get(name, ""))
        text = "".join(
            _decode_with_fallback(piece.encode() if isinstance(piece, str) else piece, charset)
            for piece, charset in pieces
        )
    except (HeaderParseError, UnreadableError, UnicodeError):
        text = str(message[name])
    return " ".join(text.split())


def _extract_body(part: Message, encoding: str | None) -> str:
    """Return the text of `part`, without attachments and with only one of any alternatives."""
    content = part.get_payload()
    if part.get_content_disposition() == "attachment":
        return ""
    if isinstance(content, list):
        texts = filter(
            None,
            (_extract_body(piece, encoding) for piece in content if isinstance(piece, Message)),
        )
        is_alternative = part.get_content_subtype() == "alternative"
        return next(texts, "") if is_alternative else "\n\n".join(texts)
    data = part.get_payload(decode=True)
    if part.get_content_type() not in ("text/plain", "text/html") or not isinstance(data, bytes):
        return ""
    charset = part.get_content_charset()
    text = _decode_with_fallback(data, encoding if charset in (None, "us-ascii") else charset)
    if part.get_content_subtype() == "html":
        return html_to_text(text)
    if str(part.get_param("format")).lower() == "flowed":
        text = _join_flowed_lines(text, str(part.get_param("delsp")).lower() == "yes")
    return text.strip()


def _join_flowed_lines(text: str, deletes_space: bool) -> str:
    """Undo RFC 3676's wrapping: a line that ends in a space continues at the same quote depth."""
    pieces, open_depth = [], None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        content = line[depth:].removeprefix(" ")
        is_signature_separator = content == "-- "
        if depth != open_depth or is_signature_separator:
            pieces.append("\n" + (">" * depth + " " if depth else ""))
        is_flowed = content.endswith(" ") and not is_signature_separator
        pieces.append(content[:-1] if is_flowed and deletes_space else content)
        open_depth = depth if is_flowed else None
    return "".join(pieces)


def _decode_with_fallback(data: bytes, *charsets: str | None) -> str:
    """Decode `data` with the first of `charsets` that fits, since mail often names a wrong one."""
    for charset in filter(None, charsets):
        name = re.sub(r"^(?:x-)?(?:windows|cp)-?(?=\d+$)", "cp", charset.lower())
        with suppress(UnreadableError):
            return decode_text(data, CHARSET_CODECS.get(name, name))[0]
    return decode_text(data, None)[0]


def _parse_outlook_message(data: bytes, encoding: str | None) -> Record:
    from olefile import OleFileIO

    try:
        with OleFileIO(BytesIO(data)) as file:
            streams = {
                path[0]: file.openstream(path).read() for path in file.listdir() if len(path) == 1
            }
        entries = streams["__properties_version1.0"][32:]
        numbers = dict(struct.iter_unpack("<I4xQ", entries[: len(entries) // 16 * 16]))
        ticks = numbers.get(SUBMIT_TIME)  # of 100 ns
        date = str(datetime(1601, 1, 1) + timedelta(seconds=ticks // 10**7)) if ticks else ""
    except Exception as error:  # the library has no error type of its own for a bad file
        raise UnreadableError("it is not an Outlook message, or is damaged") from error
    code_pages = [
        f"cp{numbers[tag] & 0xFFFF}"
        for tag in (MESSAGE_CODE_PAGE, INTERNET_CODE_PAGE)
        if tag in numbers
    ]

    def read_string(property_id: str, is_body: bool = False) -> str:
        prefix = f"__substg1.0_{property_id}"
        if prefix + "001F" in streams:
            return streams[prefix + "001F"].decode("utf-16-le", "replace").strip("\0 \r\n")
        value = streams.get(prefix + "001E") or streams.get(prefix + "0102", b"")
        charsets = code_pages[::-1] if is_body else code_pages
        return _decode_with_fallback(value.rstrip(b"\0"), *charsets, encoding).strip()

    body = read_string("1000", is_body=True) or html_to_text(read_string("1013", is_body=True))
    subject, name = read_string("0037"), read_string("0C1A")
    address = read_string("0C1F") or read_string("5D01")
    sender = _decode_header_field(message_from_bytes(read_string("007D").encode()), "from")
    if not sender:
        sender = f'"{name}" <{address}>'.removeprefix('"" ') if address else read_string("0042")
    return {"text": body or subject, "subject": subject, "sender": sender, "date": date}
