"""The command that the page offers for a rerun."""

import shlex

import yaml

from findk.configuration import resolve_settings
from findk.report.rerun import build_rerun_command


def test_rerun_command_resolves_to_the_same_settings():
    report, clean = {"date_column": "date"}, {"drop_words": ["it's", "a=b"]}
    values = {"text_column": "text", "meaning": "none", "k_min": 4, "k_max": 9, "k_final": 6}
    sections = {"choose": {"resamples": 3}, "report": report, "clean": clean}
    settings = resolve_settings([values, sections]).to_shareable("my answers.csv")
    command = build_rerun_command(settings, settings.model_dump(), "csv", ["codebook.csv"])
    program, flag, *pairs = shlex.split(command)
    config = {key: yaml.safe_load(value) for key, value in (pair.split("=", 1) for pair in pairs)}
    assert (program, flag) == ("findk", "--config")
    assert resolve_settings([config]) == settings.model_copy(update={"codebook": "codebook.csv"})
