"""Numbers and anchors for sections, tables, figures, equations, exercises and footnotes."""

import re
from collections import Counter
from dataclasses import replace
from string import ascii_uppercase

from regpress.document.key_only import PlaceInKey
from regpress.document.nodes import (
    Appendix,
    Box,
    Exercise,
    Exhibit,
    Figure,
    Footnote,
    Heading,
    Item,
    Referable,
    Solution,
)
from regpress.document.schema import DocumentSpec
from regpress.text.catalogue import word
from regpress.text.markup import words
from regpress.text.nodes import Node, Nodes, walk

_NUMBERED_LEVELS = 3


def _is_only_in_key(target: Referable, ancestors: Nodes) -> bool:
    """Return whether the target is numbered apart, as something that only the answer key has.

    A heading under `{% if params.solutions %}` keeps its number, as the sheet often has one in its place.
    """
    if any(isinstance(ancestor, Solution) for ancestor in ancestors):
        return True
    return isinstance(target.place, PlaceInKey) and not isinstance(target, Heading)


class _NodeNumberer:
    """Numbers a document's nodes in reading order."""

    def __init__(self, spec: DocumentSpec, top_level: int) -> None:
        self._spec = spec
        self._top_level = top_level
        self._sections = [0] * _NUMBERED_LEVELS
        self._in_appendix = False
        # By kind of node, and by whether it is in a solution.
        self._counts = Counter[tuple[str, bool]]()
        self._anchors = Counter[str]()
        self._footnotes: dict[int, Footnote] = {}

    def numbered(self, nodes: Nodes, ancestors: Nodes = ()) -> Nodes:
        return tuple(self._visited(node, ancestors) for node in nodes)

    def _visited(self, node: Node, ancestors: Nodes) -> Node:
        if isinstance(node, Appendix):
            self._sections = [0] * _NUMBERED_LEVELS
            self._in_appendix = True
        if isinstance(node, Exhibit):
            node = self._placed(node, ancestors)
        if isinstance(node, Referable) and _is_only_in_key(node, ancestors):
            node = replace(node, in_solution=True)
        if isinstance(node, Heading):
            node = self._heading(node)
        elif isinstance(node, Referable):
            node = self._counted(node)
        elif isinstance(node, Footnote):
            node = self._footnote(node)
        return node.with_parts(lambda parts: self.numbered(parts, (*ancestors, node)))

    def _placed(self, exhibit: Exhibit, ancestors: Nodes) -> Exhibit:
        spec = self._spec
        is_inset = any(isinstance(ancestor, Box | Exercise | Solution | Item) for ancestor in ancestors)
        numbered = exhibit.numbered and spec.numbers_exhibits
        # The text cannot point to an exhibit that has no number, and a footnote that moved would be out of order.
        can_move = numbered and not any(isinstance(node, Footnote) for node in walk(exhibit.parts()))
        floats = can_move and not is_inset and spec.layout != "handout" and spec.body is not None
        if isinstance(exhibit, Figure):
            exhibit = replace(exhibit, caption_above=spec.layout == "brief")
        return replace(exhibit, is_inset=is_inset, numbered=numbered, floats=floats)

    def _anchor(self, name: str, kind: str) -> str:
        name = re.sub(r"[^A-Za-z0-9:_]+", "-", name).strip("-") or kind
        self._anchors[name] += 1
        return name if self._anchors[name] == 1 else f"{name}--{self._anchors[name]}"

    def _section_number(self, level: int) -> str:
        self._sections[level - 1] += 1
        self._sections[level:] = [0] * (_NUMBERED_LEVELS - level)
        numbers = [str(count) for count in self._sections[:level]]
        if self._in_appendix:
            numbers[0] = ascii_uppercase[(self._sections[0] - 1) % len(ascii_uppercase)]
        return ".".join(numbers)

    def _heading(self, heading: Heading) -> Heading:
        level = max(heading.level - self._top_level + 1, 1)
        is_numbered = self._spec.numbers_sections and heading.numbered and not heading.in_solution
        return replace(
            heading,
            level=level,
            number=self._section_number(level) if is_numbered and level <= _NUMBERED_LEVELS else "",
            noun=word("document.appendix" if self._in_appendix else "document.section"),
            anchor=self._anchor(heading.label or words(heading.children).lower(), heading.kind),
        )

    def _counted(self, target: Referable) -> Referable:
        number = ""
        if target.numbered:
            series = (target.kind, target.in_solution)
            self._counts[series] += 1
            number = str(self._counts[series])
            if target.in_solution:
                number = word("document.number_in_solution", number=number)
        anchor = self._anchor(target.label or f"{target.kind}-{number}", target.kind)
        return replace(target, number=number, noun=word(f"document.{target.kind}"), anchor=anchor)

    def _footnote(self, footnote: Footnote) -> Footnote:
        if first := self._footnotes.get(footnote.identity):
            return replace(first, children=(), is_repeat=True, place=footnote.place)
        number = str(len(self._footnotes) + 1)
        footnote = replace(footnote, number=number, anchor=self._anchor(f"footnote-{number}", footnote.kind))
        self._footnotes[footnote.identity] = footnote
        return footnote


def numbered(blocks: Nodes, spec: DocumentSpec) -> Nodes:
    """Return the blocks with their numbers and anchors. The highest heading outside the solutions is at level 1."""
    questions = [block for block in blocks if not isinstance(block, Solution)]
    top_level = min((node.level for node in walk(questions) if isinstance(node, Heading)), default=1)
    return _NodeNumberer(spec, top_level).numbered(blocks)
