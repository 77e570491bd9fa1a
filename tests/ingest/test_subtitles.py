"""Subtitles are read as one record a cue."""

from itertools import pairwise

import pytest

from helpers.ingest import INVOICE_TEXT, PARCEL_TEXT, SENDERS, TEXTS, format_records

CUES = {
    "zoom.vtt": "WEBVTT\n\n"
    + format_records("{i}\n00:00:{i:02}.250 --> 00:00:59.000\n{n}: {t}\n\n"),
    "teams.vtt": "WEBVTT\n\nNOTE made by\na machine\n\n"
    + format_records(
        "9f-a1/{i}-0\n00:{i:02}.000 --> 00:59.000 align:start\n<v {n}>{t}</v>\n\nNOTE x\n\n"
    ),
    "film.srt": format_records("{i}\n00:00:{i:02},250 --> 00:00:59,000\n[{n}]: <i>{t}</i>\n\n"),
    "tight.txt": format_records("{i}\n00:00:{i:02},250 --> 00:00:59,000\n{n}:\n{t}\n"),
    "teams.txt": format_records("0:0:{i}.0 --> 0:0:59.32\n{n}\n{t}\n"),
    "video.sbv": format_records("0:00:{i:02}.000,0:00:59.000\n>> {n}: {t}\n\n"),
}


@pytest.mark.parametrize("name", CUES)
def test_cues_are_read_with_speakers(read_file, name):
    actual = read_file(name, CUES[name])
    assert (actual["text"], actual["columns"]["speaker"]) == (TEXTS, SENDERS[::-1] * 6)


def test_colon_in_subtitle_is_not_speaker_prefix(read_file):
    texts = ["One thing: it broke & <3", PARCEL_TEXT, INVOICE_TEXT, "42"]
    assert (
        read_file("a.srt", format_records("{i}\n00:00:01,0 --> 00:00:02,0\n{t}\n\n", texts))["text"]
        == texts
    )


def test_tabs_may_surround_arrow(read_file):
    cues = format_records("00:{i:02}.000\t-->\t00:59.000\n{t}\n\n")
    assert read_file("a.vtt", f"WEBVTT\n\n{cues}")["text"] == TEXTS


@pytest.mark.parametrize("has_transition_cues", [True, False])
def test_rolling_captions_are_read_once(read_file, has_transition_cues):
    lines = [*TEXTS[:3], "no no", "no no", *TEXTS[3:]]
    content = "WEBVTT\nKind: captions\n\n"
    for i, (previous_line, line) in enumerate(pairwise([" ", *lines])):
        timed_line = line.replace(" ", f"<00:00:{i:02}.500><c> ", 1) + "</c>"
        content += f"00:{i:02}.000 --> 00:{i:02}.990 align:start\n{previous_line}\n{timed_line}\n\n"
        content += f"00:{i:02}.990 --> 00:{i + 1:02}.000\n{line}\n \n\n" * has_transition_cues
    actual = read_file("a.vtt", content)
    assert actual["text"] == lines
    assert actual["columns"]["start"][:2] == ["00:00.000", "00:01.000"]


def test_repeated_cues_that_do_not_scroll_are_kept(read_file):
    texts = ["Yes.", "Yes.", "Yes.", PARCEL_TEXT]
    cues = format_records("{i}\n00:00:01,0 --> 00:00:02,0\n{t}\n\n", texts)
    assert read_file("a.srt", cues)["text"] == texts
