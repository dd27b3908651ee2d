"""A stand-in for an OpenAI-compatible endpoint, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest


class Raw(NamedTuple):
    status: int
    headers: dict
    body: bytes = b"{}"


def completion(text, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 7, "completion_tokens": 3}
    return Raw(200, {}, json.dumps({"choices": [choice], "usage": usage}).encode())


class Endpoint:
    """`answer` gets the text and all that stands before it, and gives a translation or a Raw reply."""

    def __init__(self):
        self.answer = lambda text, before: text
        self.asked = []
        self.keys = []
        self.bodies = []
        self.intercept = lambda body: None  # may give a Raw reply before the text is looked at
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                endpoint.bodies.append(body)
                whole = body.get("prompt") or "\n".join(str(message["content"]) for message in body["messages"])
                before, _, rest = whole.partition("\nTranslate this into ")
                text = rest.partition(":\n")[2]
                endpoint.asked.append((text, before))
                endpoint.keys.append(self.headers["Authorization"])
                reply = endpoint.intercept(body) or endpoint.answer(text, before)
                reply = reply if isinstance(reply, Raw) else completion(reply)
                self.send_response(reply.status)
                for name, value in (reply.headers | {"Content-Length": len(reply.body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body)

            def log_message(self, *arguments):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.flags = ["--draft-url", self.url, "--draft-model", "any"]
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def texts(self):
        return [text for text, _ in self.asked]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture(name="endpoint")
def running_endpoint(monkeypatch, tmp_path):
    monkeypatch.setattr("phrasewright.drafting.endpoint.FIRST_PAUSE", 0.001)
    monkeypatch.chdir(tmp_path)
    stand_in = Endpoint()
    yield stand_in
    stand_in.close()
