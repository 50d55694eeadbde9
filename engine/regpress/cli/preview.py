"""Serves the document on the loopback interface, and rebuilds it in memory when a file that it read is saved."""

import threading
import time
import traceback
import webbrowser
from collections.abc import Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from regpress.cli.messages import say, tell, where
from regpress.formats.templates import Templates
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.pipeline.batch import with_earlier_runs
from regpress.pipeline.entry_build import EntryBuild
from regpress.pipeline.graph.cache import Cache
from regpress.pipeline.graph.graph import Shared
from regpress.pipeline.parallel.printer import Printer
from regpress.pipeline.plan.files import Files
from regpress.pipeline.plan.project import open_project
from regpress.pipeline.request import Request
from regpress.pipeline.session import choose_entry

_POLL_SECONDS = 0.05
_WAIT_SECONDS = 20


def _states(paths: Iterable[Path]) -> dict[Path, tuple[int, ...]]:
    states: dict[Path, tuple[int, ...]] = {}
    for path in paths:
        states[path] = ()
        with suppress(OSError, ValueError):
            found = path.stat()
            states[path] = found.st_mtime_ns, found.st_ctime_ns, found.st_size
    return states


class Preview:
    def __init__(self, request: Request, entry: str | None) -> None:
        self.request, self.entry = request, entry
        cache = request.site.state / "cache"
        self.shared = Shared(Cache(cache if cache.is_dir() else None))
        self.changed = threading.Condition()
        self.version, self.page, self.last_good = str(time.time_ns()), b"", ""
        self.watched: dict[Path, tuple[int, ...]] = {}

    def _build(self, files: Files) -> tuple[list[Notice], list[Notice]]:
        try:
            project = open_project(self.request, files)
            ((entry, earlier),) = with_earlier_runs(project, [choose_entry(project, self.shared, self.entry)])
            built = EntryBuild(project, entry, self.shared, "preview", earlier).run(Printer())
        except Fault as fault:
            return fault.notices, []
        if not built.faults:
            self.shared.keep_only(built.keys)
            self.last_good = built.files[f"{self.request.spec.stem}.html"].decode()
        return built.faults, built.warnings

    def rebuild(self) -> None:
        files, before = Files(self.request.spec.absolute().parent), _states(self.watched)
        try:
            faults, warnings = self._build(files)
        except Exception as error:
            traceback.print_exc()
            faults, warnings = (
                [
                    Notice(
                        "internal_error",
                        "regpress itself failed ({error}); the terminal has the details",
                        error=repr(error),
                    )
                ],
                [],
            )
        # States from before the build, so that a save during it is not missed.
        self.watched = _states(files.folder / name for name in {*files.asked, self.request.spec.name})
        self.watched |= {path: state for path, state in before.items() if path in self.watched}
        tell("warning", warnings, self.request.spec)
        tell("error", faults, self.request.spec)
        messages = [(where(notice, self.request.spec), notice.message) for notice in faults]
        with self.changed:
            self.version = str(time.time_ns())
            overlay = Templates().render("preview.html", faults=messages, version=self.version)
            self.page = ((self.last_good or '<!DOCTYPE html><meta charset="utf-8">') + overlay).encode(errors="replace")
            self.changed.notify_all()

    def is_stale(self) -> bool:
        return _states(self.watched) != self.watched


def _handler(preview: Preview) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            # Another site could point its own name at 127.0.0.1 and so read the page (DNS rebinding).
            if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
                return self.send_error(403)
            path, _, seen = self.path.partition("?")
            if path not in ("/", "/version"):
                return self.send_error(404)
            with preview.changed:
                preview.changed.wait_for(lambda: path == "/" or preview.version != seen, _WAIT_SECONDS)
                body = preview.page if path == "/" else preview.version.encode()
            with suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.send_header("Content-Length", str(len(body)))
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(body)
            return None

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
            "cannot listen on port {port}: {strerror}; choose another --port, or leave it out",
            port=port,
            strerror=error.strerror,
        ) from None
    with server, suppress(KeyboardInterrupt):
        preview.rebuild()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        say(f"Previewing at {(address := f'http://127.0.0.1:{server.server_port}/')} (Ctrl-C ends it)")
        if browser:
            webbrowser.open(address)
        while True:
            time.sleep(_POLL_SECONDS)
            if preview.is_stale():
                preview.rebuild()
