"""HTML to PDF by WeasyPrint, which may read nothing but what the page embeds."""

import contextlib
import gc
import io
import logging
import re
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from regpress.formats.floats import Flow
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed

_FONT = re.compile(r"font:(STIXGeneral\w*|DejaVuSansMono[\w-]*)")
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


def _fetcher(weasyprint: Any) -> Any:
    matplotlib = find_spec("matplotlib")
    fonts = Path(str(matplotlib and matplotlib.origin)).parent / "mpl-data" / "fonts" / "ttf"

    class Embedded(weasyprint.URLFetcher):
        def fetch(self, url: str, headers: Any = None) -> Any:
            if font := _FONT.fullmatch(url):
                return weasyprint.urls.URLFetcherResponse(url, (fonts / f"{font[1]}.ttf").read_bytes())
            return super().fetch(url, headers)

    return Embedded(allowed_protocols=["data"])


class _Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


def _laid_out(weasyprint: Any, html: str) -> Any:
    from weasyprint.text.fonts import FontConfiguration

    shared = {"font_config": FontConfiguration(), "cache": {}}
    page = weasyprint.HTML(string=html, url_fetcher=_fetcher(weasyprint))
    flow = Flow(page.etree_element)
    first = page.render(**shared)
    order = flow.better_order(first.pages)
    if order is None:
        return first
    page = weasyprint.HTML(string=html, url_fetcher=_fetcher(weasyprint))
    Flow(page.etree_element).rearrange(order)
    second = page.render(**shared)
    return second if len(second.pages) <= len(first.pages) else first


def print_pdf(html: str) -> Printed:
    if (weasyprint := load_weasyprint()) is None:
        absence = Notice(
            "pango_missing",
            "the PDF was not made, because Pango is not installed; to install it: {command}",
            command=_pango_command(),
        )
        return Printed(None, [absence])
    logger = logging.getLogger("weasyprint")
    logger.addHandler(log := _Log())
    logger.propagate = False
    # Layout makes millions of boxes and frees none, so collecting garbage meanwhile only costs time.
    gc.disable()
    try:
        data = _laid_out(weasyprint, html).write_pdf()
    except (TypeError, AssertionError, AttributeError, ValueError, IndexError, NotImplementedError) as error:
        # Valid CSS, such as `content` on a list's marker, can reach a case that WeasyPrint does not handle.
        raise Fault(
            "layout_failed",
            "WeasyPrint could not lay out the page ({error}); "
            "take out your own styles one at a time to find the cause, or leave pdf out of `formats` and compile the "
            ".tex",
            error=repr(error),
        ) from None
    finally:
        gc.enable()
        logger.removeHandler(log)
    if errors := [
        _ADDRESS.sub("data:...", record.getMessage())[:200] for record in log.records if record.levelno >= logging.ERROR
    ]:
        raise Fault(
            "pdf_failed",
            "the PDF could not be made: {errors}; a template or link may use only what the page holds",
            errors=errors[0],
        )
    said = " ".join(record.getMessage() for record in log.records if ".notdef" in record.getMessage())
    if lacking := list(dict.fromkeys(chr(int(code, 16)) for code in re.findall(r"U\+([0-9A-F]+)", said))):
        boxes = Notice(
            "font_missing",
            "no installed font has {characters}, so the PDF shows boxes; install one, such as Noto",
            characters=listed(lacking),
        )
        return Printed(data, [boxes])
    return Printed(data, [])
