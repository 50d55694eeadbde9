"""The columns that a descriptive table describes, and their weighted moments."""

from collections.abc import Sequence

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.analyses.named_columns import columns_named
from regpress.analyses.source import OfRows
from regpress.data import stacks
from regpress.data.frame import Frame
from regpress.expressions.evaluate import column
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.expressions.weights import check_not_constant
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import Many, Word, key
from regpress.tables.base import TableSpec
from regpress.tables.numbers import NumberStyle
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

# Text with more values than this is an identifier, and is described only on request.
MAX_LEVELS = 12
_APA_SYMBOLS = {"mean": "*M*", "sd": "*SD*", "median": "*Mdn*", "std_error": "*SE*"}


class OfColumns(TableSpec, OfRows):
    columns: Many[Word] = key((), "The columns, in order: names, selectors or expressions. By default, all.")

    def chosen(self, frame: Frame, inputs: Inputs, usual: Sequence[str]) -> dict[str, Vector]:
        """Return the columns that `columns` names, or else the `usual` ones."""
        found = columns_named(self.columns, frame, inputs) if self.columns else {name: frame[name] for name in usual}
        if not found:
            raise Fault("no_columns", "the table has no columns to show; name some under `columns`")
        return found


def statistic_title(statistic: str, labels: Labels, style: str) -> Text:
    """Return what a heading or a note calls a statistic."""
    if statistic in _APA_SYMBOLS and style == "apa":
        return labels.exact.get(statistic) or Text(_APA_SYMBOLS[statistic])
    return labels.exact.get(statistic) or phrase(f"tables.{statistic}")


def usual_decimals(values: Vector, notation: NumberStyle) -> int:
    """Return the decimals of a column's statistics: the table's, or more if its values are small."""
    return notation.enough_for([np.nanmax(np.abs(values.values), initial=0) / 10])


def describable(frame: Frame) -> list[str]:
    """Return the columns of numbers, and those of categories that have few among these rows."""
    return [
        name
        for name, values in frame.columns.items()
        if values.kind != "date" and not (values.is_categorical and len(values.used_levels()) > MAX_LEVELS)
    ]


def masks_by_level(values: Vector) -> dict[str, Mask]:
    """Return the rows of each value that occurs."""
    factor = values.as_factor()
    used = set(factor.used_levels())
    return {level: factor.values == code for code, level in enumerate(factor.levels) if level in used}


def weights_of(expression: Expression | None, frame: Frame, inputs: Inputs) -> Floats:
    """Return each row's weight, which is 0 where it is missing."""
    if expression is None:
        return np.ones(frame.rows)
    with blame(expression):
        check_not_constant(expression.tree, frame.columns)
        weights = column(expression.tree, frame.scope(inputs.params)).numbers()
        if (weights < 0).any() or np.isinf(weights).any():
            raise Fault(
                "invalid_weights",
                "the weights {expression:quoted} have negative or infinite values; filter those rows out",
                expression=expression,
            )
    return np.nan_to_num(weights)


def mean(values: Floats, weights: Floats) -> float:
    return float(np.average(values, weights=weights)) if len(values) else np.nan


def standard_deviation(values: Floats, weights: Floats) -> float:
    """Return the standard deviation with the weights scaled to mean 1, as Stata's analytic weights are."""
    if len(values) < 2:
        return np.nan
    mean_square = mean((values - mean(values, weights)) ** 2, weights)
    return float(np.sqrt(mean_square * len(values) / (len(values) - 1)))


def quantile(values: Floats, weights: Floats, share: float) -> float:
    """Return R's default quantile (type 7) if the weights are equal, and otherwise Stata's for analytic weights."""
    if not len(values):
        return np.nan
    if np.ptp(weights) == 0:
        return float(np.quantile(values, share))
    order = np.argsort(values)
    reached = np.cumsum(weights[order]) / weights.sum()
    # Where the share is reached exactly, these are the values on either side.
    ends = np.minimum(np.searchsorted(reached, [share - 1e-12, share + 1e-12]), len(values) - 1)
    return float(values[order][ends].mean())


def check_counted_once(frame: Frame, kept_apart: Sequence[str], cure: str) -> None:
    """Raise a fault if a table would count a row twice, within the groups of `kept_apart`. `cure` is for subsets."""
    stacks.check_counted_once(frame, "this table", [frame[name] for name in kept_apart], cure)
