"""Computes the estimates, standard errors and intervals of predictions and slopes from one fit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from regpress.analyses.columns import inference
from regpress.analyses.grid import input_named
from regpress.analyses.inputs import Inputs, contrasts_of, sample_of
from regpress.analyses.marginal.estimability import Estimability
from regpress.analyses.marginal.ranges import ValueRange
from regpress.analyses.marginal.simulation import normal_draws, simulated, simulated_test, summarized
from regpress.analyses.marginal.targets import EstimandRows, Evaluator, MarginalTarget
from regpress.expressions.vector import Floats, Mask
from regpress.models.contrasts import Contrasts
from regpress.models.effect_predictions import average_variance
from regpress.models.links import IDENTITY
from regpress.models.pooled import IMPUTATION
from regpress.models.results.fit import Fit
from regpress.models.results.inference import infer
from regpress.models.results.prediction import Predicted, Predictor
from regpress.models.results.response import RELATIVE_QUANTITIES
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed

# The standard error of a new row that has absorbed effects takes a pass over the sample. This limits the number of new
# rows times the sample's rows.
MAX_EFFECT_ROWS = 200_000_000
# The results hold each row's degrees of freedom under this name, which no column of a dataset has.
TEST_DF = "(df)"


class Draws(NamedTuple):
    size: int
    seed: int


class _Delta(NamedTuple):
    """The results of the delta method. Each array has a row for each result."""

    values: Floats
    gradients: Floats
    # The first comes from the parameters alone. The second adds the uncertainty of the rows' absorbed effects.
    parameter_variances: Floats
    variances: Floats


@dataclass(frozen=True, eq=False)
class Estimation:
    fit: Fit
    scale: Literal["response", "link"]
    inputs: Inputs
    # None for intervals by the delta method.
    draws: Draws | None = None
    # What a new observation adds to each variance.
    error_variance: float = 0.0
    # The dropped terms that made some results inestimable, by the term of the estimand.
    _dropped_by_term: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor(self.fit, self.scale)

    @cached_property
    def sample(self) -> ModelData:
        (data,) = self.inputs.model_data(self.fit.name)
        return data

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.predictor)

    @cached_property
    def _estimability(self) -> Estimability:
        return Estimability(self.fit, lambda: sample_of(self.fit, self.inputs))

    @cached_property
    def _contrasts(self) -> Contrasts:
        return contrasts_of(self.fit, self.inputs)

    @property
    def cells_per_row(self) -> int:
        """The number of values held in memory for each row at which results are computed."""
        return self._evaluator.outcomes * max(len(self.predictor.values), self.draws.size if self.draws else 0)

    @property
    def _is_linear(self) -> bool:
        return self.scale == "link" or self.fit.estimator.is_linear

    def results(self, targets: Sequence[MarginalTarget], varied: Sequence[str]) -> dict[str, Floats]:
        """Return the estimates, errors, tests and intervals of the targets.

        The targets must be all predictions or all slopes, and either all averages or none.
        """
        delta = self._delta(targets)
        is_complete = np.concatenate([self._is_complete(target.place) for target in targets])
        if not np.isfinite(delta.values[is_complete]).all():
            raise Fault(
                "undefined_prediction",
                "the model has no value or slope at some of these values, such as the log of 0; choose others",
            )
        is_prediction = targets[0].estimand.is_prediction
        within = ValueRange(*self.predictor.bounds) if is_prediction else ValueRange()
        is_ratio = is_prediction and self.predictor.quantity in RELATIVE_QUANTITIES
        null = 1.0 if is_ratio else 0.0 if within.low < 0 < within.high else np.nan
        std_errors = np.sqrt(delta.variances + self.error_variance)
        df = self._contrasts.df(delta.gradients)
        # A result that is exact, as at the point of `relative_to`, has no degrees of freedom but is its own interval.
        df[std_errors == 0] = np.inf
        columns = inference(delta.values, std_errors, df, self.fit.confidence, null)
        if IMPUTATION in self.fit.details:
            columns["df"] = df
        if is_ratio:
            of_logarithm = infer(np.log(delta.values), std_errors / delta.values, df, self.fit.confidence)
            columns |= {"statistic": of_logarithm.statistic, "p_value": of_logarithm.p_value}
        if self.draws:
            drawn = self._drawn(targets, delta, within, self.draws)
            columns |= summarized(drawn, self.fit.confidence)
            if is_ratio:
                columns |= simulated_test(np.log(delta.values), np.log(drawn))
            else:
                columns |= simulated_test(delta.values - null, drawn - null)
        elif within != ValueRange():
            columns |= self._bounded_intervals(targets, columns, within)
        is_defined = is_complete & ~self._is_inestimable(targets, delta.gradients, varied)
        if np.isnan(delta.parameter_variances[is_defined]).any():
            self.inputs.warn(
                Notice(
                    "results_without_errors",
                    "some results of {fit} have no standard error, because its covariance lacks one that they need; "
                    "if it was read from `results`, fit it again, and otherwise choose another `se`",
                    fit=self.fit.name,
                )
            )
        # A simulated p-value is not that of a t distribution.
        columns[TEST_DF] = np.full(len(df), np.nan) if self.draws else df
        return {name: np.where(is_defined, values, np.nan) for name, values in columns.items()}

    def _is_complete(self, place: EstimandRows) -> Mask:
        rows = place.rows.is_complete if place.weights is None else np.ones(1, dtype=bool)
        return np.repeat(rows, self._evaluator.outcomes)

    def _delta(self, targets: Sequence[MarginalTarget]) -> _Delta:
        parts = []
        for target in targets:
            predicted = self._evaluator.predicted(target)
            gradients = predicted.jacobian.reshape(predicted.value.size, -1)
            variances = self._contrasts.variances(gradients)
            exact = self._variances_with_effects(target.place, predicted)
            parts.append((predicted.value.ravel(), gradients, variances, variances if exact is None else exact))
        return _Delta(*map(np.concatenate, zip(*parts)))

    def _variances_with_effects(self, place: EstimandRows, predicted: Predicted) -> Floats | None:
        """Return the variances that dummies would give, or None if no result depends on a row's effects."""
        if place.in_sample is None or not predicted.by_offset.any():
            return None
        gradients = predicted.jacobian[:, 0]
        if place.weights is not None:
            return np.array(
                [average_variance(self.sample, self.fit, gradients[0], place.in_sample(predicted.by_offset))]
            )
        variances = np.full(place.size, np.nan)
        if place.size * len(self.sample.y) > MAX_EFFECT_ROWS:
            self.inputs.warn(
                Notice(
                    "no_errors_for_new_rows",
                    "these predictions have no standard errors, which with absorbed effects take a pass over the "
                    "sample for each new row; to have them, predict for at most {most:,} rows",
                    most=MAX_EFFECT_ROWS // len(self.sample.y),
                )
            )
            return variances
        for row in np.flatnonzero(place.rows.is_complete).tolist():
            shares = place.in_sample(np.eye(1, place.size, row)[0] * predicted.by_offset[row])
            variances[row] = average_variance(self.sample, self.fit, gradients[row], shares)
        return variances

    def _bounded_intervals(
        self, targets: Sequence[MarginalTarget], symmetric: dict[str, Floats], within: ValueRange
    ) -> dict[str, Floats]:
        """Return intervals that stay within the bounds.

        A single prediction's is computed on the link scale, and any other on a logit or log scale.
        """
        link = self.predictor.link
        ends = ("conf_low", "conf_high")
        if link is None or targets[0].place.weights is not None:
            estimates = symmetric["estimate"]
            return {end: within.moved(estimates, symmetric[end] - estimates) for end in ends}
        on_link_scale = replace(self, scale="link").results(targets, varied=())
        return {end: link.mean(on_link_scale[end]) for end in ends}

    def _drawn(self, targets: Sequence[MarginalTarget], delta: _Delta, within: ValueRange, draws: Draws) -> Floats:
        """Return the results at each random draw of the parameters."""
        estimates = self.predictor.values
        parameters = normal_draws(estimates, self._contrasts.root, *draws)
        drawn: Floats
        if self._is_linear and targets[0].estimand.link is IDENTITY:
            drawn = delta.values + (parameters - estimates) @ delta.gradients.T
        else:
            drawn = simulated(self._evaluator, targets, parameters)
        # Absorbed effects are drawn only as their average. The spread is then stretched to what dummies would give.
        stretched = np.flatnonzero(delta.variances != delta.parameter_variances)
        ratios = np.sqrt(delta.variances[stretched] / delta.parameter_variances[stretched])
        steps = (ratios - 1) * (drawn[:, stretched] - delta.values[stretched])
        drawn[:, stretched] = within.moved(drawn[:, stretched], steps)
        drawn[:, np.isnan(delta.variances)] = np.nan
        return drawn

    def _is_inestimable(self, targets: Sequence[MarginalTarget], gradients: Floats, varied: Sequence[str]) -> Mask:
        """Return which results depend on a dropped term of a slope's variable or of a varied column."""
        design = self.fit.design
        masks = []
        for target, target_gradients in zip(targets, np.split(gradients, len(targets))):
            estimand = target.estimand
            if estimand.term:
                names = [estimand.along] if estimand.along else list(estimand.level)
            else:
                names = [name for wanted in varied if (name := input_named(design, wanted))]
                names += estimand.baseline or ()
            masks.append(self._estimability.is_inestimable(target_gradients, names))
            if masks[-1].any():
                dropped = self._estimability.dropped_terms(names)
                self._dropped_by_term[estimand.term] = [self.fit.coefficients[index].name for index in dropped]
        return np.concatenate(masks)

    def report_inestimable(self, term: str, *, has_estimates: bool) -> None:
        """Warn if some of an estimand's results are not estimable, or raise a fault if none is."""
        if term not in self._dropped_by_term:
            return
        arguments: dict[str, Any] = {
            "what": f"the slopes of {term}" if term else "the predictions",
            "dropped": listed(self._dropped_by_term[term]),
            "fit": self.fit.name,
            "others": "its fixed effects or other terms" if self.fit.effects else "its other terms",
        }
        if not has_estimates:
            raise Fault(
                "not_estimable",
                "{what} depend on {dropped}, which {fit} cannot tell from {others}; choose another variable, or take "
                "what it is collinear with out of the formula",
                **arguments,
            )
        self.inputs.warn(
            Notice(
                "partly_estimable",
                "some of {what} are missing: they depend on {dropped}, which {fit} cannot tell from {others}; "
                "merge the levels that have no rows, or leave those values out",
                **arguments,
            )
        )
