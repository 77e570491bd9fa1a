"""Read chat exports, one record a message. System messages go to the column `notice`."""

import json
import re
from datetime import UTC, datetime

from findk.ingest.readers.html_pages import extract_text, parse_html
from findk.ingest.table import MAX_PREAMBLE_CHARACTERS, Record

DATE = r"(?P<date>\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4})"
CLOCK = r"\d{1,2}[:.]\d\d(?:[:.]\d\d)?"
# Locales put words such as "p. m.", "klo" and "下午" on either side of the clock.
TIMESTAMP = rf"{DATE}[.,، ]+(?P<time>[^\d\n\]]{{0,12}}{CLOCK}[^\d\n\]-]{{0,16}}?)"
SENDER = r"(?P<sender>[^\n:]{1,80}?)"
SENDER_PREFIX = rf"(?:{SENDER}\s?[:：](?: |$))?"
LAYOUTS = [
    re.compile(rf"^[\u200e\u200f\ufeff]*{layout}", re.MULTILINE)
    for layout in (
        rf"{TIMESTAMP} [-–] {SENDER_PREFIX}",  # WhatsApp on Android
        rf"\[[\u200e\u200f]?{TIMESTAMP}\] {SENDER_PREFIX}",  # WhatsApp on iOS, Slack as text
        rf"{TIMESTAMP}: {SENDER_PREFIX}",  # WhatsApp on iOS, before 2018
        rf"\[(?P<time>{CLOCK}[^\d\n\]]{{0,8}}), {DATE}\] {SENDER_PREFIX}",  # WhatsApp Web
        rf"{SENDER}, \[{TIMESTAMP}\]$",  # copied from Telegram
        rf"(?:{DATE} )?(?P<time>{CLOCK})\s++From ++{SENDER}(?: ++[Tt]o [^\n:]++)? ?:\s",  # Zoom
        rf"(?P<time>{CLOCK})\t{SENDER}:\s",  # Zoom's chat in a cloud recording
        rf"\[{SENDER}\] (?P<time>{CLOCK})$",  # Zoom's captions
        rf"\[(?P<time>{CLOCK})\] <?{SENDER}[:>] ",  # IRC, and transcripts typed by hand
        rf"{SENDER}(?:  ++|\t)(?P<time>\d{{1,2}}:\d\d(?::\d\d)?) *$",  # Teams and Otter transcripts
    )
]
MAX_LINES_PER_MESSAGE = 20  # on average; with more, the text only quotes a chat
NOTICE = re.compile(
    r"\A\u200e.*"  # iOS marks all that it writes
    r"|\A<[^\W\d][^<>\n]*>$|[ \u200e]<[^\W\d][^<> \n]*+ [^<>\n]*+>\Z"  # <Media omitted>, edits
    r"|\A.{1,100}\.\w{3,4} \([^()\d\n]{4,30}\)$"  # IMG-1.jpg (file attached)
    r"|\A(?:null|Missed (?:voice|video) call|(?:This message was|You) deleted(?: this message)?"
    r"|Diese Nachricht wurde gelöscht|Se eliminó este mensaje|Ce message a été supprimé"
    r"|Mensagem apagada|Questo messaggio è stato eliminato|Dit bericht is verwijderd)\.?\Z"
    r"|\A(?:Reacted to|Replying to) \".*",  # Zoom quotes the start of the other message
    re.MULTILINE,
)
CAPTIONED = re.compile(r"\u200e.{0,200}\Z")
SLACK_NOTICES = ("channel_", "group_", "bot_add", "bot_remove", "pinned_", "tombstone")


def read_chat(text: str, suffix: str) -> tuple[str, list[Record]] | None:
    """Return the format and the messages if `text` is a timestamped chat, else None."""
    for layout in LAYOUTS:
        if not layout.search(text, 0, MAX_PREAMBLE_CHARACTERS):
            continue
        headers = list(layout.finditer(text))
        sender_count = sum(bool(header["sender"]) for header in headers)
        line_count = sum(map(bool, text.split("\n")))
        if sender_count >= max(2, len(headers) / 10, line_count / MAX_LINES_PER_MESSAGE):
            ends = [header.start() for header in headers[1:]] + [len(text)]
            preamble = text[: headers[0].start()].strip()
            messages = [
                _parse_message(header, text[header.end() : end])
                for header, end in zip(headers, ends, strict=True)
            ]
            if preamble:
                messages[0]["notice"] = f"{preamble}\n{messages[0]['notice']}".strip()
            return "chat", messages
    return None


def _parse_message(header: re.Match[str], body: str) -> Record:
    body = body.strip()
    sender = (header["sender"] or "").strip("~ \u200e\u200f\u202a\u202c\u202f")
    pattern = CAPTIONED if header[0].startswith("\u200e") and body[:1] != "\u200e" else NOTICE
    notice = " ".join(pattern.findall(body)) if sender else body
    text = pattern.sub("", body).strip() if sender else ""
    timestamp = {name: (header.groupdict().get(name) or "").strip() for name in ("date", "time")}
    return {"text": text, "sender": sender, **timestamp, "notice": notice.strip(" \u200e")}


def read_telegram_page(page: str) -> list[Record]:
    """Return the messages in `page` if it is Telegram's HTML export, else an empty list."""
    if 'class="message default' not in page:
        return []
    records, sender = [], ""
    for message in parse_html(page).iterfind(".//div[@id][@class]"):
        if message.get("class").startswith("message default"):
            for name in message.iterfind("div/div[@class='from_name']"):
                sender = extract_text(name)  # a run of messages names its sender once
            text = "\n".join(map(extract_text, message.iterfind(".//div[@class='text']")))
            date = "".join(message.xpath("div/div[contains(@class, 'date')]/@title"))[:19]
            records.append({"text": text, "sender": sender, "date": date})
    return records


def read_slack_day(data: bytes) -> list[Record]:
    """Return the messages in `data` if it is a file of a Slack export, else an empty list."""
    try:
        return [_parse_slack_message(message) for message in json.loads(data)]
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return []


def _parse_slack_message(message: dict) -> Record:
    sent_at = datetime.fromtimestamp(float(message["ts"]), UTC)
    sender = message.get("user_profile", {}).get("real_name") or message.get("user") or ""
    field = "notice" if (message.get("subtype") or "").startswith(SLACK_NOTICES) else "text"
    record = {"text": "", "sender": str(sender), "date": f"{sent_at:%Y-%m-%d %H:%M:%S}"}
    return record | {field: str(message.get("text") or "")}
