"""Text extraction from documents."""

import pytest

from helpers.ingest import build_zip


@pytest.mark.parametrize(
    "namespace",
    [
        "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
        "http://purl.oclc.org/ooxml/wordprocessingml/main",
    ],
)
def test_docx_preserves_word_boundaries_and_notes(read_file, namespace):
    text_box = "<txbxContent><p><r><t>boxed</t></r></p></txbxContent>"
    body = (
        '<p><pPr><tabs><tab/></tabs></pPr><r><t>one</t><br type="page"/><t>tw</t></r><r><t>o</t>'
        f"<Choice>{text_box}</Choice><Fallback>{text_box}</Fallback><t>three</t><tab/></r>"
        "<del><r><delText>gone</delText></r></del><ins><r><t>four</t></r></ins></p>"
    )
    parts = {"document": body, "footnotes": "<p><t>foot</t></p>", "endnotes": "<p><t>end</t></p>"}
    files = {f"word/{n}.xml": f'<x xmlns="{namespace}">{xml}</x>' for n, xml in parts.items()}
    assert read_file("a.docx", build_zip(files))["text"] == [
        "one\ntwo\nboxed\nthree\tfour\nfoot\nend"
    ]
