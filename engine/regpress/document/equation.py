"""A model as an equation in TeX."""

import re
from typing import NamedTuple

from regpress.models.formula.design import INTERCEPT
from regpress.models.results.equations import ModelEquation
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.tables.numbers import NumberStyle
from regpress.text.inline import Text
from regpress.text.markup import inline
from regpress.text.nodes import Leaf, LineBreak, Math, Node, Plain, Superscript
from regpress.text.number_formats import decimal_mark
from regpress.text.widths import extent

_OUTSIDE_TEXT = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "×": r"\times ", ":": "{:}"}
_LINE_EMS = 36


def _upright(words: str) -> str:
    return r"\text{" + re.sub("([#$%&_{}])", r"\\\1", words) + "}"


def _node_as_tex(node: Node) -> str:
    if isinstance(node, Math):
        return node.text
    if isinstance(node, LineBreak):
        return _upright(" ")
    if isinstance(node, Superscript):
        return f"{{}}^{{{_node_as_tex(Plain(node.text))}}}"
    if not isinstance(node, Leaf):
        return "".join(map(_node_as_tex, node.children))
    pieces = re.split(r"(\^\d+|\s*×\s*|[\\^~])", node.text)
    return "".join(
        _OUTSIDE_TEXT.get(piece.strip(), f"^{{{piece[1:]}}}") if index % 2 else _upright(piece)
        for index, piece in enumerate(pieces)
        if piece
    )


def _variable(label: Text) -> str:
    return "".join(map(_node_as_tex, inline(label)))


class _LabelTypesetter:
    def __init__(self, labels: Labels) -> None:
        self.labels = labels

    def variable(self, source: str) -> str:
        return _variable(self.labels.expression(source))

    def level(self, variable: str, level: str) -> str:
        return _variable(self.labels.level(variable, level))


class _Summand(NamedTuple):
    # With its sign in front.
    tex: str
    ems: float


def _products(fit: Fit, equation: ModelEquation, labels: Labels, notation: NumberStyle | None) -> list[_Summand]:
    """Return each coefficient times its term: as a symbol or, given a notation, as its estimate."""
    rows = [
        (term, row)
        for term, row in zip(fit.terms, fit.coefficients)
        if row.role == "coefficient" and row.equation == equation.name
    ]
    first = 0 if rows and rows[0][0].name == INTERCEPT else 1
    summands = []
    for index, (term, row) in enumerate(rows, start=first):
        is_negative = equation.is_negated
        if notation is None:
            factor = _Summand(rf"\beta_{{{index}{equation.subscript}}}", 2.4)
        elif row.estimate is None:
            continue
        else:
            size = notation.write(abs(row.estimate), notation.enough_for([row.estimate]))
            # In braces, a comma has no space after it.
            factor = _Summand(size.replace(",", "{,}"), 3.4)
            is_negative = is_negative != (row.estimate < 0)
        signed = f"{'-' if is_negative else '+'} {factor.tex}"
        if term.name == INTERCEPT:
            summands.append(_Summand(signed, factor.ems))
        else:
            label = labels.term(term)
            summands.append(_Summand(rf"{signed}\, {_variable(label)}", factor.ems + extent(label)[1]))
    return summands


def _summands(fit: Fit, equation: ModelEquation, labels: Labels, notation: NumberStyle | None) -> list[_Summand]:
    summands = [_Summand(f"+ {part}", 2) for part in equation.before]
    summands += _products(fit, equation, labels, notation)
    sign = "-" if equation.is_negated else "+"
    for effect in fit.effects:
        group = _variable(labels.expression(effect))
        summands.append(_Summand(rf"{sign} \alpha_{{{group}}}", 5))
        for trend in fit.trends.get(effect, ()):
            summands.append(_Summand(rf"{sign} \gamma_{{{group}}}\, {_variable(labels.expression(trend))}", 8))
    for offset in fit.design.offsets:
        inner = offset.removeprefix("offset(").removesuffix(")")
        summands.append(_Summand(f"{sign} {_variable(Text.literal(inner))}", 8))
    return summands + [_Summand(f"+ {part}", _ems(part) if "text" in part else 0) for part in equation.after]


def _ems(tex: str) -> float:
    """Estimate the width of some TeX in ems, taking each command for one character."""
    plain = re.sub(r"\\(?:text|operatorname|widehat)\b|[{}_^]", "", tex)
    return extent(Text.literal(re.sub(r"\\[A-Za-z]+", "x", plain)))[1]


def _lines(summands: list[_Summand], indent: float) -> list[str]:
    lines: list[list[str]] = [[]]
    used = indent
    for summand in summands:
        if lines[-1] and used + summand.ems > _LINE_EMS:
            lines.append([])
            used = indent
        lines[-1].append(summand.tex)
        used += summand.ems
    return [" ".join(line) for line in lines]


def equation_of(fit: Fit, labels: Labels, estimates: bool, digits: int) -> str:
    """Return the model as TeX, in lines that fit a page. Its coefficients are symbols, or with `estimates` numbers."""
    notation = NumberStyle(digits, decimal=decimal_mark()) if estimates else None
    equations = fit.estimator.equations(fit, _LabelTypesetter(labels), estimates=estimates)
    indent = max(_ems(equation.left) for equation in equations)
    lines = []
    for equation in equations:
        first, *others = _lines(_summands(fit, equation, labels, notation), indent)
        if len(equations) == 1 and not others:
            return f"{equation.left} = {first.removeprefix('+ ') or 0}"
        lines.append(f"{equation.left} &= {first.removeprefix('+ ')}")
        lines += [rf"&\quad {line}" for line in others]
    body = r" \\ ".join(lines)
    return rf"\begin{{aligned}}{body}\end{{aligned}}"
