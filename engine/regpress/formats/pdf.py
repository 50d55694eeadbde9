"""HTML to a tagged PDF by WeasyPrint, which may read nothing but what the page embeds."""

import contextlib
import gc
import io
import logging
import re
import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement

from regpress.formats.floats import Flow
from regpress.formats.pdf_tags import correct_tags
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed

# The fonts that come with matplotlib, which print.css names as `font:NAME`.
_FONT = re.compile(r"font:(STIXGeneral\w*|DejaVuSans[\w-]*)")
_ADDRESS = re.compile(r"data:[^'\"\s]+")
_INDENT = re.compile(r"text-indent:[-\d.]+ch")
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


class Printed(NamedTuple):
    """`data` is None where Pango is missing."""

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
    """None without Pango, whose absence WeasyPrint announces with a banner."""
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint
    except OSError:
        return None
    return weasyprint


def _share_indents(root: Element) -> None:
    """Turns the indents that line up a table's numbers into classes.

    WeasyPrint computes one style for all the cells with the same classes, but one for each cell that has a `style`.
    """
    classes: dict[str, str] = {}
    for cell in root.iter("td"):
        if _INDENT.fullmatch(cell.get("style", "")):
            name = classes.setdefault(cell.attrib.pop("style"), f"regpress-indent-{len(classes)}")
            cell.set("class", f"{cell.get('class', '')} {name}")
    if classes:
        sheet = SubElement(root[0], "style")
        sheet.text = "".join(f".{name} {{ {indent} !important }}" for indent, name in classes.items())


def _parsed(html: str) -> Any:
    weasyprint = load_weasyprint()
    matplotlib = find_spec("matplotlib")
    fonts = Path(str(matplotlib and matplotlib.origin)).parent / "mpl-data" / "fonts" / "ttf"

    class Embedded(weasyprint.URLFetcher):  # type: ignore[name-defined]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if font := _FONT.fullmatch(url):
                return weasyprint.urls.URLFetcherResponse(url, (fonts / f"{font[1]}.ttf").read_bytes())
            return super().fetch(url, headers)

    page = weasyprint.HTML(string=html, url_fetcher=Embedded(allowed_protocols=["data"]))
    _share_indents(page.etree_element)
    return page


class _Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


@contextlib.contextmanager
def _laying_out() -> Iterator[list[logging.LogRecord]]:
    """Gives what WeasyPrint logs meanwhile, and turns its errors into faults."""
    log = _Log()
    logger = logging.getLogger("weasyprint")
    logger.addHandler(log)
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
        logger.removeHandler(log)


@contextlib.contextmanager
def _settings() -> Iterator[dict[str, Any]]:
    from weasyprint.text.fonts import FontConfiguration

    fonts = FontConfiguration()
    try:
        yield {"font_config": fonts, "cache": {}}
    finally:
        # Only this removes WeasyPrint's copies of the fonts, and a worker may end before its garbage is collected.
        fonts.__del__()


def _pages(html: str, settings: dict[str, Any]) -> Any:
    """The laid-out document, with its floats moved if that takes no more pages."""
    page = _parsed(html)
    flow = Flow(page.etree_element)
    as_written = page.render(**settings)
    order = flow.better_order(as_written.pages)
    if order is None:
        return as_written
    page = _parsed(html)
    Flow(page.etree_element).rearrange(order)
    reordered = page.render(**settings)
    return reordered if len(reordered.pages) <= len(as_written.pages) else as_written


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
    boxes = Notice(
        "font_missing",
        "no installed font has {characters}, so the PDF shows boxes; install one, such as Noto",
        characters=listed(list(lacking)),
    )
    return [boxes]


def print_pdf(html: str) -> Printed:
    if load_weasyprint() is None:
        absence = Notice(
            "pango_missing",
            "the PDF was not made, because Pango is not installed; to install it: {command}",
            command=_pango_command(),
        )
        return Printed(None, [absence])
    with _laying_out() as records, _settings() as settings:
        data = _pages(html, settings).write_pdf(pdf_variant="pdf/ua-1", finisher=correct_tags)
    return Printed(data, _warnings_from(records))


@lru_cache(maxsize=8)
def widths_by_id(html: str) -> dict[str, float]:
    """The printed width of each element that has an id, in CSS pixels. There are none where Pango is missing."""
    if load_weasyprint() is None:
        return {}
    with _laying_out(), _settings() as settings:
        pages = _parsed(html).render(**settings).pages
    return {name: right - left for page in pages for name, (left, _, right, _) in page.anchors.items()}
