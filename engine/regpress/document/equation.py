"""A model as an equation in TeX."""

import re

from regpress.formats.measure import extent
from regpress.models.formula.design import INTERCEPT
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.tables.numbers import Notation
from regpress.text.inline import Text
from regpress.text.markup import Element, inline

_OUTSIDE_TEXT = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "×": r"\times ", ":": "{:}"}
_LINKS = {"logit": r"\operatorname{logit}", "probit": r"\Phi^{-1}", "poisson": r"\log"}
_LINE_EMS = 36


def _upright(words: str) -> str:
    return r"\text{" + re.sub("([#$%&_{}])", r"\\\1", words) + "}"


def _set(element: Element) -> str:
    if element.kind == "math":
        return element.text
    if element.children:
        return "".join(map(_set, element.children))
    pieces = re.split(r"(\^\d+|\s*×\s*|[\\^~])", element.text)
    return "".join(
        _OUTSIDE_TEXT.get(piece.strip(), f"^{{{piece[1:]}}}") if index % 2 else _upright(piece)
        for index, piece in enumerate(pieces)
        if piece
    )


def _variable(label: Text) -> str:
    return "".join(map(_set, inline(label)))


def equation_of(fit: Fit, labels: Labels, estimates: bool, digits: int) -> str:
    outcome = _variable(labels.expression(fit.outcome or "y"))
    if fit.family != "gaussian":
        left = rf"{_LINKS[fit.family]} E[{outcome}]"
    else:
        left = rf"\widehat{{{outcome}}}" if estimates else outcome
    parts, first = [], int(fit.coefficients[0].term != INTERCEPT)
    for index, (term, row) in enumerate(zip(fit.terms, fit.coefficients), start=first):
        label, factor = labels.term(term), rf"+ \beta_{{{index}}}"
        if estimates:
            if row.estimate is None:
                continue
            notation = Notation(digits)
            size = notation.write(abs(row.estimate), notation.enough_for([row.estimate]))
            factor = f"{'-' if row.estimate < 0 else '+'} {size}"
        variable = "" if term.name == INTERCEPT else rf"\, {_variable(label)}"
        parts.append((factor + variable, extent(label)[1] * bool(variable) + 2.4 + estimates))
    parts += [(rf"+ \alpha_{{{_variable(labels.expression(effect))}}}", 5) for effect in fit.effects]
    parts += [(rf"+ {_variable(Text.literal(offset[7:-1]))}", 8) for offset in fit.design.offsets]
    parts += [(r"+ \varepsilon", 0)] * (fit.family == "gaussian" and not estimates)
    lines: list[list[str]] = [[]]
    used = start = extent(labels.expression(fit.outcome))[1]
    for part, width in parts:
        if lines[-1] and used + width > _LINE_EMS:
            lines, used = [*lines, []], start
        lines[-1].append(part)
        used += width
    right = r" \\ &\quad ".join(" ".join(line) for line in lines).removeprefix("+ ")
    return rf"\begin{{aligned}}{left} &= {right}\end{{aligned}}" if len(lines) > 1 else f"{left} = {right}"
