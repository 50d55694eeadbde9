"""Runs a document's body through Jinja2, keeping track of the line that each line of Markdown came from."""

import posixpath
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import jinja2
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from markupsafe import Markup

from regpress.document.sandbox import Sandbox, as_words
from regpress.formats.templates import blaming_templates
from regpress.notices.faults import Fault, Faults
from regpress.notices.notice import Place
from regpress.text.decoding import decode
from regpress.text.inline import Text
from regpress.text.markup import CODE

_MARK = re.compile("\U0010fff2([0-9]+)\U0010fff3")
_RAW = r"\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}"
_COMMENT = re.compile(rf"{_RAW}|{CODE}|(?P<comment><!--.*?(?:-->|\Z))", re.DOTALL | re.MULTILINE)
_LINE_OF_ITS_OWN = re.compile(
    rf"{_RAW}|^[ \t]*(?P<tag>\{{%(?!-?\s*raw)(?:(?!%\}}).)*?|\{{\#\#(?:(?!\#\#\}}).)*?)(?P<end>-?%\}}|\#\#\}})[ \t]*\n",
    re.DOTALL | re.MULTILINE,
)
_PAIRED = re.compile(rf"{_RAW}|\{{\#\#.*?\#\#\}}|\{{%[-+]?\s*(?P<end>end)?(?P<name>if|for|call|macro)\b", re.DOTALL)
_LONGEST = 20_000_000


def _without_comments(source: str, file: str) -> str:
    def hidden(match: re.Match[str]) -> str:
        if match["comment"] and not match[0].endswith("-->"):
            raise Fault(
                "unclosed_comment",
                "this comment is never closed; end it with -->",
                at=Place(file, source.count("\n", 0, match.start()) + 1),
            )
        return "{##" + "\n" * match[0].count("\n") + " ##}" if match["comment"] else match[0]

    return _COMMENT.sub(hidden, source)


def _check_closed(source: str, file: str) -> None:
    """Jinja2 reports a block that is never closed at the end of the file, far from the mistake."""
    opened: list[re.Match[str]] = []
    for tag in _PAIRED.finditer(source):
        if tag["name"] and not tag["end"]:
            opened.append(tag)
        elif tag["name"] and opened and opened[-1]["name"] == tag["name"]:
            opened.pop()
        elif tag["name"]:
            return
    if opened:
        name, line = opened[-1]["name"], source.count("\n", 0, opened[-1].start()) + 1
        raise Fault(
            "unclosed_tag",
            "this {{% {name} %}} is never closed; add {{% end{name} %}}",
            name=name,
            at=Place(file, line),
        )


def _prepared(source: str, file: str) -> str:
    """A line that holds only a tag leaves no blank line behind: its line break moves inside the tag."""
    text = _without_comments(source.replace("\r\n", "\n").replace("\r", "\n"), file)
    _check_closed(text, file)
    return _LINE_OF_ITS_OWN.sub(lambda match: f"{match['tag']}\n{match['end']}" if match["tag"] else match[0], text)


def current_place() -> Place | None:
    """The line of the template that is running."""
    frame: Any = sys._getframe()
    while frame and "__jinja_template__" not in frame.f_globals:
        frame = frame.f_back
    template = frame and frame.f_globals["__jinja_template__"]
    return Place(template.filename, template.get_corresponding_lineno(frame.f_lineno)) if template else None


def _marking(places: list[Place]) -> type[Extension]:
    class Marking(Extension):
        def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
            for token in stream:
                if token.type == "data":
                    token = Token(token.lineno, "data", "\n".join(marked(token, stream.filename or "")))
                yield token

    def marked(token: Token, file: str) -> Iterable[str]:
        for number, line in enumerate(token.value.split("\n"), start=token.lineno):
            places.append(Place(file, number))
            indent = len(line) - len(line.lstrip())
            yield f"{line[:indent]}\U0010fff2{len(places) - 1}\U0010fff3{line[indent:]}" if line.strip() else line

    return Marking


class Body:
    def __init__(self, path: str, read: Callable[[str], bytes], faults: Faults) -> None:
        self.path, self.read, self.faults = posixpath.normpath(path), read, faults
        self.files: set[str] = set()
        self.places: list[Place] = []

    def beside(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.path), name))

    def _load(self, name: str) -> tuple[str, str, None]:
        self.files.add(path := self.beside(name))
        return _prepared(decode(self.read(path)), path), path, None

    def run(self, names: Mapping[str, Any]) -> tuple[str, list[Place | None]]:
        """The Markdown, and the place of each of its lines."""

        # Asking for the context also keeps Jinja2 from printing a constant without coming here.
        @jinja2.pass_context
        def literal(context: object, value: Any) -> Markup:
            if isinstance(value, Markup):
                return value
            try:
                if isinstance(value, jinja2.Undefined):
                    raise Fault("unprintable_value", "{complaint}", complaint=sandbox.complaint(value))
                return Markup(re.sub(" +", " ", (Text() + as_words(value)).source))
            except Fault as fault:
                self.faults.include(fault.placed(current_place()))
                return Markup("1")

        loader, extensions = jinja2.FunctionLoader(self._load), [_marking(self.places)]
        sandbox = Sandbox(
            names, loader=loader, autoescape=True, finalize=literal, extensions=extensions, optimized=False
        )
        pieces, size = [], 0
        with blaming_templates(self.files):
            for piece in sandbox.get_template(posixpath.basename(self.path)).generate():
                pieces.append(piece)
                if (size := size + len(piece)) > _LONGEST:
                    raise Fault(
                        "body_too_long",
                        "the body is over the limit of {longest:,} characters; shorten its loops",
                        longest=_LONGEST,
                    )
        return self._unmarked("".join(pieces))

    def _unmarked(self, text: str) -> tuple[str, list[Place | None]]:
        places: list[Place | None] = []
        for line in text.split("\n"):
            found = _MARK.search(line)
            known = found and int(found[1]) < len(self.places)
            places.append(
                self.places[int(found[1])] if found and known else places[-1] if places else Place(self.path, 1)
            )
        return _MARK.sub("", text), places
