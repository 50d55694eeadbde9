"""HTML to a tagged PDF by WeasyPrint, which may read nothing but what the page embeds."""

import contextlib
import gc
import io
import logging
import re
import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from regpress.formats.floats import BlockFlow
from regpress.formats.pdf_figures import PdfFigures
from regpress.formats.pdf_parsing import parse_html
from regpress.formats.pdf_styles import PageStyles, css_of
from regpress.formats.pdf_tags import correct_tags
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed

_ADDRESS = re.compile(r"data:[^'\"\s]+")
_PANGO = {
    "darwin": "brew install pango",
    "win32": "in MSYS2, pacman -S mingw-w64-x86_64-pango; then set WEASYPRINT_DLL_DIRECTORIES to its bin folder",
    "fedora": "sudo dnf install pango",
    "rhel": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "sudo apk add pango fontconfig",
    "suse": "sudo zypper install libpango-1_0-0",
    "debian": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
}


class RenderedPdf(NamedTuple):
    """The bytes of a PDF, and the warnings from making it.

    `data` is None where Pango is missing.
    """

    data: bytes | None
    warnings: list[Notice]


def _pango_command() -> str:
    import platform

    system = sys.platform
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        system += f" {release.get('ID')} {release.get('ID_LIKE')}"
    return next((command for name, command in _PANGO.items() if name in system), _PANGO["debian"])


@cache
def load_weasyprint() -> Any:
    """Import and return WeasyPrint, or return None if Pango is missing. Its banner about that is not shown."""
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint
    except OSError:
        return None
    return weasyprint


class _LogCollector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


@contextlib.contextmanager
def _laying_out() -> Iterator[list[logging.LogRecord]]:
    """Yield a list that collects what WeasyPrint logs inside the block, and turn its errors into faults."""
    log = _LogCollector()
    logger = logging.getLogger("weasyprint")
    logger.addHandler(log)
    was_propagating = logger.propagate
    logger.propagate = False
    # Layout makes millions of boxes and frees none, so collecting garbage meanwhile only costs time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield log.records
    except (TypeError, AssertionError, AttributeError, ValueError, IndexError, NotImplementedError) as error:
        # Valid CSS, such as `content` on a list's marker, can reach a case that WeasyPrint does not handle.
        raise Fault(
            "layout_failed",
            "WeasyPrint could not lay out the page ({error}); take out your own styles one at a time to find the "
            "cause, or leave pdf out of `formats` and compile the .tex",
            error=repr(error),
        ) from None
    finally:
        if was_collecting:
            gc.enable()
        logger.propagate = was_propagating
        logger.removeHandler(log)


def _warnings_from(records: list[logging.LogRecord]) -> list[Notice]:
    lacking: dict[str, None] = {}
    for record in records:
        message = record.getMessage()
        # An image in a user's own template may lack `alt`, which spoils the tags but not the page.
        if record.levelno >= logging.ERROR and "alt description" not in message:
            raise Fault(
                "pdf_failed",
                "the PDF could not be made: {reason}; a template or link may use only what the page holds",
                reason=_ADDRESS.sub("data:...", message)[:200],
            )
        if ".notdef" in message:
            lacking |= dict.fromkeys(chr(int(code, 16)) for code in re.findall(r"U\+([0-9A-F]+)", message))
    if not lacking:
        return []
    warning = Notice(
        "font_missing",
        "no installed font has {characters}, so the PDF shows boxes; install one, such as Noto",
        characters=listed(list(lacking)),
    )
    return [warning]


class PdfRenderer:
    """Renders HTML pages as PDFs, and reads their styles and fonts once while these stay the same. It must be closed.

    A font that is installed meanwhile is not seen, and a forked process needs a renderer of its own.
    """

    def __init__(self) -> None:
        self._styles: PageStyles | None = None

    def _styles_of(self, page: Any) -> PageStyles:
        css = css_of(page.etree_element)
        if self._styles is None or self._styles.css != css:
            self.close()
            self._styles = PageStyles(css)
        return self._styles

    def _pages(self, html: str, figures: PdfFigures) -> Any:
        """Return the laid-out document, with its floats moved if that takes no more pages."""
        images: dict[str, Any] = {}
        page = parse_html(html, figures)
        styles = self._styles_of(page)
        flow = BlockFlow(page.etree_element)
        as_written = styles.lay_out(page, images)
        order = flow.better_order(as_written.pages)
        if order is None:
            return as_written
        page = parse_html(html, figures)
        BlockFlow(page.etree_element).rearrange(order)
        reordered = styles.lay_out(page, images)
        return reordered if len(reordered.pages) <= len(as_written.pages) else as_written

    def _write(self, document: Any, **options: Any) -> bytes:
        return document.write_pdf(pdf_variant="pdf/ua-1", **options)

    def _render(self, html: str) -> RenderedPdf:
        figures = PdfFigures()

        def finish(document: Any, pdf: Any) -> None:
            correct_tags(pdf)
            figures.insert(pdf)

        with _laying_out() as records:
            data = self._write(self._pages(html, figures), finisher=finish)
        return RenderedPdf(data, _warnings_from(records))

    def render(self, html: str) -> RenderedPdf:
        if load_weasyprint() is None:
            warning = Notice(
                "pango_missing",
                "the PDF was not made, because Pango is not installed; to install it: {command}",
                command=_pango_command(),
            )
            return RenderedPdf(None, [warning])
        try:
            return self._render(html)
        except Fault:
            # A fault in the styles shows only as they are read, and the next page must meet it too.
            self.close()
            raise

    def close(self) -> None:
        if self._styles is not None:
            self._styles.close()
            self._styles = None


def render_pdf(html: str) -> RenderedPdf:
    with contextlib.closing(PdfRenderer()) as renderer:
        return renderer.render(html)


@lru_cache(maxsize=8)
def widths_by_id(html: str) -> dict[str, float]:
    """Return the printed width of each element that has an id, in CSS pixels. There are none where Pango is missing."""
    if load_weasyprint() is None:
        return {}
    with _laying_out():
        page = parse_html(html, PdfFigures())
        with contextlib.closing(PageStyles(css_of(page.etree_element))) as styles:
            pages = styles.lay_out(page, {}).pages
    return {name: right - left for page in pages for name, (left, _, right, _) in page.anchors.items()}
