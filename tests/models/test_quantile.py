"""Quantile regression against quantreg, and against the linear programme that defines it."""

import numpy as np
import pytest
from scipy.optimize import linprog

from model_support import assert_as_in_r, dataset, fitted, prepared, refusal
from regpress.models.numerics import check_loss
from support import answers


@pytest.mark.parametrize(
    ("name", "keys", "file"),
    [
        ("median", "formula: y ~ x + z", "panel.csv"),
        ("weighted", "formula: y ~ x + z + kind, tau: 0.27, weights: w", "panel.csv"),
        ("tied", "formula: score ~ shift + factor(class)", "pupils.csv"),
        ("extreme", "formula: score ~ x + w, tau: 0.98", "pupils.csv"),
    ],
)
def test_it_equals_rq(name, keys, file):
    expected = answers("mixed")["quantile"][name]
    fit = fitted(f"kind: quantile, {keys}", dataset(file))
    assert_as_in_r(fit, expected)
    assert [row.p_value for row in fit.coefficients] == pytest.approx(expected["p_value"], abs=1e-8)
    assert fit.details["is_unique"] == (name != "tied")


def test_a_list_gives_a_fit_for_each_quantile():
    fits = prepared("formula: y ~ x, kind: quantile, tau: [0.1, 0.5]")
    assert {level: data.estimator.tau for level, data in fits.items()} == {"0.1": (0.1,), "0.5": (0.5,)}


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_the_units_of_the_data_do_not_matter(unit):
    expected = answers("mixed")["quantile"]["median"]
    slope = fitted(f"formula: I({unit} * y) ~ I(x + 1e5) + z, kind: quantile").coefficients[1]
    assert slope.estimate / unit == pytest.approx(expected["estimate"][1])
    assert slope.std_error / unit == pytest.approx(expected["std_error"][1], rel=1e-4)


def test_a_median_between_two_rows_is_one_of_them_and_is_named():
    warnings = []
    fit = fitted("formula: row_number() ~ 1, kind: quantile", dataset("pupils.csv"), warnings)
    assert round(fit.coefficients[0].estimate, 9) in (450, 451)
    assert [warning.code for warning in warnings] == ["quantile_not_unique"]


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ("formula: y ~ x, tau: 50", "tau_range"),
        ("formula: event ~ 1, tau: 0.9", "no_density"),
        ("formula: I(2 * x) ~ x", "no_density"),
        ("formula: y ~ x | firm", "unsupported_by_estimator"),
    ],
)
def test_what_cannot_be_fitted_is_refused(keys, code):
    assert refusal(f"kind: quantile, {keys}").code == code


def problem(seed, rows):
    """Orthonormal columns with a rare level, and an outcome that has heavy tails or many ties."""
    random = np.random.default_rng(seed)
    x = np.column_stack([np.ones(rows), random.integers(0, 3, (rows, 2)), np.arange(rows) < 4])
    if seed % 3:
        x[:, 1] = random.lognormal(size=rows)
    noise = random.standard_cauchy(rows) if seed % 2 else random.integers(0, 5, rows)
    return np.linalg.qr(x).Q * np.sqrt(rows), x.sum(axis=1) + noise, random.choice([0.02, 0.25, 0.5, 0.9])


@pytest.mark.parametrize(("seed", "rows"), [*((seed, 60) for seed in range(12)), (1, 3000), (2, 3000), (6, 3000)])
def test_it_solves_the_linear_programme_with_or_without_setting_rows_aside(seed, rows, monkeypatch):
    monkeypatch.setattr(check_loss, "_MANY_ROWS", 1000)
    x, y, tau = problem(seed, rows)
    dual = linprog(-y, A_eq=x.T, b_eq=np.zeros(x.shape[1]), bounds=(tau - 1, tau))
    residuals = y - x @ check_loss.least_check_loss(x, y, tau).coefficients
    assert check_loss.check_loss(residuals, tau) == pytest.approx(-dual.fun, rel=1e-9)
    assert (np.abs(residuals) < 1e-8).sum() >= x.shape[1]
