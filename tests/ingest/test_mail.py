"""E-mail is read as one record a message."""

import mailbox
import struct
from email.message import EmailMessage
from io import BytesIO

import pytest
from olefile import OleFileIO

from findk.errors import UserError
from helpers.ingest import INVOICE_TEXT, PARCEL_TEXT, build_zip
from helpers.pipeline import ROOT


def build_messages():
    messages = [EmailMessage() for _ in range(4)]
    for message in messages:
        message["From"], message["Subject"] = "Bo Öst <bo@example.org>", "Très tard"
        message["Date"] = "Mon, 4 Mar 2024 10:10:00 +0100"
    messages[0].set_content(f"It’s late.\nFrom now on, {PARCEL_TEXT}", cte="quoted-printable")
    messages[1].set_content("快递来得太晚了", charset="gb2312", cte="base64")
    messages[1].add_alternative("<p>twice</p>", subtype="html")
    messages[2].set_content(f"<style>p {{}}</style><p>{INVOICE_TEXT}</p>", subtype="html")
    messages[2].add_attachment("attached words", filename="a.txt")
    messages[3].set_content("café", charset="latin-1", cte="8bit")
    return messages, [
        f"It’s late.\nFrom now on, {PARCEL_TEXT}",
        "快递来得太晚了",
        INVOICE_TEXT,
        "café",
    ]


@pytest.mark.parametrize("name", ["{}.eml", "{}.", "{}", "{}.txt", "170000000{}.M1.host,S=9:2,S"])
def test_mail_directory_is_read(read_file, tmp_path, name):
    messages, texts = build_messages()
    (tmp_path / "in").mkdir()
    for i, message in enumerate(messages):
        (tmp_path / "in" / name.format(i)).write_bytes(bytes(message).replace(b"\n", b"\r\n"))
    actual = read_file("in")
    assert actual["text"] == texts
    first_values = [actual["columns"][column][0] for column in ("sender", "subject", "date")]
    assert first_values == ["Bo Öst <bo@example.org>", "Très tard", "2024-03-04 10:10:00"]
    assert read_file("in", text_column=["subject", "text"])["text"][3] == "Très tard\n\ncafé"


@pytest.mark.parametrize("name", ["All mail.mbox", "Inbox"])
def test_mbox_is_read(read_file, tmp_path, name):
    messages, texts = build_messages()
    mbox = mailbox.mbox(tmp_path / name)
    for message in messages:
        mbox.add(message)
    mbox.close()
    assert read_file(name)["text"] == texts
    assert read_file("a.zip", build_zip({name: (tmp_path / name).read_bytes()}))["text"] == texts


def test_outlook_message_is_read(read_file):
    actual = read_file("a.msg", (ROOT / "tests" / "data" / "outlook.msg").read_bytes())
    assert (actual["text"], actual["columns"]["subject"]) == (
        [f"Très tard.\n{PARCEL_TEXT}"],
        ["Parcel"],
    )
    with pytest.raises(UserError, match="not an Outlook message"):
        read_file("a.msg", b"\xd0\xcf\x11\xe0" * 500)


@pytest.mark.parametrize(
    ("charset", "body", "expected"),
    [
        ("ISO-2022-JP", b"\x1b$B-!2YJ*-j|b\x1b(I1\x1b(B", "①荷物㈱髙ｱ"),
        ("ISO-2022-JP-2", b"\x1b$B-!2YJ*\x1b(B", "①荷物"),
        ("us-ascii", b"\x1b$B-!2YJ*\x1b(B", "①荷物"),
        ("ISO-2022-KR", "택배".encode("iso2022_kr"), "택배"),
        ("EUC-JP", b"\xad\xa1" + "荷物".encode("euc_jp"), "①荷物"),
        ("Shift_JIS", "①荷物".encode("cp932"), "①荷物"),
        ("windows-874", "พัสดุ…".encode("cp874"), "พัสดุ…"),
        ("utf-8; format=flowed; delsp=yes", b"deliv \nery  \nday\nend", "delivery day\nend"),
        (
            "utf-8; format=Flowed",
            b"> a \n> b \nc \n From d \n-- \nBo",
            "> a b \nc From d \n-- \nBo",
        ),
    ],
)
def test_body_is_decoded(read_file, charset, body, expected):
    message = f"Content-Type: text/plain; charset={charset}\n\n".encode() + body
    assert read_file("a.eml", message)["text"] == [expected]


def build_ansi_outlook_message(body, message_code_page, internet_code_page):
    """Rewrite the Unicode sample with an 8-bit `body`; olefile cannot resize a stream."""
    data = (ROOT / "tests" / "data" / "outlook.msg").read_bytes()
    buffer = BytesIO(data.replace(*(name.encode("utf-16-le") for name in ("1000001F", "1000001E"))))
    properties = bytes(32) + struct.pack(
        "<I4xQI4xQ", 0x3FFD0003, message_code_page, 0x3FDE0003, internet_code_page
    )
    with OleFileIO(buffer, write_mode=True) as file:
        for name, value in (
            ("__substg1.0_1000001E", body),
            ("__properties_version1.0", properties),
        ):
            file.write_stream(name, value.ljust(file.get_size(name), b"\0"))
        return buffer.getvalue()


@pytest.mark.parametrize(
    ("text", "message_code_page", "internet_code_page"),
    [
        ("包裹太晚了", 950, 950),
        ("พัสดุมาช้า", 874, 874),
        ("①荷物", 932, 50220),
        ("镕包裹", 936, 936),
        ("שלום", 1255, 38598),
        ("Посылка", 1251, 65001),
    ],
)
def test_outlook_code_page_is_decoded(read_file, text, message_code_page, internet_code_page):
    body = text.encode(f"cp{message_code_page}")
    actual = read_file(
        "a.msg", build_ansi_outlook_message(body, message_code_page, internet_code_page)
    )
    assert actual["text"] == [text]
    assert actual["columns"]["sender"] == ['"Help desk" <help@example.org>']
