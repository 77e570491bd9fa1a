"""Read bibliographies: RIS and the other tagged formats, and BibTeX."""

import logging
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from findk.ingest.readers.latex import convert_latex
from findk.ingest.table import ERROR_FIELD, MAX_PREAMBLE_CHARACTERS, Record

PROSE_FIELDS = ("title", "abstract")


@dataclass(frozen=True)
class TaggedFormat:
    """A format in which each field starts a line with its tag."""

    record_start: str  # the line that opens a reference
    tag: str  # its one group is the tag
    names: dict[str, str]  # each column, and the tags that may fill it, best first

    @cached_property
    def record_start_pattern(self) -> re.Pattern[str]:
        return re.compile(rf"^\ufeff?(?={self.record_start})", re.MULTILINE)


COMMON_TAGS = {"title": "TI T1 CT BT BTI", "abstract": "AB N2 OAB", "authors": "AU A1"}
TAGGED_FORMATS = {
    "ris": TaggedFormat(
        r"TY {1,3}-\s",
        r"([A-Z][A-Z\d])(?: {2,3}-| -(?= |$))",
        COMMON_TAGS | {"year": "PY Y1 DA", "journal": "JF JO T2 JA", "keywords": "KW", "doi": "DO"},
    ),
    "pubmed": TaggedFormat(
        r"(?:PMID- |<\d+\. ?>\n(?=[A-Z]{2}  - )|<\d+>\n(?=[A-Z]{2}  - ))",  # Ovid numbers them
        r"(?=.{4}-)([A-Z]{2,4}) *-",
        COMMON_TAGS
        | {"id": "PMID UI", "year": "DP YR", "journal": "JT TA", "keywords": "OT MH", "doi": "DO"},
    ),
    "wos": TaggedFormat(
        r"PT [A-Z]\n(?=[A-Z][A-Z\d] )",
        r"([A-Z][A-Z\d])(?: |$)",
        COMMON_TAGS | {"id": "UT", "year": "PY", "journal": "SO", "keywords": "DE ID", "doi": "DI"},
    ),
    "refworks": TaggedFormat(
        r"RT [A-Z][\w ,]+\n(?=(?:SR|ID|A1|T1) )",
        r"([A-Z][A-Z\d]) ",
        COMMON_TAGS | {"year": "YR", "journal": "JF JO", "keywords": "K1", "doi": "DO"},
    ),
    "cochrane": TaggedFormat(
        r"Record #\d+ of \d+\n(?=ID: )",
        r"([A-Z]{2,3}): ",
        COMMON_TAGS | {"year": "YR", "journal": "SO", "keywords": "KY", "doi": "DOI"},
    ),
    "endnote": TaggedFormat(
        r"%0 \w",
        r"(%\S) ",
        {"title": "%T", "abstract": "%X", "authors": "%A", "year": "%D", "journal": "%J %B"}
        | {"keywords": "%K", "doi": "%R"},
    ),
}
BIBTEX_ENTRY = re.compile(r"^[ \t]*@\w+\s*[{(][^\n=]{0,200},\s*[\w-]+\s*=", re.MULTILINE)
BIBTEX_NAMES = {
    "author": "authors",
    "journaltitle": "journal",
    "id": "id_field",
    "text": "text_field",
}
PUBMED_DOI = re.compile(r"^[AL]ID - (10\.\S+)\s+\[doi\]", re.MULTILINE)
# The text exports of ProQuest, EBSCO, Scopus and PubMed are laid out for print, and have no tags.
PRINTED_LABEL = re.compile(
    r"^(title|authors?|author information|abstract|source|doi|pmid|database|document type):",
    re.MULTILINE | re.IGNORECASE,
)


def read_references(text: str, suffix: str) -> tuple[str, list[Record]] | None:
    """Return the format and the references if `text` is a bibliography export, else None."""
    # Ovid may print the whole search above its references.
    search_limit = MAX_PREAMBLE_CHARACTERS * (
        50 if suffix in ("ris", "nbib", "enw", "ciw", "txt") else 1
    )
    for name, tagged_format in TAGGED_FORMATS.items():
        if first_match := tagged_format.record_start_pattern.search(text, 0, search_limit):
            parts = tagged_format.record_start_pattern.split(text)[1:]
            if first_match.start() < MAX_PREAMBLE_CHARACTERS or suffix != "txt" or len(parts) > 2:
                return name, [_parse_reference(part, tagged_format) for part in parts]
    if suffix in ("bib", "bibtex") or BIBTEX_ENTRY.search(text, 0, MAX_PREAMBLE_CHARACTERS):
        return "bibtex", _read_bibtex(text)
    return None


def is_printed_bibliography(text: str) -> bool:
    """Whether `text` lists references in labelled lines, which `read_references` cannot parse."""
    prefix = text[:1_000_000]
    if prefix.lstrip().startswith("_" * 20) and "ProQuest" in prefix:  # in any language
        return True
    label_counts = Counter(map(str.lower, PRINTED_LABEL.findall(prefix)))
    return sum(count > 1 for count in label_counts.values()) >= 3


def _parse_reference(text: str, tagged_format: TaggedFormat) -> Record:
    parts = re.split(rf"(?m)^{tagged_format.tag}", text)
    fields: dict[str, list[str]] = {}
    for tag, value in zip(parts[1::2], parts[2::2], strict=True):
        if tag == "ER":  # what follows is the provider's, such as a link or the next one's number
            break
        if value := value.strip():
            fields.setdefault(tag, []).append(value)
    record = dict.fromkeys(PROSE_FIELDS, "")
    for name, tags in tagged_format.names.items():
        if tag := next((tag for tag in tags.split() if tag in fields), ""):
            record[name] = _join_values(fields.pop(tag), is_prose=name in PROSE_FIELDS)
    if year := re.search(r"\d{4}", record.get("year", "")):
        record["year"] = year[0]
    if doi := PUBMED_DOI.search(text):
        record.setdefault("doi", doi[1])
    # Web of Science's ID holds keywords, and would be taken for the id.
    return record | {
        f"{tag}_2" if tag == "ID" and "id" in tagged_format.names else tag: _join_values(
            values, is_prose=False
        )
        for tag, values in fields.items()
    }


def _join_values(values: list[str], is_prose: bool) -> str:
    """Join `values`. A line break wraps prose, but separates the values of other fields."""
    if is_prose:
        return "\n".join(" ".join(map(str.strip, value.split("\n"))) for value in values)
    lines = "\n".join(values).replace("\n      ", " ").split("\n")  # PubMed indents to wrap
    return "; ".join(filter(None, map(str.strip, lines)))


def _read_bibtex(text: str) -> list[Record]:
    import bibtexparser
    from bibtexparser.model import Entry, ParsingFailedBlock

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # errors are reported below
    records = []
    for block in bibtexparser.parse_string(text).blocks:
        record = dict.fromkeys(PROSE_FIELDS, "")
        entry = getattr(block, "ignore_error_block", None) or block  # a repeated key or field
        if isinstance(entry, Entry):
            record |= {"id": entry.key, "entry_type": entry.entry_type}
            for field in entry.fields:
                name, value = field.key.lower(), " ".join(str(field.value).split())
                value = value if entry is block else value.strip('"')
                record[BIBTEX_NAMES.get(name, name)] = convert_latex(value)
            if not record.get("year") and (year := re.search(r"\d{4}", record.get("date", ""))):
                record["year"] = year[0]
            records.append(record)
        elif isinstance(entry, ParsingFailedBlock):
            line_number = (entry.start_line or 0) + 1
            records.append(
                record | {ERROR_FIELD: f"the entry at line {line_number} is not valid BibTeX"}
            )
    return records
