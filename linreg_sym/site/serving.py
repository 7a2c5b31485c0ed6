"""Showing a built site on this machine alone."""

from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any


class _Handler(SimpleHTTPRequestHandler):
    # Windows takes these from its registry, where they are often wrong, and browsers then refuse the scripts.
    extensions_map = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}  # noqa: RUF012

    def handle(self) -> None:
        with suppress(ConnectionError):  # A visitor may leave while the runtime is on its way.
            super().handle()

    def log_message(self, format: str, *arguments: Any) -> None:
        """Requests are not worth a line each."""


def server_for(folder: Path, port: int = 0) -> ThreadingHTTPServer:
    """On loopback. Port 0 is any free one."""
    return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
