"""Wald tests and functions of the coefficients."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regpress.analyses.base import OfModels, provenance_of
from regpress.analyses.coefficient_functions import CoefficientFunction
from regpress.analyses.columns import by_model, inference, numbers
from regpress.analyses.derived import ModelEstimates, coefficients_in, derived_fit, errors_without_resampling
from regpress.analyses.inputs import Inputs, contrasts_of
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.expressions.syntax import number_text
from regpress.expressions.vector import Floats, factor
from regpress.models.contrasts import Contrasts, WaldResult
from regpress.models.results.fit import Fit, defined
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.supplied_fit import term_named
from regpress.models.results.terms import Labels, involving
from regpress.models.rubin import Pooled
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import counted
from regpress.spec.params import Params
from regpress.spec.parts import Many, Word, key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined
from regpress.text.machine_numbers import with_readers_mark
from regpress.text.number_formats import MINUS


class Restrictions(NamedTuple):
    """Functions of the coefficients that are zero under the null hypothesis, with a row of derivatives for each."""

    values: Floats
    gradients: Floats


def positions_of(terms: Sequence[Word], fit: Fit) -> list[int]:
    """Return the positions of the estimated parameters that these terms or variables enter, in every equation."""
    wanted = {term for name in terms for term in involving(name, fit.terms)}
    return [
        index for index, term in enumerate(fit.terms) if term in wanted and fit.coefficients[index].estimate is not None
    ]


def restrictions(fit: Fit, hypotheses: Sequence[Word], terms: Sequence[Word], params: Params) -> Restrictions:
    """Return the `hypotheses`, and the restrictions that every term which one of `terms` enters is zero."""
    functions = [CoefficientFunction(hypothesis, fit, params) for hypothesis in hypotheses]
    for function in functions:
        if not function.can_reach(0):
            raise Fault(
                "impossible_hypothesis",
                "no coefficients can pass from one side of {hypothesis:quoted} to the other, so it has no Wald test; "
                "test a value that the expression can take, as in exp(b) = 1",
                hypothesis=function.source,
                at=function.source,
            )
    positions = positions_of(terms, fit)
    if not functions and not positions:
        raise Fault("nothing_to_test", "none of these terms has an estimate in {fit}; test others", fit=fit.name)
    values = [*(function.value for function in functions), *fit.estimates[positions]]
    gradients = [*(function.gradient for function in functions), *np.eye(len(fit.terms))[positions]]
    return Restrictions(np.array(values), np.array(gradients))


def wald_test(contrasts: Contrasts, tested: Restrictions, warn: Warn) -> WaldResult:
    """Return the F statistic of the restrictions, with its degrees of freedom and p-value."""
    fit = contrasts.fit
    if fit.errors.rank is not None and len(tested.values) > fit.errors.rank:
        raise Fault(
            "too_many_restrictions",
            "the clusters of {fit} can test at most {rank:g} hypotheses at once; test fewer",
            fit=fit.name,
            rank=fit.errors.rank,
        )
    result = contrasts.wald(*tested)
    if result is None:
        raise Fault(
            "singular_hypotheses",
            "the hypotheses repeat each other, or the covariance of {fit} cannot test them together; remove one",
            fit=fit.name,
        )
    resampled = _resampled_p_value(fit, tested, warn) if fit.errors.draws else None
    return result if resampled is None else result._replace(p_value=resampled)


def _resampled_p_value(fit: Fit, tested: Restrictions, warn: Warn) -> float | None:
    """Return the fit's p-value from resampling if the hypothesis is that one term is zero.

    Otherwise warn, and return None.
    """
    (used,) = np.nonzero(tested.gradients.any(axis=0))
    if len(used) == 1 and np.isclose(tested.values[0], tested.gradients[0] @ np.nan_to_num(fit.estimates), atol=0):
        return fit.coefficients[used[0]].p_value
    warn(
        Notice(
            "test_without_bootstrap",
            "this test uses the covariance of {fit} and an F distribution; for its resampled p-value, "
            "test one `term = 0`",
            fit=fit.name,
        )
    )
    return None


class WaldTest(OfModels):
    """A joint Wald test, with the model's own covariance."""

    pooling = "pooled_fit"
    hypotheses: Many[Word] = key((), "Equations in the coefficients, such as `a = b` or `a + b = 1`.")
    terms: Many[Word] = key((), "Variables whose terms are jointly zero, with their powers and interactions.")

    def check(self) -> None:
        super().check()
        if not self.hypotheses and not self.terms:
            raise Fault("no_hypotheses", "a test needs `hypotheses` or `terms`; add one")

    def rows(self, inputs: Inputs) -> Frame:
        parts = []
        for heading, fit in self.chosen.fits(inputs):
            tested = restrictions(fit, self.hypotheses, self.terms, inputs.params)
            parts.append((heading, numbers(wald_test(contrasts_of(fit, inputs), tested, inputs.warn)._asdict())))
        return by_model(parts, Provenance(symbols=["F"]))


class CoefficientFunctions(ModelEstimates):
    """The estimator of a fit that is made of functions of a model's coefficients."""

    is_least_squares = False
    nonlinear: tuple[str, ...] = ()
    # The value that a function is tested against, where that is not zero.
    nulls: tuple[tuple[str, float], ...] = ()

    def is_coefficient(self, term: str) -> bool:
        return term not in self.nonlinear

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        return {"estimator": self.describe(fit, labels)}

    def describe(self, fit: Fit, labels: Labels) -> Text:
        text = phrase("analyses.delta_method", estimator=super().describe(fit, labels))
        tests = [
            phrase("analyses.tested_against", term=labels.term_named(term), value=_written(null))
            for term, null in self.nulls
        ]
        return text + " (" + joined("; ", tests) + ")" if tests else text


def _written(value: float) -> str:
    return with_readers_mark(number_text(value, 7)).replace("-", MINUS)


class DeltaMethod(OfModels):
    """Functions of the coefficients, with delta-method standard errors."""

    pooling = "each_imputation"
    of: dict[Word, Word] = key(..., "Expressions in the coefficients, by name.", min_length=1)
    against: Many[float] = key((0.0,), "The value that the p-values test: one for all the expressions, or one each.")

    def check(self) -> None:
        super().check()
        if len(self.against) not in (1, len(self.of)):
            raise Fault(
                "against_length",
                "`against` has {values} for {expressions}; give one for all, or one for each in the order of `of`",
                values=counted(len(self.against), "value"),
                expressions=counted(len(self.of), "expression"),
            )

    def nulls(self, functions: Sequence[CoefficientFunction]) -> Floats:
        """Return the value that each function is tested against, or NaN where it cannot take that value."""
        nulls = np.broadcast_to(self.against, len(functions))
        is_reachable = [function.can_reach(null) for function, null in zip(functions, nulls)]
        return np.where(is_reachable, nulls, np.nan)

    def rows(self, inputs: Inputs) -> Frame:
        fits = self.chosen.fits(inputs)
        parts = []
        degrees = {}
        nonlinear = {}
        for heading, fit in fits:
            functions = [CoefficientFunction(source, fit, inputs.params) for source in self.of.values()]
            values = np.array([function.value for function in functions])
            gradients = np.array([function.gradient for function in functions])
            contrasts = contrasts_of(fit, inputs)
            std_errors = np.sqrt(contrasts.variances(gradients))
            df = contrasts.df(gradients)
            results = inference(values, std_errors, df, fit.confidence, self.nulls(functions))
            degrees[fit.name] = list(map(defined, df))
            nonlinear[fit.name] = [str(name) for name, function in zip(self.of, functions) if not function.is_linear()]
            parts.append((heading, {"term": factor(self.of)} | numbers(results)))
        test_df: list[float | None] = [df or 0.0 for _, fit in fits for df in degrees[fit.name]]
        provenance = replace(provenance_of(fits), df=degrees, nonlinear=nonlinear, symbols=["t"], test_df=test_df)
        return by_model(parts, provenance)

    def pooled_inference(self, pooled: Pooled, rows: Frame, fit: Fit) -> dict[str, Floats]:
        nulls = np.where(rows["statistic"].missing, np.nan, self.against)
        return inference(pooled.estimate, pooled.std_error, pooled.df, fit.confidence, nulls)

    def as_fit(self, rows: Frame, source: Fit) -> Fit:
        known = {term.name: term for term in source.terms}
        terms = {str(name): known.get(name) or term_named(str(name)) for name in self.of}
        parameters = coefficients_of(terms.values())
        coefficients = coefficients_in(rows, parameters, rows.provenance.df[source.name])
        nulls = zip(coefficients, np.broadcast_to(self.against, len(terms)).tolist())
        estimator = CoefficientFunctions.model_construct(
            source=source,
            nonlinear=tuple(terms[name].name for name in rows.provenance.nonlinear[source.name]),
            nulls=tuple((row.term, null) for row, null in nulls if null and row.p_value is not None),
        )
        return derived_fit(estimator, parameters, coefficients, errors_without_resampling(source))
