"""`kind: anova`: F tests for least squares, and likelihood ratios for other estimators."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from regpress.analyses.auxiliary import formula_terms, sums_of_squares
from regpress.analyses.base import OfModels
from regpress.analyses.columns import Columns, by_model, numbers, recorded_df
from regpress.analyses.inputs import Inputs
from regpress.analyses.term_tests import TermTests
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.expressions.vector import Floats, factor
from regpress.models.estimate import CombinedEstimate, Estimate, LinearEstimate, parameter_count
from regpress.models.estimators.base import estimator_of
from regpress.models.fitting import estimated
from regpress.models.formula.design import Term
from regpress.models.results.inference import f_p_value
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.spec.parts import key
from regpress.text.catalogue import word


class _EstimatedModel(NamedTuple):
    data: ModelData
    estimate: Estimate

    @property
    def parameters(self) -> int:
        return parameter_count(self.data, self.estimate.size)

    @property
    def likelihood_parameters(self) -> int:
        """The number of parameters that the AIC counts.

        It includes a residual variance or a dispersion, which `parameters` may leave out.
        """
        statistics = self.estimate.statistics
        return round((statistics["aic"] or 0) / 2 + (statistics["log_likelihood"] or 0))

    @property
    def df_residual(self) -> int:
        return len(self.data.y) - self.parameters

    @property
    def rss(self) -> float:
        assert isinstance(self.estimate, LinearEstimate)
        return float(self.estimate.pearson @ self.estimate.pearson)


class Anova(OfModels):
    """The tests of a model's terms; or nested models, each against the one before."""

    type: int = key(
        1, "1 adds the terms in order, 2 tests each given all that do not contain it, and 3 given all.", ge=1, le=3
    )

    def rows(self, inputs: Inputs) -> Frame:
        fits = self.chosen.fits(inputs)
        if self.type > 1:
            samples = self.chosen.model_data(inputs)
            tests = [TermTests(fit, data, self.type, inputs) for (_, fit), data in zip(fits, samples)]
            notes = [f"analyses.anova_type_{self.type}"]
            notes += dict.fromkeys(f"analyses.anova_by_{test.method}" for test in tests)
            return _by_term([(heading, test.columns()) for (heading, _), test in zip(fits, tests)], notes)
        models = [_comparable_model(data) for data in self.chosen.model_data(inputs)]
        for _, fit in fits:
            if not fit.errors.is_classical:
                inputs.warn(
                    Notice(
                        "anova_is_classical",
                        "anova assumes independent errors of one variance, and does not use the `se` of {fit}; "
                        "`type: 2` and `kind: test` do",
                        fit=fit.name,
                    )
                )
        notes = ["analyses.anova_is_classical"] if any(not fit.errors.is_classical for _, fit in fits) else []
        # The groups of a split, or several outcomes, are not nested: each gets a table of its own terms.
        if len(fits) == 1 or (len(self.chosen) == 1 and not _have_same_sample(models)):
            if any(len(formula_terms(model.data.terms)) > 1 for model in models):
                notes.insert(0, "analyses.anova_is_sequential")
            return _by_term([(heading, _sequential(model)) for (heading, _), model in zip(fits, models)], notes)
        for (first, second), (one, other) in zip(pairwise(fits), pairwise(models)):
            _check_nested(one, other, first=first.fit.name, second=second.fit.name)
        if all(model.data.estimator.is_least_squares for model in models):
            columns = _nested_f(models)
            provenance = Provenance(notes=notes, symbols=["F"], test_df=[float(columns["df_residual"].min())])
        else:
            columns = _likelihood_ratio_tests(models)
            provenance = Provenance(notes=notes, symbols=["χ²"])
        return Frame({"model": factor(heading for heading, _ in fits)} | numbers(columns), provenance=provenance)


def _by_term(parts: Sequence[tuple[str, Columns]], notes: list[str]) -> Frame:
    """Return the models' tests of their terms, with a record of which are F tests and which χ² tests."""
    denominators = np.concatenate([_denominator_df(columns) for _, columns in parts])
    symbols = ["χ²" if math.isinf(df) else "F" for df in denominators]
    return by_model(parts, Provenance(notes=notes, symbols=symbols, test_df=recorded_df(denominators)))


def _denominator_df(columns: Columns) -> Floats:
    """Return the degrees of freedom of each row's F test's denominator, which are infinite for a χ² test."""
    df = columns["df"].values
    if "sum_sq" in columns:
        return np.full(len(df), df[-1])
    if "df_residual" in columns and "log_likelihood" not in columns:
        return columns["df_residual"].values
    return np.full(len(df), np.inf)


def _comparable_model(data: ModelData) -> _EstimatedModel:
    """Return the model with an estimate that `anova` can compare, or raise a fault if it has none.

    Restricted likelihoods cannot be compared, so such a model is refitted by maximum likelihood, as in lme4.
    """
    if "reml" in type(data.estimator).model_fields:
        data = replace(data, estimator=data.estimator.model_copy(update={"reml": False}))
    estimate = estimated(data)
    has_likelihood = estimate.statistics.get("log_likelihood") is not None
    if data.estimator.is_least_squares or (has_likelihood and not isinstance(estimate, CombinedEstimate)):
        return _EstimatedModel(data, estimate)
    raise Fault(
        "anova_without_likelihood",
        "anova compares sums of squares or likelihoods, and has none for a model with {estimator}; use `kind: test`, "
        "or `type: 2` for a Wald test of each term",
        estimator=data.estimator.written,
    )


def _have_same_sample(models: Sequence[_EstimatedModel]) -> bool:
    return len({(data.model.data, data.outcome, data.rows_key) for data, _ in models}) == 1


def _check_nested(one: _EstimatedModel, other: _EstimatedModel, *, first: str, second: str) -> None:
    if not _have_same_sample([one, other]):
        raise Fault(
            "anova_samples_differ",
            "{first} and {second} must have the same dataset, outcome, rows and weights (they use {rows:,} and "
            "{other_rows:,} rows); add a `drop_na` step or align them",
            first=first,
            second=second,
            rows=len(one.data.y),
            other_rows=len(other.data.y),
        )
    smaller, larger = sorted(
        (one, other), key=lambda model: (bool(model.data.estimator.special_case), model.parameters)
    )
    if smaller.data.estimator.name not in (larger.data.estimator.name, larger.data.estimator.special_case):
        raise Fault(
            "anova_estimators_differ",
            "{first} and {second} are fitted by different estimators; give them the same `family` and `kind`",
            first=first,
            second=second,
        )
    if not _is_nested(smaller.data, larger.data):
        raise Fault(
            "anova_not_nested",
            "neither of {first} and {second} contains the other; add the terms of one to the other, or compare "
            "their `aic`",
            first=first,
            second=second,
        )


def _is_nested(smaller: ModelData, larger: ModelData) -> bool:
    """Return whether the smaller model is nested in the larger.

    The test is whether an arbitrary combination of its columns and effects is also a combination of the larger model's.
    """
    columns = smaller.columns(smaller.terms)
    for effect in smaller.absorbed:
        levels = np.sin(1.0 + effect.groups.codes) ** 3
        columns += [levels, *(levels * (trend - trend.mean()) for trend in effect.trends)]
    columns.append(np.zeros(len(smaller.y)) + smaller.offset - larger.offset)
    probe = np.zeros(len(smaller.y))
    for index, column in enumerate(columns):
        probe += np.log(2 + index) * column / (np.linalg.norm(column) or 1.0)
    x = larger.columns(larger.terms)
    if not larger.estimator.has_intercept:
        x.append(np.ones(len(probe)))
    lengths = [float(np.linalg.norm(column)) for column in x]
    *x, unexplained = larger.absorber.demean([*x, probe]) if larger.effects else [*x, probe]
    sums = sums_of_squares(x, unexplained, [1e-3 * length for length in lengths])
    return sums.residual <= 1e-13 * float(probe @ probe)


def _f_tests(df: Floats, sums: Floats, largest: _EstimatedModel) -> dict[str, Floats]:
    variance = largest.rss / largest.df_residual or np.nan
    statistics = np.where(df != 0, sums / df / variance, np.nan)
    p_values = [f_p_value(max(value, 0), abs(term_df), largest.df_residual) for value, term_df in zip(statistics, df)]
    return {"statistic": statistics, "p_value": np.array(p_values)}


def _likelihood_ratio_tests(models: Sequence[_EstimatedModel]) -> dict[str, Floats]:
    """Return the likelihood ratio test of each model against the one before.

    As in R, the changes are negative where the larger comes first.
    """
    df_residual = np.array([model.df_residual for model in models], dtype=float)
    likelihoods = np.array([model.estimate.statistics["log_likelihood"] for model in models], dtype=float)
    if len({model.data.estimator.name for model in models}) > 1:
        df_residual = np.array([len(model.data.y) - model.likelihood_parameters for model in models], dtype=float)
    df = -np.diff(df_residual, prepend=np.nan)
    statistics = np.where(df != 0, 2 * np.diff(likelihoods, prepend=np.nan), np.nan)
    p_values = [f_p_value(max(value / change, 0), abs(change), math.inf) for value, change in zip(statistics, df)]
    tests = {"df": df, "statistic": statistics, "p_value": np.array(p_values)}
    return {"df_residual": df_residual, "log_likelihood": likelihoods} | tests


def _nested_f(models: Sequence[_EstimatedModel]) -> dict[str, Floats]:
    """Return the F test of each model against the one before, using the residual variance of the largest."""
    df_residual = np.array([model.df_residual for model in models], dtype=float)
    rss = np.array([model.rss for model in models])
    df = -np.diff(df_residual, prepend=np.nan)
    sums = -np.diff(rss, prepend=np.nan)
    tests = _f_tests(df, sums, max(models, key=lambda model: model.parameters))
    r_squared = np.array([model.estimate.statistics.get("r_squared") for model in models], dtype=float)
    change = {"r_squared_change": np.diff(r_squared, prepend=np.nan)}
    return {"df_residual": df_residual, "rss": rss, "df": df, "sum_sq": sums} | tests | change


def _sequential(model: _EstimatedModel) -> Columns:
    """Return the test of each term, added in order. Absorbed effects come before every term, and have no row."""
    if not formula_terms(model.data.terms):
        raise Fault("anova_without_terms", "the model has no term to test; add one, or compare it under `models`")
    return _sequential_f(model) if model.data.estimator.is_least_squares else _sequential_ratios(model)


def _sequential_f(model: _EstimatedModel) -> Columns:
    data, estimate = model
    # In the orthonormal basis that QR gives, each squared coordinate is what its column adds to those before it.
    squares = np.linalg.solve(estimate.root, estimate.coefficients) ** 2
    terms = formula_terms([data.terms[index] for index in estimate.kept])
    df = np.array([len(positions) for positions in terms.values()], dtype=float)
    sums = np.array([squares[positions].sum() for positions in terms.values()])
    tests = {name: np.append(values, np.nan) for name, values in _f_tests(df, sums, model).items()}
    df = np.append(df, model.df_residual)
    sums = np.append(sums, model.rss)
    names = factor([*terms, word("analyses.residuals")])
    return {"term": names} | numbers({"df": df, "sum_sq": sums, "mean_sq": sums / df} | tests)


def _sequential_ratios(model: _EstimatedModel) -> Columns:
    data = model.data
    terms = formula_terms(data.terms)
    included = [term for term in data.terms if not term.pieces]
    steps = []
    for positions in terms.values():
        steps.append(_refitted(data, included))
        included = included + [data.terms[index] for index in positions]
    tests = _likelihood_ratio_tests([*steps, model])
    return {"term": factor(terms)} | numbers({name: values[1:] for name, values in tests.items()})


def _refitted(data: ModelData, terms: list[Term]) -> _EstimatedModel:
    """Refit the model with only these terms.

    The rows' scores and residuals are not kept, since they may be as large as the data.
    """
    data = replace(data, terms=terms)
    estimate = estimator_of(data).fit(data)
    kept = {name: getattr(estimate, name) for name in ("parameters", "kept", "coefficients", "root", "statistics")}
    return _EstimatedModel(data, Estimate(nuisance=estimate.nuisance, **kept))
