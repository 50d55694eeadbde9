"""The keys that predictions and slopes share, and the sequence that gives their rows."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

import numpy as np

from regpress.analyses.base import NamedFit, OfModels
from regpress.analyses.columns import INFERENCE, Columns, by_model, check_names, numbers, recorded_df, stack, take
from regpress.analyses.grid import as_inputs, crossed, described_input, match_name, values_at, values_over
from regpress.analyses.inputs import Inputs
from regpress.analyses.marginal.estimation import TEST_DF, Draws, Estimation
from regpress.analyses.marginal.new_data import NewData
from regpress.analyses.marginal.places import averages, points
from regpress.analyses.marginal.provenance import described
from regpress.analyses.marginal.simulation import check_work
from regpress.analyses.marginal.targets import Estimand, MarginalTarget
from regpress.analyses.mutated import check_no_derived_input
from regpress.data.frame import Frame
from regpress.expressions.scope import Scope
from regpress.expressions.vector import factor
from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import DataName, Many, Word, key

# Results are computed in parts whose draws or derivatives take about this many numbers.
_CELLS_AT_ONCE = 4_000_000
_MIN_DRAWS = 100


class Marginal(OfModels):
    over: Many[Word] = key((), "Vary this column across its range in each fit's sample, or through its levels.")
    at: dict[Word, Many[Word]] = key(
        {}, "Values by column; all combinations are taken. Others stay at their mean or mode."
    )
    points: int = key(200, "How many points `over` takes.", ge=2, le=10_000)
    new_data: DataName | None = key(None, "A dataset whose rows give the values, in place of means and modes.")
    average: bool = key(False, "Average over the rows of the sample, or of `new_data`, rather than fixing the others.")
    scale: Literal["response", "link"] = key(
        "response", "For a `family`: the outcome's scale, or the linear predictor's."
    )
    intervals: Literal["delta", "simulation"] = key(
        "delta", "The delta method, or draws from the sampling distribution."
    )
    draws: int = key(2000, "Draws for simulated intervals.", ge=_MIN_DRAWS, le=100_000)
    seed: int = key(1, "The seed for simulated intervals.")

    def check(self) -> None:
        super().check()
        for name in ("draws", "seed"):
            self.check_effect(name, self.intervals == "simulation", "goes with `intervals: simulation`")
        if both := [name for name in self.over if match_name(name, list(self.at))]:
            raise Fault("over_and_at", "{name} is under both `over` and `at`; keep one", name=both[0], at=both[0])

    @property
    def is_averaged(self) -> bool:
        return self.average or not (self.over or self.at or self.new_data)

    def estimands(self, estimation: Estimation, fits: Sequence[Fit]) -> list[Estimand]:
        """Return the quantities to estimate from the fit of `estimation`, which is one of `fits`."""
        raise NotImplementedError

    def finished(self, columns: Columns, estimation: Estimation) -> Columns:
        """Return one fit's rows, after reporting those whose estimate is missing because a term was dropped."""
        raise NotImplementedError

    def rows(self, inputs: Inputs) -> Frame:
        named = self.chosen.fits(inputs)
        fits = [fit for _, fit in named]
        has_range = not all(described_input(name, fits).is_discrete for name in self.over)
        self.check_effect("points", has_range, "divides the range of a numeric column under `over`")
        new_data = NewData(self.new_data, inputs.frame(self.new_data), inputs.params) if self.new_data else None
        parts = [(heading, self._columns(fit, fits, new_data, inputs)) for heading, fit in named]
        varied: list[str] = [*self.over, *self.at]
        if new_data and not self.average:
            varied += new_data.inputs_of(fits[0].design)
        df = stack([{"df": columns.pop(TEST_DF)} for _, columns in parts])["df"].values
        frame = self.described(by_model(parts), named, list(dict.fromkeys(varied)))
        return frame.with_provenance(symbols=["t"], test_df=recorded_df(df))

    def described(self, frame: Frame, fits: list[NamedFit], varied: list[str]) -> Frame:
        return described(frame, fits, varied=varied, scale=self.scale, interval="confidence")

    def estimation(self, fit: Fit, inputs: Inputs) -> Estimation:
        draws = None
        if self.intervals == "simulation":
            draws = Draws(_MIN_DRAWS if inputs.is_check_only else self.draws, self.seed)
        return Estimation(fit, self.scale, inputs, draws)

    def _grid(self, fits: Sequence[Fit], inputs: Inputs) -> Columns:
        """Return the grid of `at` and `over`. A column's range or levels come from the first fit that has it."""
        scope = Scope(params=inputs.params)
        values = {name: values_at(name, words, described_input(name, fits), scope) for name, words in self.at.items()}
        return crossed(values | {name: values_over(described_input(name, fits), self.points) for name in self.over})

    def _columns(self, fit: Fit, fits: list[Fit], new_data: NewData | None, inputs: Inputs) -> Columns:
        estimation = self.estimation(fit, inputs)
        with blame(None, f"for {fit.name}, " if len(fits) > 1 else ""):
            at_once = max(_CELLS_AT_ONCE // estimation.cells_per_row, 1)
            grid = self._grid([fit, *fits], inputs)
            estimands = self.estimands(estimation, fits)
            given = [*as_inputs(grid, fit.design)]
            of_slopes = [name for estimand in estimands for name in filter(None, (estimand.along, *estimand.level))]
            given += [name for estimand in estimands if not estimand.term for name in estimand.baseline or ()]
            check_no_derived_input(given, given, fit, inputs)
            check_no_derived_input(of_slopes, (), fit, inputs)
            if self.is_averaged:
                places = averages(estimation, grid, new_data)
                check_work(len(places) * len(estimands) * places[0].rows.count)
                groups = _in_groups(
                    [MarginalTarget(estimand, place) for place in places for estimand in estimands], at_once
                )
            else:
                groups = (
                    [MarginalTarget(estimand, place)]
                    for estimand in estimands
                    for place in points(estimation, grid, new_data, at_once)
                )
            columns = stack([self._results(estimation, group, list(grid)) for group in groups])
            return self.finished(columns, estimation)

    def _results(self, estimation: Estimation, targets: list[MarginalTarget], varied: list[str]) -> Columns:
        names = stack([_names_of(target, estimation.predictor.outcomes) for target in targets])
        return names | numbers(estimation.results(targets, varied))


def _in_groups(targets: list[MarginalTarget], size: int) -> Iterator[list[MarginalTarget]]:
    remaining = iter(targets)
    while group := list(islice(remaining, size)):
        yield group


def _names_of(target: MarginalTarget, outcomes: tuple[str, ...]) -> Columns:
    """Return the columns that identify each of a target's results."""
    estimand, place = target
    row, outcome = np.indices((place.size, max(len(outcomes), 1))).reshape(2, -1)
    before = {}
    if estimand.term:
        before["term"] = factor([estimand.term])
    if estimand.contrast:
        before["contrast"] = factor([estimand.contrast])
    after = {"outcome": factor(outcomes).take(outcome)} if outcomes else {}
    check_names(place.shown, ("model", *before, *after, *INFERENCE))
    return take(before, np.zeros_like(row)) | take(place.shown, row) | after
