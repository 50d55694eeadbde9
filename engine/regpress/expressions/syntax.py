"""Syntax trees. Each carries its text as R's deparse writes it, because that text names model terms."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_PLAIN_NAME = re.compile(r"(?:[^\W\d_]|\.(?!\d))[\w.]*")
_TIGHT = {"^", ":", "/", "%%", "%/%", "$"}


def number_text(value: float, digits: int = 15) -> str:
    """Return a number as R prints it: in fixed notation unless scientific is shorter."""
    if not math.isfinite(value):
        return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    mantissa, exponent = f"{value + 0.0:.{digits - 1}e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    fixed = f"{value + 0.0:.{max(0, len(mantissa.partition('.')[2]) - int(exponent))}f}"
    scientific = f"{mantissa}e{exponent}"
    return fixed if len(fixed) <= len(scientific) else scientific


def spaced(operator: str) -> str:
    """Return an operator with the spaces that R's deparse puts around it."""
    return operator if operator in _TIGHT else f" {operator} "


def name_text(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else f"`{name}`"


@dataclass(frozen=True, eq=False)
class Tree:
    """An expression, or a part of one. `depth` counts the calls on the longest path below it."""

    text: str = field(init=False)
    depth: int = field(init=False, default=0)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", self.deparse())

    def deparse(self) -> str:
        raise NotImplementedError

    def walk(self) -> Iterator["Tree"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            if isinstance(node, Call):
                pending += reversed(node.args)

    def names(self) -> list[str]:
        return list(dict.fromkeys(node.name for node in self.walk() if isinstance(node, Name)))


@dataclass(frozen=True, eq=False)
class Number(Tree):
    value: float
    suffix: str = ""

    def deparse(self) -> str:
        return number_text(self.value) + self.suffix


@dataclass(frozen=True, eq=False)
class String(Tree):
    value: str

    def deparse(self) -> str:
        return '"' + self.value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


@dataclass(frozen=True, eq=False)
class Name(Tree):
    name: str

    def deparse(self) -> str:
        return name_text(self.name)


@dataclass(frozen=True, eq=False)
class Blank(Tree):
    """An index left out, as in `X[, 1]`."""

    def deparse(self) -> str:
        return ""


@dataclass(frozen=True, eq=False)
class Call(Tree):
    """A function call or an operator; `keywords` has the name of each argument, or ''."""

    function: str
    args: tuple[Tree, ...]
    keywords: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "keywords", self.keywords or ("",) * len(self.args))
        object.__setattr__(self, "depth", 1 + max((arg.depth for arg in self.args), default=0))
        super().__post_init__()

    def deparse(self) -> str:
        parts = [f"{name_text(k)} = {arg.text}" if k else arg.text for k, arg in zip(self.keywords, self.args)]
        if self.function == "(":
            return f"({parts[0]})"
        if self.function == "[":
            return f"{parts[0]}[{', '.join(parts[1:])}]"
        if _PLAIN_NAME.fullmatch(self.function):
            return f"{self.function}({', '.join(parts)})"
        if len(parts) == 1:
            return self.function + parts[0]
        return spaced(self.function).join(parts)


def call_to(node: Tree, *functions: str) -> Call | None:
    return node if isinstance(node, Call) and node.function in functions else None
