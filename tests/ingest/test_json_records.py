"""JSON is read in every orientation, and rich text as plain text."""

import json

import pandas as pd
import pytest

from helpers.ingest import INVOICE_TEXT, KETTLE_TEXT, PARCEL_TEXT, TEXTS

FRAME = pd.DataFrame({"said": TEXTS, "stars": range(12)})
RECORDS = FRAME.to_dict("records")
ORIENTATIONS = ["records", "columns", "index", "split", "table", "values"]
JSON_LAYOUTS = {orient: FRAME.to_json(orient=orient) for orient in ORIENTATIONS} | {
    "lines": FRAME.to_json(orient="records", lines=True),
    "strings": json.dumps(TEXTS),
    "lists": json.dumps(FRAME.to_dict("list")),
    "wrapped": json.dumps({"description": "All of it", "data": {"n": 12, "items": RECORDS}}),
    "groups": json.dumps({"train": RECORDS[:6], "test": RECORDS[6:]}),
    "map": json.dumps({f"doc{i}": text for i, text in enumerate(TEXTS)}),
    "nested": json.dumps([{"n": 1, "comments": [{"body": text}]} for text in TEXTS]),
}


def build_node(type_name, *content):
    return {
        "type": type_name,
        "content": [
            {"type": "text", "text": child} if child == str(child) else child for child in content
        ],
    }


BOLD_NODE = {"type": "text", "text": "ttle", "marks": [{"type": "strong"}]}
JIRA_DOCUMENT = build_node(
    "doc",
    build_node(
        "paragraph", "The ke", BOLD_NODE, KETTLE_TEXT[10:], {"type": "hardBreak"}, PARCEL_TEXT
    ),
    build_node("bulletList", build_node("listItem", build_node("paragraph", INVOICE_TEXT))),
)
RICH_TEXTS = {
    "telegram": (["The ", {"type": "bold", "text": "kettle"}, KETTLE_TEXT[10:]], KETTLE_TEXT),
    "telegram, all marked": ([{"type": "italic", "text": PARCEL_TEXT}], PARCEL_TEXT),
    "jira": (JIRA_DOCUMENT, f"{KETTLE_TEXT}\n{PARCEL_TEXT}\n{INVOICE_TEXT}"),
    "parts": (
        [{"type": "text", "text": PARCEL_TEXT}, {"type": "text", "text": INVOICE_TEXT}],
        f"{PARCEL_TEXT}\n{INVOICE_TEXT}",
    ),
    "quill": (
        {"ops": [{"insert": "The "}, {"insert": KETTLE_TEXT[4:] + "\n", "attributes": {}}]},
        KETTLE_TEXT,
    ),
    "notion": (
        [{"type": "text", "text": {"content": PARCEL_TEXT}, "plain_text": PARCEL_TEXT}],
        PARCEL_TEXT,
    ),
}


@pytest.mark.parametrize("layout", JSON_LAYOUTS)
def test_json_layout_is_detected(read_file, layout):
    assert read_file("a.json", JSON_LAYOUTS[layout])["text"] == TEXTS


@pytest.mark.parametrize("type_name", RICH_TEXTS)
def test_rich_text_is_flattened(read_file, type_name):
    value, expected = RICH_TEXTS[type_name]
    empty_fields = {f"customfield_{i}": None for i in range(300)}
    issues = [
        {"key": "A-1", "fields": empty_fields | {"description": description}}
        for description in (value, INVOICE_TEXT, None)
    ]
    assert read_file("a.json", json.dumps({"total": 3, "issues": issues}))["text"] == [
        expected,
        INVOICE_TEXT,
        "",
    ]
