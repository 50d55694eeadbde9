"""`kind: anova`: F tests for least squares, and likelihood ratios for other estimators."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from regpress.analyses.auxiliary import formula_terms, sums_of_squares
from regpress.analyses.base import NamedFit, OfModels
from regpress.analyses.columns import Columns, by_model, numbers
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.vector import Floats, factor
from regpress.models.estimators.estimate import Estimate, parameter_count
from regpress.models.fitting import estimated, linear_estimate
from regpress.models.formula.design import Term
from regpress.models.results.inference import f_p_value
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.text.catalogue import word


class Anova(OfModels):
    """One model's terms, added in order; or nested models, each against the one before."""

    def rows(self, inputs: Inputs) -> Frame:
        fits = self.chosen.fits(inputs)
        samples = [_comparable(data) for data in self.chosen.model_data(inputs)]
        for _, fit in fits:
            if fit.errors.kind != "iid":
                inputs.warn(
                    Notice(
                        "anova_is_classical",
                        "anova assumes independent errors of one variance, and does not use the `se` of {fit}; "
                        "`kind: test` does",
                        fit=fit.name,
                    )
                )
        # The groups of a split, or several outcomes, are not nested: each gets a table of its own terms.
        if len(fits) == 1 or (len(self.chosen) == 1 and not _have_one_setting(samples)):
            return by_model([(heading, _sequential(data)) for (heading, _), data in zip(fits, samples)])
        _check_nested(fits, samples)
        compare = _nested_f if samples[0].estimator.is_least_squares else _nested_ratios
        return Frame({"model": factor(heading for heading, _ in fits)} | numbers(compare(samples)))


def _comparable(data: ModelData) -> ModelData:
    """Restricted likelihoods cannot be compared, so such a model is refitted by maximum likelihood, as in lme4."""
    if "reml" in type(data.estimator).model_fields:
        data = replace(data, estimator=data.estimator.model_copy(update={"reml": False}))
    has_likelihood = estimated(data).statistics.get("log_likelihood") is not None
    if data.estimator.is_least_squares or has_likelihood:
        return data
    raise Fault(
        "anova_without_likelihood",
        "anova compares sums of squares or likelihoods, which a model with {estimator} lacks; use `kind: test`",
        estimator=data.estimator.written,
    )


def _have_one_setting(samples: Sequence[ModelData]) -> bool:
    return len({(data.model.data, data.outcome, data.rows_key) for data in samples}) == 1


def _parameters(data: ModelData, estimate: Estimate) -> int:
    return parameter_count(data, estimate.size)


def _check_nested(fits: list[NamedFit], samples: list[ModelData]) -> None:
    for (first, one), (second, other) in pairwise(zip(fits, samples)):
        names = {"first": first.fit.name, "second": second.fit.name}
        if not _have_one_setting([one, other]):
            raise Fault(
                "anova_samples_differ",
                "{first} and {second} must have the same dataset, outcome, rows and weights (they use {rows:,} and "
                "{other_rows:,} rows); add a `drop_na` step or align them",
                rows=len(one.y),
                other_rows=len(other.y),
                **names,
            )
        if one.estimator.name != other.estimator.name:
            raise Fault(
                "anova_estimators_differ",
                "{first} and {second} are fitted by different estimators; give them the same `family` and `kind`",
                **names,
            )
        smaller, larger = sorted((one, other), key=lambda data: _parameters(data, estimated(data)))
        if not _is_within(smaller, larger):
            raise Fault(
                "anova_not_nested",
                "neither of {first} and {second} contains the other; add the terms of one to the other, or compare "
                "their `aic`",
                **names,
            )


def _is_within(smaller: ModelData, larger: ModelData) -> bool:
    """Whether an arbitrary combination of one model's columns and effects is a combination of the other's."""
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
    return sums_of_squares(x, unexplained, [1e-3 * length for length in lengths]).residual <= 1e-13 * (probe @ probe)


def _f_tests(df: Floats, sums: Floats, residual: float, df_residual: float) -> dict[str, Floats]:
    statistics = np.where(df != 0, sums / df / (residual / df_residual or np.nan), np.nan)
    p_values = [f_p_value(max(value, 0), abs(own), df_residual) for value, own in zip(statistics, df)]
    return {"statistic": statistics, "p_value": np.array(p_values)}


def _ratio_tests(parameters: Floats, likelihoods: Floats) -> dict[str, Floats]:
    """Each model against the one before. As in R, the changes are negative where the larger comes first."""
    df = np.diff(parameters, prepend=np.nan)
    statistics = np.where(df != 0, 2 * np.diff(likelihoods, prepend=np.nan), np.nan)
    p_values = [f_p_value(max(value / own, 0), abs(own), math.inf) for value, own in zip(statistics, df)]
    return {"df": df, "statistic": statistics, "p_value": np.array(p_values)}


def _nested_f(samples: list[ModelData]) -> dict[str, Floats]:
    estimates = [linear_estimate(data, "anova") for data in samples]
    df_residual = np.array([len(data.y) - _parameters(data, own) for data, own in zip(samples, estimates)], dtype=float)
    rss = np.array([own.pearson @ own.pearson for own in estimates])
    df = -np.diff(df_residual, prepend=np.nan)
    sums = -np.diff(rss, prepend=np.nan)
    largest = df_residual.argmin()
    tests = _f_tests(df, sums, rss[largest], df_residual[largest])
    return {"df_residual": df_residual, "rss": rss, "df": df, "sum_sq": sums} | tests


def _likelihood_of(data: ModelData) -> tuple[float, float]:
    """The number of parameters, and the log likelihood."""
    estimate = estimated(data)
    return _parameters(data, estimate), estimate.statistics["log_likelihood"] or 0.0


def _nested_ratios(samples: list[ModelData]) -> dict[str, Floats]:
    parameters, likelihoods = np.array([_likelihood_of(data) for data in samples]).T
    columns = {"df_residual": len(samples[0].y) - parameters, "log_likelihood": likelihoods}
    return columns | _ratio_tests(parameters, likelihoods)


def _sequential(data: ModelData) -> Columns:
    """Absorbed effects come before every term, and have no row."""
    if not formula_terms(data.terms):
        raise Fault("anova_without_terms", "the model has no term to test; add one, or compare it under `models`")
    return _sequential_f(data) if data.estimator.is_least_squares else _sequential_ratios(data)


def _sequential_f(data: ModelData) -> Columns:
    estimate = linear_estimate(data, "anova")
    # In the orthonormal basis that QR gives, each squared coordinate is what its column adds to those before it.
    squares = np.linalg.solve(estimate.root, estimate.coefficients) ** 2
    terms = formula_terms([data.terms[index] for index in estimate.kept])
    df = np.array([len(positions) for positions in terms.values()], dtype=float)
    sums = np.array([squares[positions].sum() for positions in terms.values()])
    rss = float(estimate.pearson @ estimate.pearson)
    df_residual = len(data.y) - _parameters(data, estimate)
    tests = {name: np.append(own, np.nan) for name, own in _f_tests(df, sums, rss, df_residual).items()}
    df = np.append(df, df_residual)
    sums = np.append(sums, rss)
    names = factor([*terms, word("analyses.residuals")])
    return {"term": names} | numbers({"df": df, "sum_sq": sums, "mean_sq": sums / df} | tests)


def _sequential_ratios(data: ModelData) -> Columns:
    terms = formula_terms(data.terms)
    included = [term for term in data.terms if not term.pieces]
    steps = [_likelihood_with(data, included)]
    for positions in terms.values():
        included += [data.terms[index] for index in positions]
        steps.append(_likelihood_with(data, included))
    parameters, likelihoods = np.array(steps).T
    columns = {"df_residual": len(data.y) - parameters, "log_likelihood": likelihoods}
    columns |= _ratio_tests(parameters, likelihoods)
    return {"term": factor(terms)} | numbers({name: values[1:] for name, values in columns.items()})


def _likelihood_with(data: ModelData, terms: list[Term]) -> tuple[float, float]:
    # The formula tells estimates apart in the workspace.
    return _likelihood_of(replace(data, terms=list(terms), formula=f"{data.formula} [{len(terms)}]"))
