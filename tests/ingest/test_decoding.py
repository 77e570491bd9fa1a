"""Encodings are detected, and invalid bytes are rejected with their line number."""

import gzip

import pytest

from findk.errors import UserError
from helpers.ingest import TEXTS, format_lines

LEGACY_ENCODINGS = {
    "cp1252": ("J’ai déjà demandé où était l’hôtel, près de la gare.", b"\x9d"),
    "cp1250": ("Zásilka přišla pozdě a zboží bylo poškozené, což mě mrzí.", b"\x81"),
    "cp1251": ("Посылка пришла поздно, и чайник оказался сломан.", b"\x98"),
    "gbk": ("快递来得太晚了，水壶也有问题，请退款。", b"\xff"),
    "shift_jis": ("荷物が届くのが遅くて、やかんも壊れていました。", b"\x81"),
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
def test_encoding_is_detected(read_file, encoding):
    texts = [*TEXTS, "It’s the café’s fault, not Müller’s."]
    assert (
        read_file("a.txt.gz", gzip.compress(format_lines("{t}", texts).encode(encoding)))["text"]
        == texts
    )


@pytest.mark.parametrize("encoding", LEGACY_ENCODINGS)
@pytest.mark.parametrize(("line_count", "line_number"), [(6000, 5990), (6000, 3), (60, 30)])
def test_invalid_byte_is_rejected_with_line_number(read_file, encoding, line_count, line_number):
    text, invalid_byte = LEGACY_ENCODINGS[encoding]
    rows = [text.encode(encoding)] * line_count
    assert read_file("a.txt", b"\n".join(rows))["text"] == [text] * line_count
    rows[line_number - 1] += invalid_byte
    for explicit_encoding in (None, encoding):
        with pytest.raises(UserError, match=f"line {line_number} is not"):
            read_file("a.txt", b"\n".join(rows), encoding=explicit_encoding)


@pytest.mark.parametrize("encoding", LEGACY_ENCODINGS)
def test_encoding_is_detected_from_last_lines(read_file, encoding):
    texts = TEXTS * 500 + [LEGACY_ENCODINGS[encoding][0]] * 5
    assert read_file("a.txt", "\n".join(texts).encode(encoding))["text"] == texts
