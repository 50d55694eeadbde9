"""`kind: forecast`."""

import numpy as np

from regpress.analyses.base import OfModels
from regpress.analyses.columns import (
    INFERENCE,
    Columns,
    by_model,
    check_names,
    inference,
    numbers,
    row_count,
    take,
)
from regpress.analyses.grid import as_inputs, crossed, described_input, values_at
from regpress.analyses.inputs import Inputs, contrasts_of
from regpress.analyses.marginal.about import described
from regpress.analyses.marginal.future import Future
from regpress.analyses.marginal.new_observation import error_variance
from regpress.analyses.marginal.rows import InputRows
from regpress.data.frame import Frame
from regpress.expressions.vector import Floats, number
from regpress.models.results.fit import Fit
from regpress.models.results.prediction import Predictor
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError, blame
from regpress.notices.limits import check_size
from regpress.spec.parts import Many, Word, key


class Forecast(OfModels):
    """The periods that follow a model's sample, with intervals for new observations."""

    over: Word = key(..., "The column of dates or periods to continue.")
    horizon: int = key(..., "How many periods ahead.", ge=1, le=1000)
    at: dict[Word, Many[Word]] = key(
        {}, "Future values of other columns: one value, a list of scenarios, or c(...) with a value for each period."
    )

    def rows(self, inputs: Inputs) -> Frame:
        named = self.chosen.fits(inputs)
        fits = [fit for _, fit in named]
        parts = []
        for (heading, fit), data in zip(named, self.chosen.model_data(inputs)):
            with blame(None, f"for {fit.name}, " if len(fits) > 1 else ""):
                parts.append((heading, self._columns(fit, data, fits, inputs)))
            scenarios, _ = self.future_values(data, [fit, *fits], inputs)
        return described(
            by_model(parts), named, varied=[self.over, *scenarios], scale="response", interval="prediction"
        )

    def future_values(self, data: ModelData, fits: list[Fit], inputs: Inputs) -> tuple[Columns, Columns]:
        """Return the columns under `at`: those with a value for each scenario, and those with one for each period.

        They may read the sample, as last(price) does.
        """
        scope = inputs.frame(str(data.model.data)).take(data.rows).scope(inputs.params)
        scenarios = {}
        paths = {}
        for name, words in self.at.items():
            values = values_at(name, words, described_input(name, fits), scope)
            # A value that is written twice shows that a path was meant. Two expressions may happen to be equal.
            if len(values) == len(words) == len(set(words)):
                scenarios[str(name)] = values
            elif len(words) == 1 and len(values) == self.horizon:
                paths[str(name)] = values
            else:
                raise Fault(
                    "forecast_values",
                    "{name} has {count:,} future values; for a path, write one expression with a value for each of the "
                    "{horizon:,} periods, as `{name}: 'c(0, 0, 1)'`, and for scenarios a list of different values, as "
                    "`{name}: [0, 1]`",
                    name=name,
                    count=len(values),
                    horizon=self.horizon,
                    at=name,
                )
        return scenarios, paths

    def _columns(self, fit: Fit, data: ModelData, fits: list[Fit], inputs: Inputs) -> Columns:
        check_names([self.over, *self.at], ("model", *INFERENCE))
        variance = error_variance(fit)
        if fit.effects:
            raise Fault(
                "forecast_with_effects",
                "a forecast needs each of its fixed effects, and {fit} absorbs them; write them as factor(...) terms",
                fit=fit.name,
            )
        held, paths = self.future_values(data, [fit, *fits], inputs)
        scenarios = crossed(held)
        count = row_count(scenarios)
        check_size(count * self.horizon, self.horizon + len(fit.terms), "the forecast")
        given = as_inputs(scenarios, fit.design)
        future = Future(fit.design, data, inputs, self.over, self.horizon, given, as_inputs(paths, fit.design))
        values, gradients, shocks = _paths(fit, future, given, count)
        if not np.isfinite(values).all():
            raise InsufficientDataError(
                "undefined_forecast",
                "the model has no value in some of these periods, as when a lag is missing; check the last rows",
            )
        contrasts = contrasts_of(fit, inputs)
        std_errors = np.sqrt(contrasts.variances(gradients) + variance * shocks)
        results = inference(values, std_errors, contrasts.df(gradients), fit.confidence)
        scenario, step = np.indices((count, self.horizon)).reshape(2, -1)
        return {self.over: future.times.take(step)} | take(scenarios, scenario) | take(paths, step) | numbers(results)


def _paths(fit: Fit, future: Future, given: Columns, scenarios: int) -> tuple[Floats, Floats, Floats]:
    """By scenario and then period: the forecast, its gradient, and its squared responses to future errors, summed.

    A lag of the outcome takes an earlier period's forecast, and so passes on that period's uncertainty.
    """
    predictor = Predictor(fit, "response")
    horizon = len(future.times)
    values = np.zeros((scenarios, horizon))
    gradients = np.zeros((scenarios, horizon, len(predictor.values)))
    responses = np.tile(np.eye(horizon), (scenarios, 1, 1))
    for step in range(horizon):
        fed_back = {name: step - lag for name, lag in future.outcome_lags.items() if lag <= step}
        inputs = take(future.inputs, slice(step, step + 1)) | given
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
