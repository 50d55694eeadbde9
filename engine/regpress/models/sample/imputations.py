"""Divides a model's dataset into its imputations, and refuses to fit stacked rows as one sample."""

from dataclasses import dataclass, replace

from regpress.data.frame import Frame
from regpress.data.stacks import (
    ORIGINALS,
    check_whole_imputations,
    equal_to,
    repeats,
    stack_fault,
    stacks_of,
)
from regpress.expressions.evaluate import condition
from regpress.expressions.parser import Expression
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Mask, Vector
from regpress.models.model_keys import ModelKeys
from regpress.notices.faults import Fault, blame
from regpress.notices.phrases import counted
from regpress.spec.params import Params

MAX_IMPUTATIONS = 1000


@dataclass(frozen=True, eq=False)
class Imputations:
    """The imputations that a model pools over."""

    stacked: Frame
    # The column that numbers them, that column as a factor, and their values in it.
    column: str
    numbers: Vector
    values: list[str]

    def frame(self, value: str) -> Frame:
        """Return one imputation's rows."""
        frame = self.stacked.take(self.numbers.values == self.numbers.levels.index(value))
        if frame.panel is None:
            return frame
        unit = tuple(name for name in frame.panel.unit if name != self.column)
        return replace(frame, panel=frame.panel.model_copy(update={"unit": unit}))

    @property
    def first(self) -> str:
        """The condition that chooses the first imputation."""
        return equal_to(self.column, self.stacked.columns[self.column], self.values[0])


def _reads(expression: Expression | None, column: str) -> bool:
    return expression is not None and any(match_column(name, {column: None}) for name in expression.tree.names())


def _column_to_pool(model: ModelKeys, frame: Frame) -> str | None:
    if model.imputations:
        with blame(model.imputations):
            return frame.name_of(model.imputations)
    made = [stack.columns[0] for stack in frame.provenance.stacks if stack.is_from_impute]
    return next((name for name in made if name in frame.columns and not _reads(model.split, name)), None)


def imputations_of(model: ModelKeys, frame: Frame, params: Params) -> Imputations | None:
    """Return the imputations that a model pools over, or None if it is fitted to one sample."""
    column = _column_to_pool(model, frame)
    if column is None:
        return None
    numbers = frame.columns[column].as_codes().as_factor()
    asked_for = numbers
    if model.where and _reads(model.where, column):
        with blame(model.where):
            asked_for = numbers.take(condition(model.where.tree, frame.scope(params)))
    values = [value for value in asked_for.used_levels() if value != ORIGINALS]
    if len(values) < 2 and not model.imputations:
        return None
    imputations = Imputations(frame, column, numbers, values)
    with blame(model.imputations):
        _check(imputations, model)
    return imputations


def _check(imputations: Imputations, model: ModelKeys) -> None:
    column = imputations.column
    count = len(imputations.values)
    if not 2 <= count <= MAX_IMPUTATIONS:
        raise Fault(
            "number_of_imputations",
            "pooling takes 2 to {limit:,} imputations, and {column} has {count} apart from 0, the originals; name the "
            "column that numbers them, or remove `imputations`",
            limit=MAX_IMPUTATIONS,
            column=column,
            count=counted(count, "value"),
        )
    if absent := int(imputations.numbers.missing.sum()):
        raise Fault(
            "imputation_missing",
            "{column} is missing in {rows}, which belong to no imputation; add the step `drop_na: {column}`",
            column=column,
            rows=counted(absent, "row"),
        )
    if _reads(model.split, column):
        raise Fault(
            "split_by_imputation",
            "`imputations` pools the fits that `split` by {column} keeps apart; remove one of the two",
            column=column,
        )
    check_whole_imputations(imputations.stacked)


def check_one_sample(model: ModelKeys, frame: Frame, rows: Mask | slice) -> None:
    """Raise a fault if the rows that one fit asks for hold an observation more than once."""
    if model.imputations and len(frame[model.imputations].take(rows).used_levels()) > 1:
        raise Fault(
            "cannot_pool",
            "this fits the model again, and cannot pool those fits over imputations; give it a model without "
            "`imputations`",
        )
    for stack in stacks_of(frame):
        if repeats(stack, frame, rows=rows):
            pooling = (
                "only a model's own fits can be pooled, so give it `where: NAME == 1` here"
                if stack.is_from_impute
                else "add `imputations: NAME` to pool a fit for each"
            )
            raise stack_fault(stack, frame, "the model", "add `split: NAME`, or choose one with `where`", pooling)
        if stack.kind == "imputations" and stack.columns == ["_mi_m"] and frame["_mi_m"].values[rows].any():
            check_whole_imputations(frame)
