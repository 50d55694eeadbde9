"""Finds what a body writes inside `{% if params.solutions %}`, so that it takes none of the sheet's numbers."""

import re
from collections.abc import Iterator

from jinja2 import nodes

from regpress.notices.notice import Place

_START = "\U0010fff4"
_END = "\U0010fff5"
KEY_MARKS = _START + _END
_SHOWS_SOLUTIONS = nodes.Getattr(nodes.Name("params", "load"), "solutions", "load")


class PlaceInKey(Place):
    """The place of a line that only the answer key has."""


def _needs_solutions(test: nodes.Node) -> bool:
    """Return whether the test can hold only in the key."""
    match test:
        case nodes.And():
            return _needs_solutions(test.left) or _needs_solutions(test.right)
        case nodes.Compare(ops=[nodes.Operand(op="eq", expr=nodes.Const(value=True))]):
            return test.expr == _SHOWS_SOLUTIONS
    return test == _SHOWS_SOLUTIONS


def _between_marks(statements: list[nodes.Node], line: int) -> list[nodes.Node]:
    start, end = (nodes.Output([nodes.TemplateData(mark)]).set_lineno(line) for mark in (_START, _END))
    return [start, *statements, end]


def mark_branches(template: nodes.Template) -> None:
    """Makes each branch that only the key takes write a mark at its start and its end."""
    for condition in list(template.find_all(nodes.If)):
        if _needs_solutions(condition.test):
            condition.body = _between_marks(condition.body, condition.lineno)
        elif condition.test == nodes.Not(_SHOWS_SOLUTIONS) and condition.else_:
            condition.else_ = _between_marks(condition.else_, condition.lineno)


def with_marks_on_words(text: str) -> str:
    """Moves each mark to the nearest word inside its branch, where it cannot count as a line's indentation."""
    text = re.sub(rf"({_START}+)(\s+)", r"\2\1", text)
    text = text.replace(_START + _END, "")
    return re.sub(rf"(?<!\s)(\s+)({_END}+)", r"\2\1", text)


def split_at_key_marks(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each piece of text between the marks, and whether only the key has it."""
    depth = 0
    for piece in re.split(f"([{_START}{_END}])", text):
        if piece == _START:
            depth += 1
        elif piece == _END:
            depth -= 1
        else:
            yield piece, depth > 0
