"""Results of statsmodels whose parameters are not plain coefficients, against our own fits of the same models."""

import pandas as pd
import pytest

from model_support import fitted
from regpress.models.results.outside import from_result
from support import REFERENCE

DATA = pd.read_csv(REFERENCE / "panel.csv")


def assert_same_parameters(result, keys, fields=("estimate", "std_error")):
    theirs = from_result("m", result).coefficients
    ours = fitted(keys).coefficients
    assert [(row.equation, row.role) for row in theirs] == [(row.equation, row.role) for row in ours]
    for field in fields:
        assert [getattr(row, field) for row in theirs] == pytest.approx([getattr(row, field) for row in ours], rel=2e-3)


def test_a_multinomial_logit_has_equations():
    import statsmodels.api as sm

    result = sm.MNLogit(DATA.kind, sm.add_constant(DATA.z)).fit(disp=False)
    assert_same_parameters(result, "formula: kind ~ z, family: multinomial", ("estimate", "std_error", "conf_high"))


def test_an_ordered_models_increments_become_thresholds():
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    result = OrderedModel(DATA["count"].clip(upper=3), DATA[["z"]], distr="logit").fit(method="newton", disp=False)
    assert_same_parameters(result, 'formula: "pmin(count, 3) ~ z", family: ordered_logit')


def test_a_mixed_models_variances_are_in_the_outcomes_units():
    import statsmodels.formula.api as smf

    rows = DATA.dropna(subset="y")
    result = smf.mixedlm("y ~ z", rows, groups=rows.firm).fit()
    assert_same_parameters(result, "formula: y ~ z + (1 | firm)", ("estimate",))


def test_a_dispersion_gets_no_stars():
    import statsmodels.formula.api as smf

    alpha = from_result("m", smf.negativebinomial("count ~ z", DATA).fit(disp=False)).coefficients[-1]
    theta = fitted("formula: count ~ z, family: negative_binomial").statistics["theta"]
    assert (alpha.role, alpha.p_value, alpha.estimate) == ("scale", None, pytest.approx(1 / theta, rel=1e-3))


def test_a_time_series_model_of_an_array_names_every_parameter():
    from statsmodels.tsa.arima.model import ARIMA

    fit = from_result("m", ARIMA(DATA.z.to_numpy(), order=(1, 0, 0)).fit())
    assert [row.term for row in fit.coefficients] == ["(Intercept)", "ar.L1", "sigma2"]
