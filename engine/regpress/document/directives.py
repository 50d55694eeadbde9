"""The functions that a body calls: table(), figure(), exercise() and the rest."""

import textwrap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from inspect import signature
from typing import Any

import jinja2
from markupsafe import Markup

from regpress.analyses.base import only_fit
from regpress.data.describe import structure, summary
from regpress.data.stacks import check_quotable
from regpress.document import nodes
from regpress.document.body import current_place, without_marks
from regpress.document.body_source import with_lines_ended
from regpress.document.equation import equation_of
from regpress.document.exercises import checked_points, points_in_words, ruled_lines
from regpress.document.filters import checked_digits
from regpress.document.headlines import headline
from regpress.document.key_only import PlaceInKey, with_marks_on_words
from regpress.document.listings import listing
from regpress.document.results import DocumentResults
from regpress.models.results.summary import summarise
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, Faults
from regpress.notices.notice import Notice, Warn
from regpress.spec.audience import Audience
from regpress.spec.optional import Skipped
from regpress.text.catalogue import word
from regpress.text.decoding import decode
from regpress.text.inline import Text
from regpress.text.language import ENGLISH, in_language
from regpress.text.markup import inline, plain
from regpress.text.nodes import Node, Nodes
from regpress.text.placeholders import Placeholders

# Jinja2 passes one to the function of a `{% call %}` block. It gives the block's Markdown.
Caller = Callable[[], str]


@dataclass(frozen=True, kw_only=True)
class CallStart(nodes.Block):
    """The start of a `{% call %}` block. The parser moves the blocks up to its `CallEnd` into the container."""

    container: Node


class CallEnd(nodes.Block):
    pass


def placed_in_key(node: Node) -> Node:
    if isinstance(node, CallStart):
        return replace(node, container=placed_in_key(node.container))
    return replace(node, place=PlaceInKey(*node.place)) if node.place else node


def _content(caller: Caller | None, function: str) -> Caller:
    if caller is None:
        raise Fault(
            "needs_call_block", "write this as {{% call {function}() %}} ... {{% endcall %}}", function=function
        )
    return caller


def _unmarked(argument: Any) -> Any:
    return without_marks(argument) if isinstance(argument, Markup) else argument


def _check_arguments(name: str, function: Callable[..., str], args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    for value in (*args, *keywords.values()):
        if isinstance(value, jinja2.Undefined) and value._undefined_hint:
            raise Fault("unknown_value", "{complaint}", complaint=value._undefined_hint)
        if isinstance(value, jinja2.Undefined):
            raise Fault(
                "unquoted_name",
                '{complaint}; put quotes around a name, as in {name}("main")',
                complaint=value._undefined_message,
                name=name,
            )
    try:
        signature(function).bind(*args, **keywords)
    except TypeError as error:
        raise Fault(
            "directive_arguments",
            "{name}(): {error}; the manual's page on documents lists its arguments",
            name=name,
            error=error,
        ) from None


class Directives:
    """The functions that a body can call.

    Each function makes a node, and leaves its placeholder in the Markdown.
    """

    def __init__(self, results: DocumentResults, faults: Faults) -> None:
        self.results = results
        self.placeholders = Placeholders()
        self.faults = faults
        self._shows_solutions = results.audience is Audience.INSTRUCTOR
        self.total_points: float = 0
        self.warnings: list[Notice] = []
        # The first figure that was placed with each text alternative.
        self._described: dict[str, str] = {}

    @cached_property
    def _code_printer(self) -> Callable[[str, bool, Warn], str]:
        return self.results.code_printer()

    def _warn(self, warning: Notice) -> None:
        self.warnings.append(warning.placed(current_place()))

    def _put(self, node: Node) -> str:
        return self.placeholders.put(replace(node, place=current_place()))

    def table(self, name: str, numbered: bool = True) -> str:
        return self._put(nodes.TableExhibit(table=self.results.table(name), label=f"tab:{name}", numbered=numbered))

    def figure(self, name: str, numbered: bool = True) -> str:
        picture = self.results.picture(name)
        alt = picture.description
        title = plain(picture.caption).rstrip(".")
        if self._described.setdefault(alt, name) != name:
            # Two figures of like data are told apart by their captions, or else by their names.
            alt = f"{name if alt.startswith(title) else title}. {alt}"
        image = nodes.Image(files=picture.files, file=f"plots/{name}.pdf", alt=alt, inches=picture.width)
        caption = inline(picture.caption)
        return self._put(nodes.Figure(image=image, caption=caption, label=f"fig:{name}", numbered=numbered))

    def ref(self, name: str) -> str:
        return self._put(nodes.CrossReference(str(name)))

    def equation(self, name: str, estimates: bool = False, digits: int = 2, label: str | None = None) -> str:
        fit = only_fit(self.results.fits(name), name)
        tex = equation_of(fit, Labels(self.results.labels, fit.labels), estimates, digits)
        return self._put(nodes.Equation(text=tex, label=label, numbered=bool(label)))

    def summary(self, name: str, columns: list[str] | None = None) -> str:
        is_model = name.partition(".")[0] in self.results.declared("models")
        if not is_model and name in self.results.declared("data"):
            frame = self.results.frame(name)
            check_quotable(frame, "its summary")
            shown = frame.with_columns({frame.name_of(column): frame[column] for column in columns or frame.columns})
            return self._put(listing(summary(shown), "output"))
        fits = self.results.fits(name)
        # The summary imitates what R prints, which is in English.
        with in_language(ENGLISH):
            texts = [f"{fit.name}\n{summarise(fit)}" if fit.level else summarise(fit) for fit in fits]
        return self._put(listing("\n\n".join(texts), "output"))

    def structure(self, name: str) -> str:
        return self._put(listing(structure(self.results.frame(name), name), "output"))

    def source(self, *paths: str) -> str:
        return self._put(listing("\n".join(map(self.results.source, paths)), "yaml"))

    def code(self, name: str, simulation: bool = False) -> str:
        return self._put(listing(self._code_printer(str(name), simulation is True, self._warn), "r"))

    def changes(self, numbered: bool = True, caption: str | None = None, models: bool = True) -> str:
        table = self.results.changes(with_models=bool(models))
        if table is None:
            return word("document.no_earlier_run")
        table = replace(table, caption=Text.literal(table.subject if caption is None else str(caption)))
        return self._put(nodes.TableExhibit(table=table, label="tab:changes", numbered=numbered))

    def headline(
        self,
        label: str,
        value: object,
        previous: object = None,
        format: str | None = None,
        digits: int | None = None,
        better: str | None = None,
    ) -> str:
        digits = None if digits is None else checked_digits(digits)
        return self._put(headline(self._title(label), value, previous, format, digits, better))

    def appendix(self) -> str:
        return self._put(nodes.Appendix())

    def page_break(self) -> str:
        return self._put(nodes.PageBreak())

    def _wrap_in(self, container: Node, content: Caller, ending: str = "") -> Markup:
        opening = self._put(CallStart(container=replace(container, place=current_place())))
        text = textwrap.dedent(with_marks_on_words(with_lines_ended(content())))
        paragraphs = ["", opening, text, ending, self._put(CallEnd()), ""]
        return Markup("\n\n".join(paragraphs))

    def exercise(
        self,
        title: str = "",
        label: str | None = None,
        points: float | None = None,
        space: int | str = 0,
        caller: Caller | None = None,
    ) -> Markup:
        exercise = nodes.Exercise(title=self._title(title), label=label)
        if points is not None:
            self.total_points += checked_points(points)
            exercise = replace(exercise, points=points_in_words(points))
        lines = ruled_lines(space)
        # In the key, the solution takes the place of the ruled lines.
        room = self._put(nodes.AnswerSpace(lines=lines)) if lines and not self._shows_solutions else ""
        return self._wrap_in(exercise, _content(caller, "exercise"), room)

    def solution(self, caller: Caller | None = None) -> Markup:
        content = _content(caller, "solution")
        if not self._shows_solutions:
            return Markup("\n\n")
        return self._wrap_in(nodes.Solution(), content)

    def box(self, style: str, title: str = "", caller: Caller | None = None) -> Markup:
        box = nodes.Box(style=style, title=self._title(title or word(f"document.{style}")))
        return self._wrap_in(box, _content(caller, style))

    def _title(self, title: object) -> Nodes:
        """Return the nodes of a title.

        A title typed in the body is Markdown; one that holds a value from elsewhere is literal.
        """
        place = current_place()
        if place is not None:
            lines = decode(self.results.read(place.file)).splitlines()
            line = "".join(lines[place.line - 1 : place.line]).replace("\\\\", "\\")
            if f'"{title}"' in line or f"'{title}'" in line:
                return inline(Text(str(title), place))
        return inline(Text.literal(title))

    def _reporting(self, name: str, function: Callable[..., str]) -> Callable[..., str]:
        """Wrap a directive so that a fault is recorded and the body goes on, and all faults are reported at once.

        A directive that needs a skipped optional model prints nothing.

        What depends on an optional model that was left out is left out too.
        """

        def call(*args: Any, **keywords: Any) -> str:
            with self.faults.catching(current_place()), suppress(Skipped):
                _check_arguments(name, function, args, keywords)
                return function(*map(_unmarked, args), **{key: _unmarked(value) for key, value in keywords.items()})
            return ""

        return call

    def functions(self) -> dict[str, Callable[..., str]]:
        functions: dict[str, Callable[..., str]] = {
            "table": self.table,
            "figure": self.figure,
            "ref": self.ref,
            "equation": self.equation,
            "summary": self.summary,
            "structure": self.structure,
            "source": self.source,
            "code": self.code,
            "changes": self.changes,
            "headline": self.headline,
            "appendix": self.appendix,
            "page_break": self.page_break,
            "exercise": self.exercise,
            "solution": self.solution,
            "tip": partial(self.box, "tip"),
            "warning": partial(self.box, "warning"),
            "note": partial(self.box, "note"),
        }
        return {name: self._reporting(name, function) for name, function in functions.items()}
