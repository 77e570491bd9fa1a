"""Read subtitles and meeting transcripts with timed cues: WebVTT, SRT and SBV."""

import html
import re
from itertools import pairwise

from findk.ingest.table import MAX_PREAMBLE_CHARACTERS, Record

TIME = r"(?:\d+:)?\d+:\d+[.,]\d+"
TIMING = re.compile(
    rf"^[ \t]*({TIME})(?:[ \t]*-->[ \t]*|,(?=\d+:\d+:\S+$))({TIME}).*\n?", re.MULTILINE
)
COMMENT = re.compile(r"\n\n(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*")
NEXT_CUE_ID = re.compile(r"(?:(?:\A|\n)[ \t]*\n.+|(?:\A|\n)\d+ *)\n\Z")  # before the next timing
VOICE = re.compile(r"<v(?:\.[^\s<>]++)?\s++([^<>]++)>")
MARKUP = re.compile(r"</?[a-zA-Z\d][^<>\n]*>|\{\\[^{}\n]*\}")
SPEAKER_PREFIX = re.compile(r"(?:>> ?|- ?)?\[?([^\n:：\[\]?!]{1,60})\]?(?::\s|：)\s*")
FIRST_LINE = re.compile(r"(.{1,60})\n(?=.)")
MAX_ROLLING_LINES = 4  # shown at once


def read_cues(text: str, suffix: str) -> tuple[str, list[Record]] | None:
    """Return the format and one record for each cue if `text` has timed cues, else None."""
    is_declared = suffix in ("vtt", "srt", "sbv") or text.startswith("WEBVTT")
    if not (is_declared or TIMING.search(text, 0, MAX_PREAMBLE_CHARACTERS)):
        return None
    parts = TIMING.split(COMMENT.sub("", text).rstrip())
    records = []
    for start, end, cue in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        voice = VOICE.search(cue)
        cue_text = html.unescape(MARKUP.sub("", NEXT_CUE_ID.sub("", cue))).strip()
        speaker = html.unescape(voice[1]).strip() if voice else ""
        records.append({"text": cue_text, "speaker": speaker, "start": start, "end": end})
    records = _merge_rolling_cues(records)
    _extract_speakers([record for record in records if not record["speaker"]])
    return "cues", [record | {"text": " ".join(record["text"].split())} for record in records]


def _merge_rolling_cues(records: list[Record]) -> list[Record]:
    """Keep each line once if cues scroll, repeating the last lines of the cue before them."""
    cues = [list(filter(None, map(str.strip, record["text"].split("\n")))) for record in records]
    overlaps = [
        max(
            n
            for n in range(min(len(lines), MAX_ROLLING_LINES) + 1)
            if not n or lines[:n] == previous_lines[-n:]
        )
        for previous_lines, lines in pairwise([[], *cues])
    ]
    scroll_count = sum(0 < n < len(lines) for n, lines in zip(overlaps, cues, strict=True))
    if not scroll_count or 3 * sum(map(bool, overlaps)) < len(records):
        return records
    return [
        record | {"text": "\n".join(lines[overlap:])}
        for record, lines, overlap in zip(records, cues, overlaps, strict=True)
        if lines[overlap:]
    ]


def _extract_speakers(records: list[Record]) -> None:
    """Move names to `speaker`: Zoom writes "Name: text", and Teams a line with the name."""
    for pattern, max_speakers in ((SPEAKER_PREFIX, len(records)), (FIRST_LINE, len(records) / 3)):
        candidates = [
            (record, match) for record in records if (match := pattern.match(record["text"]))
        ]
        is_consistent = (
            2 * len(candidates) > len(records)
            and len({match[1] for _, match in candidates}) <= max_speakers
        )
        for record, match in candidates:
            is_label = pattern is SPEAKER_PREFIX and (
                match[1].isupper() or match[1].startswith("Speaker")
            )
            if (is_consistent or is_label) and not record["speaker"]:
                record |= {"speaker": match[1].strip(), "text": match.string[match.end() :]}
