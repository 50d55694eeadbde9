"""Survey errors against survey::svyglm."""

import pytest

from model_support import assert_as_in_r, dataset, fitted, refusal
from regpress.models.results.summary import describe_errors
from support import answers

FIRMS = "se: {cluster: firm, strata: region}"
MODELS = {
    "clustered": (f"formula: y ~ x + z, {FIRMS}", "panel.csv"),
    "rows": ("formula: y ~ x + z, se: {strata: region}", "panel.csv"),
    "subpopulation": (f"formula: y ~ x, where: z > 1, {FIRMS}", "panel.csv"),
    "logit": (f"formula: event ~ x + z, family: logit, {FIRMS}", "panel.csv"),
    "renumbered": ("formula: absences ~ x, family: poisson, se: {cluster: class, strata: school}", "pupils.csv"),
}


@pytest.mark.parametrize("name", MODELS)
def test_it_equals_svyglm(name):
    keys, file = MODELS[name]
    expected = answers("mixed")["survey"][name]
    fit = fitted(f"{keys}, weights: w", dataset(file))
    assert_as_in_r(fit, expected)
    assert {row.df for row in fit.coefficients} == {expected["df"]}


def test_clusters_that_are_numbered_within_strata_are_counted_apart():
    fit = fitted("formula: score ~ 1, se: {cluster: class, strata: school}", dataset("pupils.csv"))
    count = answers("mixed")["survey"]["renumbered"]["df"] + 40
    assert f"by school (40 strata) and clustered by class ({count} clusters)" in describe_errors(fit.errors)
    assert fit.statistics["clusters"] == count


def test_a_lonely_stratum_is_named():
    notice = refusal("""formula: y ~ x, se: {cluster: firm, strata: "ifelse(firm == 2, 'isle', region)"}""")
    assert notice.code == "lonely_stratum"
    assert "isle" in notice.message


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ("se: {strata: region, type: HC3}", "key_with_strata"),
        ("se: {strata: region, cluster: [firm, year]}", "survey_stages"),
        (f"where: firm == 2, {FIRMS}", "no_design_df"),
    ],
)
def test_what_a_survey_cannot_have_is_refused(keys, code):
    assert refusal(f"formula: y ~ x, {keys}").code == code


def test_statistics_that_grow_with_the_weights_are_left_out():
    fit = fitted(f"formula: event ~ x, family: logit, weights: w, {FIRMS}")
    assert [fit.statistics[name] for name in ("log_likelihood", "aic", "bic", "deviance")] == [None] * 4
