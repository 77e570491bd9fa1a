"""Random sequences of publishing, editing and crashing never lose what the user wrote."""

from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from findk.errors import UserError
from findk.workflow.manifest import OutputDirectory, ResultSet

NAMES = st.sampled_from(["themes.csv", "figures/map.svg", "results.xlsx", "summary.json"])


class OutputDirectoryMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.temporary_directory = TemporaryDirectory()
        self.output = OutputDirectory(Path(self.temporary_directory.name))
        self.serial_numbers = count()
        self.user_contents = set()

    def teardown(self):
        self.temporary_directory.cleanup()

    def read_files(self):
        paths = filter(Path.is_file, self.output.path.rglob("*"))
        return {path.relative_to(self.output.path).as_posix(): path.read_bytes() for path in paths}

    def generate_files(self, names):
        return {name: b"findk %d" % next(self.serial_numbers) for name in sorted(names)}

    @rule(name=NAMES)
    def write_user_file(self, name):
        self.user_contents.discard(self.read_files().get(name))
        (self.output.path / name).parent.mkdir(exist_ok=True)
        (self.output.path / name).write_bytes(content := b"user %d" % next(self.serial_numbers))
        self.user_contents.add(content)

    @rule(names=st.sets(NAMES, min_size=1), replaces_all=st.booleans())
    def publish_files(self, names, replaces_all):
        files, before = self.generate_files(names), self.read_files()
        try:
            self.output.publish_files(
                files, "stage", ResultSet("0", True) if replaces_all else None
            )
        except UserError:
            assert self.read_files() == before
            assert any(before.get(name) in self.user_contents for name in names)
            return
        after = self.read_files()
        assert files.items() <= after.items()
        if replaces_all:
            assert {name for name in after if after[name].startswith(b"findk")} == names

    @rule(names=st.sets(NAMES, min_size=1), completed_writes=st.integers(0, 4))
    def crash_while_publishing(self, names, completed_writes):
        writes, replace = count(), Path.replace

        def replace_or_crash(source, target):
            if next(writes) >= completed_writes:
                source.unlink()
                raise InterruptedError
            return replace(source, target)

        with patch.object(Path, "replace", replace_or_crash), suppress(InterruptedError, UserError):
            self.output.publish_files(self.generate_files(names), "stage", ResultSet("0", True))

    @rule()
    def back_up_edited_results(self):
        self.output.back_up_edited_results()

    @invariant()
    def user_contents_survive(self):
        assert self.user_contents <= set(self.read_files().values())


TestOutputDirectory = OutputDirectoryMachine.TestCase
TestOutputDirectory.settings = settings(
    derandomize=True, deadline=None, max_examples=60, stateful_step_count=12
)


@pytest.mark.parametrize("key", ["files", "adopted"])
def test_manifest_cannot_name_a_file_outside_its_directory(tmp_path, key):
    (outside := tmp_path / "notes.txt").write_text("mine")
    output = OutputDirectory(tmp_path / "results")
    output.publish_files({"themes.csv": b"1"}, "stage")
    entry = '{"by": "stage", "sha256": ["any"]}'
    values = {"files": "{}", key: f'{{"../notes.txt": {entry}}}'}
    stored = "".join(f', "{name}": {value}' for name, value in values.items())
    output.manifest_path.write_text(f'{{"source": "0"{stored}}}')
    output.back_up_edited_results()
    output.publish_files({"clusters.csv": b"2"}, "stage", ResultSet("0", True))
    assert outside.read_text() == "mine"
