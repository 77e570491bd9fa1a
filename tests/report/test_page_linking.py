"""Linking the script's ES modules into one script."""

from graphlib import CycleError

import pytest

from findk.report.page import TEMPLATE_DIRECTORY, link_modules


def test_every_module_is_linked_once():
    directory = TEMPLATE_DIRECTORY / "script"
    script = link_modules(directory)
    for path in directory.rglob("*.js"):
        assert script.count(f'modules["{path.relative_to(directory).as_posix()}"] =') == 1


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("const b = 2;\n", ImportError),
        ('import { a } from "./main.js";\nexport const b = 2;\n', CycleError),
    ],
)
def test_missing_export_and_cycle_are_rejected(tmp_path, source, error):
    (tmp_path / "main.js").write_text('import { b } from "./other.js";\nexport const a = 1;\n')
    (tmp_path / "other.js").write_text(source)
    with pytest.raises(error):
        link_modules(tmp_path)
