"""The Jinja2 environments for HTML, LaTeX and plain text."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

import jinja2
import markupsafe
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from regpress.document.schema import Overrides
from regpress.document.template_faults import blaming_templates
from regpress.formats import latex_text
from regpress.formats.compiled_templates import compiled_templates
from regpress.formats.look import ThemeLook
from regpress.formats.template_filters import FILTERS
from regpress.paths import TEMPLATES
from regpress.spec.theme import Theme
from regpress.text import catalogue
from regpress.text.inline import Text
from regpress.text.markup import inline
from regpress.text.nodes import Node, Plain

BUILT_IN = {
    path.name: path
    for folder in ("html", "latex", "text", "typst")
    for path in sorted((TEMPLATES / folder).glob("*.*"))
}
_SETTINGS: dict[str, Any] = {
    "undefined": jinja2.StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
    "auto_reload": False,
    "optimized": False,
}
# LaTeX is full of braces and percent signs.
_LATEX_DELIMITERS: dict[str, Any] = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


class _MarkupEnvironment(jinja2.Environment):
    """An environment that escapes every value exactly once. Text and nodes are set by the macros of `prose`."""

    def __init__(self, medium: str, loader: jinja2.BaseLoader) -> None:
        # Asking for the context keeps Jinja2 from escaping a constant as HTML beforehand.
        finalize = jinja2.pass_context(lambda context, value: self._to_markup(value))
        delimiters = _LATEX_DELIMITERS if medium == "latex" else {}
        super().__init__(loader=loader, autoescape=True, finalize=finalize, **_SETTINGS, **delimiters)
        self._medium = medium
        self._prose = "prose.tex" if medium == "latex" else "prose.html"
        self.globals |= {"medium": medium, "word": self._word}

    def _escaped(self, text: str) -> Markup:
        return Markup(latex_text.escape(text)) if self._medium == "latex" else markupsafe.escape(text)

    def _to_markup(self, value: Any) -> Markup:
        if isinstance(value, Markup):
            return value
        if isinstance(value, Plain):
            return self._escaped(value.text)
        if isinstance(value, Node):
            return self._macro(value.kind)(value)
        if isinstance(value, Text):
            value = inline(value)
        if isinstance(value, list | tuple):
            return Markup("".join(map(self._to_markup, value)))
        return self._escaped(str(value))

    def _macro(self, kind: str) -> Any:
        override = getattr(self.get_template(self._prose).module, kind, None)
        return override or getattr(self.get_template(f"builtin/{self._prose}").module, kind)

    def _word(self, key: str, /, **arguments: Any) -> Markup:
        """Return the catalogue's entry, whose arguments may be nodes or markup."""
        return self._to_markup(list(catalogue.pieces(key, arguments)))


class _SandboxedMarkupEnvironment(_MarkupEnvironment, SandboxedEnvironment):
    """The same environment in a sandbox, for a user's templates.

    The built-in ones alone go without the sandbox, which slows a long table by half.
    """


@lru_cache(maxsize=16)
def _environment(medium: str, overrides: tuple[tuple[str, tuple[str, str]], ...]) -> jinja2.Environment:
    user_templates = dict(overrides)

    def load(name: str) -> tuple[str, str, None] | None:
        if name in user_templates:
            path, source = user_templates[name]
            return source, path, None
        built_in = BUILT_IN.get(name.removeprefix("builtin/"))
        return (built_in.read_text("utf-8"), built_in.name, None) if built_in else None

    loader = jinja2.FunctionLoader(load)
    environment: jinja2.Environment
    if medium == "text":
        environment = SandboxedEnvironment(loader=loader, **_SETTINGS)
        environment.globals["word"] = catalogue.word
    elif user_templates:
        environment = _SandboxedMarkupEnvironment(medium, loader)
    else:
        environment = _MarkupEnvironment(medium, loader)
    environment.filters |= FILTERS
    syntax = "html" if medium in ("screen", "print") else medium
    if environment.sandboxed:
        # The checks are part of the compiled code.
        syntax += "-sandboxed"
    environment.bytecode_cache = compiled_templates(syntax, [source for _, source in user_templates.values()])
    return environment


@dataclass(frozen=True)
class Templates:
    """The built-in templates, and the user's templates that override them."""

    overrides: Overrides = field(default_factory=dict)
    theme: Theme = field(default_factory=Theme.model_construct)
    # What HTML is rendered for: screen or print.
    html_medium: str = "screen"

    def for_print(self) -> "Templates":
        return replace(self, html_medium="print")

    def render(self, template: str, /, **values: Any) -> str:
        media = {".html": self.html_medium, ".css": self.html_medium, ".tex": "latex"}
        medium = media.get(PurePosixPath(template).suffix, "text")
        environment = _environment(medium, tuple(sorted(self.overrides.items())))
        with blaming_templates({path for path, _ in self.overrides.values()}):
            return environment.get_template(template).render({"look": ThemeLook.of(self.theme), **values})
