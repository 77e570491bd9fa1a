"""A client for an OpenAI-compatible chat endpoint.

`http.client` follows no redirect and uses no proxy, so data goes only to the host in the URL.
"""

import json
import os
import re
import time
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from findk.describe.naming import sanitize_line
from findk.errors import UserError
from findk.settings import LlmSettings

API_KEY_VARIABLE = "FINDK_LLM_API_KEY"
MAX_RESPONSE_BYTES = 1 << 20
MAX_COMPLETION_TOKENS = 2000  # a reasoning model's trace counts too
MAX_QUOTED_LENGTH = 200  # characters of a response in an error message
INVALID_REQUEST_STATUSES = (400, 422)


class ChatClient:
    """Sends prompts to the endpoint in `llm`, with the API key in the environment, if any."""

    def __init__(self, llm: LlmSettings) -> None:
        self.llm, self.url = llm, build_completions_url(llm.url)
        self.supports_schema = True
        self._api_key = os.environ.get(API_KEY_VARIABLE, "").strip()
        if not re.fullmatch("[!-~]*", self._api_key):
            raise UserError(f"{API_KEY_VARIABLE} must be printable ASCII without spaces.")

    def request_fields(self, prompt: str, max_lengths: dict[str, int]) -> dict[str, str]:
        """Return the JSON reply to `prompt`: a sanitized line for each key of `max_lengths`."""
        payload = {
            "model": self.llm.model,
            "messages": [{"role": "user", "content": prompt}],
            "temperature": 0,
            "max_tokens": MAX_COMPLETION_TOKENS,
        }
        if self.supports_schema:
            status, body = self._post_json(payload | _build_response_format(max_lengths))
            self.supports_schema = status not in INVALID_REQUEST_STATUSES
        if not self.supports_schema:
            status, body = self._post_json(payload)
        if status != 200:
            raise self._build_status_error(status, body)
        return self._parse_fields(body, max_lengths)

    def _post_json(self, payload: dict[str, Any]) -> tuple[int, str]:
        url, timeout = urlsplit(self.url), self.llm.timeout
        connection_class = HTTPSConnection if url.scheme == "https" else HTTPConnection
        connection = connection_class(url.netloc, timeout=timeout)
        headers = {"Content-Type": "application/json"}
        if self._api_key:
            headers["Authorization"] = f"Bearer {self._api_key}"
        body, deadline = b"", time.monotonic() + timeout
        try:
            connection.request("POST", url.path, json.dumps(payload).encode(), headers)
            with connection.getresponse() as response:
                while len(body) <= MAX_RESPONSE_BYTES and (chunk := response.read1(1 << 16)):
                    body += chunk
                    if time.monotonic() > deadline:  # the socket's timeout is for one read
                        raise TimeoutError
        except TimeoutError:
            raise self._build_error(
                f"did not reply within {timeout} s", "Raise timeout in describe.llm"
            ) from None
        except (OSError, HTTPException) as error:
            raise self._build_error(
                f"could not be reached ({self._sanitize_text(str(error))})",
                "Start the server, or correct url in describe.llm",
            ) from None
        finally:
            connection.close()
        if len(body) > MAX_RESPONSE_BYTES:
            raise self._build_error(
                f"sent more than {MAX_RESPONSE_BYTES:,} bytes", "Correct url in describe.llm"
            )
        return response.status, body.decode("utf-8", "replace")

    def _parse_fields(self, body: str, max_lengths: dict[str, int]) -> dict[str, str]:
        content = body
        try:
            message = json.loads(body)["choices"][0]["message"]
            content = message.get("refusal") or message["content"]
            # Without a schema, the object may follow a reasoning trace or be in a code fence.
            answer = content.rpartition("</think>")[2]
            reply = json.JSONDecoder(strict=False).raw_decode(answer, answer.index("{"))[0]
            fields = {key: self._sanitize_text(reply[key], n) for key, n in max_lengths.items()}
            if all(fields.values()):
                return fields
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            pass
        raise self._build_error(
            f"did not reply with a {' and a '.join(max_lengths)}, "
            f"but with {self._sanitize_text(str(content))!r}",
            "Set model in describe.llm to another instruction-tuned model",
        )

    def _sanitize_text(self, text: str, max_length: int = MAX_QUOTED_LENGTH) -> str:
        """A server may echo the API key."""
        return sanitize_line(
            text.replace(self._api_key, "***") if self._api_key else text, max_length
        )

    def _build_status_error(self, status: int, body: str) -> UserError:
        if 300 <= status < 400:
            cause = f"sent a redirect (HTTP {status}), which findk does not follow"
            return self._build_error(cause, "Set url in describe.llm to the final address")
        if status in (401, 403):  # such a body often quotes a part of the key
            remedy = f"Set the environment variable {API_KEY_VARIABLE} to a valid key"
            return self._build_error(f"refused the request (HTTP {status})", remedy)
        return self._build_error(
            f"returned HTTP {status}: {self._sanitize_text(body)!r}",
            "Check the server's log, and url and model in describe.llm",
        )

    def _build_error(self, cause: str, remedy: str) -> UserError:
        return UserError(
            f"The language model at {self.url} {cause}. {remedy}, and run again. "
            "Without describe.llm, findk names the themes itself."
        )


def build_completions_url(url: str) -> str:
    """Complete `url`, which may lack `/v1` and `/chat/completions`."""
    url = url.rstrip("/")
    if url.endswith("/chat/completions"):
        return url
    has_version = re.search(r"/v\d", urlsplit(url).path)
    return f"{url}{'' if has_version else '/v1'}/chat/completions"


def _build_response_format(max_lengths: dict[str, int]) -> dict[str, Any]:
    properties = {
        key: {"type": "string", "minLength": 1, "maxLength": max_length}
        for key, max_length in max_lengths.items()
    }
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
    json_schema = {"name": "reply", "strict": True, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": json_schema}}
