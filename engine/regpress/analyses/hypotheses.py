"""Wald tests and functions of the coefficients."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regpress.analyses.base import OfModels, by_model, delta_columns, reference_df
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.evaluate import check_calls, evaluate
from regpress.expressions.parser import parse
from regpress.expressions.scope import BUILT_IN, Scope
from regpress.expressions.syntax import Call, Name, Node, call_to
from regpress.expressions.vector import Floats, factor, number
from regpress.models.formula.design import INTERCEPT
from regpress.models.results.fit import Fit, term_key
from regpress.models.results.inference import f_p_value, wald
from regpress.models.results.terms import matching
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import quoted
from regpress.spec.params import Params
from regpress.spec.parts import Many, Word, key


class Restrictions(NamedTuple):
    """Functions of the coefficients that are zero under the null hypothesis."""

    values: Floats
    gradients: Floats


def _with_terms(node: Node, fit: Fit, known: dict[tuple[str, ...], int], used: set[int]) -> Node:
    """The tree with each part that spells a term, such as I(x^2) or a:b, made a name for its coefficient."""
    is_constant = not isinstance(node, Name) or node.name in BUILT_IN or node.name.startswith("params.")
    if (index := known.get(term_key(node.text))) is not None or not is_constant:
        index = fit.position(node.text.strip("`")) if index is None else index
        if fit.coefficients[index].estimate is None:
            raise Fault(
                "term_without_estimate",
                "{node} has no estimate in {fit}, being collinear; leave it out",
                node=node.text,
                fit=fit.name,
            )
        used.add(index)
        return Name(f"b{index}")
    if isinstance(node, Call):
        return Call(node.function, tuple(_with_terms(arg, fit, known, used) for arg in node.args), node.keywords)
    return node


def value_and_gradient(source: Word, fit: Fit, params: Params) -> tuple[float, Floats]:
    """An expression in the coefficients; `a = b` stands for a - b."""
    known = {term_key(row.term): index for index, row in enumerate(fit.coefficients)}
    known |= {term_key("Intercept"): known[term_key(INTERCEPT)]} if term_key(INTERCEPT) in known else {}
    used: set[int] = set()
    with blame(source):
        tree = Name(str(source)) if term_key(source) in known else parse(str(source))
        if equation := call_to(tree, "=", "=="):
            tree = Call("-", equation.args)
        if tree.depth > 100:
            raise Fault("hypothesis_too_long", "the expression passes the limit of 100 operations in a row; shorten it")
        check_calls(tree := _with_terms(tree, fit, known, used), params)
        if not used:
            raise Fault(
                "hypothesis_without_term",
                "{source:quoted} names no term of {fit}; use one, in `backticks` if it has odd characters",
                source=source,
                fit=fit.name,
            )

        def value_at(b: Floats) -> float:
            scope = Scope({f"b{index}": number(b[index]) for index in used}, params=params)
            return evaluate(tree, scope).scalar(quoted(source))

        b, gradient = fit.estimates, np.zeros(len(fit.coefficients))
        for index in used:
            step = (
                np.eye(1, len(b), index)[0] * 1e-3 * max(abs(b[index]), 1e-3 * (fit.coefficients[index].std_error or 1))
            )
            # Richardson's extrapolation of two central differences.
            near, far = (value_at(b + k * step) - value_at(b - k * step) for k in (1, 2))
            gradient[index] = (8 * near - far) / (12 * step[index])
        return value_at(b), gradient


def restrictions(fit: Fit, hypotheses: Sequence[Word], terms: Sequence[Word], params: Params) -> Restrictions:
    pairs = [value_and_gradient(hypothesis, fit, params) for hypothesis in hypotheses]
    zero = dict.fromkeys(fit.terms.index(term) for name in terms for term in matching(name, fit.terms))
    b = fit.estimates
    pairs += [(b[index], np.eye(1, len(b), index)[0]) for index in zero if not np.isnan(b[index])]
    if not pairs:
        raise Fault("nothing_to_test", "none of these terms has an estimate in {fit}; test others", fit=fit.name)
    return Restrictions(*map(np.array, zip(*pairs)))


def wald_test(fit: Fit, tested: Restrictions, warn: Warn) -> dict[str, float]:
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
    p_value = f_p_value(statistic, len(values), df)
    if fit.errors.kind == "wild":
        if used.sum() == 1 and np.isclose(values[0], (gradients @ np.nan_to_num(fit.estimates))[0]):
            p_value = fit.coefficients[int(used.argmax())].p_value or 0.0
        else:
            warn(
                Notice(
                    "test_without_bootstrap",
                    "this test uses the clustered covariance of {fit}; its bootstrap tests only `term = 0`",
                    fit=fit.name,
                )
            )
    return {"statistic": statistic, "df1": len(values), "df2": df, "p_value": p_value}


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
        for name, fit in self.chosen.fits(inputs):
            results = wald_test(fit, restrictions(fit, self.hypotheses, self.terms, inputs.params), inputs.warn)
            parts.append((name, {column: number(value) for column, value in results.items()}))
        return by_model(parts)


class DeltaMethod(OfModels):
    """Functions of the coefficients, with delta-method standard errors."""

    of: dict[Word, Word] = key(..., "Expressions in the coefficients, by name.", min_length=1)

    def rows(self, inputs: Inputs) -> Frame:
        parts = []
        for name, fit in self.chosen.fits(inputs):
            pairs = [value_and_gradient(source, fit, inputs.params) for source in self.of.values()]
            parts.append((name, {"term": factor(self.of), **delta_columns(fit, *map(np.array, zip(*pairs)))}))
        return by_model(parts)
