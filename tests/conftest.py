import pytest

from helpers.chat_server import start_chat_server
from helpers.pipeline import Project


@pytest.fixture(scope="session")
def finished_project(tmp_path_factory):
    """A finished run on the sample, to be read but not changed."""
    project = Project.create(tmp_path_factory.mktemp("finished"))
    project.first_run = project.run()
    return project


@pytest.fixture
def project(finished_project, tmp_path):
    """A copy of that run."""
    return finished_project.copy(tmp_path / "project")


@pytest.fixture
def chat_server():
    with start_chat_server() as server:
        yield server
