"""The estimators of fits that are made from rows of estimates, and what such a fit keeps of the model behind it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from regpress.analyses.columns import INFERENCE
from regpress.data.frame import Frame
from regpress.models.formula.design import Design
from regpress.models.results.fit import Coefficient, Errors, Fit
from regpress.models.results.parameter import Parameter
from regpress.models.results.statistics import Statistic
from regpress.models.results.supplied import Supplied
from regpress.models.results.terms import Labels
from regpress.text.inline import Text

# The statistics that describe a model's sample, and so also hold for what is computed from the model.
_OF_THE_SAMPLE = ("nobs", "events", "groups", "outcome_mean")


class RowEstimates(Supplied):
    """The estimator of rows that were made by an unknown method."""

    name = "rows"
    is_model = False
    # The fit that the rows were computed from, or None if that is unknown.
    source: Any = None
    # False if no estimate is on the scale of a coefficient, so that `exponentiate` must leave them alone.
    has_coefficients: bool = True

    @property
    def written(self) -> str:
        return "rows of estimates"

    @property
    def ratios(self) -> str:  # type: ignore[override]
        return Supplied.ratios if self.has_coefficients else ""

    def is_coefficient(self, term: str) -> bool:
        """Return whether this term's estimate is on the scale of the source's coefficients."""
        return self.has_coefficients

    def heading(self, fit: Fit) -> Text:
        return self.source.estimator.heading(self.source) if self.source else Text()

    def parameter_label(self, fit: Fit, parameter: Parameter, labels: Labels) -> Text:
        if self.source is None:
            return super().parameter_label(fit, parameter, labels)
        return self.source.estimator.parameter_label(self.source, parameter, labels)

    def lists_effects(self, fit: Fit) -> bool:
        return self.source is not None and self.source.estimator.lists_effects(self.source)

    def default_statistics(self, fit: Fit) -> tuple[str, ...]:
        return ("nobs",) if self.source else super().default_statistics(fit)

    def statistic(self, name: str) -> Statistic:
        return self.source.estimator.statistic(name) if self.source else super().statistic(name)


class ModelEstimates(RowEstimates):
    """The estimator of rows that hold a model's own estimates, perhaps with other standard errors."""

    @property
    def ratios(self) -> str:  # type: ignore[override]
        return self.source.estimator.ratios if self.has_coefficients else ""

    @property
    def is_least_squares(self) -> bool:  # type: ignore[override]
        return self.source.estimator.is_least_squares

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return self.source.estimator.describe(self.source, labels)

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        return self.source.estimator.facts(self.source, labels)

    def ratios_key(self, fit: Fit) -> str:
        return self.source.estimator.ratios_key(self.source) if self.has_coefficients else ""

    def measure(self, fit: Fit, *, is_exponentiated: bool) -> Text:
        if not self.has_coefficients:
            return super().measure(fit, is_exponentiated=False)
        return self.source.estimator.measure(self.source, is_exponentiated=is_exponentiated)


def model_behind(fit: Fit) -> Fit | None:
    """Return a model's fit itself, or the fit that rows were computed from, or None if that is unknown."""
    return fit.estimator.source if isinstance(fit.estimator, RowEstimates) else fit


def errors_without_resampling(source: Fit) -> Errors:
    """Return the errors of functions of a fit's coefficients, whose tests use its covariance and not its draws."""
    errors = source.errors
    if not errors.draws:
        return errors
    return replace(errors, kind="cluster" if errors.clusters else "HC1", draws=None, wording=None)


def coefficients_in(rows: Frame, parameters: Sequence[Parameter], df: Sequence[float | None]) -> list[Coefficient]:
    """Return a coefficient for each of an analysis's rows, which have the columns of `INFERENCE`."""
    numbers = zip(*(rows[column].tolist() for column in INFERENCE))
    return [
        Coefficient(term.name, df=degrees, equation=equation, role=role, **dict(zip(INFERENCE, row)))
        for (term, equation, role), degrees, row in zip(parameters, df, numbers)
    ]


def derived_fit(
    estimator: RowEstimates, parameters: Sequence[Parameter], coefficients: Sequence[Coefficient], errors: Errors
) -> Fit:
    """Return a fit with these coefficients, and with the outcome, sample and effects of the estimator's source."""
    source: Fit = estimator.source
    kept = (*_OF_THE_SAMPLE, "clusters") if errors.clusters else _OF_THE_SAMPLE
    terms = tuple(dict.fromkeys(parameter.term for parameter in parameters))
    return replace(
        source,
        coefficients=tuple(coefficients),
        design=Design(terms, source.design.levels, inputs=source.design.inputs),
        errors=errors,
        statistics={name: value for name, value in source.statistics.items() if name.startswith(kept)},
        estimator=estimator,
        vcov=None,
        vcov_root=None,
        details={},
        first_stages=(),
    )
