import re
import subprocess

import pytest

from findk.cli import build_snakemake_arguments
from findk.configuration import read_yaml, resolve_settings
from findk.errors import UserError
from findk.settings import Settings
from findk.workflow.snakemake_compat import parse_config_layers
from helpers.pipeline import ROOT, Project


def test_the_user_beats_the_preset_which_beats_the_defaults():
    settings = resolve_settings([{"preset": "tm", "clean": {"stem": "true"}}, {"clean": None}])
    assert settings.clean.stem is True  # the default's value, written by the user
    assert settings.tfidf.weighting == "tm"
    assert settings.clean.lowercase is True


def test_null_for_a_list_or_a_mapping_means_empty():
    empty = {"report": {"columns": None, "names": None}, "clean": {"drop_words": None}}
    empty |= {"ingest": {"filter_values": "None"}, "text_column": None, "reproduces": None}
    assert resolve_settings([empty]) == Settings()


def test_the_listed_defaults_and_init_are_the_models(tmp_path):
    subprocess.run([ROOT / "envs" / "findk", "init"], cwd=tmp_path, check=True)
    written = (tmp_path / "config" / "config.yaml").read_text().partition("\n\n")[2]
    listed = (ROOT / "config" / "defaults.yaml").read_text().partition("\n\n")[2]
    assert re.sub(r"(?m)^# ", "", written) == listed
    assert resolve_settings([read_yaml(ROOT / "config" / "defaults.yaml")]) == Settings()


def test_values_stay_as_typed(tmp_path):
    file = tmp_path / "config.yaml"
    file.write_text("language: no\ningest: {filter_values: [Yes, 007]}\ntfidf: {max_df: 1.0}\n")
    arguments = ["output=2024_01", "text_column=Q1: why?"]
    layers = parse_config_layers(arguments)
    settings = resolve_settings([read_yaml(file), *layers])
    assert settings.language == ["no"]
    assert settings.ingest.filter_values == ["Yes", "007"]
    assert repr(settings.tfidf.max_df) == "1.0"
    assert (settings.output, settings.text_column) == ("2024_01", ["Q1: why?"])


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"kmax": 5}, "Did you mean k_max"),
        ({"min_df": 5}, "Did you mean tfidf.min_df"),
        ({"clean": {"stemm": "false"}}, "Did you mean clean.stem"),
        ({"clean": "false"}, "is a section"),
        ({"k_min": 1}, "from 2 to 1000"),
        ({"k_min": 9, "k_max": 4}, "Lower k_min"),
        ({"preset": "r"}, "'default', 'notebook' or 'tm'"),
        ({"tfidf": {"max_df": "1.5"}}, r"0\.0 to 1\.0"),
        ({"tfidf": {"ngram_range": [3, 1]}}, "smaller first"),
        ({"language": "english"}, "ISO 639-1"),
        ({"clean": {"drop_words": "absent.txt"}}, "absent.txt"),
        ({"k_final": "2.5"}, "whole number"),
        ({"clean": {"stem": "maybe"}}, "true or false"),
        ({"report": {"names": "Bins"}}, "pairs"),
        ({"report": {"columns": [{"a": 1}]}}, "must be text"),
        ({"report": {"names": {"c1234567": "Bins | Roads"}}}, "separates themes"),
        ({"unit": "word"}, "sentence"),
        ({"output": "a{b}"}, "without"),
    ],
)
def test_a_wrong_setting_names_the_remedy(written, message):
    with pytest.raises(UserError, match=message):
        resolve_settings([written])


def test_a_wrong_setting_stops_the_run_before_any_job(tmp_path):
    project = Project.create(tmp_path)
    assert "Did you mean k_max" in project.expect_failure(k_maks=4)
    assert not project.results.exists()


def test_the_standing_config_is_read_and_loses_to_the_command_line(project):
    (project.directory / "config").mkdir()
    (project.directory / "config" / "config.yaml").write_text("seed: 3\n")
    assert "space" in project.run("--dry-run").jobs
    assert not project.run("--dry-run", seed=10).jobs


def test_the_command_adds_its_input_to_the_users_config(tmp_path):
    file = str(tmp_path / "a.csv")
    arguments = build_snakemake_arguments([file, "bundle", "--config", "k_max=4", "-n"])
    assert arguments[6:] == ["bundle", "--config", "k_max=4", "-n", "--config", f"input={file}"]
    assert build_snakemake_arguments(["assign", "-n"])[6:] == ["assign", "-n"]
