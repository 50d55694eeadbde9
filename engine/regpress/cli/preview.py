"""Serves the document on the loopback interface, and rebuilds it in memory when a file that it read is saved."""

import gc
import threading
import time
import traceback
import webbrowser
from collections.abc import Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from regpress.cli.messages import location_of, print_message, print_notices
from regpress.formats.templates import Templates
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.pipeline.plan.files import Files
from regpress.pipeline.plan.project import open_project
from regpress.pipeline.preview import PreviewBuilder, PreviewPage
from regpress.pipeline.request import Request

_POLL_SECONDS = 0.05
# How long the server holds a browser's request for /version open, if nothing changes.
_WAIT_SECONDS = 20
# Many editors empty or remove a file for a moment as they save it.
_SAVE_SECONDS = 2
_EMPTY_PAGE = '<!DOCTYPE html><meta charset="utf-8">'


class _FileState(NamedTuple):
    """A file's modification time, change time and size. All are 0 for a missing file."""

    modified: int = 0
    changed: int = 0
    size: int = 0


def _states(paths: Iterable[Path]) -> dict[Path, _FileState]:
    states = {}
    for path in paths:
        states[path] = _FileState()
        with suppress(OSError, ValueError):
            found = path.stat()
            states[path] = _FileState(found.st_mtime_ns, found.st_ctime_ns, found.st_size)
    return states


class Preview:
    """The page that is being served, and the files that it was built from."""

    def __init__(self, request: Request, entry: str | None) -> None:
        self._spec = request.spec
        self._builder = PreviewBuilder(request, entry)
        self._last_good = _EMPTY_PAGE
        self._watched: dict[Path, _FileState] = {}
        self._emptied_at: float | None = None
        self.changed = threading.Condition()
        self.version = ""
        self.page = b""

    def _build(self, files: Files) -> PreviewPage:
        try:
            return self._builder.build(files)
        except Exception as error:
            traceback.print_exc()
            failure = Notice(
                "internal_error", "regpress itself failed ({error}); the terminal has the details", error=repr(error)
            )
            return PreviewPage(None, [failure], [])

    def _listed(self, notices: Iterable[Notice]) -> list[tuple[str, str]]:
        return [(location_of(notice, self._spec), notice.message) for notice in notices]

    def rebuild(self) -> None:
        files = Files(self._spec.absolute().parent)
        before = _states(self._watched)
        page = self._build(files)
        after = _states(files.folder / name for name in {*files.asked, self._spec.name})
        # The states from before the build, so that a save during it is not missed.
        self._watched = {path: before.get(path, state) for path, state in after.items()}
        self._last_good = page.html or self._last_good
        print_notices("warning", page.warnings, self._spec)
        print_notices("error", page.faults, self._spec)
        with self.changed:
            self.version = str(time.time_ns())
            overlay = Templates().render(
                "preview.html",
                faults=self._listed(page.faults),
                warnings=self._listed(page.warnings),
                version=self.version,
            )
            self.page = (self._last_good + overlay).encode(errors="replace")
            self.changed.notify_all()

    def is_due(self, now: float) -> bool:
        """Return whether a watched file has changed and has finished being saved. `now` is in seconds."""
        states = _states(self._watched)
        if not any(state.size == 0 < self._watched[path].size for path, state in states.items()):
            self._emptied_at = None
            return states != self._watched
        if self._emptied_at is None:
            self._emptied_at = now
        return now - self._emptied_at >= _SAVE_SECONDS


def _handler(preview: Preview) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            host = self.headers.get("Host", "").partition(":")[0]
            path, _, version_seen = self.path.partition("?")
            # Another site could point its own name at 127.0.0.1 and so read the page (DNS rebinding).
            if host not in ("127.0.0.1", "localhost"):
                self.send_error(403)
            elif path == "/":
                self._answer(preview.page)
            elif path == "/version":
                with preview.changed:
                    preview.changed.wait_for(lambda: preview.version != version_seen, _WAIT_SECONDS)
                self._answer(preview.version.encode())
            else:
                self.send_error(404)

        def _answer(self, body: bytes) -> None:
            with suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.send_header("Content-Length", str(len(body)))
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    return Handler


def serve(request: Request, entry: str | None, port: int, browser: bool) -> None:
    if not request.spec.is_file():
        open_project(request)
    preview = Preview(request, entry)
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), _handler(preview))
    except OSError as error:
        raise Fault(
            "port_taken",
            "cannot listen on port {port}: {reason}; choose another --port, or leave it out",
            port=port,
            reason=error.strerror,
        ) from None
    with server, suppress(KeyboardInterrupt):
        preview.rebuild()
        # Garbage is collected between builds, so that no build stops for it.
        gc.collect(1)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        print_message(f"Previewing at {address} (Ctrl-C ends it)")
        if browser:
            webbrowser.open(address)
        while True:
            time.sleep(_POLL_SECONDS)
            if preview.is_due(time.monotonic()):
                preview.rebuild()
                gc.collect(1)
