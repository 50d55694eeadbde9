"""Each likelihood against R, and the ways in which it can fail."""

from dataclasses import replace

import numpy as np
import pytest

from model_support import assert_as_in_r, dataset, fitted, prepared, refusal
from regpress.models.fitting import estimated
from regpress.models.numerics.concordance import ordered_pairs
from regpress.models.results.prediction import Predictor
from support import answers, read

R = answers("likelihoods")
RARE = "I(event * (z > 0.3))"
NEGATIVE = "formula: count ~ x + z + offset(q / 4), family: negative_binomial, weights: w"
MODELS = {
    "grouped": 'formula: "cbind(count, 2 + event) ~ x + z", family: logit',
    "grouped_robust": 'formula: "cbind(count, 2 + event) ~ x + z", family: logit, se: robust',
    "grouped_weighted": 'formula: "cbind(count, 2 + event) ~ x + z", family: probit, weights: w, se: iid',
    "cases": "formula: event ~ x + z, family: logit, weights: count, se: iid",
    "exposure": "formula: count ~ x + z, family: poisson, weights: w, se: iid",
    "sampled": "formula: count ~ x + z, family: poisson, weights: w, se: robust",
    "offset": "formula: count ~ x + offset(log(w)), family: poisson",
    "logit_dummies": f"formula: {RARE} ~ x + q + factor(firm), family: logit",
    "logit_within": f"formula: {RARE} ~ x + q | firm, family: logit",
    "probit_within": f"formula: {RARE} ~ x + q | firm + kind, family: probit, se: {{cluster: firm}}",
    "conditional": "formula: event ~ x + z + kind + offset(q / 4) + strata(firm), family: conditional_logit",
    "negative_binomial": f"{NEGATIVE}, se: iid",
    "negative_binomial_clustered": f"{NEGATIVE}, se: {{cluster: firm}}",
    "negative_binomial_within_iid": "formula: count ~ x + z | region + kind, family: negative_binomial",
    "negative_binomial_within_cluster": (
        "formula: count ~ x + z | region + kind, family: negative_binomial, se: {cluster: firm}"
    ),
    "tobit": "formula: y ~ x + z + kind, family: tobit, left: 0, right: 3, weights: w, se: iid",
    "tobit_robust": "formula: y ~ x + z, family: tobit, left: -Inf, right: 2, se: HC0",
    "multinomial": "formula: kind ~ x + z, family: multinomial, weights: w, se: iid",
    "multinomial_robust": "formula: kind ~ x + z, family: multinomial, se: HC0",
    "cox": 'formula: "Surv(count + 1, event) ~ x + kind", family: cox',
    "cox_tied_predictors": 'formula: "Surv(count + 1, event + 1) ~ kind + strata(region, treated)", family: cox',
    "cox_weighted": (
        'formula: "Surv(count + 1, event) ~ x + z + offset(q / 4) + strata(region)", family: cox, weights: w, se: iid'
    ),
    "cox_robust": 'formula: "Surv(count + 1, event) ~ x + z + strata(region)", family: cox, weights: w, se: HC0',
    "cox_spells": (
        'formula: "Surv(year %% 3 - 1.5 + count / 2, count + 1, event) ~ x + z + strata(treated)", family: cox, se: HC0'
    ),
    "ordered_probit": 'formula: "pmin(count, 3) ~ x + z", family: ordered_probit, weights: w, se: iid',
}


@pytest.mark.parametrize("name", MODELS)
def test_it_has_rs_numbers(name):
    assert_as_in_r(fitted(MODELS[name]), R[name], rel=1e-5)


def test_a_choice_among_alternatives_has_rs_robust_errors():
    frame = dataset()
    frame = frame.take(~frame["x"].missing)
    firm, w = frame["firm"].values, frame["w"].values
    best = np.array([1.0 * (value == w[firm == group].max()) for group, value in zip(firm, w)])
    frame = frame.with_columns({**frame.columns, "best": frame["w"].with_values(best)})
    assert_as_in_r(fitted("formula: best ~ x + z | firm, family: conditional_logit, se: HC0", frame), R["choice"])


def standard_errors(fit, predicted):
    (jacobian,) = predicted.jacobian
    return np.sqrt((jacobian @ fit.covariance() @ jacobian.T).diagonal())


def test_a_multinomials_average_slopes_are_rs():
    keys = "formula: kind ~ x + z, family: multinomial"
    (data,) = prepared(keys).values()
    matrix = np.array([*data.columns(data.terms), np.zeros(len(data.y))]).T
    predictor = Predictor(fitted(keys))
    predicted = predictor.slope(predictor.values, matrix, np.tile([0.0, 1, 0, 0], (len(matrix), 1)), data.case_weights)
    assert predicted.value[0] == pytest.approx(R["multinomial_slopes"]["estimate"], rel=1e-5)
    assert standard_errors(fitted(keys), predicted) == pytest.approx(R["multinomial_slopes"]["std_error"], rel=1e-3)


def test_a_cox_predictor_is_centred_as_rs():
    predictor = Predictor(fitted(MODELS["cox"]), "link")
    predicted = predictor.level(predictor.values, np.array([[1.5, 0, 1, 0]]))
    assert predicted.value.item() == pytest.approx(R["cox_predictor"]["estimate"])
    assert standard_errors(fitted(MODELS["cox"]), predicted).item() == pytest.approx(R["cox_predictor"]["std_error"])


def test_a_tobit_predicts_the_mean_of_the_censored_outcome():
    fit = fitted("formula: y ~ 1, family: tobit, left: 0.5, right: 3")
    z = np.linspace(-9, 9, 200_001)
    censored = np.clip(fit.estimates[0] + fit.statistics["sigma"] * z, 0.5, 3)
    predictor = Predictor(fit)
    predicted = predictor.level(predictor.values, np.array([[1.0, 0.0]]))
    assert predicted.value.item() == pytest.approx(np.average(censored, weights=np.exp(-z * z / 2)))


def test_groups_that_never_vary_are_counted():
    for name, cause in (("logit_within", "firm"), ("logit_dummies", "factor(firm)")):
        sample = fitted(MODELS[name]).sample
        assert sample.dropped == {"missing": 9, "never_varies": 216 - R[name]["fit"]["nobs"]}
        assert sample.causes["never_varies"] == [cause]


FAMILIES = {
    "logit": "event",
    "negative_binomial": "count",
    "tobit": "pmax(y, 0)",
    "multinomial": "kind",
    "ordered_probit": "pmin(count, 3)",
    "cox": "Surv(count + 1, event)",
    "conditional_logit": "event",
}


def keys_for(family, terms, outcome=None):
    groups = " | firm" if family == "conditional_logit" else ""
    return f'formula: "{outcome or FAMILIES[family]} ~ {terms}{groups}", family: {family}'


@pytest.mark.parametrize("family", FAMILIES)
def test_bad_scaling_changes_no_test(family):
    plain = fitted(keys_for(family, "x + z"))
    scaled = fitted(keys_for(family, "I(1e12 * x + 1e16) + I(z / 1e12)"))
    for row, other in zip(plain.coefficients, scaled.coefficients, strict=True):
        if row.term in ("x", "z"):
            assert other.statistic == pytest.approx(row.statistic, rel=1e-6)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_collinear_term_keeps_its_row_without_an_estimate(family):
    warnings = []
    fit = fitted(keys_for(family, "x + I(2 * x - 1) + z"), warnings=warnings)
    assert {row.term for row in fit.coefficients if row.estimate is None} == {"I(2 * x - 1)"}
    assert fit.estimates[~np.isnan(fit.estimates)] == pytest.approx(fitted(keys_for(family, "x + z")).estimates)
    assert "collinear_terms" in [warning.code for warning in warnings]


@pytest.mark.parametrize(
    ("family", "term"),
    [
        ("logit", "I(event * (q > 1))"),
        ("negative_binomial", "I((count == 0) * (q > 0))"),
        ("tobit", "I((y < 0) * (q > 0))"),
        ("multinomial", "I((kind != 'mid') * (q > 1))"),
        ("ordered_probit", "I((count > 2) * (q > 1))"),
        ("cox", "I((1 - event) * (q > 1))"),
        ("cox", "I(-count)"),
        ("conditional_logit", "I(event * (q > 1))"),
        ("conditional_logit", "I(event + q / 100)"),
    ],
)
def test_separation_names_the_term(family, term):
    outcome = "Surv(count + q / 100, event)" if term == "I(-count)" else None
    notice = refusal(keys_for(family, f"x + {term}", outcome))
    assert notice.code == "separation"
    assert term.replace("'", '"').replace(" / ", "/") in notice.message


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ("formula: I(2 + event) ~ x, family: negative_binomial", "theta_unbounded"),
        ("formula: I(2 + event) ~ x | region, family: negative_binomial", "theta_unbounded"),
        ("formula: event ~ x, family: logit, weights: w", "unclear_weights"),
        ("formula: kind ~ x, family: multinomial, weights: w", "unclear_weights"),
        ("formula: kind ~ x | firm, family: multinomial", "unsupported_by_estimator"),
        ("formula: kind ~ x + offset(z), family: multinomial", "unsupported_by_estimator"),
        ("formula: y ~ x, family: multinomial", "too_many_categories"),
        ("formula: kind ~ x, family: multinomial, where: kind == 'low'", "outcome_constant"),
        ("formula: kind ~ z | x ~ q, family: multinomial", "instruments_unsupported"),
        ("formula: y ~ x, family: tobit", "tobit_below_default_limit"),
        ("formula: y ~ x, family: tobit, left: 50", "outcome_constant"),
        ("formula: y ~ x, family: tobit, right: -1", "tobit_limits_crossed"),
        ("formula: y ~ x, left: 0", "key_of_another_estimator"),
        ("formula: w ~ I(2 * w), family: tobit", "perfect_fit"),
        ("formula: count ~ x, family: cox", "outcome_not_survival"),
        ('formula: "Surv(w, event) ~ x"', "outcome_is_survival"),
        ('formula: "Surv(w, event) ~ x", family: logit', "outcome_is_survival"),
        ('formula: "Surv(w, 0 * event) ~ x", family: cox', "no_events"),
        ('formula: "Surv(w, count) ~ x", family: cox', "status_not_binary"),
        ('formula: "Surv(w, kind) ~ x", family: cox', "status_is_text"),
        ('formula: "Surv(year - 1, year, event) ~ x + year", family: cox', "constant_in_risk_sets"),
        ('formula: "Surv(w, event) ~ x:strata(kind)", family: cox', "special_term_in_interaction"),
        ("formula: y ~ x + strata(kind)", "special_term_unsupported"),
        ("formula: event ~ x, family: conditional_logit", "needs_one_grouping"),
        ("formula: event ~ x | firm, family: conditional_logit, se: {cluster: year}", "groups_span_clusters"),
        ('formula: "cbind(count, 1 - count) ~ x", family: logit', "outcome_negative"),
        ("formula: I(event | treated) ~ factor(treated), family: logit", "separation"),
    ],
)
def test_what_cannot_be_fitted_is_refused(keys, code):
    assert refusal(keys).code == code


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ("formula: I(w / 3) ~ x, family: logit", "shares_without_trials"),
        ("formula: w ~ x, family: poisson", "not_counts"),
    ],
)
def test_classical_errors_of_an_outcome_that_is_no_count_get_a_warning(keys, code):
    for errors, is_warned in (("", True), (", se: robust", False)):
        warnings = []
        fitted(keys + errors, warnings=warnings)
        assert (code in [warning.code for warning in warnings]) == is_warned


def test_a_large_theta_is_found():
    # With mean m and variance barely above it, the counts 0, 1 and 2 have one finite maximum in theta.
    frame = read("y,n\n0,6000\n1,2000\n2,2001\n")
    fit = fitted("formula: y ~ 1, family: negative_binomial, weights: n, se: iid", frame)
    theta, mean = fit.statistics["theta"], 6002 / 10001
    score = 4001 / theta + 2001 / (theta + 1) - 10001 * np.log1p(mean / theta)
    assert fit.estimates[0] == pytest.approx(np.log(mean))
    assert score == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize(
    ("keys", "null"),
    [
        ("formula: event ~ x | region, family: logit", "formula: event ~ region, family: logit"),
        (
            "formula: count ~ x | region, family: negative_binomial",
            "formula: count ~ region, family: negative_binomial",
        ),
        ('formula: "Surv(w, event) ~ x", family: cox', 'formula: "Surv(w, event) ~ 1", family: cox'),
        (
            "formula: event ~ x | firm, family: conditional_logit",
            "formula: event ~ 1 | firm, family: conditional_logit",
        ),
    ],
)
def test_a_model_can_be_refitted_without_its_terms(keys, null):
    (data,) = prepared(keys).values()
    expected = fitted(f'{null}, where: "!is.na(x)"').statistics["log_likelihood"]
    assert estimated(replace(data, terms=[])).statistics["log_likelihood"] == pytest.approx(expected)


def test_ordered_pairs_are_those_of_a_double_loop():
    random = np.random.default_rng(3)
    ranks = random.integers(0, 13, 60)
    earlier, later = random.normal(size=(2, 60))
    pairs = np.triu(np.outer(earlier, later) * np.sign(ranks - ranks[:, None]), 1)
    assert ordered_pairs(ranks, earlier, later) == pytest.approx(pairs.sum())


@pytest.mark.parametrize("family", ["logit", "negative_binomial", "tobit", "multinomial", "ordered_probit"])
def test_a_weight_counts_as_so_many_rows(family):
    frame = dataset()
    repeated = replace(frame, panel=None).take(np.repeat(np.arange(frame.rows), np.ceil(frame["w"].values).astype(int)))
    keys = keys_for(family, "x + z" if family == "multinomial" else "x + z + offset(q / 4)")
    for errors in ("iid", "{cluster: firm}"):
        fits = fitted(f"{keys}, weights: ceiling(w), se: {errors}"), fitted(f"{keys}, se: {errors}", repeated)
        # Clustered errors differ by their correction for the number of rows.
        sizes = [1 if errors == "iid" else fit.statistics["df_residual"] / (fit.statistics["nobs"] - 1) for fit in fits]
        assert fits[0].estimates == pytest.approx(fits[1].estimates)
        assert fits[0].vcov * sizes[0] == pytest.approx(fits[1].vcov * sizes[1])


def test_a_negative_binomial_of_rates_gets_a_warning():
    warnings = []
    fitted("formula: I(count * w) ~ x, family: negative_binomial, se: robust", warnings=warnings)
    assert "not_counts" in [warning.code for warning in warnings]


def test_a_conditional_logit_is_one_model_however_its_groups_are_written():
    one, other = (
        fitted(f"formula: event ~ x {groups}, family: conditional_logit") for groups in ("| firm", "+ strata(firm)")
    )
    assert (one.coefficients, one.statistics, one.effects) == (other.coefficients, other.statistics, other.effects)
    assert list(one.effects) == ["firm"]
