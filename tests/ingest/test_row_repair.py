"""Split rows are rejoined, and complete rows never are."""

import random

import pytest

from helpers.ingest import INVOICE_TEXT, KETTLE_TEXT, PARCEL_TEXT, TEXTS

ROW_TEMPLATES = {
    "middle": "{i},2024-03-01,{t},open",
    "last": "{i},open,{t}",
    "named": "Ann Lee{i},{t},{i}",
    "grouped": "north,{t}",
    "closed": "{i},{t},open,",
    "first": "{t},{i},open",
}
COMPLETE_LAYOUTS = [
    "label,text",
    "text,label",
    "id,text",
    "text,id",
    "name,text",
    "id,text,label",
    "label,id,text",
    "text,id,label",
]


def build_table(layout, separator, texts, labels=("open", "closed")):
    names = layout.split(",")
    rows = [
        {"id": str(i), "name": f"Ann {'ABCDEFG'[i % 7]}{'abcdef'[i % 6]}", "text": text}
        | {"label": labels[i % len(labels)]}
        for i, text in enumerate(texts)
    ]
    return [separator.join(names), *(separator.join(row[name] for name in names) for row in rows)]


@pytest.mark.parametrize("layout", ROW_TEMPLATES)
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("seed", range(3))
def test_unquoted_line_breaks_are_repaired(read_file, layout, separator, seed):
    rng = random.Random(seed)
    template = ROW_TEMPLATES[layout].replace(",", separator)
    texts = [
        rng.choice(["\n", "\n\n"]).join(rng.sample(TEXTS, rng.choice([1, 1, 1, 2, 3])))
        for _ in range(40)
    ]
    texts[5] = f"{PARCEL_TEXT}\nThen, sadly, it broke in two.\n{INVOICE_TEXT}"
    names = [
        "text" if cell == "{t}" else cell and f"c_{i}"
        for i, cell in enumerate(template.split(separator))
    ]
    rows = [separator.join(names)] + [template.format(i=i, t=t) for i, t in enumerate(texts)]
    actual = read_file("a.csv", "\n".join(rows))
    assert actual["text"] == texts
    assert any("line break" in warning for warning in actual["warnings"])


def test_short_rows_and_footnotes_are_not_line_breaks(read_file):
    rows = [f"{i},{text}" + (",open" if i % 3 == 0 else "") for i, text in enumerate(TEXTS)]
    assert read_file("a.csv", "\n".join(["id,text,status", *rows]))["text"] == TEXTS
    rows = [f"{i},{text}" for i, text in enumerate(TEXTS)]
    assert read_file("a.csv", "\n".join(["id,text", *rows, "Made in May"]))["text"] == [*TEXTS, ""]


@pytest.mark.parametrize("layout", COMPLETE_LAYOUTS)
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("padded_cell", ["text", "all"])
def test_complete_rows_with_leading_spaces_are_not_joined(
    read_file, layout, separator, padded_cell
):
    texts = TEXTS * 3
    texts[2] = f'"Final notice: {PARCEL_TEXT}'  # the stray quote rules out the fast path
    format_lines = build_table(layout, separator, texts)
    for index in (7, 8, 20, 35):
        old, new = ("The", " The") if padded_cell == "text" else (separator, f"{separator} ")
        format_lines[index + 1] = format_lines[index + 1].replace(old, new)
    actual = read_file("a.csv", "\n".join(format_lines))
    assert [text.strip() for text in actual["text"]] == texts
    assert not any("line break" in warning for warning in actual["warnings"])


@pytest.mark.parametrize("separator", ",;\t|")
def test_complete_row_with_new_label_is_not_joined(read_file, separator):
    format_lines = build_table("label,text", separator, TEXTS * 2)
    format_lines[5] = f"pending{separator} {PARCEL_TEXT}"
    format_lines[9] += f"\n{INVOICE_TEXT}"
    actual = read_file("a.csv", "\n".join(format_lines))
    assert (actual["records"], actual["columns"]["label"][4]) == (24, "pending")
    assert actual["text"][8] == f"{TEXTS[8]}\n{INVOICE_TEXT}"


@pytest.mark.parametrize("separator", ",;\t|")
def test_short_rows_that_start_like_records_are_not_joined(read_file, separator):
    format_lines = build_table("label,text,id", separator, TEXTS * 2)
    format_lines[5:8] = [
        f"open{separator}{PARCEL_TEXT}",
        f"pending{separator}{INVOICE_TEXT}",
        f"closed{separator} {KETTLE_TEXT}",
    ]
    assert read_file("a.csv", "\n".join(format_lines))["records"] == 24


def test_comma_before_line_break_does_not_complete_row(read_file):
    texts = TEXTS * 2
    texts[5] = f"Hello, there\n{PARCEL_TEXT}"
    assert read_file("a.csv", "\n".join(build_table("id,text,label", ",", texts)))["text"] == texts


@pytest.mark.parametrize("layout", ["label,text", "text,label", "label,text,id"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_complete_rows_between_stray_quotes_are_not_joined(read_file, layout, separator):
    texts = [*TEXTS, f'"{PARCEL_TEXT}', INVOICE_TEXT, 'It has a rim of 26"', *TEXTS]
    assert read_file("a.csv", "\n".join(build_table(layout, separator, texts)))["text"] == texts
