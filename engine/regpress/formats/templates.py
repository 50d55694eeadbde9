"""The Jinja2 environments for HTML, LaTeX and plain text, and the faults that templates raise."""

import re
import traceback
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup, escape

from regpress.document.schema import Overrides
from regpress.formats import formulas, latex_text
from regpress.formats.measure import extent
from regpress.notices.faults import Fault
from regpress.notices.notice import Place
from regpress.notices.phrases import quoted
from regpress.paths import TEMPLATES
from regpress.tables.table import placed
from regpress.text.inline import Text
from regpress.text.markup import Element, inline, plain

_BY_FORMAT = {"html": (".html", ".css"), "latex": (".tex",), "text": (".txt", ".md")}
BUILT_IN = {path.name: path for folder in _BY_FORMAT for path in sorted((TEMPLATES / folder).glob("*.*"))}
# LaTeX is full of braces and percent signs.
_LATEX_MARKS = {"block": ("<%", "%>"), "variable": ("<<", ">>"), "comment": ("<#", "#>")}


def _remedy(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no file {quoted(error.name)} to include or extend; check its name and folder"
    if isinstance(error, jinja2.TemplateSyntaxError):
        is_about_tags = re.search("tag|filter|test", str(error.message))
        cure = "correct it" if is_about_tags else "if these braces are math or text, put a space between them"
        return f"{str(error.message).rstrip('.')}; {cure}"
    if isinstance(error, jinja2.exceptions.SecurityError):
        return f"{str(error).rstrip('.')}; a template can read results but not run Python"
    if isinstance(error, RecursionError):
        return "this includes or calls itself without end; remove the loop"
    return str(error) if isinstance(error, jinja2.UndefinedError) else f"{error}; correct this expression"


@contextmanager
def blaming_templates(own: Container[str]) -> Iterator[None]:
    """Turn an error inside one of the user's files into a fault at its line."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        place = next((Place(file, line) for file, line in reversed(frames) if file in own), None)
        if isinstance(error, Fault):
            error.notices = [notice.placed(notice.place or place) for notice in error.notices]
        elif place:
            raise Fault("template_error", "{complaint}", complaint=_remedy(error), at=place) from None
        raise


def _finalizer(environment: Callable[[], jinja2.Environment], suffix: str) -> Callable[..., Any]:
    """Every value is escaped exactly once, here; text and elements are set by the macros of `prose`."""
    literal = (lambda text: Markup(latex_text.escape(text))) if suffix == "tex" else escape

    def final(value: Any) -> Any:
        if isinstance(value, Text):
            value = inline(value)
        if isinstance(value, list | tuple):
            return Markup("".join(map(final, value)))
        if not isinstance(value, Element):
            return value if isinstance(value, Markup) else literal(str(value))
        if value.kind == "text":
            return literal(value.text)
        for name in (f"prose.{suffix}", f"builtin/prose.{suffix}"):
            if macro := getattr(environment().get_template(name).module, value.kind, None):
                return macro(value)
        raise LookupError(value.kind)

    # Asking for the context keeps Jinja2 from escaping a constant as HTML beforehand.
    return jinja2.pass_context(lambda context, value: final(value))


@lru_cache(maxsize=12)
def _environment(folder: str, overrides: tuple[tuple[str, tuple[str, str]], ...]) -> jinja2.Environment:
    own = dict(overrides)

    def load(name: str) -> tuple[str, str, None] | None:
        if name in own:
            return own[name][1], own[name][0], None
        path = BUILT_IN.get(name.removeprefix("builtin/"))
        return (path.read_text("utf-8"), path.name, None) if path else None

    marks = _LATEX_MARKS.items() if folder == "latex" else ()
    settings: dict[str, Any] = {
        f"{kind}_{end}_string": mark for kind, pair in marks for end, mark in zip(("start", "end"), pair)
    }
    if folder != "text":
        settings |= {"autoescape": True, "finalize": _finalizer(lambda: environment, _BY_FORMAT[folder][0][1:])}
    environment: jinja2.Environment = SandboxedEnvironment(
        loader=jinja2.FunctionLoader(load),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        optimized=False,
        **settings,
    )
    environment.filters |= {
        "plain": plain,
        "placed": lambda row: list(placed(row)),
        "width": lambda text: extent(text)[1],
        "em": lambda length: f"{length:.2f}".rstrip("0").rstrip(".") + "em",
        "minus": lambda number: number.replace("-", "−"),
        "spans": formulas.as_spans,
        "drawn": formulas.drawn,
        "tex_math": lambda tex: Markup(latex_text.math(tex)),
        "tex_number": lambda number, decimal: Markup(latex_text.number(number, decimal)),
        "tex_spaced": lambda text: Markup("\\ ".join(map(latex_text.escape, text.split(" ")))),
        "tex_address": lambda address: Markup(re.sub(r"([%#&])", r"\\\1", address)),
    }
    return environment


class Templates:
    def __init__(self, overrides: Overrides | None = None) -> None:
        self.overrides = tuple(sorted((overrides or {}).items()))

    def render(self, template: str, /, **values: Any) -> str:
        folder = next(folder for folder, suffixes in _BY_FORMAT.items() if PurePosixPath(template).suffix in suffixes)
        with blaming_templates({path for _, (path, _) in self.overrides}):
            return _environment(folder, self.overrides).get_template(template).render(values)
