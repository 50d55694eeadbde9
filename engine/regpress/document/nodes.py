"""The nodes of a document, beyond those of inline text. A writer sets each kind of node, and changes none."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

from regpress.tables.table import Row, Table
from regpress.text.inline import Text
from regpress.text.markup import Parsed
from regpress.text.nodes import Leaf, Node, Nodes

_LINES_KEPT_TOGETHER = 12
_HEADLINES_IN_A_ROW = 4


class Block(Node):
    """A node that stands apart from the paragraphs around it."""


@dataclass(frozen=True, kw_only=True)
class Referable(Block):
    """A block that the text can refer to by its `label`. Numbering fills in the fields below `numbered`."""

    label: str | None = None
    numbered: bool = True
    # "Table", in the reader's language.
    noun: str = ""
    # Empty where the block has none.
    number: str = ""
    # Unique in the document, and made of letters, digits, colons, hyphens and underscores.
    anchor: str = ""
    # What is inside a solution is numbered apart, so that the rest is numbered alike with solutions and without.
    in_solution: bool = False


# Within a line


@dataclass(frozen=True, kw_only=True)
class Image(Node):
    kind = "image"
    # By extension: png or jpg for an author's image, and whatever the formats asked for in a drawn figure.
    files: Mapping[str, bytes] = field(hash=False, repr=False)
    # Where the .tex finds it.
    file: str
    alt: str
    inches: float


@dataclass(frozen=True, kw_only=True)
class Footnote(Node):
    """A footnote's mark, with the note's inline text as its children.

    A note that is cited again has no children there.
    """

    kind = "footnote"
    # The same for every mark of one note.
    identity: int
    number: str = ""
    anchor: str = ""
    is_repeat: bool = False


@dataclass(frozen=True)
class CrossReference(Node):
    """A cross-reference to the label `name`. The other fields are its target's; `title` serves if it has no number."""

    kind = "reference"
    name: str
    target_kind: str = ""
    noun: str = ""
    number: str = ""
    anchor: str = ""
    title: str = ""


@dataclass(frozen=True)
class Citation(Leaf):
    """The part of a citation that links to the `Source` with this anchor."""

    kind = "citation"
    anchor: str


# Prose


@dataclass(frozen=True, kw_only=True)
class Paragraph(Block):
    kind = "paragraph"
    # In a list with no blank lines between its items.
    tight: bool = False
    # The rest of a paragraph that an equation or an exhibit interrupted.
    continued: bool = False


@dataclass(frozen=True, kw_only=True)
class Heading(Referable):
    kind = "heading"
    # 1 for the document's top sections.
    level: int


class BulletList(Block):
    kind = "bullet_list"


@dataclass(frozen=True, kw_only=True)
class OrderedList(Block):
    kind = "ordered_list"
    start: int = 1
    numerals: Literal["1", "a", "A", "i"] = "1"
    # "(a)" in place of "a."
    bracketed: bool = False


class Item(Block):
    kind = "item"


class Quotation(Block):
    kind = "quotation"


class Rule(Block):
    kind = "rule"


class StyledCode(NamedTuple):
    # comment, string, number, keyword, name, or empty.
    style: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Listing(Block):
    """Code, or the printed output of code if its `language` is "output"."""

    kind = "listing"
    text: str
    language: str
    lines: tuple[tuple[StyledCode, ...], ...]

    @property
    def is_short(self) -> bool:
        """Whether it is short enough to keep on one page."""
        return len(self.lines) <= _LINES_KEPT_TOGETHER


@dataclass(frozen=True, kw_only=True)
class Equation(Referable):
    """A displayed formula, whose `text` is TeX."""

    kind = "equation"
    text: str
    in_footnote: bool = False


@dataclass(frozen=True, kw_only=True)
class Source(Block):
    """An entry in the list of references."""

    kind = "source"
    anchor: str


# Exhibits


@dataclass(frozen=True, kw_only=True)
class Exhibit(Referable):
    """A table or a figure."""

    # Whether text may flow past it in print.
    floats: bool = False
    # Whether it is inside a box, an exercise, a solution or a list, and so has less room.
    is_inset: bool = False


@dataclass(frozen=True, kw_only=True)
class TableExhibit(Exhibit):
    """A table. `text.markup.inline` gives the nodes of any of its cells, notes or caption."""

    kind = "table"
    table: Table = field(hash=False)
    # Only a table typed in the body has parts: its cells may hold references and citations.
    is_typed: bool = False

    def parts(self) -> Nodes:
        if not self.is_typed:
            return ()
        cells = [cell.text for row in self.table.rows() for cell in row]
        texts = [self.table.caption, *cells, *self.table.notes]
        return tuple(node for text in texts if isinstance(text, Parsed) for node in text.nodes)

    def with_parts(self, change: Callable[[Nodes], Nodes]) -> Self:
        if not self.is_typed:
            return self

        def changed_text(text: Text) -> Text:
            return Parsed.of(change(text.nodes)) if isinstance(text, Parsed) else text

        def changed_rows(rows: tuple[Row, ...]) -> tuple[Row, ...]:
            return tuple(tuple(replace(cell, text=changed_text(cell.text)) for cell in row) for row in rows)

        table = replace(
            self.table,
            caption=changed_text(self.table.caption),
            head=changed_rows(self.table.head),
            body=tuple(replace(block, rows=changed_rows(block.rows)) for block in self.table.body),
            notes=tuple(map(changed_text, self.table.notes)),
        )
        return replace(self, table=table)


@dataclass(frozen=True, kw_only=True)
class Figure(Exhibit):
    kind = "figure"
    image: Image
    caption: Nodes = ()
    # In a brief, the caption is the figure's heading.
    caption_above: bool = False

    def parts(self) -> Nodes:
        return self.caption

    def with_parts(self, change: Callable[[Nodes], Nodes]) -> Self:
        return replace(self, caption=change(self.caption))


@dataclass(frozen=True, kw_only=True)
class Headline(Block):
    """A large figure, whose label is its children. Its texts are as printed."""

    kind = "headline"
    value: str
    # "+3.2%", or empty where there is nothing to compare with.
    change: str = ""
    # "from $1,196".
    comparison: str = ""
    # up, down or empty.
    direction: str = ""
    # good, bad or empty.
    verdict: str = ""


class Headlines(Block):
    """Headlines that stand side by side."""

    kind = "headlines"

    @property
    def rows(self) -> list[Nodes]:
        """The headlines in rows that are as nearly equal in length as possible."""
        count = len(self.children)
        length = math.ceil(count / math.ceil(count / _HEADLINES_IN_A_ROW))
        return [self.children[start : start + length] for start in range(0, count, length)]


# Boxes, exercises and solutions, whose children are blocks


@dataclass(frozen=True, kw_only=True)
class Titled(Block):
    title: Nodes = ()

    def parts(self) -> Nodes:
        return self.title + self.children

    def with_parts(self, change: Callable[[Nodes], Nodes]) -> Self:
        return replace(self, title=change(self.title), children=change(self.children))


@dataclass(frozen=True, kw_only=True)
class Box(Titled):
    kind = "box"
    # tip, warning or note.
    style: str


@dataclass(frozen=True, kw_only=True)
class Exercise(Titled, Referable):
    kind = "exercise"
    # As printed: "4 points", or empty.
    points: str = ""


class Solution(Block):
    kind = "solution"


@dataclass(frozen=True, kw_only=True)
class AnswerSpace(Block):
    """Ruled lines for a written answer, a third of an inch apart."""

    kind = "answer_space"
    lines: int


# The page


class Appendix(Block):
    """A new page, after which sections are lettered."""

    kind = "appendix"


class PageBreak(Block):
    kind = "page_break"


@dataclass(frozen=True, kw_only=True)
class Space(Block):
    kind = "space"
    # A number and one of cm, mm, in, pt and em.
    length: str
