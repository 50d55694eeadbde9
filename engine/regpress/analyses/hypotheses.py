"""Wald tests and functions of the coefficients."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regpress.analyses.base import OfModels, intervals_of
from regpress.analyses.columns import by_model, delta_variances, inference, numbers, reference_df
from regpress.analyses.derivatives import derivative
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.evaluate import check_calls, evaluate
from regpress.expressions.parser import parse
from regpress.expressions.scope import BUILT_IN, Scope
from regpress.expressions.syntax import Call, Name, Tree, call_to
from regpress.expressions.vector import Floats, factor, number
from regpress.models.formula.design import INTERCEPT
from regpress.models.results.fit import Fit, term_key
from regpress.models.results.inference import f_p_value, standard_errors, wald
from regpress.models.results.terms import matching
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import quoted
from regpress.spec.params import Params, is_parameter
from regpress.spec.parts import Many, Word, key

_DEEPEST = 100


class Restrictions(NamedTuple):
    """Functions of the coefficients that are zero under the null hypothesis, with a row of derivatives for each."""

    values: Floats
    gradients: Floats


class _TermFinder:
    """Rewrites an expression so that each part which spells a term, such as I(x^2) or a:b, is a plain name."""

    def __init__(self, fit: Fit, params: Params) -> None:
        self.fit = fit
        self.params = params
        self.positions = {term_key(row.name): index for index, row in enumerate(fit.coefficients)}
        if term_key(INTERCEPT) in self.positions:
            self.positions.setdefault(term_key("Intercept"), self.positions[term_key(INTERCEPT)])
        # The position of the coefficient that each new name stands for.
        self.used: dict[str, int] = {}

    def rewritten(self, node: Tree) -> Tree:
        if term_key(node.text) in self.positions:
            return self._name_for(self.positions[term_key(node.text)], node)
        if isinstance(node, Name) and node.name not in BUILT_IN and not is_parameter(node.name, self.params):
            return self._name_for(self.fit.position(node.name), node)
        if isinstance(node, Call):
            return Call(node.function, tuple(map(self.rewritten, node.args)), node.keywords)
        return node

    def _name_for(self, index: int, node: Tree) -> Name:
        if self.fit.coefficients[index].estimate is None:
            raise Fault(
                "term_without_estimate",
                "{term} has no estimate in {fit}, being collinear; leave it out",
                term=node.text,
                fit=self.fit.name,
            )
        self.used[f"b{index}"] = index
        return Name(f"b{index}")


def in_coefficients(source: Word, fit: Fit, params: Params) -> tuple[Tree, dict[str, int]]:
    """The expression, and the position of the coefficient behind each name in it. `a = b` stands for a - b."""
    finder = _TermFinder(fit, params)
    tree = Name(str(source)) if term_key(source) in finder.positions else parse(str(source))
    if equation := call_to(tree, "=", "=="):
        tree = Call("-", equation.args)
    if tree.depth > _DEEPEST:
        raise Fault(
            "hypothesis_too_long",
            "the expression passes the limit of {limit} operations in a row; shorten it",
            limit=_DEEPEST,
        )
    tree = finder.rewritten(tree)
    check_calls(tree, params)
    if not finder.used:
        raise Fault(
            "hypothesis_without_term",
            "{source:quoted} names no term of {fit}; use one, in `backticks` if it has odd characters",
            source=source,
            fit=fit.name,
        )
    return tree, finder.used


def value_and_gradient(source: Word, fit: Fit, params: Params) -> tuple[float, Floats]:
    """An expression in the coefficients, and its derivative with respect to each of them."""
    with blame(source):
        tree, used = in_coefficients(source, fit, params)
        estimates = fit.estimates
        scope = Scope({name: number(estimates[index]) for name, index in used.items()}, params=params)
        value = evaluate(tree, scope).scalar(quoted(source))
        rates = {
            index: derivative(tree, scope, name, spread=fit.coefficients[index].std_error or 1.0)
            for name, index in used.items()
        }
        gradient = np.zeros(len(estimates))
        for index, rate in rates.items():
            gradient[index] = 0.0 if rate is None else rate.item()
        if all(rate is None for rate in rates.values()) or not np.isfinite([value, *gradient]).all():
            raise Fault(
                "no_derivative",
                "{source:quoted} has no derivative at the estimates of {fit}, so it has no standard error; "
                "use a smooth function of the terms",
                source=source,
                fit=fit.name,
            )
        return value, gradient


def _as_arrays(pairs: Sequence[tuple[float, Floats]]) -> Restrictions:
    return Restrictions(np.array([value for value, _ in pairs]), np.array([gradient for _, gradient in pairs]))


def positions_of(terms: Sequence[Word], fit: Fit) -> list[int]:
    """The parameters with an estimate that these terms or variables pick out, in every equation."""
    wanted = {term for name in terms for term in matching(name, fit.terms)}
    return [
        index for index, term in enumerate(fit.terms) if term in wanted and fit.coefficients[index].estimate is not None
    ]


def restrictions(fit: Fit, hypotheses: Sequence[Word], terms: Sequence[Word], params: Params) -> Restrictions:
    """The `hypotheses`, and that each of the `terms` is zero."""
    pairs = [value_and_gradient(hypothesis, fit, params) for hypothesis in hypotheses]
    estimates = fit.estimates
    pairs += [(estimates[index], np.eye(1, len(estimates), index)[0]) for index in positions_of(terms, fit)]
    if not pairs:
        raise Fault("nothing_to_test", "none of these terms has an estimate in {fit}; test others", fit=fit.name)
    return _as_arrays(pairs)


def wald_test(fit: Fit, tested: Restrictions, warn: Warn) -> dict[str, float]:
    """The F statistic of the restrictions, with its degrees of freedom and p-value."""
    values, gradients = tested
    if fit.errors.rank is not None and len(values) > fit.errors.rank:
        raise Fault(
            "too_many_restrictions",
            "the clusters of {fit} can test at most {rank:g} hypotheses at once; test fewer",
            fit=fit.name,
            rank=fit.errors.rank,
        )
    used = (gradients != 0).any(axis=0)
    statistic = wald(values, gradients[:, used] @ fit.covariance()[np.ix_(used, used)] @ gradients[:, used].T)
    if statistic is None:
        raise Fault(
            "singular_hypotheses", "the hypotheses repeat each other or their covariance is singular; remove one"
        )
    df = float(reference_df(fit, gradients).min())
    p_value = _resampled_p_value(fit, tested, warn) if fit.errors.draws else None
    if p_value is None:
        p_value = f_p_value(statistic, len(values), df)
    return {"statistic": statistic, "df1": len(values), "df2": df, "p_value": p_value}


def _resampled_p_value(fit: Fit, tested: Restrictions, warn: Warn) -> float | None:
    """The fit's own p-value from resampling, if the hypothesis is that one term is zero."""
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

    hypotheses: Many[Word] = key((), "Equations in the coefficients, such as `a = b` or `a + b = 1`.")
    terms: Many[Word] = key((), "Terms or variables that are jointly zero.")

    def check(self) -> None:
        super().check()
        if not self.hypotheses and not self.terms:
            raise Fault("no_hypotheses", "a test needs `hypotheses` or `terms`; add one")

    def rows(self, inputs: Inputs) -> Frame:
        parts = []
        for heading, fit in self.chosen.fits(inputs):
            tested = restrictions(fit, self.hypotheses, self.terms, inputs.params)
            parts.append((heading, numbers(wald_test(fit, tested, inputs.warn))))
        return by_model(parts)


class DeltaMethod(OfModels):
    """Functions of the coefficients, with delta-method standard errors."""

    of: dict[Word, Word] = key(..., "Expressions in the coefficients, by name.", min_length=1)

    def rows(self, inputs: Inputs) -> Frame:
        fits = self.chosen.fits(inputs)
        parts = []
        for heading, fit in fits:
            values, gradients = _as_arrays([value_and_gradient(text, fit, inputs.params) for text in self.of.values()])
            std_errors = standard_errors(delta_variances(fit, gradients, fit.covariance()))
            results = inference(values, std_errors, reference_df(fit, gradients), fit.confidence)
            parts.append((heading, {"term": factor(self.of)} | numbers(results)))
        return by_model(parts, intervals_of(fits))
