"""Renders PDFs, in a second process if a core is free, so that WeasyPrint loads while models are fitted."""

from __future__ import annotations

import gc
import os
import weakref
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Any

from regpress.notices.faults import Fault
from regpress.pipeline.parallel.workers import scratch_folder, set_up_worker_process

if TYPE_CHECKING:
    from regpress.formats.pdf import PdfRenderer, RenderedPdf


def _serve(connection: Any, scratch: str) -> None:
    from regpress.formats.pdf import PdfRenderer, load_weasyprint

    set_up_worker_process(scratch)
    with suppress(Exception):  # The real page will raise the same error, and report it.
        load_weasyprint()
    renderer = PdfRenderer()
    while True:
        html, wants_reply = connection.recv()
        # Collecting the garbage of a long document can wait until the PDF is sent.
        gc.disable()
        reply: RenderedPdf | Exception
        try:
            reply = renderer.render(html)
        except Exception as error:
            reply = error
        if wants_reply:
            connection.send(reply)
            gc.enable()


class PdfWorker:
    """Renders PDFs in this process or, with `in_subprocess`, in a forked one. It must be closed."""

    def __init__(self, *, in_subprocess: bool = False) -> None:
        self.process: Any = None
        self.is_busy = False
        self.is_warm = False
        # Keyed by process id, because a forked worker inherits its parent's renderer without that one's threads.
        self._renderers: dict[int, PdfRenderer] = {}
        self._to_close = ExitStack()
        # A cluster's worker is not told that a build has ended, and only drops its reference to this object.
        weakref.finalize(self, self._to_close.close)
        if in_subprocess:
            import multiprocessing

            context = multiprocessing.get_context("fork")
            scratch = self._to_close.enter_context(scratch_folder())
            self.connection, other_end = context.Pipe()
            self.process = context.Process(target=_serve, args=(other_end, scratch), daemon=True)
            self.process.start()
            other_end.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle no state, so that each process that receives the object gets a new one."""
        return PdfWorker, ()

    def _render_in_process(self, html: str) -> RenderedPdf:
        from regpress.formats.pdf import PdfRenderer

        if os.getpid() not in self._renderers:
            self._renderers[os.getpid()] = self._to_close.enter_context(closing(PdfRenderer()))
        return self._renderers[os.getpid()].render(html)

    def _receive(self) -> RenderedPdf:
        try:
            reply = self.connection.recv()
        except (EOFError, OSError):
            raise Fault(
                "printer_killed", "the process that makes the PDF was killed, perhaps for want of memory; try --jobs 1"
            ) from None
        self.is_busy = False
        if isinstance(reply, Exception):
            raise reply
        return reply

    def warm_up(self, page: Callable[[], str]) -> None:
        """Have the idle subprocess render a sample page, which loads the styles and fonts for the real one."""
        if self.process is not None and not self.is_warm:
            self.is_warm = True
            # The real page will meet any fault in the templates, and report it.
            with suppress(Fault, OSError):
                self.connection.send((page(), False))

    def start(self, html: str) -> Callable[[], RenderedPdf]:
        """Start rendering the page, and return a function that waits for the result."""
        if self.process is None or self.is_busy:
            return lambda: self._render_in_process(html)
        self.is_busy = True
        with suppress(OSError):
            self.connection.send((html, True))
        return self._receive

    def close(self) -> None:
        """Stop the subprocess and free the renderers. Later pages are rendered in this process."""
        if self.process is not None:
            self.process.kill()
            self.process.join()
            self.process = None
        self._to_close.close()
        self._renderers.clear()
