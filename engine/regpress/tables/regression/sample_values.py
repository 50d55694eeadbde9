"""The values of a term that come from its model's rows: its counts, and its standardised coefficient."""

from collections.abc import Sequence

import numpy as np

from regpress.analyses.standardized import standardized
from regpress.models.formula.design import Term
from regpress.models.sample.preparation import ModelData
from regpress.tables.regression.shown_fits import Column
from regpress.tables.values import NumberValue, TableValue, defined_values

# What each needs, for the message where no estimate has it.
SAMPLE_VALUES = {
    "n": "a term of a model's own formula, with its rows in this spec",
    "events": "a model of events or counts that this spec fits",
    "standardized": "a least-squares model that this spec fits",
}


def sample_values(names: Sequence[str], column: Column, term: Term, estimate: float | None) -> dict[str, TableValue]:
    """Return those of these values that the term has. Counts are of rows or trials, and are never weighted.

    For a pooled fit they are the means over its imputations.
    """
    found = [_values_in(data, names, column, term, estimate) for data in column.samples()]
    return defined_values({name: _mean([values[name] for values in found]) for name in (found[0] if found else ())})


def _mean(values: Sequence[NumberValue]) -> NumberValue:
    return values[0]._replace(value=float(np.mean([number.value for number in values])))


def _values_in(
    data: ModelData, names: Sequence[str], column: Column, term: Term, estimate: float | None
) -> dict[str, NumberValue]:
    if not term.pieces or not all(piece.variable in data.values for piece in term.pieces):
        return {}
    values = {}
    # A level counts its own rows, and a number all of them.
    (in_level,) = data.columns([term._replace(pieces=tuple(piece for piece in term.pieces if piece.level is not None))])
    trials = in_level if data.trials is None else in_level * data.trials
    if "n" in names:
        values["n"] = NumberValue(float(trials.sum()), "count")
    if "events" in names and _counts_events(data):
        values["events"] = NumberValue(float(trials @ data.y), "count")
    if "standardized" in names and estimate is not None and column.fit.estimator.is_least_squares:
        values["standardized"] = NumberValue(standardized(estimate, term, data), "number")
    return values


def total_events(column: Column) -> float | None:
    """Return how many of a fit's rows have the event, if its outcome is 0 or 1."""
    samples = column.samples() if column.fit.has_binary_outcome else []
    return float(np.mean([data.y.sum() for data in samples])) if samples else None


def _counts_events(data: ModelData) -> bool:
    return data.trials is not None or data.estimator.quantity == "count" or bool(np.isin(data.y, (0, 1)).all())
