"""Sample texts and file builders for the tests of `findk.ingest`."""

import io
import zipfile

from findk.ingest.corpus import read_corpus
from findk.ingest.directory import list_input
from findk.settings import ReadSettings

SUBJECTS = ["parcel", "invoice", "kettle", "ticket", "ladder", "blanket"]
COMPLAINTS = ["came a week after the date that you gave", "was not what I had asked for at all"]
TEXTS = [f"The {subject} {complaint}." for complaint in COMPLAINTS for subject in SUBJECTS]
PARCEL_TEXT, INVOICE_TEXT, KETTLE_TEXT = TEXTS[:3]
SENDERS = ["Ann Lee", "Bo Öst"]
KETTLE_TEXTS = [KETTLE_TEXT] * 3  # "The kettle" is ten characters, so templates can wrap it
REFERENCES = {
    "ovid.ris": "{i}. \nTY  - JOUR\nT1  - Study {i}\nY1  - 2019//\nN2  - {t}\nER  -  \n"
    "Link to the Ovid Full Text or citation: https://example.org/{i}\n\n",
    "cochrane.ris": "Record #{i} of 3\nProvider: A Publisher\n\nTY  -  JOUR\nTI  -  Study {i}\n"
    "PY  -  2019\nAB  -  {t}\nER  -  \n\n",
    "endnote.txt": "TY  - JOUR\nAB  - {a}\n{z}\nKW  - x\ny\nPY  - 2019\nTI  - Study {i}\nER  - \n",
    "unclosed.ris": "\ufeffTY - JOUR\nTI - Study {i}\nPY - 2019/03/01/\nAB - {t}\n",
    "pubmed.txt": "\nPMID- {i}\nSTAT- MEDLINE\nDP  - 2019 Mar\nTI  - Study\n      {i}\n"
    "AB  - {a} \n      {z}\nFAU - Lee, Ann\n",
    "medline.txt": "<{i}>\nUI  - {i}\nTI  - Study {i}\nAB  - {t}\nYR  - 2019\n\n",
    "savedrecs.txt": "FN Web of Science\nVR 1.0\nPT J\nAU Lee, A\n   Wu, B\nTI Study {i}\n"
    "ID X; Y\nAB {a}\n   {z}\nPY 2019\nUT WOS:{i}\nER\n\nEF\n",
    "refworks.txt": "RT Journal Article\nSR Print(0)\nT1 Study {i}\nYR 2019\nAB {t}\n\n",
    "central.txt": "Record #{i} of 3\nID: CN-{i}\nTI: Study {i}\nYR: 2019\nAB: {t}\n\n",
    "library.enw": "%0 Journal Article\n%A Lee, A\n%D 2019\n%T Study {i}\n%X {t}\n\n",
    "scopus.txt": "Scopus\nEXPORT DATE: 1 March 2024\n\n@ARTICLE{{Lee2019,\n"
    "\ttitle = {{{{S}}tudy {i}}},\n\tyear = 2019,\n\tabstract = {{{a}\n  {z}}},\n}}\n",
    "wos.bib": '@article{{ WOS:{i},\nTitle = "Study {i}",\nYear = {{{{2019}}}},\n'
    "Abstract = {{{{{t}}}}},\nNote = {{a}},\nNote = {{b}},\n}}\n",
}


def read_input(
    directory, name, content=None, text_column=None, id_column=None, encoding=None, **ingest
):
    """Write `content` to `name` and read it; return the metadata with ids, texts and columns."""
    path = directory / name
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    read_settings = ReadSettings(
        text_column=text_column, id_column=id_column, encoding=encoding, ingest=ingest
    )
    corpus = read_corpus(list_input(path, path / "out"), read_settings)
    columns = {name: cells.to_pylist() for name, cells in corpus.columns.items()}
    records = {"id": corpus.ids.to_pylist(), "text": corpus.texts.to_pylist(), "columns": columns}
    return corpus.metadata | records


def build_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def format_records(template, texts=TEXTS):
    return "".join(
        template.format(i=i, t=t, n=SENDERS[i % 2], a=t[:10].strip(), z=t[10:].strip())
        for i, t in enumerate(texts, 1)
    )


def format_lines(template, texts=TEXTS):
    groups = ["north", "south"]
    return "".join(
        template.format(i=i, t=t, g=groups[i % 2], d=f"2024-03-{i:02}") + "\n"
        for i, t in enumerate(texts, 1)
    )


PLAIN_CSV = "id,text,group\n" + format_lines("{i},{t},{g}")
