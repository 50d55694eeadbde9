"""The values at which predictions and slopes are taken."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from regpress.expressions.evaluate import evaluate
from regpress.expressions.functions.dates import as_date
from regpress.expressions.parser import Expression
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Vector, concatenate, text
from regpress.models.formula.design import Input
from regpress.models.formula.new_data import input_named
from regpress.models.results.fit import Fit
from regpress.notices import limits
from regpress.notices.faults import Fault, blame, unknown
from regpress.notices.phrases import listed, quoted
from regpress.spec.loader import Located
from regpress.spec.params import Params


def described_input(name: str, fits: Sequence[Fit]) -> Input:
    """What the first model that uses this column saw of it."""
    for fit in fits:
        if found := input_named(fit.design, name):
            return fit.design.inputs[found]
    if any(name in effect.split("^") for fit in fits for effect in fit.effects):
        raise Fault(
            "varied_fixed_effect",
            "{name} is absorbed as a fixed effect; to vary it, make it a term with factor({name})",
            name=name,
            at=name,
        )
    raise unknown("variable in the model named", name, dict.fromkeys(n for fit in fits for n in fit.design.inputs))


def values_over(described: Input, points: int) -> Vector:
    span = described.span
    return span if described.is_discrete else span.with_values(np.linspace(span.values[0], span.values[1], points))


def values_at(name: str, words: Sequence[Located], described: Input, params: Params) -> Vector:
    """Levels are taken as written; anything else is an expression, such as seq(0, 40, by = 5)."""
    span, pieces = described.span, []
    for word in words:
        with blame(word):
            is_expression = word.startswith("params.") or ("(" in word and word not in span.levels)
            if (span.is_categorical and not is_expression) or (span.kind == "date" and word[:4].isdigit()):
                pieces.append(text([word]))
            else:
                pieces.append(evaluate(Expression.read(word, params).tree, Scope(params=params)))
    values = concatenate(pieces)
    with blame(name):
        if values.missing.any() or not len(values):
            raise Fault("no_grid_values", "the values of {name} are missing or empty; give at least one", name=name)
        if not span.is_categorical:
            return as_date(values) if span.kind == "date" else span.with_values(values.numbers())
        seen = span.used_levels()
        if unseen := [quoted(level) for level in values.used_levels() if level not in seen]:
            raise Fault(
                "unseen_grid_level",
                "the model never saw {name} at {unseen}; choose from {seen}",
                name=name,
                unseen=listed(unseen),
                seen=listed(seen, 12, "or"),
            )
    return values.relevelled(span.levels, span.kind)


def crossed(values: Mapping[str, Vector]) -> dict[str, Vector]:
    """Every combination, with the first column changing slowest."""
    sizes = [len(value) for value in values.values()]
    if math.prod(sizes) > limits.GRID:
        raise Fault(
            "grid_too_large",
            "these values make {sizes:,} combinations and the limit is {limit:,}; give fewer",
            sizes=math.prod(sizes),
            limit=limits.GRID,
        )
    positions = list(np.indices(sizes).reshape(len(sizes), -1)) if sizes else []
    return {str(name): value.take(rows) for (name, value), rows in zip(values.items(), positions)}
