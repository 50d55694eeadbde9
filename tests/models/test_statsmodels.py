"""Results of statsmodels whose parameters are not plain coefficients, against our own fits of the same models."""

import pandas as pd
import pytest

import regpress
from model_support import fitted
from regpress.models.results.outside import from_result
from regpress.models.results.saved import from_json, to_json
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


def test_marginal_effects_are_named_as_such_and_never_exponentiated():
    import statsmodels.formula.api as smf

    logit = smf.logit("event ~ z + C(kind)", DATA).fit(disp=False)
    margins = logit.get_margeff()
    fit = from_json(to_json(from_result("m", margins)).decode(), "m.json")
    chances = logit.predict()
    assert [row.term for row in fit.coefficients] == ["kindlow", "kindmid", "z"]
    assert fit.estimates == pytest.approx(logit.params.iloc[1:] * (chances * (1 - chances)).mean())
    assert [row.std_error for row in fit.coefficients] == pytest.approx(margins.margeff_se)
    at_means = logit.get_margeff(at="mean")
    text = " ".join(str(regpress.table([logit, fit, at_means], exponentiate=True, digits=4)).split())
    assert f"{fit.estimates[-1]:.4f}" in text and "verage marginal effects in (2)" in text
    assert "(dydx, mean) in (3)" in text
    with pytest.raises(regpress.Fault, match="at='overall'"):
        from_result("m", logit.get_margeff(at="all"))


def test_a_multinomial_logits_marginal_effects_have_an_equation_for_every_level():
    import statsmodels.api as sm

    margins = sm.MNLogit(DATA.kind, sm.add_constant(DATA[["z", "q"]])).fit(disp=False).get_margeff()
    rows = {(row.equation, row.term): row for row in from_result("m", margins).coefficients}
    assert list(rows) == [(level, term) for level in ("high", "low", "mid") for term in "zq"]
    assert (rows["mid", "z"].estimate, rows["mid", "z"].std_error) == (margins.margeff[0, 2], margins.margeff_se[0, 2])


@pytest.mark.parametrize(("model", "formula"), [("SUR", "x"), ("IV3SLS", "[x ~ q]"), ("IVSystemGMM", "[x ~ q]")])
def test_a_system_has_each_equations_terms_and_counts_rows_once(model, formula):
    import linearmodels

    rows = DATA.dropna()
    formulas = {"first_one": f"y ~ 1 + {formula}", "second": "count ~ 1 + z"}
    result = getattr(linearmodels, model).from_formula(formulas, rows).fit()
    fit = from_result("m", result)
    terms = [("first_one", "(Intercept)"), ("first_one", "x"), ("second", "(Intercept)"), ("second", "z")]
    assert [(row.equation, row.term) for row in fit.coefficients] == terms and fit.statistics["nobs"] == len(rows)
    slope = fit.coefficients[1]
    reported = [values["first_one_x"] for values in (result.params, result.std_errors, result.pvalues)]
    assert [slope.estimate, slope.std_error, slope.p_value] == reported


def test_a_vector_autoregression_has_an_equation_for_each_series():
    from statsmodels.tsa.api import VAR

    result = VAR(DATA[["z", "q"]]).fit(1)
    rows = {(row.equation, row.term): row for row in from_result("m", result).coefficients}
    lagged = rows["q", "L1.z"]
    assert len(rows) == 6 and (lagged.estimate, lagged.p_value) == (result.params.q["L1.z"], result.pvalues.q["L1.z"])
