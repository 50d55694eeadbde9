"""Random-effects panels against plm."""

import pytest

from model_support import assert_as_in_r, dataset, fitted, refusal
from support import answers

ERRORS = {"unbalanced": "iid", "robust": "robust", "leveraged": "HC3", "clustered": "{cluster: firm}"}


@pytest.mark.parametrize("name", ERRORS)
def test_an_unbalanced_panel_with_a_constant_term_equals_plm(name):
    fit = fitted(f"formula: y ~ x + z + region, kind: random_effects, se: {ERRORS[name]}")
    assert_as_in_r(fit, answers("mixed")["panel"][name])


def test_weights_are_those_of_plm():
    fit = fitted("formula: y ~ x + z + region, kind: random_effects, weights: w")
    assert_as_in_r(fit, answers("mixed")["panel"]["weighted"])


def test_a_balanced_panel_with_period_effects_equals_plm():
    guns = dataset("../../data/guns.csv", unit="state")
    fit = fitted("formula: log(violent) ~ law + density + factor(year), kind: random_effects", guns)
    assert_as_in_r(fit, answers("mixed")["panel"]["balanced"])


def test_a_variance_at_zero_is_named_and_gives_least_squares():
    warnings = []
    formula = "formula: I(year %% 2) ~ z"
    fit = fitted(f"{formula}, kind: random_effects", warnings=warnings)
    assert "between units of firm is estimated at zero" in warnings[-1].message
    assert fit.vcov == pytest.approx(fitted(formula).vcov)


@pytest.mark.parametrize(
    ("keys", "file", "code"),
    [
        ("formula: score ~ x", "pupils.csv", "random_effects_need_panel"),
        ("formula: y ~ x, where: year == 2003", "panel.csv", "no_residual_variance"),
        ("formula: I(firm / 7) ~ x", "panel.csv", "no_residual_variance"),
        ("formula: y ~ x + z, where: firm <= 3", "panel.csv", "too_few_units"),
    ],
)
def test_what_cannot_be_fitted_is_refused(keys, file, code):
    assert refusal(f"kind: random_effects, {keys}", dataset(file)).code == code
