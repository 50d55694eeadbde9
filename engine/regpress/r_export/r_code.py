"""Pieces of R source. A user's text enters a script only through `string`, `name` or `comment`."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date
from textwrap import indent, wrap

WIDTH = 80
_SYNTACTIC = re.compile(r"(?:[A-Za-z]|\.(?![\d.]))[A-Za-z0-9_.]*")
# R's ?Reserved.
_RESERVED = re.compile(r"if|else|repeat|while|function|for|next|break|in|TRUE|FALSE|NULL|Inf|NaN|NA|NA_\w+_")
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def _escaped(letter: str) -> str:
    if letter in _ESCAPES:
        return _ESCAPES[letter]
    return letter if letter.isprintable() else f"\\U{{{ord(letter):x}}}"


def string(text: str) -> str:
    return '"' + "".join(map(_escaped, text)).replace('"', '\\"') + '"'


def name(text: str) -> str:
    """Return an R name, in backticks unless it is syntactic."""
    if _SYNTACTIC.fullmatch(text) and not _RESERVED.fullmatch(text):
        return text
    # R takes no \U escapes between backticks.
    return "`" + "".join(_ESCAPES.get(letter, letter) for letter in text).replace("`", "\\`") + "`"


def comment(text: str) -> str:
    plain = "".join(letter if letter.isprintable() else " " for letter in text)
    return "\n".join(f"# {line}" for line in wrap(plain, WIDTH - 2, break_long_words=False))


def number(value: float) -> str:
    if math.isnan(value):
        return "NA"
    if math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    return repr(float(value)).removesuffix(".0")


def literal(value: object) -> str:
    if value is None:
        return "NA"
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return number(value)
    if isinstance(value, date):
        return f'as.Date("{value}")'
    return string(str(value))


def call(function: str, *arguments: str) -> str:
    """Return a call on one line, or with a line for each argument if it is long. Empty arguments are left out."""
    given = [argument for argument in arguments if argument]
    line = f"{function}({', '.join(given)})"
    # What is left of the width is for an assignment or an indent.
    if len(line) <= WIDTH - 12 and "\n" not in line:
        return line
    return f"{function}(\n" + indent(",\n".join(given), "  ") + "\n)"


def vector(items: Iterable[str]) -> str:
    """Return `c(...)` of the items, wrapped to the line width, or the item alone if there is one and it has no name."""
    listed = list(items)
    if len(listed) == 1 and " = " not in listed[0]:
        return listed[0]
    lines = [""]
    for item in listed:
        if lines[-1] and len(lines[-1]) + len(item) > WIDTH - 12:
            lines.append("")
        lines[-1] += f", {item}" if lines[-1] else item
    return f"c({lines[0]})" if len(lines) == 1 else "c(\n" + indent(",\n".join(lines), "  ") + "\n)"


def strings(texts: Iterable[str]) -> str:
    return vector(map(string, texts))


def chain(first: str, others: Sequence[str], operator: str = "|>") -> str:
    """Return the pieces joined as a pipeline, or with the operator `+` as the layers of a plot."""
    return f" {operator}\n".join([first, *(indent(other, "  ") for other in others)])


def block(statements: Iterable[str]) -> str:
    return "{\n" + indent("\n".join(statements), "  ") + "\n}"
