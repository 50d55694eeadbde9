"""The check that `weights` is a column, and not a number that was meant as a column's name."""

from collections.abc import Container

from regpress.expressions.syntax import Number, Tree
from regpress.notices.faults import Fault


def check_not_constant(weights: Tree, columns: Container[str]) -> None:
    """Raise a fault if the weights are one number. A weight of 1 passes, since it is a way to say unweighted."""
    if not isinstance(weights, Number):
        return
    if weights.text in columns:
        wording = 'the weights {number} are read as a number; for the column, write weights: "`{number}`"'
        raise Fault("constant_weights", wording, number=weights.text)
    if weights.value != 1:
        wording = "the weights {number} are the same in every row; name a column, or remove `weights`"
        raise Fault("constant_weights", wording, number=weights.text)
