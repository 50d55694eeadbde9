"""The nodes of inline text, and the means to walk and rewrite a tree. A document's other nodes build on these."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from regpress.notices.notice import Place

Nodes = tuple["Node", ...]


@dataclass(frozen=True, kw_only=True)
class Node:
    """One element of a text or a document. `kind` names the macro that sets it in `prose.html` and `prose.tex`."""

    kind: ClassVar[str]
    children: Nodes = ()
    place: Place | None = field(default=None, compare=False)

    def parts(self) -> Nodes:
        """Return the nodes directly inside this one, in reading order: children, and any title, caption or cells."""
        return self.children

    def with_parts(self, change: Callable[[Nodes], Nodes]) -> Self:
        """Return a copy in which each run of parts has been through `change`."""
        return replace(self, children=change(self.children)) if self.children else self


@dataclass(frozen=True)
class Leaf(Node):
    """A node that holds literal text in place of children."""

    text: str


class Plain(Leaf):
    kind = "text"


class Code(Leaf):
    kind = "code"


class Math(Leaf):
    """A formula within a line, whose `text` is TeX."""

    kind = "math"


class Superscript(Leaf):
    kind = "superscript"


class Emphasis(Node):
    kind = "emphasis"


class Strong(Node):
    kind = "strong"


class Struck(Node):
    kind = "struck"


class LineBreak(Node):
    kind = "line_break"


@dataclass(frozen=True)
class Link(Node):
    """`href` is an address, or `#` and an anchor in the same document."""

    kind = "link"
    href: str


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    """Return every node at any depth, in reading order."""
    for node in nodes:
        yield node
        yield from walk(node.parts())


def rewritten(nodes: Nodes, change: Callable[[Node], Node | Nodes]) -> Nodes:
    """Return a new tree, with what `change` gives for each node.

    It sees nodes in reading order, a parent before its parts.
    """
    result: list[Node] = []
    for node in nodes:
        changed = change(node)
        for replacement in changed if isinstance(changed, tuple) else (changed,):
            result.append(replacement.with_parts(lambda parts: rewritten(parts, change)))
    return tuple(result)
