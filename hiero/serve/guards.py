"""What a server refuses: other sites' pages, and more work than it has room for."""

import ipaddress
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from flask import Response, abort, request

from hiero.parallel import thread_count
from hiero.serve.settings import ServerSettings

_PAGE = "/"  # it quotes the training text, so no other origin is ever let in


class Guards:
    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        self._hosts = {name.lower() for name in ("localhost", settings.host, *settings.allow_host)}
        self._origins = {origin.lower().rstrip("/") for origin in settings.allow_origin}
        self._places = threading.Semaphore(settings.max_requests)
        self._cores = threading.Semaphore(thread_count(settings.threads))

    def check_caller(self) -> None:
        """A site can point its own name at this machine and so pass for our own page, but not under a bare address."""
        try:
            name = urlsplit(f"//{request.host}").hostname or ""
            if name not in self._hosts:
                ipaddress.ip_address(name)
        except ValueError:
            abort(403, "This host name is not allowed; see --allow-host")
        if request.origin and request.origin.partition("://")[2] != request.host and not self._is_invited():
            abort(403, "Requests from this origin are not allowed; see --allow-origin")

    def add_headers(self, response: Response) -> Response:
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["X-Frame-Options"] = "DENY"
        response.vary.add("Origin")
        if self._is_invited():
            response.access_control_allow_origin = request.origin
            response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
        return response

    def _is_invited(self) -> bool:
        return request.path != _PAGE and request.origin in self._origins

    def check_size(self, texts: list[str]) -> None:
        size, limit = sum(len(text) or 1 for text in texts), self._settings.max_characters
        if size > limit:
            abort(400, f"Invalid request: request ({size}) exceeds text limit ({limit})")

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait for a core, or refuse at once if too many requests are in hand."""
        if not self._places.acquire(blocking=False):
            abort(429, f"Slowdown: at most {self._settings.max_requests} requests at a time", retry_after=1)
        try:
            with self._cores:
                yield
        finally:
            self._places.release()
