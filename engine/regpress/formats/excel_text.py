"""A cell's text as the runs in which a spreadsheet holds it, each in one font."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from regpress.document.formulas import drawn, tree_of
from regpress.formats.mathml import Tree
from regpress.tables.table import Cell, Table
from regpress.text.inline import Text
from regpress.text.markup import inline, words
from regpress.text.nodes import Leaf, LineBreak, Math, Node
from regpress.text.widths import width_of

# XlsxWriter's values of `font_script`.
_RAISED = 1
_LOWERED = 2


class RunFont(NamedTuple):
    """How a run differs from plain text. The fields are named as XlsxWriter's properties are."""

    bold: bool = False
    italic: bool = False
    font_strikeout: bool = False
    font_script: int = 0


class Run(NamedTuple):
    text: str
    font: RunFont


PLAIN = RunFont()


class _NoRuns(Exception):
    """The formula holds something that one line of text cannot show, such as a fraction."""


def _formula_runs(tree: Tree, font: RunFont) -> Iterator[Run]:
    match tree:
        case {"type": "row"}:
            for position, child in enumerate(tree["children"]):
                is_spaced = position and not font.font_script and child.get("class") in ("rel", "bin")
                runs = list(_formula_runs(child, font))
                yield from [Run("\u00a0", font), *runs, Run("\u00a0", font)] if is_spaced else runs
        case {"type": "identifier"} if tree.get("variant") in (None, "upright"):
            yield Run(tree["name"], font._replace(italic="variant" not in tree))
        case {"type": "number", "value": text} | {"type": "operator", "symbol": text}:
            yield Run(text, font)
        case {"type": "text", "parts": [{"type": "text", "value": text}]}:
            yield Run(text, font)
        case {"type": "accent", "base": {"type": "identifier"}}:
            (letter,) = _formula_runs(tree["base"], font)
            yield letter._replace(text=letter.text + tree["accent"])
        case {"type": "scripts"} if not font.font_script:
            yield from _formula_runs(tree["base"], font)
            for name, script in (("sub", _LOWERED), ("sup", _RAISED)):
                if name in tree:
                    yield from _formula_runs(tree[name], font._replace(font_script=script))
        case _:
            raise _NoRuns


def _node_runs(node: Node, font: RunFont) -> list[Run]:
    if isinstance(node, Math):
        drawn(node.text)  # Bad TeX is a fault.
        try:
            return list(_formula_runs(tree_of(node.text, display=False), font._replace(italic=False)))
        except _NoRuns:
            return [Run(words([node]), font)]
    if isinstance(node, LineBreak):
        return [Run("\n", font)]
    match node.kind:
        case "emphasis":
            font = font._replace(italic=not font.italic)
        case "strong":
            font = font._replace(bold=True)
        case "struck":
            font = font._replace(font_strikeout=True)
        case "superscript":
            font = font._replace(font_script=_RAISED)
    if isinstance(node, Leaf):
        return [Run(node.text, font)]
    return [run for child in node.children for run in _node_runs(child, font)]


def _merged(runs: Iterable[Run]) -> list[Run]:
    """Return the runs without empty ones, and with neighbours in the same font joined."""
    groups = groupby((run for run in runs if run.text), key=lambda run: run.font)
    return [Run("".join(run.text for run in group), font) for font, group in groups]


def text_runs(text: Text, font: RunFont = PLAIN) -> list[Run]:
    return _merged(run for node in inline(text) for run in _node_runs(node, font))


def cell_runs(cell: Cell) -> list[Run]:
    font = RunFont(bold=cell.bold)
    if not cell.number:
        return text_runs(cell.text, font)
    raised = RunFont(font_script=_RAISED)
    stars = Run(cell.stars, raised)
    beside = Run(f" {cell.beside}" if cell.beside else "", PLAIN)
    following = (beside, stars) if cell.stars_after == "beside" else (stars, beside)
    return _merged([Run(cell.number, font), *following, Run(cell.marks, raised)])


def legend_runs(table: Table) -> list[Run]:
    runs: list[Run] = []
    for symbol, level in table.legend:
        runs += [
            Run("; " if runs else "", PLAIN),
            Run(symbol, RunFont(font_script=_RAISED)),
            Run("p", RunFont(italic=True)),
            Run(f"\u00a0<\u00a0{level}", PLAIN),
        ]
    return _merged(runs)


def text_of(runs: Iterable[Run]) -> str:
    return "".join(run.text for run in runs)


def line_count(text: str, width: float) -> int:
    """Return how many lines the text takes when it is wrapped at this width, in ems."""
    count = 0
    for line in text.split("\n"):
        used = 0.0
        for word in line.split(" "):
            needed = width_of(word)
            if used and used + needed > width:
                count, used = count + 1, 0.0
            while needed > width:
                count, needed = count + 1, needed - width
            used += needed + width_of(" ")
        count += 1
    return count
