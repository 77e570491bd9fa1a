"""The chat client returns sanitized fields, or one error with the cause and the remedy."""

import time

import pytest

from findk.describe.chat_client import API_KEY_VARIABLE, ChatClient, build_completions_url
from findk.errors import UserError
from findk.settings import LlmSettings
from helpers.chat_server import build_completion, start_chat_server

API_KEY = "sk-test-1234"


def request_name(server, **settings):
    client = ChatClient(LlmSettings(**server.llm, **settings))
    return client.request_fields("Name it.", {"name": 20})["name"]


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_url_is_completed(path):
    assert build_completions_url(f"http://v1:80{path}") == "http://v1:80/v1/chat/completions"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<think>{"name": "No"}</think>```json\n{"name": "Bins"}\n```', "Bins"),
        ({"name": "=a | b\n\x1b[2J\u202e\ud800c"}, "a / b [2J c"),
        ({"name": "long " * 99}, "long long long long"),
        ({"name": f"Key {API_KEY}"}, "Key ***"),
    ],
)
def test_reply_is_sanitized(chat_server, monkeypatch, content, expected):
    monkeypatch.setenv(API_KEY_VARIABLE, API_KEY)
    chat_server.build_response = lambda request: build_completion(content)
    assert request_name(chat_server) == expected
    assert chat_server.requests[0]["authorization"] == f"Bearer {API_KEY}"


def test_schema_is_dropped_if_the_server_rejects_it(chat_server):
    chat_server.build_response = lambda request: (
        (400, "") if "response_format" in request else build_completion({"name": "Bins"})
    )
    assert request_name(chat_server) == "Bins"
    assert len(chat_server.requests) == 2


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ((307, ""), "redirect"),
        ((401, API_KEY), API_KEY_VARIABLE),
        ((404, f"no such model for {API_KEY}"), "HTTP 404: 'no such model"),
        ((200, "<html>"), "but with '<html>'"),
        ((200, "x" * (2 << 20)), "more than 1,048,576 bytes"),
        (build_completion("", refusal="I cannot"), "I cannot"),
        (build_completion({"name": " \n"}), "did not reply with a name"),
        (build_completion({"name": ["Bins"]}), "did not reply with a name"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_failure_names_its_cause_and_not_the_key(chat_server, monkeypatch, response, message):
    monkeypatch.setenv(API_KEY_VARIABLE, API_KEY)
    chat_server.build_response = lambda request: response
    with pytest.raises(UserError, match=message) as error:
        request_name(chat_server)
    assert API_KEY not in str(error.value)
    assert len(chat_server.requests) == 1


def test_timeout_names_the_setting(chat_server):
    chat_server.build_response = lambda request: time.sleep(2) or (200, "")
    with pytest.raises(UserError, match="within 1 s. Raise timeout"):
        request_name(chat_server, timeout=1)


def test_stopped_server_is_reported():
    with start_chat_server() as server:
        pass
    with pytest.raises(UserError, match="could not be reached.*Start the server"):
        request_name(server)


def test_malformed_key_is_not_shown(chat_server, monkeypatch):
    monkeypatch.setenv(API_KEY_VARIABLE, f"{API_KEY}\nmore")
    with pytest.raises(UserError, match="printable ASCII") as error:
        request_name(chat_server)
    assert API_KEY not in str(error.value)
