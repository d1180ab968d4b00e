"""Serves one audit folder's review page to the browsers of this machine."""

import secrets
import socket
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

from flask import Flask, Response, abort, request
from werkzeug.serving import WSGIRequestHandler, make_server

from finpuds.audit.decisions.fingerprint import digest
from finpuds.audit.decisions.ledger import from_json
from finpuds.errors import FinpudsError
from finpuds.report.review.folder import ReviewFolder

LOOPBACK = "127.0.0.1"
FIRST_PORT, PORTS = 20_000, 10_000
MAX_BYTES = 2**28
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class ReviewServer:
    """A running server. `url` opens the page, `wait` blocks until interrupted, and `close` stops it."""

    def __init__(self, folder: Path, port: int = 0) -> None:
        token = secrets.token_urlsafe(24)
        self._busy = threading.Lock()
        app = _application(ReviewFolder(folder), token, self._busy)
        # A browser keeps what it could not save under the page's port, so a folder always tries the same one.
        usual = FIRST_PORT + int(digest(str(folder.resolve())), 16) % PORTS
        with _listen([port] if port else [usual, 0]) as listener:
            port = listener.getsockname()[1]
            self._server = make_server(
                LOOPBACK, port, app, True, request_handler=_Silent, fd=listener.fileno()
            )
        self.url = f"http://{LOOPBACK}:{port}/?token={token}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True)
        self._thread.start()

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.5)  # on Windows, Ctrl+C does not end a wait without a limit

    def close(self) -> None:
        self._server.shutdown()
        with self._busy:  # a save that has begun is finished
            self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"ReviewServer({self.url})"


def _listen(ports: list[int]) -> socket.socket:
    for port in ports:
        with suppress(OSError, OverflowError):
            return socket.create_server((LOOPBACK, port))
    raise FinpudsError(f"port {ports[0]} is in use or not allowed; choose another, or leave it out")


class _Silent(WSGIRequestHandler):
    protocol_version = "HTTP/1.0"  # no connection outlasts the server

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """The log would fill the terminal, and show the token in each line."""


def _application(folder: ReviewFolder, token: str, busy: threading.Lock) -> Flask:
    app = Flask(__name__, static_folder=None)
    # Another site can reach this port under its own name, by pointing that name at the loopback address.
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=MAX_BYTES)

    @app.before_request
    def admit() -> None:
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "This request comes from another site.")
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, "Open the whole address that `finpuds review` printed, with its token.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(FinpudsError)
    @app.errorhandler(OSError)
    def explain(error: Exception) -> Response:
        return Response(str(error).encode(errors="replace"), 409, mimetype="text/plain")

    @app.get("/")
    def page() -> bytes:
        with busy:
            return folder.page(token)

    @app.post("/decisions")
    def save() -> list[str]:
        with busy:
            folder.save(from_json(request.get_json(), "the page's decisions"))
        return []

    @app.post("/corrected")
    def correct() -> list[str]:
        with busy:
            return folder.correct()

    return app
