"""`kind: forecast`."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from regpress.analyses.base import OfModels
from regpress.analyses.columns import (
    INFERENCE,
    Columns,
    by_model,
    check_names,
    inference,
    numbers,
    stack,
    take,
)
from regpress.analyses.grid import described_input, match_name, values_at
from regpress.analyses.inputs import Inputs, contrasts_of
from regpress.analyses.marginal.future import Future
from regpress.analyses.marginal.new_observation import error_variance
from regpress.analyses.marginal.provenance import described
from regpress.analyses.marginal.rows import InputRows
from regpress.data.frame import Frame
from regpress.expressions.vector import Floats, Vector, factor, number
from regpress.models.formula.design import Input
from regpress.models.results.fit import Fit
from regpress.models.results.prediction import Predictor
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError, blame
from regpress.notices.limits import check_size
from regpress.spec.parts import Many, Word, key

# The column that numbers the scenarios, where the values under `at` do not tell them apart.
_SCENARIO = "scenario"


class Forecast(OfModels):
    """The periods that follow a model's sample, with intervals for new observations."""

    over: Word = key(..., "The column of dates or periods to continue.")
    horizon: int = key(..., "How many periods ahead.", ge=1, le=1000)
    at: dict[Word, Many[Word]] = key(
        {}, "Future values by column: one value, or c(...) with one for each period. A list gives several scenarios."
    )

    def rows(self, inputs: Inputs) -> Frame:
        named = self.chosen.fits(inputs)
        fits = [fit for _, fit in named]
        parts = []
        for (heading, fit), data in zip(named, self.chosen.model_data(inputs)):
            with blame(None, f"for {fit.name}, " if len(fits) > 1 else ""):
                parts.append((heading, self._columns(fit, data, fits, inputs)))
        frame = by_model(parts)
        held = [
            name
            for name, words in self.at.items()
            if all(len(words) == len(columns[name].used_levels()) for _, columns in parts)
        ]
        varied = [self.over, *([_SCENARIO] if _SCENARIO in frame.columns else held)]
        return described(frame, named, varied=varied, scale="response", interval="prediction")

    def scenarios(self, future: Future, fits: list[Fit], inputs: Inputs) -> list[Columns]:
        """Return each combination of the entries under `at`, with a value of each column for each period."""
        choices = {str(name): self._choices(name, words, future, fits, inputs) for name, words in self.at.items()}
        count = math.prod(map(len, choices.values()))
        check_size(count * self.horizon, self.horizon + len(future.design.terms), "the forecast")
        return [dict(zip(choices, combination)) for combination in product(*choices.values())]

    def future_inputs(self, future: Future, scenarios: list[Columns]) -> Columns:
        """Return the model's inputs by scenario and then period."""
        names = {name: match_name(name, list(future.variables)) for name in self.at}
        given = [{known: scenario[name] for name, known in names.items() if known} for scenario in scenarios]
        return stack([future.inputs(values) for values in given])

    def naming_columns(self, future: Future, scenarios: list[Columns]) -> Columns:
        """Return the columns that say which period and scenario each row of the forecast is for."""
        scenario, step = np.indices((len(scenarios), self.horizon)).reshape(2, -1)
        shown = stack(scenarios) if self.at else {}
        if any(len(words) > 1 and len(shown[name].used_levels()) != len(words) for name, words in self.at.items()):
            shown = {_SCENARIO: factor(map(str, range(1, len(scenarios) + 1))).take(scenario)} | shown
        return {self.over: future.times.take(step)} | shown

    def _choices(
        self, name: Word, words: Sequence[Word], future: Future, fits: list[Fit], inputs: Inputs
    ) -> list[Vector]:
        """Return a column's path under each of its entries. They may read the sample, as last(price) does."""
        data = future.data
        if (known := match_name(name, list(future.variables))) and known not in future.design.inputs:
            column = data.column(future.variables[known])
            described = Input(column, column, column.is_categorical)
        else:
            described = future.design.inputs[known] if known else described_input(name, fits)
        scope = future.frame.take(data.rows).scope(inputs.params)
        paths = [values_at(name, [word], described, scope) for word in words]
        # An entry that is written twice shows that a path was meant. Two expressions may happen to be equal.
        if len(set(words)) < len(words) or any(len(path) not in (1, self.horizon) for path in paths):
            raise Fault(
                "forecast_values",
                "cannot read the future values of {name}; for a path, write one expression with a value for each of "
                "the {horizon:,} periods, as `{name}: 'c(0, 0, 1)'`, and for scenarios a list of different entries, as "
                "`{name}: [0, 1]`",
                name=name,
                horizon=self.horizon,
                at=name,
            )
        return [path.take(np.arange(self.horizon) % len(path)) for path in paths]

    def _columns(self, fit: Fit, data: ModelData, fits: list[Fit], inputs: Inputs) -> Columns:
        check_names([self.over, *self.at], ("model", _SCENARIO, *INFERENCE))
        variance = error_variance(fit)
        if fit.effects:
            raise Fault(
                "forecast_with_effects",
                "a forecast needs each of its fixed effects, and {fit} absorbs them; write them as factor(...) terms",
                fit=fit.name,
            )
        future = Future(fit.design, data, inputs, self.over, self.horizon)
        scenarios = self.scenarios(future, fits, inputs)
        count = len(scenarios)
        values, gradients, shocks = _paths(fit, future, self.future_inputs(future, scenarios), count)
        if not np.isfinite(values).all():
            raise InsufficientDataError(
                "undefined_forecast",
                "the model has no value in some of these periods, as when a lag is missing; check the last rows",
            )
        contrasts = contrasts_of(fit, inputs)
        std_errors = np.sqrt(contrasts.variances(gradients) + variance * shocks)
        results = inference(values, std_errors, contrasts.df(gradients), fit.confidence)
        return self.naming_columns(future, scenarios) | numbers(results)


def _paths(fit: Fit, future: Future, future_inputs: Columns, scenarios: int) -> tuple[Floats, Floats, Floats]:
    """Return the forecasts, their gradients, and the sums of their squared responses to future errors.

    The rows are ordered by scenario and then period. A lag of the outcome takes an earlier period's forecast, and so
    passes on that period's uncertainty.
    """
    predictor = Predictor(fit, "response")
    horizon = len(future.times)
    values = np.zeros((scenarios, horizon))
    gradients = np.zeros((scenarios, horizon, len(predictor.values)))
    responses = np.tile(np.eye(horizon), (scenarios, 1, 1))
    for step in range(horizon):
        fed_back = {name: step - lag for name, lag in future.outcome_lags.items() if lag <= step}
        inputs = take(future_inputs, slice(step, None, horizon))
        inputs |= {name: number(values[:, earlier]) for name, earlier in fed_back.items()}
        rows = InputRows(fit.design, inputs, scenarios)
        predicted = predictor.level(predictor.values, rows.matrix({}))
        values[:, step] = predicted.value[:, 0]
        gradients[:, step] = predicted.jacobian[:, 0]
        for name, earlier in fed_back.items():
            slope = predictor.slope(predictor.values, rows.matrix({}), rows.change(name, {})).value
            gradients[:, step] += slope * gradients[:, earlier]
            responses[:, step] += slope * responses[:, earlier]
    return values.ravel(), gradients.reshape(values.size, -1), (responses**2).sum(axis=2).ravel()
