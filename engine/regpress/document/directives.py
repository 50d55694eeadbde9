"""The functions that a body calls: table(), figure(), exercise() and the rest."""

import textwrap
from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import jinja2
from markupsafe import Markup

from regpress.analyses.base import only_fit
from regpress.data.describe import structure, summary
from regpress.document.body import current_place
from regpress.document.equation import equation_of
from regpress.document.results import Results
from regpress.models.results.summary import summarise
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, Faults
from regpress.text.decoding import decode
from regpress.text.inline import Text
from regpress.text.markup import Element, Shelf

Caller = Callable[[], str]


class Directives:
    """Each leaves a placeholder in the Markdown, and an element on the shelf."""

    def __init__(self, results: Results, shelf: Shelf, faults: Faults) -> None:
        self.results, self.shelf, self.faults = results, shelf, faults
        self.hid_a_solution = False

    def _put(self, kind: str, text: str = "", **about: Any) -> str:
        return self.shelf.put(Element(kind, text, about=about, place=current_place()))

    def table(self, name: str) -> str:
        return self._put("table", table=self.results.table(name), label=f"tab:{name}", numbered=True)

    def figure(self, name: str) -> str:
        picture = self.results.picture(name)
        return self._put("figure", picture=picture, file=f"plots/{name}.pdf", label=f"fig:{name}", numbered=True)

    def ref(self, name: str) -> str:
        return self._put("reference", name)

    def equation(self, name: str, estimates: bool = False, digits: int = 2, label: str | None = None) -> str:
        fit = only_fit(self.results.fits(name), name)
        tex = equation_of(fit, Labels(self.results.labels, fit.labels), estimates, digits)
        return self._put("equation", tex, label=label, numbered=bool(label))

    def summary(self, name: str, columns: list[str] | None = None) -> str:
        if name.partition(".")[0] not in self.results.declared("models") and name in self.results.declared("data"):
            frame = self.results.frame(name)
            shown = frame.with_columns({frame.name_of(own): frame[own] for own in columns or frame.columns})
            return self._put("listing", summary(shown), info="output")
        texts = [(f"{fit.name}\n" if fit.level else "") + summarise(fit) for fit in self.results.fits(name)]
        return self._put("listing", "\n\n".join(texts), info="output")

    def structure(self, name: str) -> str:
        return self._put("listing", structure(self.results.frame(name), name), info="output")

    def source(self, *paths: str) -> str:
        return self._put("listing", "\n".join(map(self.results.source, paths)), info="yaml")

    def changes(self) -> str:
        if (table := self.results.changes()) is None:
            return "There is no earlier run to compare with."
        return self._put("table", table=table, label="tab:changes", numbered=True)

    def appendix(self) -> str:
        return self._put("appendix")

    def page_break(self) -> str:
        return self._put("page_break")

    def _around(self, kind: str, caller: Caller | None, **about: Any) -> Markup:
        if caller is None:
            raise Fault(
                "needs_call_block",
                "write this as {{% call {about}() %}} ... {{% endcall %}}",
                about=about.get("style", kind),
            )
        opening = self._put("open", kind, **about)
        return Markup(f"\n\n{opening}\n\n{textwrap.dedent(caller())}\n\n{self._put('close')}\n\n")

    def exercise(self, title: str = "", label: str | None = None, caller: Caller | None = None) -> Markup:
        return self._around("exercise", caller, title=self._title(title), label=label)

    def solution(self, caller: Caller | None = None) -> Markup:
        if caller and self.results.params.get("solutions") is not True:
            self.hid_a_solution = True
            return Markup("\n\n")
        return self._around("solution", caller)

    def box(self, style: str, title: str = "", caller: Caller | None = None) -> Markup:
        return self._around("box", caller, style=style, title=self._title(title or style.capitalize()))

    def _title(self, title: object) -> Text:
        """A title typed in the body is Markdown; one that holds a value from elsewhere is literal."""
        place = current_place()
        line = decode(self.results.read(place.file)).splitlines()[place.line - 1 :][:1] if place else []
        is_typed = any(f"{mark}{title}{mark}" in "".join(line).replace("\\\\", "\\") for mark in "\"'")
        return Text(str(title), place) if is_typed else Text.literal(title)

    def _reporting(self, name: str, function: Callable[..., str]) -> Callable[..., str]:
        """A fault is noted and the body goes on, so that all of them come at once."""

        def call(*args: Any, **settings: Any) -> str:
            with self.faults.catching(current_place()):
                for value in (*args, *settings.values()):
                    if isinstance(value, jinja2.Undefined):
                        raise Fault(
                            "unquoted_name",
                            '{undefined_message}; put quotes around a name, as in {name}("main")',
                            undefined_message=value._undefined_message,
                            name=name,
                        )
                try:
                    signature(function).bind(*args, **settings)
                except TypeError as error:
                    raise Fault(
                        "directive_arguments",
                        "{name}(): {error}; the manual's page on documents lists its arguments",
                        name=name,
                        error=error,
                    ) from None
                return function(*args, **settings)
            return ""

        return call

    def functions(self) -> dict[str, Callable[..., str]]:
        names = "table figure ref equation summary structure source changes appendix page_break exercise solution"
        functions = {name: getattr(self, name) for name in names.split()}
        functions |= {style: partial(self.box, style) for style in ("tip", "warning", "note")}
        return {name: self._reporting(name, function) for name, function in functions.items()}
