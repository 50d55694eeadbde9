"""Makes PDFs, in a second process where there is a core for it, so that WeasyPrint loads while models are fitted."""

from __future__ import annotations

import gc
import os
import weakref
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Any

from regpress.notices.faults import Fault
from regpress.pipeline.parallel.workers import become_worker, scratch_folder

if TYPE_CHECKING:
    from regpress.formats.pdf import PdfRenderer, RenderedPdf


def _serve(connection: Any, scratch: str) -> None:
    from regpress.formats.pdf import PdfRenderer, load_weasyprint

    become_worker(scratch)
    with suppress(Exception):  # The real page will meet the same trouble, and report it.
        load_weasyprint()
    press = PdfRenderer()
    while True:
        html, is_wanted = connection.recv()
        # Collecting the garbage of a long document can wait until the PDF is sent.
        gc.disable()
        answer: RenderedPdf | Exception
        try:
            answer = press.render(html)
        except Exception as error:
            answer = error
        if is_wanted:
            connection.send(answer)
            gc.enable()


class Printer:
    """Prints in this process, unless it is started `ahead` in one of its own. It must be closed."""

    def __init__(self, *, ahead: bool = False) -> None:
        self.process: Any = None
        self.is_busy = False
        self.is_warm = False
        # By process: a forked worker inherits its parent's, whose threads it lacks.
        self._presses: dict[int, PdfRenderer] = {}
        self._to_close = ExitStack()
        # A cluster's worker is not told that a build has ended, and only lets go of its printer.
        weakref.finalize(self, self._to_close.close)
        if ahead:
            import multiprocessing

            context = multiprocessing.get_context("fork")
            scratch = self._to_close.enter_context(scratch_folder())
            self.connection, other_end = context.Pipe()
            self.process = context.Process(target=_serve, args=(other_end, scratch), daemon=True)
            self.process.start()
            other_end.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker that is sent a printer starts a new one."""
        return Printer, ()

    def _print_here(self, html: str) -> RenderedPdf:
        from regpress.formats.pdf import PdfRenderer

        if os.getpid() not in self._presses:
            self._presses[os.getpid()] = self._to_close.enter_context(closing(PdfRenderer()))
        return self._presses[os.getpid()].render(html)

    def _collect(self) -> RenderedPdf:
        try:
            answer = self.connection.recv()
        except (EOFError, OSError):
            raise Fault(
                "printer_killed", "the process that makes the PDF was killed, perhaps for want of memory; try --jobs 1"
            ) from None
        self.is_busy = False
        if isinstance(answer, Exception):
            raise answer
        return answer

    def warm_up(self, page: Callable[[], str]) -> None:
        """Lets an idle process read the styles and fonts of this page, which the next is expected to share."""
        if self.process is not None and not self.is_warm:
            self.is_warm = True
            # The real page will meet any fault in the templates, and report it.
            with suppress(Fault, OSError):
                self.connection.send((page(), False))

    def start(self, html: str) -> Callable[[], RenderedPdf]:
        """Returns a function that waits for the result."""
        if self.process is None or self.is_busy:
            return lambda: self._print_here(html)
        self.is_busy = True
        with suppress(OSError):
            self.connection.send((html, True))
        return self._collect

    def close(self) -> None:
        """It can still print afterwards, in this process."""
        if self.process is not None:
            self.process.kill()
            self.process.join()
            self.process = None
        self._to_close.close()
        self._presses.clear()
