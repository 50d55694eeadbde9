"""Generalised estimating equations, against geepack."""

from dataclasses import replace

import numpy as np
import pytest

from model_support import assert_as_in_r, dataset, fitted, refusal
from support import PANEL, answers, read

R = answers("survival")["gee"]
FORMULAS = {
    "gaussian": "y ~ x + z",
    "logit": "event ~ x + z",
    "probit": "event ~ x + z",
    "poisson": "count ~ x + z + offset(log(w))",
}
GEE = "kind: gee, se: {cluster: firm}, where: (firm * year) %% 7 != 1 & !is.na(y)"


@pytest.mark.parametrize("case", [case for case in R if " " in case])
def test_it_equals_geeglm_on_shuffled_rows_with_gaps(case):
    family, correlation, weights = case.split()
    frame = dataset().take(np.random.default_rng(1).permutation(dataset().rows))
    keys = f"formula: {FORMULAS[family]}, family: {family}, correlation: {correlation}, weights: {weights}, {GEE}"
    fit = fitted(keys, frame)
    assert_as_in_r(fit, R[case])
    assert fit.errors.df is None


def test_without_a_panel_ar1_follows_the_rows_and_says_so():
    by_year = dataset().take(np.argsort(dataset()["year"].values, kind="stable"))
    warnings = []
    fit = fitted(f"formula: y ~ x + z, correlation: ar1, {GEE}", replace(by_year, panel=None), warnings)
    assert_as_in_r(fit, R["row_order"])
    assert "ar1_in_row_order" in [warning.code for warning in warnings]


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ("correlation: exchangeable", "covariance_unsupported"),
        ("se: {cluster: [firm, year]}", "covariance_unsupported"),
        ("se: {cluster: firm, df: residual}", "covariance_unsupported"),
        ("correlation: ar1, se: {cluster: region}", "clusters_are_not_units"),
        ("correlation: exchangeable, se: {cluster: firm^year}", "working_correlation"),
    ],
)
def test_refusals(keys, code):
    assert refusal(f"formula: y ~ x, kind: gee, {keys}").code == code


def test_an_impossible_correlation_is_refused_and_its_cure_works():
    frame = read("id,y\n1,9\n1,9\n2,-9\n2,-9\n3,1\n4,-1\n")
    keys = "formula: y ~ 1, kind: gee, se: {cluster: id}, correlation: "
    assert "is estimated as 1.49" in refusal(keys + "exchangeable", frame).message
    assert fitted(keys + "independence", frame).coefficients[0].estimate == pytest.approx(0)


def test_ar1_in_long_clusters_is_the_least_squares_fit_to_all_pairs():
    from scipy.optimize import minimize_scalar

    waves = np.arange(200)
    y = np.sin(waves / 25 + np.arange(4)[:, None]) + np.random.default_rng(1).normal(0, 0.6, (4, 200))
    frame = read("id,y\n" + "".join(f"{cluster},{value}\n" for (cluster, _), value in np.ndenumerate(y)))
    fit = fitted("formula: y ~ 1, kind: gee, correlation: ar1, se: {cluster: id}", frame)
    residuals = y - fit.coefficients[0].estimate
    later, earlier = np.tril_indices(len(waves), -1)
    products = residuals[:, later] * residuals[:, earlier] / np.mean(residuals**2)
    best = minimize_scalar(lambda alpha: ((products - alpha ** (later - earlier)) ** 2).sum(), bounds=(0, 1))
    assert fit.statistics["correlation"] == pytest.approx(best.x, abs=1e-5)


def test_slopes_the_bootstrap_and_a_table(project):
    spec = f"""
        models:
          m: {{formula: event ~ x + z, family: logit, correlation: exchangeable, {GEE}}}
          risk: {{extends: m, family: poisson}}
        analyses:
          slope: {{kind: slopes, model: m, of: x}}
          resampled: {{kind: bootstrap, model: m, replications: 40}}
        tables:
          t: {{models: risk, exponentiate: true}}
        """
    project.build(PANEL, spec)
    for column, expected in R["slope"].items():
        assert project.column("slope", column) == pytest.approx(expected, rel=1e-5)
    assert project.column("resampled", "std_error") == pytest.approx(R["logit exchangeable 1"]["std_error"], rel=0.4)
    table = " ".join(project.lines())
    assert "Working correlation" in table and "risk ratios" in table.lower()
    assert "(GEE), with an exchangeable working correlation" in table
