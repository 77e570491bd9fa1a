"""The worked example of docs/codebook.md, and what is shared of a codebook."""

import zipfile

import openpyxl
import pandas as pd
import pytest

import findk
from helpers.pipeline import Project, extract_text, read_sample

FITTING_STAGES = {
    "ingest",
    "split",
    "embed",
    "clean",
    "tfidf",
    "space",
    "kmeans",
    "assess",
    "describe",
}
SAMPLE = read_sample()
SECRET = "Mrs Quillfeather's wheelie bin was left full"
NAMES = {"bin": "Waste", "road": "Streets and parks", "park": "Streets and parks"}
NAMES |= {"library": "Libraries", "repair": "Housing"}
PARENTS = {"Waste": "Outdoors", "Streets and parks": "Outdoors"}
PARENTS |= {"Libraries": "Indoors", "Housing": "Indoors"}


def read_as_strings(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")


def test_the_worked_example(tmp_path):
    project = Project.create(tmp_path, input="march.csv", text_column="text")
    march = SAMPLE[:240].query("theme != 'council tax'")
    march.to_csv(tmp_path / "march.csv", index=False)
    SAMPLE.to_csv(tmp_path / "april.csv", index=False)
    project.run()

    sheet = read_as_strings(project.results / "assignments.csv")
    sheet["theme"] = sheet["theme"].str.lower().str.extract(f"({'|'.join(NAMES)})")[0].map(NAMES)
    sheet.loc[0, "theme"] = "Waste"
    first = sheet.drop_duplicates("theme").index  # a parent need be typed only once
    sheet.loc[first, "parent"] = sheet["theme"][first].map(PARENTS)
    sheet.to_excel(tmp_path / "codebook.xlsx", index=False)
    written = (tmp_path / "codebook.xlsx").read_bytes()
    run = project.run(codebook="codebook.xlsx")
    assert not FITTING_STAGES & set(run.jobs)
    assert "Streets and parks" in run.output
    assert "Held-out agreement" in run.output
    themes = project.read_table("themes.csv").set_index("theme")
    assert themes["size"].to_dict() == sheet["theme"].value_counts().to_dict()
    assert themes["parent"].to_dict() == PARENTS

    run = project.run("workbook", "bundle", input="april.csv", codebook="codebook.xlsx")
    april, new = project.read_table("assignments.csv"), SAMPLE["theme"] == "council tax"
    assert list(april["theme"][march.index]) == list(sheet["theme"])
    assert april["theme"][240:][~new[240:]].notna().mean() > 0.9
    assert april["theme"][new].isna().mean() > 0.9
    (candidate,) = project.read_table("clusters.csv").query("candidate")["name"]
    assert "tax" in candidate.lower()
    assert "Candidates for new themes" in run.output
    assert not project.read_table("to_code.csv")["text"].isin(march["text"]).any()
    assert (tmp_path / "codebook.xlsx").read_bytes() == written

    collaborator = tmp_path / "collaborator"
    zipfile.ZipFile(project.results / "bundle.zip").extractall(collaborator)
    assert list(read_as_strings(collaborator / "codebook.csv")) == ["theme", "parent", "text"]
    SAMPLE.to_csv(collaborator / "april.csv", index=False)
    (collaborator / "config.yaml").rename(collaborator / "settings.yaml")
    assert "the tables are identical" in Project(collaborator).run().output


def test_the_shared_workbook_is_a_codebook(tmp_path):
    project = Project.create(tmp_path, text_column="text", k_max=5)
    long = " ".join(SAMPLE["text"])[:40_000]
    texts = [*SAMPLE["text"][:150], long, "=a bin\r\nformula", "N/A"]
    pd.DataFrame({"text": texts}).to_parquet(tmp_path / "texts.csv")
    project.run("workbook")
    book = openpyxl.load_workbook(project.results / "results.xlsx")
    assert "long cells" in book.sheetnames
    header, *rows = book["assignments"].rows
    for number, row in enumerate(rows[-3:]):
        row[[cell.value for cell in header].index("theme")].value = f"Moved {number}"
    book.save(tmp_path / "edited.xlsx")
    before = list(project.read_table("assignments.csv")["theme"][:-3])
    assert "The codebook:" not in project.run(codebook="edited.xlsx").output
    actual = list(project.read_table("assignments.csv")["theme"])
    assert actual == [*before, "Moved 0", "Moved 1", "Moved 2"]


@pytest.mark.parametrize("with_text", [True, False])
def test_examples_from_outside_the_input_are_never_shared(project, with_text):
    rows = {"theme": ["Waste", "Books"], "text": [SECRET, ""], "coder": "Bartholomew"}
    pd.DataFrame(rows).to_csv(project.directory / "book.csv", index=False)
    project.run("workbook", "bundle", codebook="book.csv", report={"include_text": with_text})
    shared = {
        name: extract_text(name, (project.results / name).read_bytes())
        for name in (
            "bundle.zip",
            "report.html",
            "results.xlsx",
            "summary.json",
            "model/model.json",
        )
    }
    assert all("Waste" in content for content in shared.values())
    assert not any("Bartholomew" in content for content in shared.values())
    leaking_files = {name for name, content in shared.items() if "Quillfeather" in content}
    assert not leaking_files


def test_a_fit_saved_with_a_frame_for_codebook_reproduces_and_another_codebook_shows(tmp_path):
    examples = SAMPLE.groupby("theme").head(5)[["theme", "text"]]
    texts = pd.DataFrame({"text": SAMPLE["text"] + " " + SAMPLE["text"][::-1].to_numpy()})
    findk.fit(texts, codebook=examples, unit="sentence", k_min=6, k_max=6, meaning="none").save(
        tmp_path
    )
    texts.to_csv(tmp_path / "texts.csv", index=False)
    (tmp_path / "config.yaml").rename(tmp_path / "settings.yaml")
    project = Project(tmp_path)
    assert "The results match" in project.run().output
    examples[:10].to_csv(tmp_path / "codebook.csv", index=False)
    assert "exactly (ARI 1), but the themes differ" in project.run().output
