"""Decode bytes strictly: an invalid byte is reported with its line number, never replaced."""

import codecs
import re
from contextlib import suppress

from findk.ingest.limits import UnreadableError

CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a]")
LINE_END = re.compile(r"\r\r?\n")  # a double conversion leaves two
# ISO 2022 is valid ASCII, but its escape sequences name the character set. Rarer sets come first.
ISO_2022_CODECS = {
    b"\x1b$)C": "iso2022_kr",
    b"\x1b$(Q": "iso2022_jp_2004",
    b"\x1b$(O": "iso2022_jp_3",
    b"\x1b$(C": "iso2022_jp_2",
    b"\x1b$A": "iso2022_jp_2",
    b"\x1b$": "iso2022_jp_ext",
    b"\x1b(I": "iso2022_jp_ext",
}
WINDOWS_JIS_ROWS = (13, 89, 90, 91, 92)  # circled digits, and kanji used in names
MIN_SAMPLE_BYTES = 400  # with fewer, half of a file is not representative


def decode_text(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Decode `data` strictly, detecting `encoding` if it is None.

    Return the text, with normalized newlines, and the canonical name of the encoding.
    """
    if not encoding and b"\x1b" in data and data.isascii() and b"\0" not in data:
        encoding = next((name for escape, name in ISO_2022_CODECS.items() if escape in data), None)
    name = get_codec_name(encoding) if encoding else ""
    try:
        text, name = (data.decode(name, "windows_jis"), name) if name else _detect_and_decode(data)
    except UnicodeDecodeError as error:
        raise _build_decode_error(
            data, str(encoding), error, "Change the encoding setting"
        ) from error
    _check_is_text(text[:4000])
    return _normalize_newlines(text.lstrip("\ufeff").rstrip("\x1a\0")), get_codec_name(name)


def get_codec_name(encoding: str) -> str:
    """Return the canonical name of `encoding`, or raise `UnreadableError` if it is unknown."""
    try:
        bytes(4).decode(encoding, "windows_jis")  # rejects codecs such as hex and punycode too
    except (LookupError, ValueError) as error:
        raise UnreadableError(
            "its encoding is unknown. Set encoding to one such as utf-8"
        ) from error
    return codecs.lookup(encoding).name


def _decode_windows_jis(error: UnicodeError) -> tuple[str, int]:
    """Decode a character that Windows adds to JIS X 0208; Python has those only in cp932."""
    if isinstance(error, UnicodeDecodeError) and error.encoding.startswith(
        ("iso2022_jp", "euc_jp")
    ):
        offset = 0xA0 if error.encoding == "euc_jp" else 0x20
        row, cell = (
            byte - offset for byte in error.object[error.start : error.start + 2].ljust(2, b"\0")
        )
        if row in WINDOWS_JIS_ROWS and 1 <= cell <= 94:
            lead, trail = divmod((row - 1) * 94 + cell - 1, 188)
            pair = [lead + (0x81 if lead < 31 else 0xC1), trail + (0x40 if trail < 63 else 0x41)]
            if character := bytes(pair).decode("cp932", "replace").partition("\ufffd")[0]:
                return character, error.start + 2
    raise error


codecs.register_error("windows_jis", _decode_windows_jis)


def _detect_and_decode(data: bytes) -> tuple[str, str]:
    # UTF-16 without a byte-order mark is valid UTF-8 too, but full of zero bytes.
    is_wide = data.count(0, 0, 200) >= 4 or data[:2] in (codecs.BOM_LE, codecs.BOM_BE)
    if not is_wide:
        with suppress(UnicodeDecodeError):
            return data.decode(), "utf-8"
        _check_is_text(data[:4000].decode("latin-1"))
        _reject_stray_bytes(data, "utf-8")
    # The detector examines only a prefix of its input, so pass only the informative lines.
    lines = [data] if is_wide else [line for line in data.splitlines(True) if _is_informative(line)]
    encoding, confidence = _guess_encoding(lines)
    # One invalid byte rules out the true encoding, but it is in only one half of the file.
    for half in (lines[: len(lines) // 2], lines[len(lines) // 2 :]):
        if (
            sum(map(len, half)) >= MIN_SAMPLE_BYTES
            and (half_guess := _guess_encoding(half))[1] > 0.8 * confidence
        ):
            _reject_stray_bytes(data, half_guess[0])
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        raise _build_decode_error(data, encoding, error, "Set encoding") from error


def _is_informative(line: bytes) -> bool:
    return not line.isascii() or b"charset=" in line or b"<?xml" in line


def _guess_encoding(lines: list[bytes]) -> tuple[str, float]:
    import chardet

    data = b"".join(lines)
    detection = chardet.detect(data, max_bytes=len(data), prefer_superset=True, compat_names=False)
    if not detection["encoding"]:
        raise UnreadableError("it does not hold text. If it should, set encoding")
    # Latin-1 is named only where a byte is missing from cp1252, and would lose every curly quote.
    return {"iso8859-1": "cp1252"}.get(detection["encoding"], detection["encoding"]), detection[
        "confidence"
    ]


def _reject_stray_bytes(data: bytes, encoding: str) -> None:
    """Raise if `encoding` decodes all but a few bytes, so that no other is tried instead."""
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        text = data.decode(encoding, "replace")
        if 2 * text.count("\ufffd") < len(text) - len(text.encode("ascii", "ignore")):
            raise _build_decode_error(data, encoding, error, "Set encoding") from error


def _build_decode_error(
    data: bytes, encoding: str, error: UnicodeDecodeError, remedy: str
) -> UnreadableError:
    line_number = (
        _normalize_newlines(data[: error.start].decode(encoding, "replace")).count("\n") + 1
    )
    name = encoding.upper() if encoding.startswith("utf") else encoding
    return UnreadableError(
        f"line {line_number} is not {name}, the encoding that the file is read in. {remedy} if "
        "that is the wrong one, or else open the file in an editor, fix that line and "
        "save it as UTF-8"
    )


def _check_is_text(prefix: str) -> None:
    if len(CONTROL_CHARACTER.findall(prefix)) > 2 + len(prefix) / 25:
        raise UnreadableError("it does not hold text. If it should, set encoding")


def _normalize_newlines(text: str) -> str:
    if "\r" not in text:
        return text
    text = LINE_END.sub("\n", text)
    if "\r" not in text:
        return text
    # A lone \r ends lines in old Mac files; elsewhere it is a stray character inside a text.
    if "\r" in text[: text.find("\n")] or text.count("\r") >= text.count("\n"):
        return text.replace("\r", "\n")
    return text
