"""What notes, summaries and refusals say about a model."""

import pytest

from model_support import fitted, prepared, refusal
from regpress.models.fitting import linear_estimate
from regpress.models.results.summary import summarise
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.text.inline import Text

NAMES = {"region": "Region", "kind": "Size", "kind.low": "Small", "year": "Year", "count": "Visits"}
LABELS = Labels({name: Text.literal(label) for name, label in NAMES.items()})


def test_a_factor_among_the_instruments_is_named_once_by_its_label():
    fit = fitted("formula: y ~ 1 | x ~ region + z")
    assert str(fit.estimator.describe(fit, LABELS)).endswith("instrumenting with Region and z")


@pytest.mark.parametrize(
    ("source", "label"),
    [
        ('I(kind == "low")', "Size = Small"),
        ('I(region != "south")', "Region ≠ south"),
        ("Surv(year, event)", "Year"),
        ("Surv(z, year, event)", "Year"),
        ("cbind(count, 50 - count)", "Visits"),
        ("Surv(z, event)", "Surv(z, event)"),
    ],
)
def test_an_outcome_takes_the_label_of_its_column(source, label):
    assert str(LABELS.expression(source)) == label


def test_a_summary_tests_the_slopes_of_a_likelihood_by_chi_squared():
    fit = fitted("formula: event ~ x, family: logit")
    text = summarise(fit)
    assert f"Wald chi-squared: {fit.coefficients[1].statistic ** 2:.4g} on 1 DF" in text
    assert "F-statistic" not in text


@pytest.mark.parametrize(
    ("keys", "cure"),
    [
        ("formula: y ~ x, kind: quantile, se: {cluster: firm}", "`kind: bootstrap`"),
        ("formula: y ~ x + (1 | firm), se: robust", "`kind: bootstrap`"),
        ("formula: count ~ x + (1 | firm), family: negative_binomial", "`se: {cluster: COLUMN}`"),
        ("formula: event ~ x | firm^year, family: logit", "use groups that hold more rows"),
    ],
)
def test_a_refusal_names_the_way_forward(keys, cure):
    assert cure in refusal(keys).message


def test_a_conditional_logit_blames_its_groups_for_a_term_that_is_constant_within_them():
    warnings = []
    fitted("formula: event ~ x + firm + strata(firm), family: conditional_logit", warnings=warnings)
    assert "no estimate for firm: collinear with the fixed effects" in warnings[-1].message


def test_a_mixed_model_is_told_where_its_residuals_are():
    (data,) = prepared("formula: y ~ x + (1 | firm)").values()
    with pytest.raises(Fault, match="not for a linear mixed model; an analysis of `kind: fitted`"):
        linear_estimate(data, "a residual plot")
