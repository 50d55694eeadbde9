"""Markup of LaTeX, HTML and R Markdown that a body cannot use, and that would otherwise be printed in silence."""

import re
from collections.abc import Iterator, Sequence

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Place
from regpress.text.markup import Element

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n[\w-]+:")
# Each pattern as it stands in a text, with its cure.
_IN_TEXT = {
    r"\\[A-Za-z]{2,}\{|</[a-z]+>|<br ?/?>": "use Markdown, math between dollar signs, or code between backticks",
    r"@ref\(": 'write {{ ref("name") }}',
    r"^:::": 'for a box, write {% call note("Title") %} ... {% endcall %}',
}
_NO_R = "R code is printed, not run; put the analysis in the spec, and its numbers in {{{{ ... }}}}"


def refuse_front_matter(markdown: str, places: Sequence[Place | None]) -> None:
    if _FRONT_MATTER.match(markdown):
        raise Fault(
            "yaml_header", "a body has no YAML header; move its `title`, `author` and `date` to the spec", at=places[0]
        )


def unread_markup(root: Element) -> Iterator[Notice]:
    """`root.text` is the Markdown. What is not in it as it stands came from data, and is meant literally."""
    for block in root.walk():
        is_chunk = block.kind == "listing" and re.match(r"\{r\b", block.about["info"])
        if is_chunk or (block.kind == "code" and re.match(r"r [\w.]+[($\[]", block.text)):
            yield Notice("r_code", _NO_R, at=block.place)
        for text in (child.text for child in block.children if child.kind == "text"):
            for pattern, cure in _IN_TEXT.items():
                if found := next((raw for raw in re.findall(pattern, text) if raw in root.text), None):
                    yield Notice(
                        "unread_markup",
                        "{found:quoted} is printed as it stands; {cure}",
                        found=found,
                        cure=cure,
                        at=block.place,
                    )
