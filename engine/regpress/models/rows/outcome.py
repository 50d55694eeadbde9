"""Reads the left side of a formula as numbers."""

from typing import NamedTuple

from regpress.expressions.vector import Floats, Vector
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.phrases import quoted


class Outcome(NamedTuple):
    """A formula's left side in the sample, as an estimator reads it."""

    values: Floats
    # For a categorical outcome: the levels that `values` index.
    levels: tuple[str, ...] = ()
    # For shares: how many trials each is of. They multiply the weights.
    trials: Floats | None = None


def one_column(name: str, value: Vector) -> Vector:
    if name.startswith("Surv("):
        raise Fault("outcome_is_survival", "{name} is the outcome of a survival model; add `family: cox`", name=name)
    if value.is_matrix:
        raise Fault(
            "outcome_columns",
            "the outcome {name} has several columns; list them under `outcomes`, or for cbind(yes, no) add "
            "`family: logit`",
            name=name,
        )
    return value


def numeric_outcome(name: str, value: Vector) -> Floats:
    if one_column(name, value).is_categorical and not value.value_labels:
        raise Fault(
            "outcome_is_text",
            "the outcome {name} is text, not a number; use I({name} == {example}), or a `family` for categories",
            name=name,
            example=quoted(value.used_levels()[-1]),
        )
    return value.numbers()


def constant_outcome(name: str, value: object) -> Fault:
    return InsufficientDataError(
        "outcome_constant", "the outcome {name} is {value} in every row used; widen the sample", name=name, value=value
    )
