"""A mock of an OpenAI-compatible chat endpoint, on loopback."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


def build_completion(content, **fields):
    """Return the status and body of a reply whose `content` is a string or a JSON value."""
    message = {"content": content if isinstance(content, str) else json.dumps(content)} | fields
    return 200, json.dumps({"choices": [{"message": message}]})


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = payload | {"path": self.path, "authorization": self.headers["Authorization"]}
        self.server.requests.append(request)
        status, body = self.server.build_response(request)
        with suppress(OSError):  # the client may have disconnected
            self.send_response(status)
            self.send_header("Location", f"{self.server.llm['url']}/moved")
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


class ChatServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), ChatHandler)
        self.requests = []
        self.llm = {"url": f"http://127.0.0.1:{self.server_port}", "model": "tiny"}

    def build_response(self, request):
        number = len(self.requests)
        return build_completion({"name": f"Topic {number}", "description": f"About {number}."})


@contextmanager
def start_chat_server():
    with ChatServer() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
