"""Runs a document's body through Jinja2, keeping track of the line that each line of Markdown came from."""

import posixpath
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import jinja2
from jinja2 import meta, nodes
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from markupsafe import Markup

from regpress.document.body_source import explain_syntax_error, prepared, with_lines_ended
from regpress.document.key_only import PlaceInKey, mark_branches, split_at_key_marks
from regpress.document.sandbox import Sandbox, as_words
from regpress.document.template_faults import blaming_templates
from regpress.notices.faults import Fault, Faults
from regpress.notices.notice import Place
from regpress.text.decoding import decode
from regpress.text.inline import POINT, Text

_MARK = "\U0010fff2{}\U0010fff3"
_MARKS = re.compile(_MARK.format("([0-9]+)"))
_LONGEST = 20_000_000


class Markdown(NamedTuple):
    text: str
    # Where each line came from.
    places: list[Place | None]
    # The parts of the text that are inside `{% if params.solutions %}`.
    only_in_key: str


def current_place() -> Place | None:
    """Return the line of the template that is running."""
    frame: Any = sys._getframe()
    while frame and "__jinja_template__" not in frame.f_globals:
        frame = frame.f_back
    if frame is None:
        return None
    template = frame.f_globals["__jinja_template__"]
    return Place(template.filename, template.get_corresponding_lineno(frame.f_lineno))


def without_marks(text: str) -> str:
    """Return text that `{% set %}` or a macro captured, without the marks that only the body's reader understands."""
    return _MARKS.sub("", "".join(part for part, _ in split_at_key_marks(with_lines_ended(text))))


def _has_solution(template: nodes.Template) -> bool:
    """Return whether a file calls `solution`, or reads that name and has no variable of its own that is so named."""
    called = (call.node for call in template.find_all(nodes.Call) if isinstance(call.node, nodes.Name))
    uses = {name.ctx for name in template.find_all(nodes.Name) if name.name == "solution"}
    return uses == {"load"} or any(name.name == "solution" for name in called)


def _line_marking_extension(places: list[Place]) -> type[Extension]:
    """Return an extension that starts each line of text with a mark, which holds the index of its place in `places`."""

    def marked(line: str, place: Place) -> str:
        if not line.strip():
            return line
        places.append(place)
        indent = len(line) - len(line.lstrip())
        return line[:indent] + _MARK.format(len(places) - 1) + line[indent:]

    class LineMarker(Extension):
        def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
            for token in stream:
                if token.type == "data":
                    lines = enumerate(token.value.split("\n"), start=token.lineno)
                    text = "\n".join(marked(line, Place(stream.filename or "", number)) for number, line in lines)
                    token = Token(token.lineno, "data", text)
                yield token

    return LineMarker


class _BodySandbox(Sandbox):
    def __init__(self, names: Mapping[str, Any], inspect: Callable[[nodes.Template], None], **settings: Any) -> None:
        super().__init__(names, **settings)
        self._inspect = inspect

    def _generate(self, source: nodes.Template, *args: Any, **keywords: Any) -> str:
        """Inspect and mark a parsed template, then compile it. This is Jinja2's hook between the two."""
        self._inspect(source)
        mark_branches(source)
        return super()._generate(source.set_environment(self), *args, **keywords)  # type: ignore[arg-type]


class Body:
    def __init__(self, path: str, read: Callable[[str], bytes]) -> None:
        self._path = posixpath.normpath(path)
        self._read = read
        # The text of each file that has been loaded, by its path.
        self._files: dict[str, str] = {}
        # What the files that have been run or parsed show.
        self.has_solution = False
        self.reads_total_points = False

    def _inspect(self, template: nodes.Template) -> None:
        self.has_solution |= _has_solution(template)
        self.reads_total_points |= any(name.name == "total_points" for name in template.find_all(nodes.Name))

    def beside(self, name: str) -> str:
        """Return a path that is relative to the body, made relative to the spec."""
        return posixpath.normpath(posixpath.join(posixpath.dirname(self._path), name))

    def _load(self, name: str) -> tuple[str, str, None]:
        path = self.beside(name)
        self._files[path] = prepared(decode(self._read(path)), path)
        return self._files[path], path, None

    def parse(self) -> bool:
        """Parses the body and each file that it includes, imports or extends, without running any.

        Returns false if the name of such a file is computed, so that only a run can find it.
        """
        sandbox = Sandbox({})
        is_complete = True
        seen = set()
        pending: list[str | None] = [posixpath.basename(self._path)]
        while pending:
            name = pending.pop()
            if name is None:
                is_complete = False
            elif self.beside(name) not in seen:
                seen.add(self.beside(name))
                # A run reports the mistake, if it comes to this file.
                with suppress(Fault, jinja2.TemplateSyntaxError, RecursionError):
                    template = sandbox.parse(self._load(name)[0])
                    self._inspect(template)
                    pending += meta.find_referenced_templates(template)
        return is_complete

    @contextmanager
    def _explaining_syntax_errors(self) -> Iterator[None]:
        try:
            yield
        except jinja2.TemplateSyntaxError as error:
            if error.filename in self._files:
                explain_syntax_error(self._files[error.filename], error.filename, error.lineno)
            raise

    def run(self, names: Mapping[str, Any], faults: Faults, *, is_apa: bool) -> Markdown:
        """Render the body with these names and return its Markdown.

        A value that cannot be printed is added to `faults`, and the body goes on.
        """

        # Asking for the context also keeps Jinja2 from printing a constant without coming here.
        @jinja2.pass_context
        def literal(context: object, value: Any) -> Markup:
            if isinstance(value, Markup):
                return value
            try:
                if isinstance(value, jinja2.Undefined):
                    raise Fault("unprintable_value", "{complaint}", complaint=sandbox.undefined_message(value))
                shielded = (Text() + as_words(value, POINT, is_apa=is_apa)).source
            except Fault as fault:
                faults.include(fault.placed(current_place()))
                # A stand-in that is valid in a formula too.
                return Markup("1")
            return Markup(re.sub(" +", " ", shielded))

        places: list[Place] = []
        sandbox = _BodySandbox(
            names,
            self._inspect,
            is_apa=is_apa,
            loader=jinja2.FunctionLoader(self._load),
            autoescape=True,
            finalize=literal,
            extensions=[_line_marking_extension(places)],
            optimized=False,
        )
        pieces = []
        size = 0
        with blaming_templates(self._files), self._explaining_syntax_errors():
            for piece in sandbox.get_template(posixpath.basename(self._path)).generate():
                pieces.append(piece)
                size += len(piece)
                if size > _LONGEST:
                    raise Fault(
                        "body_too_long",
                        "the body is over the limit of {longest:,} characters; shorten its loops",
                        longest=_LONGEST,
                    )
        return self._unmarked(with_lines_ended("".join(pieces)), places)

    def _unmarked(self, text: str, marked_places: list[Place]) -> Markdown:
        """Remove the marks and find each line's place. A line with no mark has the place of the line before it."""
        places: list[Place | None] = []
        place = Place(self._path, 1)
        parts = list(split_at_key_marks(text))
        # A line belongs to the answer key if its first word does.
        flags = "".join(re.sub(r"\S+", "k" if is_in_key else "s", part) for part, is_in_key in parts)
        text = "".join(part for part, _ in parts)
        for line, line_flags in zip(text.split("\n"), flags.split("\n")):
            mark = _MARKS.search(line)
            if mark and int(mark[1]) < len(marked_places):
                place = marked_places[int(mark[1])]
            places.append(PlaceInKey(*place) if line_flags.lstrip().startswith("k") else place)
        only_in_key = "".join(part for part, is_in_key in parts if is_in_key)
        return Markdown(_MARKS.sub("", text), places, only_in_key)
