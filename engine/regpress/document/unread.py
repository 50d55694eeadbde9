"""Finds markup of LaTeX, HTML and R Markdown that a body cannot use, and that would be printed without a warning."""

import re
from collections.abc import Iterable, Iterator, Sequence

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Place
from regpress.text.markup import TokenTree
from regpress.text.placeholders import CODE

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n[\w-]+:")
_DISPLAY = re.compile(rf"{CODE}|\\.|\$\$(?P<content>(?:\\.|[^\\])*?)(?:\$\$|\n[ \t]*\n|\Z)", re.DOTALL | re.MULTILINE)
# A dollar sign that is escaped, inside \text, or before an amount closes nothing.
_HARMLESS_DOLLAR = re.compile(r"\\(?:text\w*|mbox)\{(?:[^{}]|\{[^{}]*\})*\}|\\.|\$\d")
# Each pattern as it stands in a text, with its cure.
_IN_TEXT = {
    r"\\[A-Za-z]{2,}\{|</[a-z]+>|<br ?/?>": "use Markdown, math between dollar signs, or code between backticks",
    r"\$\$": "a displayed formula has $$ at both ends, and no blank line inside",
    r"@ref\(": 'write {{ ref("name") }}',
    r"^:::": 'for a box, write {% call note("Title") %} ... {% endcall %}',
}


def refuse_front_matter(markdown: str, places: Sequence[Place | None]) -> None:
    if _FRONT_MATTER.match(markdown):
        raise Fault(
            "yaml_header", "a body has no YAML header; move its `title`, `author` and `date` to the spec", at=places[0]
        )


def refuse_half_closed_display(markdown: str, places: Sequence[Place | None]) -> None:
    for display in _DISPLAY.finditer(markdown):
        if "$" in _HARMLESS_DOLLAR.sub("", display["content"] or ""):
            raise Fault(
                "display_half_closed",
                "this formula opens with $$ and closes with one $; close it with $$, or write \\$ for a dollar sign",
                at=places[markdown.count("\n", 0, display.start())],
            )


def _is_r_code(syntax: TokenTree) -> bool:
    if syntax.name == "fence":
        return bool(re.match(r"\{r\b", syntax.token.info))
    return syntax.name == "code_inline" and bool(re.match(r"r [\w.]+[($\[]", syntax.content))


def _in_text(text: TokenTree, markdown: str) -> Iterator[Notice]:
    """Yield a warning for each kind of unsupported markup in a text, and raise a fault for an undefined footnote.

    What is not in the Markdown as it stands was escaped by its author, and is meant literally.
    """
    for name in re.findall(r"\[\^[\w-]+\]", text.content):
        if name in markdown:
            raise Fault(
                "footnote_without_text",
                "the footnote {name:quoted} has no text; add a line that starts with {name}:",
                name=name,
                at=text.place,
            )
    for pattern, cure in _IN_TEXT.items():
        found = [markup for markup in re.findall(pattern, text.content) if markup in markdown]
        if found:
            yield Notice(
                "unread_markup",
                "{found:quoted} is printed as it stands; {cure}",
                found=found[0],
                cure=cure,
                at=text.place,
            )


def unread_markup(syntaxes: Iterable[TokenTree], markdown: str) -> Iterator[Notice]:
    for syntax in syntaxes:
        if _is_r_code(syntax):
            yield Notice(
                "r_code",
                "R code is printed, not run; put the analysis in the spec, and its numbers in {{{{ ... }}}}",
                at=syntax.place,
            )
        elif syntax.name == "text":
            yield from _in_text(syntax, markdown)
        yield from unread_markup(syntax.children, markdown)
