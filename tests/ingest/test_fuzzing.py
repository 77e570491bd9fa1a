"""Mutated inputs are read or rejected with a `UserError`, in time that is linear in their size.

FINDK_FUZZ_CASES sets the number of mutations of each sample, for a longer run.
"""

import json
import os
import random
import time
from contextlib import suppress

import pytest

from findk.errors import UserError
from helpers.ingest import KETTLE_TEXTS, PLAIN_CSV, REFERENCES, TEXTS, format_lines, format_records

CASE_COUNT = int(os.environ.get("FINDK_FUZZ_CASES", 6))
MAIL = (
    "From a@example.org Fri Mar 01 09:00:00 2024\nFrom: {n} <a@example.org>\n"
    "Subject: =?utf-8?q?caf=C3=A9?= {i}\nDate: Fri, 01 Mar 2024 09:00:00 +0000\n"
    'Content-Type: multipart/mixed; boundary="b"\n\n--b\n'
    "Content-Type: text/plain; charset=iso-2022-jp; format=flowed\n\n> {a} \n> {z}\n--b\n"
    "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>{t}</p>\n--b--\n\n"
)
RECORDS = [{"id": i, "text": text, "user": {"tags": ["a"]}} for i, text in enumerate(TEXTS)]
SAMPLES = {name: format_records(template, KETTLE_TEXTS) for name, template in REFERENCES.items()}
SAMPLES |= {
    "plain.csv": PLAIN_CSV,
    "quoted.csv": "Title\n\nwhen;Why?;group\n" + format_lines('{d};"{t}\n""Yes""";{g}'),
    "broken.csv": "text,id,group\n" + format_lines("{t},{i},{g}") + "Late, again\nand,13,north\n",
    "headerless.tsv": format_lines("{g}\t{t}"),
    "lines.txt": format_lines("{t}"),
    "records.json": json.dumps({"data": RECORDS}),
    "records.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "table.xls": "<table><tr><th>id<th>text" + format_lines("<tr><td>{i}<td colspan=1>{t}"),
    "page.html": "<html><body>" + format_lines("<p><b>{i}</b> {t}</p>"),
    "mail.mbox": format_records(MAIL, KETTLE_TEXTS),
    "cues.vtt": "WEBVTT\n\n" + format_records("{i}\n00:{i:02}.000 --> 00:59.000\n<v {n}>{t}\n\n"),
    "cues.srt": format_records("{i}\n00:00:{i:02},250 --> 00:00:59,000\n{n}: {t}\n\n"),
    "whatsapp.txt": format_records("01/03/2024, 10:{i:02} - {n}: {t}\n"),
    "zoom.txt": format_records("10:00:{i:02} From {n} to Everyone: {t}\n"),
    "latex.bib": r"@book{a, title={M{\"u}ller \href{a}{b} \frac{1}{2}}, date={2019-03}}",
}
FRAGMENTS = [
    *" \t\n\r,;|\"'\\{}[]<>():=@-.%#&/_a1A\0\u200e\ufeff中",
    *["\n\n", " \n", ", ", ",'", ',"', '" ', "a,", "a ", "1:", "\u0301\u0316", "<a ", "<v ", "<v."],
    *["<script>", "<td>", "<table>", "\\href{", "\\cite[", "\\'", "=?a?q?", "\x1b$B", "\n@a{"],
]


def split_at_random(sample, rng):
    """Return a prefix of `sample`, a fragment to repeat after it, and a suffix."""
    start = rng.randrange(len(sample))
    if rng.random() < 0.3:
        start = sample.rfind("\n", 0, start) + 1
    copied = sample[start : start + rng.choice([2, 5, 12, 40])]
    fragment = rng.choice([copied, rng.choice(FRAGMENTS), "".join(rng.choices(FRAGMENTS, k=2))])
    return sample[:start], fragment, sample[start + rng.choice([0, 0, 1, 10, len(sample)]) :]


def assert_linear_growth(read_file, name, prefix, fragment, suffix):
    """Eight times the size may take 24 times the CPU time; a quadratic reader takes 64 times."""

    def measure_seconds(size):
        content = prefix + fragment * (size // len(fragment)) + suffix
        start = time.process_time()
        with suppress(UserError):
            read_file(name, content)
        return time.process_time() - start

    limit = 24 * measure_seconds(6_000) + 0.5
    assert any(measure_seconds(48_000) < limit for _ in range(2)), (prefix, fragment, suffix)


@pytest.mark.parametrize("name", SAMPLES)
def test_mutated_input_does_not_crash(read_file, name):
    rng = random.Random(name)
    for _ in range(3 * CASE_COUNT):
        content = SAMPLES[name]
        for _ in range(rng.randint(1, 4)):
            content = "".join(split_at_random(content, rng))
        with suppress(UserError):
            read_file(name, content)


@pytest.mark.parametrize("name", SAMPLES)
def test_repeated_fragment_takes_linear_time(read_file, name):
    rng = random.Random(name)
    for _ in range(CASE_COUNT // 2):
        assert_linear_growth(read_file, name, *split_at_random(SAMPLES[name], rng))


@pytest.mark.parametrize(
    ("name", "prefix", "fragment", "suffix"),
    [
        ("a.txt", "Late\nLost\nLate", ",'a", "\n"),
        ("a.csv", "id,text\n1,Late\n2,Lost", ", ,", "\n"),
        ("a.csv", "id,", "\u0301\u0316", "\n1,Too late"),
        ("a.srt", "00:01,0 --> 00:02,0\n", "<v.1", "\n"),
        ("a.eml", 'Content-Type: text/plain; a="', ";", "\n\nLate"),
        ("a.eml", "Content-Type: text/plain; charset=punycode\n\n", "a", ""),
        ("a.eml", "Content-Type: text/plain; charset*=", "a\0'b'c", "\n\nLate"),
    ],
)
def test_pathological_input_takes_linear_time(read_file, name, prefix, fragment, suffix):
    assert_linear_growth(read_file, name, prefix, fragment, suffix)
