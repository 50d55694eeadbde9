"""Makes PDFs, in a second process where there is a core for it, so that WeasyPrint loads while models are fitted."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Any

from regpress.notices.faults import Fault
from regpress.pipeline.parallel.workers import become_worker, scratch_folder

if TYPE_CHECKING:
    from regpress.formats.pdf import Press, Printed

# Laying out a page once loads the fonts, the hyphenation patterns and the readers of images. The image is one pixel.
_WARM_UP = """<html lang="en"><title>regpress</title><p style="hyphens:auto">regpress<img alt="A dot"
src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABAQAAAAA3bvkkAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==">"""


def _serve(connection: Any, scratch: str) -> None:
    from regpress.formats.pdf import Press

    become_worker(scratch)
    press = Press()
    with suppress(Exception):  # The real page will meet the same trouble, and report it.
        press.print(_WARM_UP)
    while True:
        html = connection.recv()
        # Collecting the garbage of a long document can wait until the PDF is sent.
        gc.disable()
        try:
            connection.send(press.print(html))
        except Exception as error:
            connection.send(error)
        gc.enable()


class Printer:
    """Prints in this process, unless it is started `ahead` in one of its own. It must be closed."""

    def __init__(self, *, ahead: bool = False) -> None:
        self.process: Any = None
        self.is_busy = False
        # By process: a forked worker inherits its parent's, whose threads it lacks.
        self._presses: dict[int, Press] = {}
        self._to_close = ExitStack()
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

    def _print_here(self, html: str) -> Printed:
        from regpress.formats.pdf import Press

        if os.getpid() not in self._presses:
            self._presses[os.getpid()] = self._to_close.enter_context(closing(Press()))
        return self._presses[os.getpid()].print(html)

    def _collect(self) -> Printed:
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

    def start(self, html: str) -> Callable[[], Printed]:
        """Returns a function that waits for the result."""
        if self.process is None or self.is_busy:
            return lambda: self._print_here(html)
        self.is_busy = True
        with suppress(OSError):
            self.connection.send(html)
        return self._collect

    def close(self) -> None:
        """It can still print afterwards, in this process."""
        if self.process is not None:
            self.process.kill()
            self.process.join()
            self.process = None
        self._to_close.close()
        self._presses.clear()
