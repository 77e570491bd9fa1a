"""Names from a language model: what is sent, what is saved, and when nothing is requested."""

import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

import findk
from findk.configuration import read_yaml, resolve_settings
from findk.describe.chat_client import API_KEY_VARIABLE
from findk.describe.llm_naming import apply_llm_names
from findk.errors import UserError
from findk.settings import DescribeSettings
from helpers.chat_server import build_completion
from helpers.pipeline import extract_text, read_sample

OPTIONS = {"k_min": 5, "k_max": 6, "meaning": "none"}
SERVER_URL = os.environ.get("FINDK_TEST_LLM_URL", "")


@pytest.fixture(scope="module")
def results():
    return findk.fit(read_sample()["text"], **OPTIONS).results


def rename_clusters(results, include_text=True, cache_path=None, **settings):
    """The first two clusters share a parent, and the others have no siblings."""
    clusters = [
        replace(cluster, parent="Services" if index < 2 else cluster.name)
        for index, cluster in enumerate(results.descriptions.clusters)
    ]
    descriptions = replace(results.descriptions, clusters=clusters)
    return apply_llm_names(
        results.passages, descriptions, DescribeSettings(**settings), include_text, cache_path
    )


def test_names_parents_descriptions_and_the_final_view_are_replaced(results, chat_server, capsys):
    renamed = rename_clusters(results, llm=chat_server.llm)
    names = [f"Topic {number}" for number in range(1, 7)]
    assert [cluster.name for cluster in renamed.clusters] == names
    assert [cluster.parent for cluster in renamed.clusters] == ["Topic 7"] * 2 + names[2:]
    assert renamed.clusters[0].description == "About 1."
    assert [view.names for view in renamed.views] == [results.descriptions.views[0].names, names]
    assert f"Sending 7 requests to {chat_server.llm['url']}/v1/" in capsys.readouterr().err
    assert "\nText: " in chat_server.requests[0]["messages"][0]["content"]


def test_equal_replies_give_distinct_names(results, chat_server):
    reply = build_completion({"name": "Mail", "description": "Mail."})
    chat_server.build_response = lambda request: reply
    clusters = rename_clusters(results, llm=chat_server.llm).clusters
    assert len({cluster.name for cluster in clusters} | {clusters[0].parent}) == 7


def test_without_text_no_example_is_sent_or_reused(results, chat_server, tmp_path):
    cache_path = tmp_path / "cache.json"
    replies = rename_clusters(results, True, cache_path, llm=chat_server.llm).llm_replies
    offline = rename_clusters(results, False, llm_replies=replies)
    assert "Topic" not in repr(offline)
    assert "no usable name for 7 of 7" in offline.warnings[-1]
    chat_server.requests.clear()
    rename_clusters(results, False, cache_path, llm=chat_server.llm, llm_replies=replies)
    assert len(chat_server.requests) == 7
    assert "Text: " not in json.dumps(chat_server.requests)


def test_saved_replies_are_sanitized(results):
    replies = {results.descriptions.clusters[0].key: {"name": "a | b\x1b\n"}}
    assert rename_clusters(results, llm_replies=replies).clusters[0].name == "a / b"


def test_failed_run_resumes_from_the_cache(results, chat_server, tmp_path):
    respond, requests = chat_server.build_response, chat_server.requests
    chat_server.build_response = lambda body: (500, "") if len(requests) == 3 else respond(body)
    with pytest.raises(UserError, match="HTTP 500"):
        rename_clusters(results, True, tmp_path / "cache.json", llm=chat_server.llm)
    rename_clusters(results, True, tmp_path / "cache.json", llm=chat_server.llm)
    assert len(requests) == 8


@pytest.mark.parametrize(
    "llm",
    [
        {"url": "http://user:secret@localhost", "model": "tiny"},
        {"url": "http://localhost?key=secret", "model": "tiny"},
        {"url": "http://localhost:secret", "model": "tiny"},
        {"url": "file:///secret", "model": "tiny"},
        {"url": "http://localhost", "model": "tiny", "api_key": "secret"},
        "http://secret@localhost",
    ],
)
def test_invalid_setting_is_rejected_without_quoting_it(llm):
    with pytest.raises(UserError, match=API_KEY_VARIABLE) as error:
        resolve_settings([{"describe": {"llm": llm}}])
    assert "secret" not in str(error.value)


def test_only_the_users_own_layers_name_an_endpoint(chat_server, caplog):
    user_layer = {"describe": {"llm": chat_server.llm}}
    shared_layer = {"describe.llm": chat_server.llm | {"model": "other"}, "reproduces": {}}
    assert resolve_settings([shared_layer]).describe.llm is None
    assert "describe.llm is ignored" in caplog.text
    for layers in ([user_layer, shared_layer], [shared_layer, user_layer]):
        assert resolve_settings(layers).describe.llm.model == "tiny"


def test_fit_saves_the_replies_and_report_names_win(results, chat_server, tmp_path):
    report = {"names": {results.descriptions.clusters[0].key: "Bins"}}
    texts, describe = read_sample()["text"], {"llm": chat_server.llm}
    result = findk.fit(texts, **OPTIONS, describe=describe, report=report)
    assert list(result.clusters["name"][:2]) == ["Bins", "Topic 2"]
    result.save(tmp_path)
    saved = read_yaml(tmp_path / "config.yaml")["describe"]
    assert saved["llm"] is None
    assert findk.fit(texts, **OPTIONS, describe=saved, report=report).themes.equals(result.themes)


def test_pipeline_requests_once_and_its_bundle_reproduces_offline(project, chat_server, tmp_path):
    before, describe = project.read_tables(), {"llm": chat_server.llm}
    chat_server.build_response = lambda request: (503, "loading")
    assert "HTTP 503" in project.expect_failure(describe=describe)
    assert project.read_tables() == before

    name = "</script><b>$\\x{$ {k} 'null'"
    reply = build_completion({"name": name, "description": "no"})
    chat_server.build_response = lambda request: reply
    environment = {API_KEY_VARIABLE: "sk-test-1234", "FINDK_PROGRESS_BAR": "1"}
    output = project.run(describe=describe, env=environment).output
    assert f"requests to {chat_server.llm['url']}" in output
    assert project.read_table("clusters.csv")["name"][0] == name
    assert "</script><b>" not in (project.results / "report.html").read_text()
    for path in filter(lambda path: path.is_file(), project.directory.rglob("*")):
        assert b"sk-test-1234" not in path.read_bytes()

    chat_server.requests.clear()
    assert "Sending" not in project.run("bundle", describe=describe | {"top_terms": 9}).output
    bundle = project.results / "bundle.zip"
    assert chat_server.llm["url"] not in extract_text(bundle.name, bundle.read_bytes())

    zipfile.ZipFile(bundle).extractall(directory := tmp_path / "recipient")
    (directory / "texts.csv").write_bytes((project.directory / "texts.csv").read_bytes())
    config = (directory / "config.yaml").read_text()
    edited = config.replace("llm: null", f"llm: {json.dumps(chat_server.llm)}")
    (directory / "config.yaml").write_text(edited)
    command = [sys.executable, "-m", "findk", "--configfile", "config.yaml"]
    output = subprocess.run(command, cwd=directory, capture_output=True, text=True).stderr
    assert "describe.llm is ignored" in output
    assert "the tables are identical, byte for byte" in output
    assert (directory / "results" / "themes.csv").read_bytes() == project.read_tables()[
        "themes.csv"
    ]
    assert not chat_server.requests


@pytest.mark.skipif(
    urlsplit(SERVER_URL).hostname not in ("127.0.0.1", "localhost", "::1"),
    reason="FINDK_TEST_LLM_URL names no server on loopback",
)
def test_real_server_names_every_cluster(results):
    llm = {"url": SERVER_URL, "model": os.environ.get("FINDK_TEST_LLM_MODEL", "default")}
    renamed = rename_clusters(results, llm=llm)
    print(renamed.llm_replies)
    assert len(renamed.llm_replies) == 7
    assert len({cluster.name for cluster in renamed.clusters}) == 6
