"""/livez, /readyz and /metrics over HTTP, since Kubernetes' gRPC probes carry no credentials."""

import socket
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from phrasewright.errors import InputError


class _Server(ThreadingHTTPServer):
    def handle_error(self, request: object, client_address: object) -> None:
        """A client that hangs up is no news."""


def start_probes(
    address: str, checks: dict[str, Callable[[], bool]], registry: CollectorRegistry
) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path, kind = self.path.partition("?")[0], "text/plain"
            if path == "/metrics":
                status, body, kind = 200, generate_latest(registry), CONTENT_TYPE_LATEST
            elif path in checks:
                status, body = (200, b"ok\n") if checks[path]() else (503, b"unavailable\n")
            else:
                status, body = 404, b"not found\n"
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Probes would drown the log."""

    class Server(_Server):
        address_family = socket.AF_INET6 if address.startswith("[") else socket.AF_INET

    host, _, port = address.rpartition(":")
    try:
        server = Server((host.strip("[]"), int(port)), Handler)
    except OSError as error:
        raise InputError(f"cannot listen on {address}: {error.strerror}") from error
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
