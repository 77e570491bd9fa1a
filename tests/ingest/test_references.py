"""Bibliography exports are read as one record a reference."""

import pytest

from findk.errors import UserError
from helpers.ingest import KETTLE_TEXT, KETTLE_TEXTS, REFERENCES, TEXTS, format_records


@pytest.mark.parametrize("name", REFERENCES)
def test_reference_text_is_title_and_abstract(read_file, name):
    actual = read_file(name, format_records(REFERENCES[name], KETTLE_TEXTS).replace("\n", "\r\n"))
    assert actual["text"] == [f"Study {i}\n\n{KETTLE_TEXT}" for i in (1, 2, 3)]
    assert actual["columns"]["year"] == ["2019"] * 3
    assert read_file(name, text_column="Abstract")["text"] == KETTLE_TEXTS


def test_search_history_preamble_is_skipped(read_file):
    history = "Search Strategy:\n" + format_records("{i}     exp Kettles/ (1204)\n", TEXTS * 9)
    assert read_file("a.txt", history + format_records(REFERENCES["medline.txt"]))["records"] == 12


def test_latex_is_converted_and_invalid_entry_is_reported(read_file):
    title = r"M{\"u}ller's \emph{caf\'{e}} \& Fran\c{c}a: 5% or 6\% of $\alpha$"
    actual = read_file(
        "a.bib", f"@book{{a, title={{{title}}}}}\n@book{{b, title={{x\n@book{{c, title={{y}}}}"
    )
    assert actual["text"] == ["Müller's café & França: 5% or 6% of $α$", "", "y"]
    assert "line 2" in actual["unreadable"]["1"]


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (
            r"p \textless{} 0.05 {\textgreater} 0 \textbar{} a\textunderscore{}b",
            "p < 0.05 > 0 | a_b",
        ),
        (r"See \href{https://example.org/a%20b}{the \emph{data}}\today.", "See the data."),
        (r"\textcolor{red}{Half}\cite[p. 3]{key}\label{a}: \frac{1}{2}", "Half: 1/2"),
        (r"Bj\o rn Nguy\~{\^e}n, na\"{\i}ve in \LaTeX", "Bjørn Nguyễn, naïve in LaTeX"),
        (r"\unknown{Word} at \url{example.org}\maketitle", "Word at example.org"),
    ],
)
def test_latex_macro_is_converted(read_file, latex, expected):
    assert read_file("a.bib", f"@book{{a, title={{{latex}}}}}")["text"] == [expected]


def test_biblatex_date_gives_year(read_file):
    entries = "@book{a, title={A}, date={2019-03/2020}}\n@book{b, date={2001}, year={2002}}"
    assert read_file("a.bib", entries)["columns"]["year"] == ["2019", "2002"]


@pytest.mark.parametrize("tag", ["LID", "AID"])
def test_pubmed_identifier_gives_doi(read_file, tag):
    record = f"PMID- 1\nTI  - Study\n{tag} - S01-2 [pii]\n{tag} - 10.1000/a(1)b\n      [doi]\n"
    assert read_file("a.nbib", record)["columns"]["doi"] == ["10.1000/a(1)b"]


@pytest.mark.parametrize(
    "template",
    [
        "_" * 60 + "\n\nStudie {i}\n\nKurzfassung: {t}\n\nProQuest-Dokument-ID: {i}\n\n",
        "Record: {i}\nTitle:\nStudy {i}\nAuthors:\n{n}\nAbstract:\n{t}\n\n",
    ],
)
def test_printed_bibliography_is_rejected(read_file, template):
    with pytest.raises(UserError, match="as RIS"):
        read_file("a.txt", format_records(template))
    assert read_file("a.txt", separator="none")["format"] == "lines"
