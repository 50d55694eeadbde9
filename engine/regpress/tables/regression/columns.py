"""What a regression table is made of: fits in columns, and columns in panels."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from regpress.models.formula.design import Term
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.table import Cell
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

    @cached_property
    def shown(self) -> Fit:
        """The fit as its estimator would have it printed."""
        return self.fit.estimator.displayed(self.fit)

    @cached_property
    def equations(self) -> tuple[str, ...]:
        return self.shown.equations

    @property
    def width(self) -> int:
        return len(self.equations)

    def data(self) -> ModelData:
        if self.prepare is None:
            raise Fault(
                "needs_model_rows",
                "this needs the rows behind {name}, which only a model with its own `formula` has; use one",
                name=self.model,
            )
        return self.prepare()

    def sample(self) -> ModelData | None:
        """Return the rows behind the fit, or None if it has none in this spec."""
        try:
            return self.data()
        except Fault as fault:
            if fault.notices[0].code != "needs_model_rows":
                raise
            return None

    @property
    def level_within_outcome(self) -> str:
        """The fit's level, less the outcome that starts it where the model has `outcomes`."""
        outcome = self.fit.outcome.strip("`")
        if self.fit.level == outcome:
            return ""
        return self.fit.level.removeprefix(f"{outcome}, ")

    def part(self, labels: Labels) -> Text:
        """What sets this fit apart from its model's others."""
        texts = [self.part_within_outcome(labels)]
        if self.fit.level != self.level_within_outcome:
            texts.insert(0, labels.expression(self.fit.outcome))
        return joined(", ", filter(None, texts))

    def part_within_outcome(self, labels: Labels) -> Text:
        """The same, less the outcome."""
        level = self.level_within_outcome
        own = self.fit.estimator.heading(self.fit)
        if own:
            # The estimator has spoken for its piece of the level. A group of `split` comes last.
            level = level.rpartition(", ")[2] if self.split else ""
        return joined(", ", filter(None, (own, labels.part_of_model(level, self.split))))


@dataclass(frozen=True, eq=False)
class TablePanel:
    """Columns under one title, with the keys that hold for them and the terms that they show, in order."""

    title: Text
    columns: Sequence[Column]
    options: RegressionOptions
    terms: Sequence[Term]

    @property
    def width(self) -> int:
        return sum(column.width for column in self.columns)


class ModelRow(NamedTuple):
    """What is said of whole fits, such as a statistic or a test: a label, and each fit's cells from the top down."""

    label: Text
    cells: Mapping[Column, tuple[Cell, ...]]
    # The keys of the catalogue for the notes that explain it.
    notes: tuple[str, ...] = ()
    # Where outcomes are rows, it stands before the estimates.
    leads: bool = False


def across_outcomes(columns: Sequence[Column], likeness: Callable[[Column], Hashable]) -> list[list[Column]]:
    """The columns in sets that differ only in their outcomes.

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
    """One list, unless a model is listed twice in a row, or has several first stages."""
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
