"""The columns that a descriptive table describes, and their weighted moments."""

from collections.abc import Sequence

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.analyses.source import OfRows
from regpress.data.frame import Frame
from regpress.data.steps.base import selected
from regpress.expressions.evaluate import column
from regpress.expressions.parser import Expression
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Floats, Vector
from regpress.notices.faults import Fault, Faults, blame
from regpress.spec.parts import Many, Word, key
from regpress.tables.base import TableSpec

_SELECTORS = ("starts_with(", "ends_with(", "contains(", "everything(", "-")


class OfColumns(TableSpec, OfRows):
    columns: Many[Word] = key((), "The columns, in order: names, selectors or expressions. By default, all.")

    def chosen(self, frame: Frame, inputs: Inputs, usual: Sequence[str]) -> dict[str, Vector]:
        computed, faults = {}, Faults()
        for word in self.columns:
            if "(" in word and not word.startswith(_SELECTORS) and not match_column(word, frame.columns):
                with faults.catching(word):
                    computed[str(word)] = column(Expression.read(word, inputs.params).tree, frame.scope(inputs.params))
        faults.check()
        frame = frame.with_columns({**frame.columns, **computed})
        if not (names := selected(self.columns, frame) if self.columns else usual):
            raise Fault("no_columns", "the table has no columns to show; name some under `columns`")
        return {name: frame.columns[name] for name in names}


def weights_of(expression: Expression | None, frame: Frame, inputs: Inputs) -> Floats:
    """A row without a weight counts for nothing."""
    if expression is None:
        return np.ones(frame.rows)
    with blame(expression):
        weights = np.nan_to_num(column(expression.tree, frame.scope(inputs.params)).numbers(), posinf=-1)
        if (weights < 0).any():
            raise Fault(
                "invalid_weights",
                "the weights {expression:quoted} have negative or infinite values; filter those rows out",
                expression=expression,
            )
    return weights


def mean(values: Floats, weights: Floats) -> float:
    return float(np.average(values, weights=weights)) if len(values) else np.nan


def standard_deviation(values: Floats, weights: Floats) -> float:
    """With weights scaled to mean 1, as Stata's analytic weights are."""
    if len(values) < 2:
        return np.nan
    return float(np.sqrt(mean((values - mean(values, weights)) ** 2, weights) * len(values) / (len(values) - 1)))


def quantile(values: Floats, weights: Floats, share: float) -> float:
    """R's default (type 7) when weights are equal; otherwise Stata's rule for analytic weights."""
    if not len(values):
        return np.nan
    if np.ptp(weights) == 0:
        return float(np.quantile(values, share))
    order = np.argsort(values)
    reached = np.cumsum(weights[order]) / weights.sum()
    ends = np.minimum(np.searchsorted(reached, [share - 1e-12, share + 1e-12]), len(values) - 1)
    return float(values[order][ends].mean())
