"""The values at which predictions and slopes are taken."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from regpress.analyses.columns import Columns
from regpress.expressions.combining import concatenate
from regpress.expressions.evaluate import evaluate
from regpress.expressions.functions.dates import as_date, as_posixct
from regpress.expressions.functions.factors import level_named
from regpress.expressions.parser import Expression, parse
from regpress.expressions.periods import common_periods
from regpress.expressions.scope import Scope, match_column
from regpress.expressions.vector import Vector, number, text
from regpress.models.formula.design import Design, Input
from regpress.models.results.fit import Fit
from regpress.notices import limits
from regpress.notices.faults import Fault, InsufficientDataError, blame, unknown
from regpress.notices.phrases import listed, quoted
from regpress.spec.loader import Located
from regpress.spec.params import is_parameter


def match_name(name: str, known: Sequence[str]) -> str | None:
    """Return the known name that differs from this one at most in spaces, backticks and letter case."""
    plain = {"".join(candidate.split()): candidate for candidate in known}
    return plain.get(match_column("".join(name.split()).strip("`"), plain) or "")


def input_named(design: Design, name: str) -> str | None:
    return match_name(name, list(design.inputs))


def as_inputs(values: Mapping[str, Vector], design: Design) -> Columns:
    """Return the columns that the model uses as inputs, under the model's names for them."""
    return {input_name: value for name, value in values.items() if (input_name := input_named(design, name))}


def absorbed_columns(fit: Fit) -> list[str]:
    """Return the columns that a fit's fixed effects and their trends are made of."""
    trends = [trend for variables in fit.trends.values() for trend in variables]
    return [name for text in (*fit.effects, *trends) for name in parse(text).names()]


def described_input(name: str, fits: Sequence[Fit]) -> Input:
    """Return the summary of this input in the first fit that uses it. Raise a fault if none does."""
    for fit in fits:
        if found := input_named(fit.design, name):
            return fit.design.inputs[found]
    if any(match_name(name, absorbed_columns(fit)) for fit in fits):
        raise absorbed(name)
    raise unknown(
        "variable in the model named",
        name,
        dict.fromkeys(input_name for fit in fits for input_name in fit.design.inputs),
    )


def absorbed(name: str) -> Fault:
    return Fault(
        "varied_fixed_effect",
        "{name} is absorbed as a fixed effect; to vary it, make it a term with factor({name})",
        name=name,
        at=name,
    )


def values_over(described: Input, points: int) -> Vector:
    """Return the input's levels, or evenly spaced points across its range."""
    span = described.span
    return span if described.is_discrete else span.with_values(np.linspace(span.values[0], span.values[1], points))


def values_at(name: str, words: Sequence[Located], described: Input, scope: Scope) -> Vector:
    """Return the values that `at` gives for an input.

    Levels are taken as written, and anything else is an expression, such as seq(0, 40, by = 5).
    """
    pieces = []
    for word in words:
        with blame(word):
            pieces.append(_written(word, described.span, scope))
    values = concatenate(pieces)
    with blame(name):
        if values.missing.any() or not len(values):
            raise Fault("no_grid_values", "the values of {name} are missing or empty; give at least one", name=name)
        return conform_to_sample(name, values, described.span)


def _written(word: Located, span: Vector, scope: Scope) -> Vector:
    is_expression = is_parameter(word, scope.params) or ("(" in word and word not in span.levels)
    if span.value_labels and span.kind == "number" and (code := span.value_labels.code_of(word)) is not None:
        return number(code)
    if (span.is_categorical and not is_expression) or (span.kind == "date" and word[:4].isdigit()):
        return text([word])
    return evaluate(Expression.read(word, scope.params).tree, scope)


def conform_to_sample(name: str, values: Vector, span: Vector) -> Vector:
    """Convert new values of a column to the type and the levels that it had in the model's sample."""
    if span.kind == "date":
        return as_posixct(values) if span.has_clock else as_date(values)
    if span.notation and span.is_categorical and (periods := common_periods([span, values])):
        return periods[1]
    if not span.is_categorical:
        return span.with_values(values.numbers())
    values = values.as_factor()
    seen = span.used_levels()
    levels = {word: _level_for(word, span) for word in values.used_levels()}
    if unseen := [quoted(word) for word, level in levels.items() if level not in seen]:
        is_misspelt = span.kind != "number" and any(level not in span.levels for level in levels.values())
        raise (Fault if is_misspelt else InsufficientDataError)(
            "unseen_grid_level",
            "the model never saw {name} at {unseen}; choose from {seen}",
            name=name,
            unseen=listed(unseen),
            seen=listed(seen, 12, "or"),
        )
    positions = [span.levels.index(levels[word]) if word in levels else np.nan for word in values.levels]
    return span.with_values(np.array([*positions, np.nan])[values.codes])


def _level_for(word: str, span: Vector) -> str:
    """Return the level that a word names. In a labelled column, a code names its level too."""
    if word in span.levels or span.value_labels is None:
        return word
    return level_named(span, number(float(word)) if word.removeprefix("-").isdecimal() else text([word]))


def crossed(values: Mapping[str, Vector]) -> Columns:
    """Return every combination of the values, with the first column changing slowest."""
    sizes = [len(value) for value in values.values()]
    if math.prod(sizes) > limits.GRID:
        raise Fault(
            "grid_too_large",
            "these values make {combinations:,} combinations and the limit is {limit:,}; give fewer",
            combinations=math.prod(sizes),
            limit=limits.GRID,
        )
    positions = list(np.indices(sizes).reshape(len(sizes), -1)) if sizes else []
    return {str(name): value.take(rows) for (name, value), rows in zip(values.items(), positions)}
