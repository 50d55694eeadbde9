"""A fitted model: small, frozen, and the same whether it was just fitted, cached or saved."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.formula.design import Design, Term
from regpress.models.links import IDENTITY
from regpress.models.registry import COVARIANCES, DEFAULT_FAMILY, CovarianceEntry
from regpress.models.results.equations import EquationNotation, ModelEquation
from regpress.models.results.inference import ContrastDf
from regpress.models.results.parameter import Parameter, Role, parameter_name
from regpress.models.results.response import InverseLink, Response
from regpress.models.results.statistics import STATISTICS, Statistic
from regpress.models.results.terms import Labels, _has_parts, term_key
from regpress.models.rows.selection import Sample
from regpress.models.traits import EstimatorTraits
from regpress.notices.faults import Fault, unknown
from regpress.notices.phrases import listed, quoted
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

F = TypeVar("F", bound="Fit")


class Coefficient(NamedTuple):
    """A parameter with its estimate and test. A number that is undefined is None."""

    term: str
    estimate: float | None = None
    std_error: float | None = None
    statistic: float | None = None
    # None for the normal distribution.
    df: float | None = None
    p_value: float | None = None
    conf_low: float | None = None
    conf_high: float | None = None
    equation: str = ""
    role: Role = "coefficient"

    @property
    def name(self) -> str:
        return parameter_name(self.term, self.equation)


COEFFICIENT_NUMBERS = ("estimate", "std_error", "statistic", "df", "p_value", "conf_low", "conf_high")


def coefficient_of(parameter: Parameter, numbers: Sequence[float]) -> Coefficient:
    """Return a parameter's row.

    `numbers` are in the order of `COEFFICIENT_NUMBERS`, with NaN for one that is undefined.
    """
    row = Coefficient._make([parameter.term.name, *map(defined, numbers), parameter.equation, parameter.role])
    # That a threshold, a scale or a variance is zero is not a hypothesis that a t test could weigh.
    return row if row.role == "coefficient" else row._replace(p_value=None)


class DeferredPhrase(NamedTuple):
    """A key of the catalogue with its arguments.

    A fit stores this in place of text, so that it suits every language.
    """

    key: str
    # These are inserted as they are, except that a whole number gets its thousands marked.
    values: dict[str, str | int]
    # Variables, which are shown by their labels.
    columns: dict[str, str]


@dataclass(frozen=True)
class Errors:
    """Which standard errors a fit has."""

    kind: str = "iid"
    # How many clusters each variable has.
    clusters: dict[str, int] = field(default_factory=dict)
    lags: int | None = None
    draws: int | None = None
    # Degrees of freedom for joint tests and derived quantities; None for the normal distribution.
    df: float | None = None
    # The most restrictions that one test can have.
    rank: float | None = None
    wording: DeferredPhrase | None = None
    # Whether negative eigenvalues of the covariance were set to zero.
    is_repaired: bool = False

    @property
    def covariance(self) -> CovarianceEntry | None:
        """The registry's entry for these errors, or None if they are another program's and of an unknown kind."""
        return COVARIANCES.get(self.kind)

    @property
    def is_classical(self) -> bool:
        return self.covariance is not None and self.covariance.is_classical

    @property
    def has_own_tests(self) -> bool:
        """Whether the tests come from resampling, or from degrees of freedom that differ between coefficients."""
        return bool(self.draws or (self.covariance and self.covariance.has_term_df))


def defined(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


# Catalogue keys: for each plural name of ratios, the heading of a column of them and of a column of their logarithms.
_RATIO_HEADINGS = {
    "models.odds_ratios": ("models.measure_odds_ratio", "models.measure_log_odds"),
    "models.rate_ratios": ("models.measure_rate_ratio", "models.measure_log_rate_ratio"),
    "models.binary_risk_ratios": ("models.measure_risk_ratio", "models.measure_log_risk_ratio"),
    "models.risk_ratios": ("models.measure_relative_risk_ratio", "models.measure_log_odds"),
    "models.hazard_ratios": ("models.measure_hazard_ratio", "models.measure_log_hazard_ratio"),
}


class FitMethods(EstimatorTraits):
    """The second part of the estimator interface: how an estimator's fits predict, and how they are shown.

    A `Fit` keeps its estimator, so these methods also serve a saved fit. There, each key's value is as JSON holds it.
    """

    # Catalogue keys: what a table's note calls the estimator (by default its name), and its exponentiated coefficients.
    title: ClassVar[str] = ""
    ratios: ClassVar[str] = "models.exponentiated"

    usual_statistics: ClassVar[tuple[str, ...]] = ("aic", "bic", "log_likelihood", "nobs")
    own_statistics: ClassVar[Mapping[str, Statistic]] = {}

    def contrast_df(self, fit: Fit) -> ContrastDf | None:
        """Return the degrees of freedom of combinations of the coefficients, if the fit's `details` hold them."""
        return None

    def response(self, fit: Fit) -> Response:
        """Return the object that turns the fit's linear predictors into predictions."""
        if self.link is None:
            raise Fault(
                "no_predictions",
                "{name} is fitted with {estimator}, which makes no predictions; show its estimates instead",
                name=fit.name,
                estimator=self.written,
            )
        return InverseLink(self.link, self.quantity)

    def describe(self, fit: Fit, labels: Labels) -> Text:
        """Return the estimator's name for a table's note, in lower case and without a full stop."""
        return phrase(self.title) if self.title else Text.literal(self.name.replace("_", " "))

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        """Return what `describe` says as separate phrases by topic, so that a note can say once what columns share.

        The first topic is "estimator", and one that does not apply is left out. Fits with the same facts have the same
        description.
        """
        return {"estimator": self.describe(fit, labels)}

    def ratios_key(self, fit: Fit) -> str:
        """Return the catalogue key of the fit's exponentiated coefficients: `ratios`, unless the fit decides it."""
        return self.ratios

    def ratios_name(self, fit: Fit) -> Text:
        """Return a name such as "odds ratios" for the exponentiated coefficients; empty if they cannot be shown so."""
        key = self.ratios_key(fit)
        return phrase(key) if key else Text()

    def measure(self, fit: Fit, *, is_exponentiated: bool) -> Text:
        """Return a column's heading that says what the coefficients are, such as "Odds ratio" or "Risk difference"."""
        if headings := _RATIO_HEADINGS.get(self.ratios_key(fit)):
            ratio, logarithm = headings
            return phrase(ratio if is_exponentiated else logarithm)
        is_risk_difference = fit.has_binary_outcome and self.link is IDENTITY and self.quantity == "mean"
        if not is_exponentiated:
            return phrase("models.measure_risk_difference" if is_risk_difference else "models.measure_estimate")
        # The exponential of a risk difference or of a probit's coefficient is not a ratio of anything.
        if is_risk_difference or self.quantity == "probability":
            return phrase("models.measure_exponentiated_coefficient")
        return phrase("models.measure_ratio")

    def heading(self, fit: Fit) -> Text:
        """Return the heading that distinguishes this fit from the others that `several` made."""
        return Text()

    def parameter_label(self, fit: Fit, parameter: Parameter, labels: Labels) -> Text:
        """Return a table's label for a parameter that is not a coefficient."""
        return labels.parameter(parameter, fit.outcome)

    def lists_effects(self, fit: Fit) -> bool:
        """Return whether the fit's `effects` are all that it has, so that a table may say No of any other."""
        return True

    def displayed(self, fit: Fit) -> Fit:
        """Return the fit as a table or a coefficient plot shows it."""
        return fit

    def default_statistics(self, fit: Fit) -> tuple[str, ...]:
        return self.usual_statistics

    def statistic(self, name: str) -> Statistic:
        """Return the label and the number style of one of a fit's statistics."""
        return self.own_statistics.get(name) or STATISTICS[name]

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        """Return the model's equations, to be written with symbols or, if `estimates` is true, with the estimates."""
        if self.link is None:
            raise Fault(
                "no_equation",
                "{name} is fitted with {estimator}, which has no one equation; write the one you want in $$ ... $$",
                name=fit.name,
                estimator=self.written,
            )
        return [ModelEquation(rf"{self.link.tex} E[{tex.variable(fit.outcome)}]")]


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model.

    `coefficients`, `parameters`, `terms`, `estimates` and `vcov` all have one entry for each parameter.
    """

    name: str
    coefficients: tuple[Coefficient, ...]
    design: Design
    errors: Errors
    statistics: dict[str, float | None]
    estimator: FitMethods
    # Rows and columns of NaN for terms without an estimate; None for outside results that came without one.
    vcov: Floats | None = None
    # A root of that covariance, with one more row for any `centre`. It is kept only where `vcov` has lost digits.
    vcov_root: Floats | None = None
    sample: Sample | None = None
    # What is kept for the estimator's methods, as plain JSON values.
    details: dict[str, Any] = field(default_factory=dict)
    # Which of a model's several fits this is.
    level: str = ""
    data: str = ""
    formula: str = ""
    outcome: str = ""
    # The family as the spec gave it. To learn what a fit is or can do, ask its estimator.
    family: str = DEFAULT_FAMILY
    weights: str = ""
    confidence: float = 0.95
    # How many levels each fixed effect has, and the variables on which an effect's groups have their own slopes.
    effects: dict[str, int] = field(default_factory=dict)
    trends: dict[str, list[str]] = field(default_factory=dict)
    # With fixed effects: the terms' means, then the linear predictor there with the effects averaged.
    centre: tuple[float, ...] = ()
    # That predictor's covariance with each parameter, then its variance.
    centre_covariance: tuple[float, ...] = ()
    labels: dict[str, str] = field(default_factory=dict)
    residual_quantiles: tuple[float, ...] = ()
    instruments: tuple[str, ...] = ()
    first_stages: tuple[Fit, ...] = ()

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        known = {term.name: term for term in self.design.terms + self.design.derived_terms}
        return tuple(known.get(row.term) or Term(row.term) for row in self.coefficients)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(Parameter(term, row.equation, row.role) for term, row in zip(self.terms, self.coefficients))

    @property
    def equations(self) -> tuple[str, ...]:
        """The equations that have coefficients. A model of one equation has just ''."""
        return tuple(dict.fromkeys(row.equation for row in self.coefficients if row.role == "coefficient")) or ("",)

    @property
    def has_binary_outcome(self) -> bool | None:
        """Whether the outcome is 0 or 1 in every row used. None for outside results and older saved models."""
        return self.details.get("has_binary_outcome")

    @property
    def estimates(self) -> Floats:
        return np.array([row.estimate for row in self.coefficients], dtype=float)

    def as_class(self, kind: type[F]) -> F:
        """Return the same fit as an instance of this class or of a subclass."""
        return kind(**{item.name: getattr(self, item.name) for item in fields(Fit)})

    def position(self, name: str) -> int:
        """Return the position of a parameter, however its spaces, backticks or interaction order are written."""
        names = [row.name for row in self.coefficients]
        if name in names:
            return names.index(name)
        wanted = term_key(name)
        for index, candidate in enumerate(names):
            if term_key(candidate) == wanted:
                return index
        found = [index for index, row in enumerate(self.coefficients) if term_key(row.term) == wanted]
        if len(found) == 1:
            return found[0]
        if found:
            raise Fault(
                "term_in_several_equations",
                "{model} has {term} in several equations; name one, as {choices}",
                model=self.name,
                term=name,
                choices=listed((quoted(names[index]) for index in found), last="or"),
                at=name,
            )
        raise unknown(f"term of {self.name} named", name, names)

    def covariance(self) -> Floats:
        if self.vcov is None:
            raise Fault(
                "no_covariance",
                "the results of {name} have no covariance matrix; use a model that regpress fitted or saved",
                name=self.name,
            )
        return self.vcov

    def covariance_with_centre(self) -> Floats:
        """Return the covariance of the parameters and, with absorbed effects, of the linear predictor at `centre`."""
        if not self.centre:
            return self.covariance()
        covariance = np.pad(self.covariance(), (0, 1))
        covariance[-1] = covariance[:, -1] = self.centre_covariance
        return covariance


def distinct_terms(fits: Sequence[Fit]) -> list[Term]:
    """Return the terms of all the fits in order of first appearance, counting `a:b` and `b:a` as one."""
    found: dict[object, Term] = {}
    for fit in fits:
        for term in fit.terms:
            # Another program's `gendermale` gives way to a term that knows its variable and level.
            known = found.get(term.identity)
            if known is None or (_has_parts(term) and not _has_parts(known)):
                found[term.identity] = term
    return list(found.values())
