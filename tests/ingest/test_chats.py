"""Chat exports are read as one record a message."""

import json

import docx
import pytest

from helpers.ingest import INVOICE_TEXT, PARCEL_TEXT, SENDERS, TEXTS, build_zip, format_records

MESSAGE_PREFIXES = [
    "3/{i}/24, 1:10\u202fPM - {n}: ",
    "{i:02}.03.24, 13:10 - {n}: ",
    "{i}/3/24 1:10 p.\xa0m. - {n}: ",
    "{i:02}/03/2024 à 13:10 - {n}\xa0: ",
    "{i}.3.2024 klo 13.10 - {n}: ",
    "2024/3/{i} 下午1:10 - {n}: ",
    "2024. 3. {i}. 오후 1:10 - {n}: ",
    "\u200f١/٣/٢٠٢٤، ١:١٠ م - {n}: ",
    "[{i:02}/03/2024, 13:10:05] ~\u202f{n}: ",
    "[3/{i}/24, 1:10:05\u202fPM] {n}: ",
    "[{i:02}-03-2024 13:10:05] {n}: ",
    "{i:02}.03.16, 13:10:05: {n}: ",
    "[13:10, {i}/3/2024] {n}: ",
    "\n{n}, [{i:02}.03.2024 13:10]\n",
    "13:10:{i:02} From {n} to Everyone:\n\t",
    "2024-03-01 13:10:{i:02}\t From  {n} : ",
    "00:10:{i:02}\t{n}:\t",
    "[{n}] 13:10:{i:02}\n",
    "\n{n}   0:{i:02}\n",
]


@pytest.mark.parametrize("prefix", MESSAGE_PREFIXES)
def test_messages_are_read_with_senders(read_file, prefix):
    texts = [f"{PARCEL_TEXT}\nNote: {INVOICE_TEXT}", *TEXTS[1:]]
    actual = read_file("chat.txt", format_records(prefix + "{t}\n", texts))
    assert (actual["text"], actual["columns"]["sender"]) == (texts, SENDERS[::-1] * 6)


def test_system_messages_are_excluded_from_text(read_file):
    bodies = [
        "<Medien ausgeschlossen>",
        f"IMG-1.jpg (file attached)\n{PARCEL_TEXT}",
        "You deleted this message",
    ]
    bodies += [f"{INVOICE_TEXT} <This message was edited>", "I <3 it"]
    android = "3/1/24, 1:10 PM - Ann added Bo\n" + format_records(
        "3/1/24, 1:10 PM - {n}: {t}\n", bodies
    )
    actual = read_file("a.txt", android)
    assert actual["text"] == ["", "", PARCEL_TEXT, "", INVOICE_TEXT, "I <3 it"]
    assert actual["columns"]["notice"][:2] == ["Ann added Bo", "<Medien ausgeschlossen>"]
    prefix = "[01/03/2024, 13:10:05] Ann: "
    ios = f"{prefix}\u200eMessages are encrypted.\n"
    ios += f"\u200e{prefix}{PARCEL_TEXT} \u200eimage omitted\n{prefix}{INVOICE_TEXT}\n"
    actual = read_file("a.zip", build_zip({"_chat.txt": ios, "1.jpg": b"\xff\xd8"}))
    assert (actual["text"], actual["id"][0]) == (["", PARCEL_TEXT, INVOICE_TEXT], "_chat.txt#1")


def test_word_transcript_is_read_as_chat(read_file, tmp_path):
    document = docx.Document()
    document.add_paragraph("Weekly meeting")
    for text in TEXTS:
        document.add_paragraph(f"\nAnn Lee   0:03\n{text}")
    document.save(tmp_path / "a.docx")
    assert read_file("a.docx")["text"] == TEXTS


def test_telegram_and_slack_exports_are_read(read_file):
    chats = [{"name": "Ann", "messages": [{"id": 1, "text": t} for t in TEXTS]}] * 2
    assert (
        read_file("a.json", json.dumps({"about": "", "chats": {"list": chats}}))["text"]
        == TEXTS * 2
    )
    page = format_records(
        '<div class="message default" id="m{i}"><div class="body"><div class="date" title="1.3.24">'
        '9:00</div><div class="from_name">{n}</div><div class="text">{t}</div></div></div>'
    )
    actual = read_file("messages.html", page)
    assert (actual["text"], actual["columns"]["sender"]) == (TEXTS, SENDERS[::-1] * 6)
    day_messages = [
        {"type": "message", "ts": "1709287200.0001", "user": "U1", "text": t}
        for t in (PARCEL_TEXT, INVOICE_TEXT)
    ]
    day_messages.append(day_messages[0] | {"subtype": "channel_join"})
    files = {"users.json": '[{"id": "U1"}]', "help/2024-03-01.json": json.dumps(day_messages)}
    actual = read_file("slack.zip", build_zip(files))
    assert (actual["text"], actual["columns"]["folder_1"]) == (
        [PARCEL_TEXT, INVOICE_TEXT, ""],
        ["help"] * 3,
    )
    assert actual["columns"]["date"][0] == "2024-03-01 10:00:00"
