"""What a regression table is made of: fits, the slots that hold them, and panels of slots."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from regpress.models.formula.design import Term
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.values import CellValues
from regpress.text.inline import Text, joined


@dataclass(frozen=True, eq=False)
class Column:
    """One fit of a table. It is printed as a column for each of its equations."""

    fit: Fit
    # The model's name as the table lists it; a model with several fits has several columns under one name.
    model: str
    heading: Text | None = None
    # The column that `split` divided by, for the labels of its levels.
    split: str = ""
    # Gives the rows behind the fit, which few tables need.
    prepare: Callable[[], ModelData] | None = None
    # The identities of the terms that it shares with the fits that it is merged with, and so does not show.
    shared_terms: frozenset[Hashable] = frozenset()
    # Its step of sw(), which `without_step` takes out of its fit's level.
    step: str = ""
    # Gives the rows behind each imputation's fit, if the fit is pooled.
    prepare_imputed: Callable[[], list[ModelData]] | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """What a table's keys may call it."""
        return self.model, self.fit.name, str(self.heading or self.model)

    @cached_property
    def shown(self) -> Fit:
        """The fit as its estimator would have it printed."""
        return self.fit.estimator.displayed(self.fit)

    @cached_property
    def equations(self) -> tuple[str, ...]:
        return self.shown.equations

    def data(self) -> ModelData:
        if self.prepare is None:
            raise Fault(
                "needs_model_rows",
                "this needs the rows behind {name}, which only a model with its own `formula` has; use one",
                name=self.model,
            )
        return self.prepare()

    @property
    def has_sample(self) -> bool:
        """Whether the spec itself fitted it, so that `data` gives its rows."""
        return bool(self.samples())

    def sample(self) -> ModelData | None:
        """Return the rows behind the fit, or None if it has none in this spec."""
        try:
            return self.data()
        except Fault as fault:
            if fault.notices[0].code != "needs_model_rows":
                raise
            return None

    def samples(self) -> list[ModelData]:
        """Return the rows behind the fit or behind each of its imputations, or none if it has none in this spec."""
        if self.prepare_imputed is not None:
            return self.prepare_imputed()
        return [data] if (data := self.sample()) else []

    @property
    def level_within_outcome(self) -> str:
        """The fit's level, less the outcome that starts it where the model has `outcomes`."""
        outcome = self.fit.outcome.strip("`")
        if self.fit.level == outcome:
            return ""
        return self.fit.level.removeprefix(f"{outcome}, ")

    def without_step(self) -> "Column":
        """Return the column with the number that sw() put in its fit's level moved to `step`."""
        level = self.level_within_outcome
        step, _, rest = level.partition(", ")
        later_parts = bool(self.split) + bool(self.fit.estimator.heading(self.fit))
        if not step.isdigit() or level.count(", ") < later_parts:
            return self
        outcome = self.fit.level.removesuffix(level).removesuffix(", ")
        return replace(self, step=step, fit=replace(self.fit, level=", ".join(filter(None, (outcome, rest)))))

    def part(self, labels: Labels) -> Text:
        """Return what sets this fit apart from its model's others."""
        texts = [self.part_within_outcome(labels)]
        if self.fit.level != self.level_within_outcome:
            texts.insert(0, labels.expression(self.fit.outcome))
        return joined(", ", filter(None, texts))

    def part_within_outcome(self, labels: Labels) -> Text:
        """Return the same as `part`, less the outcome."""
        level = self.level_within_outcome
        from_estimator = self.fit.estimator.heading(self.fit)
        if from_estimator:
            # The estimator has named its piece of the level. A group of `split` comes last.
            level = level.rpartition(", ")[2] if self.split else ""
        return joined(", ", filter(None, (from_estimator, labels.part_of_model(level, self.split))))


@dataclass(frozen=True, eq=False)
class Slot:
    """One place among a table's models. It holds one fit, several that `merge` joins, or none for a blank."""

    columns: Sequence[Column]
    heading: Text | None = None

    @cached_property
    def equations(self) -> tuple[str, ...]:
        """Each is printed as a column."""
        return tuple(dict.fromkeys(name for column in self.columns for name in column.equations)) or ("",)

    @property
    def width(self) -> int:
        return len(self.equations)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.names)

    @property
    def models(self) -> Sequence[Column]:
        """The fits of its models, or its rows of estimates if it has no model."""
        return [column for column in self.columns if column.fit.estimator.is_model] or self.columns

    @property
    def outcome(self) -> str:
        """The outcome that its models share, or ''."""
        outcomes = {column.fit.outcome for column in self.models}
        return outcomes.pop() if len(outcomes) == 1 else ""

    @property
    def size(self) -> float | None:
        """The number of observations that its models share, or None."""
        sizes = {column.shown.statistics.get("nobs") for column in self.models}
        return sizes.pop() if len(sizes) == 1 else None

    def part(self, labels: Labels, *, with_outcome: bool = True) -> Text:
        """Return what sets this slot apart from the others of its models."""
        if not self.columns:
            return Text()
        column = self.models[0]
        return column.part(labels) if with_outcome else column.part_within_outcome(labels)


@dataclass(frozen=True, eq=False)
class TablePanel:
    """Slots under one title, with the keys that hold for them and the terms that they show, in order."""

    title: Text
    slots: Sequence[Slot]
    options: RegressionOptions
    terms: Sequence[Term]

    @cached_property
    def columns(self) -> list[Column]:
        return columns_in(self.slots)

    @property
    def width(self) -> int:
        return sum(slot.width for slot in self.slots)

    def exponentiates(self, column: Column) -> bool:
        """Return whether a fit is shown as ratios. Rows of estimates follow the model that they are merged with."""
        return column in self._exponentiated

    @cached_property
    def _exponentiated(self) -> set[Column]:
        return {
            column
            for slot in self.slots
            for column in slot.columns
            for decider in (column, *(() if column in slot.models else slot.models))
            if column.fit.estimator.ratios and self.options.exponentiates(decider.fit, decider.names)
        }


def columns_in(slots: Iterable[Slot]) -> list[Column]:
    return [column for slot in slots for column in slot.columns]


class ModelRow(NamedTuple):
    """What is said of whole fits, such as a statistic or a test: a label, and each fit's values."""

    label: Text
    contents: Mapping[Column, CellValues]
    # What a spec may call the row.
    name: str = ""
    # The keys of the catalogue for the notes that explain it.
    notes: tuple[str, ...] = ()
    # Where fits are rows, it stands before the estimates.
    leads: bool = False
    # It tests terms, so in a merged column it belongs to the one fit that has them.
    is_of_terms: bool = False


def across_outcomes(columns: Sequence[Column], likeness: Callable[[Column], Hashable]) -> list[list[Column]]:
    """Return the columns in sets that differ only in their outcomes.

    A model's fits for its several outcomes stay together. They join the first set that is alike and has none of those.
    """
    sets: list[list[Column]] = []
    for _, of_model in groupby(columns, lambda column: (column.model, column.heading)):
        by_likeness: dict[Hashable, list[Column]] = {}
        for column in of_model:
            by_likeness.setdefault(likeness(column), []).append(column)
        for alike in by_likeness.values():
            for members in _without_repeats(alike):
                _join(members, sets, likeness)
    return sets


def _without_repeats(columns: Sequence[Column]) -> list[list[Column]]:
    """Return one list, unless a model is listed twice in a row, or has several first stages."""
    lists: list[list[Column]] = [[]]
    for column in columns:
        if any(column.fit.outcome == other.fit.outcome for other in lists[-1]):
            lists.append([])
        lists[-1].append(column)
    return lists


def _join(members: list[Column], sets: list[list[Column]], likeness: Callable[[Column], Hashable]) -> None:
    outcomes = {column.fit.outcome for column in members}
    for others in sets:
        if likeness(others[0]) == likeness(members[0]) and not any(other.fit.outcome in outcomes for other in others):
            others.extend(members)
            return
    sets.append(members)
