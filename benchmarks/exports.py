"""Write texts in the export formats of other tools. `WRITERS` is keyed by file name."""

import html
import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyreadstat

Writer = Callable[[list[str], Path], object]
MAIL_TEMPLATE = (
    "From: p{number}@example.org\nSubject: No. {number}\n"
    "Date: Mon, 2 Mar 2026 10:00:00 +0000\n\n{text}\n"
)
MESSAGES_PER_DAY = 100


def build_frame(texts: list[str]) -> pd.DataFrame:
    return pd.DataFrame({"id": range(len(texts)), "team": "north", "text": texts})


def make_template_writer(
    template: str, header: str = "", escape: Callable[[str], str] = str
) -> Writer:
    def write_records(texts: list[str], path: Path) -> None:
        records = (
            template.format(number=number, text=escape(text))
            for number, text in enumerate(texts, 1)
        )
        path.write_text(header + "".join(records), "utf-8")

    return write_records


def write_eml_files(texts: list[str], directory: Path) -> None:
    directory.mkdir()
    for number, text in enumerate(texts):
        (directory / f"{number}.eml").write_text(
            MAIL_TEMPLATE.format(number=number, text=text), "utf-8"
        )


def write_slack(texts: list[str], directory: Path) -> None:
    directory.mkdir()
    for start in range(0, len(texts), MESSAGES_PER_DAY):
        messages = [
            {"ts": start, "user": "U1", "text": text}
            for text in texts[start : start + MESSAGES_PER_DAY]
        ]
        (directory / f"{start}.json").write_text(json.dumps(messages))


def write_telegram(texts: list[str], path: Path) -> None:
    fragments = ([text[:9], {"type": "bold", "text": text[9:]}] for text in texts)
    messages = [{"id": number, "from": "A", "text": text} for number, text in enumerate(fragments)]
    path.write_text(json.dumps({"name": "chat", "messages": messages}))


WRITERS: dict[str, Writer] = {
    "table.csv": lambda texts, path: build_frame(texts).to_csv(path, index=False),
    "table.xlsx": lambda texts, path: build_frame(texts).to_excel(path, index=False),
    "table.sav": lambda texts, path: pyreadstat.write_sav(build_frame(texts), path),
    "table.dta": lambda texts, path: pyreadstat.write_dta(build_frame(texts), path),
    "html.xls": lambda texts, path: build_frame(texts).to_html(path, index=False),
    "search.ris": make_template_writer(
        "TY  - JOUR\nAU  - A, B\nTI  - No. {number}\nAB  - {text}\nPY  - 2026\nER  - \n\n"
    ),
    "search.nbib": make_template_writer(
        "PMID- {number}\nDP  - 2026\nTI  - No. {number}\nAB  - {text}\nAU  - A B\n\n"
    ),
    "search.bib": make_template_writer(
        "@article{{k{number},\n  title = {{No. {number}}},\n"
        "  abstract = {{{text}}},\n  year = 2026\n}}\n",
        escape=lambda text: text.translate(str.maketrans("", "", "{}\\")),
    ),
    "box.mbox": make_template_writer(
        "From p@example.org Mon Mar  2 10:00:00 2026\n" + MAIL_TEMPLATE + "\n"
    ),
    "eml": write_eml_files,
    "talk.vtt": make_template_writer(
        "{number}\n00:00:01.000 --> 00:00:02.000\nA: {text}\n\n", "WEBVTT\n\n", html.escape
    ),
    "whatsapp.txt": make_template_writer("02/03/2026, 10:00 - A: {text}\n"),
    "slack": write_slack,
    "telegram.json": write_telegram,
}
