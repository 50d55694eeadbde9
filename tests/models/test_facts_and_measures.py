"""What headings call a fit's coefficients, and the separate facts that notes give about its estimator."""

import json

import pytest

from model_support import dataset, fitted
from regpress.models.results.saved import from_json, to_json
from regpress.models.results.terms import Labels
from regpress.text.language import LANGUAGES, Language, in_language

LABELS = Labels({})
RISK_MODEL = "formula: event ~ x, family: poisson, se: robust"
UNNAMED = ("Estimate", "Ratio", "exponentiated coefficients")
RATES = ("Log rate ratio", "Incidence-rate ratio", "incidence-rate ratios")
RISKS = ("Log risk ratio", "Risk ratio", "risk ratios")
ODDS = ("Log odds", "Odds ratio", "odds ratios")
RISK_DIFFERENCES = ("Risk difference", "Exponentiated coefficient", "exponentiated coefficients")
PROBITS = ("Estimate", "Exponentiated coefficient", "exponentiated coefficients")


def names(fit):
    plain, ratio = (str(fit.estimator.measure(fit, is_exponentiated=choice)) for choice in (False, True))
    return plain, ratio, str(fit.estimator.ratios_name(fit))


def facts(fit):
    return {topic: str(text) for topic, text in fit.estimator.facts(fit, LABELS).items()}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("formula: y ~ x", UNNAMED),
        ("formula: count ~ x", UNNAMED),
        ("formula: I(event / 2) ~ x", UNNAMED),
        ("formula: event ~ x | firm, weights: w", RISK_DIFFERENCES),
        ("formula: I(y > 0) ~ 1 | x ~ q", RISK_DIFFERENCES),
        ("formula: count ~ x, where: count < 2", RISK_DIFFERENCES),
        (RISK_MODEL, RISKS),
        ("formula: event ~ x + (1 | firm), family: poisson", RISKS),
        ("formula: event ~ x + offset(log(w)), family: poisson", RATES),
        ("formula: count ~ x, family: poisson", RATES),
        ("formula: I(2 * (count > 4)) ~ x, family: poisson", RATES),
        ("formula: event ~ x, family: logit", ODDS),
        ("formula: 'pmin(count, 2) ~ x', family: ordered_logit", ODDS),
        ("formula: event ~ x, family: probit", PROBITS),
        ("formula: 'pmin(count, 2) ~ x', family: ordered_probit", PROBITS),
        ("formula: kind ~ x, family: multinomial", ("Log odds", "Relative-risk ratio", "relative-risk ratios")),
        ("formula: 'Surv(count + 1, event) ~ x', family: cox", ("Log hazard ratio", "Hazard ratio", "hazard ratios")),
    ],
)
def test_coefficients_have_their_right_names_before_and_after_saving(keys, expected):
    fit = fitted(keys)
    assert names(fit) == names(from_json(to_json(fit).decode(), "m.json")) == expected


@pytest.mark.parametrize(
    ("keys", "expected"),
    [(RISK_MODEL, UNNAMED), ("formula: event ~ x", UNNAMED), ("formula: count ~ x, family: poisson", RATES)],
)
def test_an_older_saved_model_claims_only_what_it_shows(keys, expected):
    record = json.loads(to_json(fitted(keys)))
    del record["estimator"]["details"]["has_binary_outcome"]
    assert names(from_json(json.dumps(record), "m.json")) == expected


@pytest.mark.parametrize(
    ("file", "keys", "expected", "description"),
    [
        ("panel.csv", "formula: event ~ x, family: logit", {"estimator": "logit"}, "logit"),
        (
            "panel.csv",
            "formula: y ~ 1 | x ~ q",
            {"estimator": "two-stage least squares", "instruments": "instrumenting with q"},
            "two-stage least squares, instrumenting with q",
        ),
        (
            "panel.csv",
            "formula: y ~ x, family: tobit, left: 0, right: 3",
            {"estimator": "tobit", "limits": "censored at 0 and 3"},
            "tobit, censored at 0 and 3",
        ),
        (
            "panel.csv",
            "formula: 'Surv(count + 1, event) ~ x + strata(kind)', family: cox",
            {"estimator": "Cox proportional hazards", "strata": "stratified by kind"},
            "Cox proportional hazards, stratified by kind",
        ),
        (
            "panel.csv",
            "formula: event ~ x + strata(firm), family: conditional_logit",
            {"estimator": "conditional logit", "strata": "stratified by firm"},
            "conditional logit within firm",
        ),
        (
            "panel.csv",
            "formula: kind ~ x, family: multinomial",
            {"estimator": "multinomial logit", "base": "with high as the base"},
            "multinomial logit, with high as the base",
        ),
        (
            "panel.csv",
            "formula: y ~ x + (1 | firm)",
            {"estimator": "linear mixed model", "method": "fitted by REML"},
            "linear mixed model fitted by REML",
        ),
        (
            "adoption.csv",
            "formula: y ~ x, kind: did, cohort: cohort",
            {
                "estimator": "Callaway and Sant'Anna's estimator",
                "comparison": "comparing with never-treated units",
                "covariates": "doubly robust adjustment for x",
            },
            "Callaway and Sant'Anna's doubly robust estimator, comparing with never-treated units and adjusting for x",
        ),
        (
            "adoption.csv",
            "formula: 'y ~ sunab(cohort, year) | firm + year'",
            {"estimator": "Sun and Abraham's estimator", "comparison": "comparing with never-treated units"},
            "Sun and Abraham's estimator, comparing with never-treated units",
        ),
        (
            "threshold.csv",
            "formula: y ~ score, kind: rd, cutoff: 50, covariates: [x], bandwidth: 20",
            {
                "estimator": "conventional estimate of a sharp discontinuity at 50",
                "polynomial": "local linear",
                "kernel": "triangular kernel",
                "bandwidth": "bandwidth 20",
                "covariates": "adjusting for x",
            },
            "conventional estimate of a sharp discontinuity at 50 (local linear, triangular kernel, bandwidth 20), "
            "adjusting for x",
        ),
    ],
)
def test_a_description_comes_apart_into_facts_in_every_language(file, keys, expected, description):
    fit = fitted(keys, dataset(file))
    assert list(facts(fit).items()) == list(expected.items())
    assert str(fit.estimator.describe(fit, LABELS)) == description
    for code in LANGUAGES:
        with in_language(Language(code)):
            assert [topic for topic, text in facts(fit).items() if text] == list(expected)
