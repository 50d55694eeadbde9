"""The columns that a descriptive table or analysis names."""

from collections.abc import Mapping, Sequence

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.data.steps.base import selected
from regpress.expressions.evaluate import column
from regpress.expressions.parser import Expression
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Floats, Vector
from regpress.notices.faults import Fault, Faults, blame
from regpress.spec.parts import Word

_SELECTORS = ("starts_with(", "ends_with(", "contains(", "everything(", "-")


def is_expression(word: str, frame: Frame) -> bool:
    return "(" in word and not word.startswith(_SELECTORS) and not match_column(word, frame.columns)


def columns_named(words: Sequence[Word], frame: Frame, inputs: Inputs) -> dict[str, Vector]:
    """Return the columns for these names, selectors and expressions."""
    computed = {}
    faults = Faults()
    for word in words:
        if is_expression(word, frame):
            with faults.catching(word):
                computed[str(word)] = column(Expression.read(word, inputs.params).tree, frame.scope(inputs.params))
    faults.check()
    frame = frame.with_columns({**frame.columns, **computed})
    return {name: frame.columns[name] for name in selected(words, frame)}


def quantities(columns: Mapping[str, Vector], *, are_complete: bool) -> Floats:
    """Return an array with a row for each column, over the data's rows that have all of them, or else any.

    An infinite value counts as missing.
    """
    is_finite = np.array([np.isfinite(values.values) for values in columns.values()])
    is_used = is_finite.sum(axis=0) >= (len(columns) if are_complete else 1)
    arrays = []
    for name, values in columns.items():
        with blame(None, f"{name}: "):
            arrays.append(values.take(is_used).numbers())
    if is_used.sum() < 2:
        raise Fault(
            "too_few_complete_rows",
            "fewer than two rows have all these columns; leave out the columns that are mostly missing",
        )
    return np.where(is_finite[:, is_used], arrays, np.nan)
