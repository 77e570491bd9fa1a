"""Headers are distinguished from records."""

import pytest

from helpers.ingest import PARCEL_TEXT, TEXTS


@pytest.mark.parametrize(
    "names",
    [
        "respondent,answer,1,2,3,4,5,6",
        "who,why they left,2019,2020,2021,2022,2023,2024",
        "id,comment,40,12,7,101,99,3",
        "case,said,1.1,1.2,1.10,2.1,2.2,3",
    ],
)
def test_numeric_column_names_are_detected(read_file, names):
    rows = [f"{500 + i},{text},0,1,0,2,{i},1" for i, text in enumerate(TEXTS)]
    assert read_file("a.csv", "\n".join([names, *rows]))["text"] == TEXTS
    assert read_file("a.csv", "\n".join([f"1,{PARCEL_TEXT},2,3,4,5,6,7", *rows]))["text"] == [
        PARCEL_TEXT,
        *TEXTS,
    ]


@pytest.mark.parametrize(
    "question",
    [
        "How far do you agree with each of these? [Statement {}]",
        "Bitte bewerten Sie die folgende Aussage Nummer {} zum Versand.",
        "请评价您对第{}项配送服务的总体满意程度",
        "{}. Indique su grado de acuerdo con la entrega",
    ],
)
@pytest.mark.parametrize(("choice_count", "open_count"), [(20, 1), (2, 1), (0, 9)])
def test_questions_are_column_names(read_file, question, choice_count, open_count):
    names = [question.format(i) for i in range(choice_count + open_count)]
    rows = [
        ",".join(
            [f"2024-03-{i + 1:02}", *[["Yes", "No"][i % 2]] * choice_count, *[text] * open_count]
        )
        for i, text in enumerate(TEXTS)
    ]
    actual = read_file("a.csv", "\n".join([",".join(["Horodateur", *names]), *rows]))
    assert (actual["text"], actual["header_row"]) == (TEXTS, 1)
    assert read_file("a.csv", "\n".join(rows))["text"] == TEXTS
