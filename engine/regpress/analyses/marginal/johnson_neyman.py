"""`kind: johnson_neyman`: the values of a moderator at which a slope becomes significant (Johnson and Neyman 1936)."""

from typing import NamedTuple

import numpy as np

from regpress.analyses.base import OfModels
from regpress.analyses.columns import Columns, by_model, check_names, each_row, numbers, stack
from regpress.analyses.grid import as_inputs, crossed, described_input, input_named, match_name, values_at
from regpress.analyses.inputs import Inputs, contrasts_of, sample_of
from regpress.analyses.marginal.estimability import Estimability
from regpress.analyses.marginal.rows import InputRows
from regpress.analyses.marginal.slopes import estimands_of
from regpress.analyses.marginal.targets import Estimand, EstimandRows, Evaluator, MarginalTarget
from regpress.analyses.mutated import check_no_derived_input
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Floats, factor
from regpress.models.contrasts import Contrasts
from regpress.models.results.fit import Fit
from regpress.models.results.inference import critical_value
from regpress.models.results.prediction import Predictor
from regpress.notices.faults import Fault
from regpress.spec.parts import Many, Word, key

_RESULTS = ("bound_low", "bound_high", "significant", "observed_low", "observed_high")
# The slope is computed at this many points of the moderator's range, to tell whether it is a straight line.
_POINTS = 21
_MAX_STEPS = 100


class _Line(NamedTuple):
    """A slope as `start + rate * u`, where u goes from 0 to 1 across the moderator's range.

    Each array holds the value, and then its derivatives in the parameters.
    """

    start: Floats
    rate: Floats


class JohnsonNeyman(OfModels):
    """The values of a moderator between or beyond which a slope differs from zero."""

    of: Word = key(..., "The column whose slope is tested. A factor has a row for each contrast with its first level.")
    moderator: Word = key(..., "The numeric column that it interacts with.")
    at: dict[Word, Many[Word]] = key({}, "Values of other columns that the slope depends on; else their mean or mode.")

    def check(self) -> None:
        super().check()
        check_names(self.at, ("model", "term", "contrast", *_RESULTS))
        if match_name(self.moderator, list(self.at)):
            raise Fault("moderator_under_at", "the moderator takes every value; remove it from `at`", at=self.moderator)

    def rows(self, inputs: Inputs) -> Frame:
        parts = [(heading, self._columns(fit, inputs)) for heading, fit in self.chosen.fits(inputs)]
        return by_model(parts, Provenance(notes=["analyses.johnson_neyman"]))

    def _columns(self, fit: Fit, inputs: Inputs) -> Columns:
        described_input(self.of, [fit])
        moderator = described_input(self.moderator, [fit])
        if moderator.is_discrete or moderator.span.kind != "number":
            raise self._needs_slopes("{moderator} is not a continuous number in {fit}", fit)
        scope = Scope(params=inputs.params)
        grid = crossed(
            {name: values_at(name, words, described_input(name, [fit]), scope) for name, words in self.at.items()}
        )
        varied = [input_named(fit.design, name) or name for name in (self.of, self.moderator, *self.at)]
        check_no_derived_input(varied, (), fit, inputs)
        contrasts = contrasts_of(fit, inputs)
        low, high = moderator.span.values
        rows = []
        for estimand in estimands_of(self.of, fit):
            names = {"term": factor([estimand.term])}
            names |= {"contrast": factor([estimand.contrast])} if estimand.contrast else {}
            for cell in each_row(grid):
                bounds, region = _bounds(self._line(fit, estimand, cell, inputs), contrasts)
                results = numbers(dict(zip(_RESULTS, low + (high - low) * bounds))) | {"significant": factor([region])}
                rows.append(names | cell | results | numbers({"observed_low": low, "observed_high": high}))
        return stack(rows)

    def _line(self, fit: Fit, estimand: Estimand, cell: Columns, inputs: Inputs) -> _Line:
        design = fit.design
        span = described_input(self.moderator, [fit]).span
        points = {self.moderator: span.with_values(np.linspace(span.values[0], span.values[1], _POINTS))}
        typical = {name: summary.typical for name, summary in design.inputs.items()}
        rows = InputRows(design, typical | as_inputs(cell | points, design), _POINTS)
        predictor = Predictor(fit, "link")
        if predictor.outcomes:
            raise self._needs_slopes("{fit} has a slope of {of} in each of several equations", fit)
        predicted = Evaluator(predictor).predicted(MarginalTarget(estimand, EstimandRows(rows, {}, None, {})))
        gradients = predicted.jacobian[:, 0]
        slopes = np.column_stack([predicted.value, gradients])
        line = _Line(slopes[0], slopes[-1] - slopes[0])
        on_line = line.start + np.linspace(0, 1, _POINTS)[:, None] * line.rate
        if not (np.abs(slopes - on_line) <= 1e-7 * np.abs(slopes).max(axis=0)).all():
            raise self._needs_slopes("in {fit}, the slope of {of} is not a straight line in {moderator}", fit)
        estimability = Estimability(fit, lambda: sample_of(fit, inputs))
        is_collinear = estimability.is_inestimable(gradients, as_inputs({self.of: span}, design)).any()
        if is_collinear or not line.rate[1:].any():
            raise Fault(
                "no_moderation",
                "{fit} has no estimate of how the slope of {of} changes with {moderator}; put {of} * {moderator} in "
                "its formula, and nothing that is collinear with those terms",
                fit=fit.name,
                of=self.of,
                moderator=self.moderator,
            )
        return line

    def _needs_slopes(self, reason: str, fit: Fit) -> Fault:
        wording = reason + ", so there are no bounds; use `kind: slopes` with `of: {of}` and `over: {moderator}`"
        return Fault("no_johnson_neyman_bounds", wording, fit=fit.name, of=self.of, moderator=self.moderator)


def _bounds(line: _Line, contrasts: Contrasts) -> tuple[Floats, str]:
    """Return the two values of u at which the slope is just significant, and where it is significant."""
    values, gradients = np.array(line)[:, 0], np.array(line)[:, 1:]
    df = contrasts.df(gradients)[[1, 1]]
    if not (contrasts.variances(gradients) > 0).all() or np.isnan(df).any():
        raise Fault(
            "slope_without_test",
            "{fit} has no test of this slope, so there are no bounds; fit it in this spec, or choose another `se`",
            fit=contrasts.fit.name,
        )
    root = gradients @ contrasts.root
    products = np.outer(values, values)[..., None]
    covariance = (root @ root.T)[..., None]

    def quadratics(df: Floats) -> Floats:
        """Return, for each bound, the matrix of the quadratic form in (1, u) that is positive where |t| is large."""
        return products - critical_value(df, contrasts.fit.confidence) ** 2 * covariance

    region = "outside" if quadratics(df)[1, 1, 0] > 0 else "inside"
    # Satterthwaite's degrees of freedom differ along the line, so each bound is found again with its own.
    for _ in range(_MAX_STEPS):
        (constant, linear), (_, square) = quadratics(df)
        discriminant = linear**2 - square * constant
        if (discriminant < 0).any():
            return np.full(2, np.nan), "nowhere"
        bounds = (np.array([-1, 1]) * np.sqrt(discriminant) - linear) / square
        last, df = df, contrasts.df(gradients[0] + bounds[:, None] * gradients[1])
        if np.allclose(df, last, rtol=1e-10):
            break
    return np.sort(bounds), region
