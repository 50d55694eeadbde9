"""Tests and contrasts that must follow the model's terms, covariance and degrees of freedom, against R."""

import json

import pytest

from model_support import fitted
from support import PANEL, REFERENCE, answers

R = answers("design_inference")
SPEC = f"""{PANEL}
  pupils: {{file: {REFERENCE / "pupils.csv"}}}
defaults: {{models: {{data: d}}}}
models:
  curved: {{formula: y ~ x * kind + I(x^2) + z, weights: w, se: robust}}
  powers: {{formula: y ~ year + I(year^2) + I(year^3), se: robust}}
  mixed: {{data: pupils, formula: score ~ x * shift + (x | school)}}
  few: {{formula: y ~ x + z + kind, weights: w, se: {{cluster: region, type: CR2}}}}
  firms: {{extends: few, se: {{cluster: firm, type: CR2}}}}
  two_way: {{formula: y ~ x + z + q + w + kind, se: {{cluster: [region, year]}}}}
  two_way_with_effects: {{extends: two_way, formula: . ~ . | firm + year}}
  cox: {{formula: "Surv(w, event) ~ z + treated", family: cox}}
  logit: {{formula: event ~ z + treated, family: logit}}
  clustered: {{formula: y ~ x + z, se: {{cluster: firm}}}}
analyses:
  variable: {{kind: test, model: curved, terms: x}}
  one_coefficient: {{kind: test, model: curved, hypotheses: x = 0}}
  powers: {{kind: predictions, model: powers, at: {{year: [2001, 2003, 2006]}}}}
  drawn_powers: {{kind: predictions, model: powers, at: {{year: [2001, 2003, 2006]}}, intervals: simulation}}
  all_powers: {{kind: test, model: powers, terms: year}}
  mixed_slope: {{kind: slopes, model: mixed, of: x, at: {{shift: pm}}}}
  mixed_joint: {{kind: test, model: mixed, terms: x}}
  cr2_sum: {{kind: test, model: few, hypotheses: x + z = 0}}
  cr2_joint: {{kind: test, model: firms, terms: [kind, z]}}
  two_way: {{kind: estimates, model: two_way}}
  two_way_with_effects: {{kind: estimates, model: two_way_with_effects}}
  risk: {{kind: predictions, model: cox, at: {{z: 1, treated: 1}}}}
  drawn_risk: {{kind: predictions, model: cox, at: {{z: 1, treated: 1}}, intervals: simulation, draws: 20000}}
  probability: {{kind: predictions, model: logit, at: {{z: 1}}}}
  ratio: {{kind: delta_method, model: logit, of: {{ratio: exp(z)}}, against: 1}}
  levels:
    kind: delta_method
    model: logit
    of: {{ratio: exp(z), share: 1 - plogis(Intercept + z), square: z^2, change: exp(z) - 1, quotient: z / treated}}
  robust_reset: {{kind: diagnostics, model: clustered, tests: robust_reset}}
  checks: {{kind: diagnostics, model: clustered, tests: [reset, robust_reset]}}
  sequential: {{kind: anova, model: clustered}}
tables:
  tested: {{models: [curved], tests: {{All of x: x}}, digits: 3}}
  two_way: {{models: [two_way, clustered]}}
  diagnosed: {{models: [clustered], statistics: [reset, robust_reset]}}
  checks: {{kind: data, data: checks}}
  sequential: {{kind: data, data: sequential}}
"""


@pytest.mark.parametrize(
    "name", ["variable", "cr2_sum", "cr2_joint", "two_way", "two_way_with_effects", "risk", "ratio", "robust_reset"]
)
def test_it_has_rs_numbers(agrees, name):
    agrees(name, R[name], rel=1e-5)


def test_a_table_tests_a_variable_as_the_analysis_does(built):
    assert f"All of x {R['variable']['statistic'][0]:.3f}" in built.lines("tested")


def test_an_equation_tests_one_coefficient(built):
    assert built.column("one_coefficient", "p_value") == [pytest.approx(built.model("curved")["terms"]["x"]["p_value"])]


def test_raw_powers_keep_their_digits(built, agrees):
    agrees("powers", R["powers"], rel=1e-5)
    agrees("all_powers", R["all_powers"], rel=1e-5)
    agrees("drawn_powers", R["powers"], rel=0.05)


@pytest.mark.parametrize("name", ["mixed_slope", "mixed_joint"])
def test_a_mixed_models_contrast_has_its_own_degrees_of_freedom(agrees, name):
    agrees(name, R[name], rel=2e-3)


def test_saved_models_keep_their_digits_and_degrees_of_freedom(built, project, agrees):
    project.build(
        f"""
        models:
          powers: {{results: {built.out / "models/powers.json"}}}
          mixed: {{results: {built.out / "models/mixed.json"}}}
        analyses:
          powers: {{kind: predictions, model: powers, at: {{year: [2001, 2003, 2006]}}}}
          mixed_joint: {{kind: test, model: mixed, terms: x}}
        """
    )
    agrees("powers", R["powers"], rel=1e-5, project=project)
    agrees("mixed_joint", R["mixed_joint"], rel=2e-3, project=project)


def test_a_wide_mixed_model_computes_the_degrees_of_freedom_that_it_does_not_save(project, agrees, monkeypatch):
    monkeypatch.setattr("regpress.models.estimators.linear_mixed.MAX_SAVED_RATES", 10)
    project.build(
        f"""
        data: {{pupils: {{file: {REFERENCE / "pupils.csv"}}}}}
        models: {{m: {{formula: score ~ x * shift + (x | school)}}}}
        analyses: {{mixed_joint: {{kind: test, model: m, terms: x}}}}
        """
    )
    assert "satterthwaite" not in project.model()["estimator"]["details"]
    agrees("mixed_joint", R["mixed_joint"], rel=2e-3, project=project)


def test_a_saved_root_has_no_more_columns_than_the_clusters_fill(project):
    project.build(PANEL, "models: {m: {formula: y ~ x + factor(year), se: {cluster: region}}}")
    assert {len(row) for row in project.model()["vcov_root"]} == {3}


def test_degrees_of_freedom_that_were_not_saved_are_not_invented(built, project):
    project.write("few.json", json.dumps(json.loads(built.text("models/few.json"))))
    project.build(
        "models: {m: {results: few.json}}\nanalyses: {a: {kind: delta_method, model: m, of: {one: 2 * x, sum: x + z}}}"
    )
    assert project.column("a", "p_value") == [pytest.approx(built.model("few")["terms"]["x"]["p_value"]), None]
    assert "fit the model in this spec" in project.warnings


def test_the_note_says_which_covariance_was_repaired(built):
    assert "negative eigenvalues were set to zero in (1)." in " ".join(built.lines("two_way"))


@pytest.mark.parametrize("errors", ["iid", "HC1"])
def test_several_instrumented_terms_are_judged_together(errors):
    fit = fitted(f"formula: y ~ treated | x + count ~ q + w + z, se: {errors}")
    for name, value in R["strength"][errors].items():
        assert fit.statistics[name] == pytest.approx(value), name
    if errors == "iid":
        assert fit.statistics["kleibergen_paap"] == pytest.approx(R["strength"]["iid"]["cragg_donald"])


def test_instruments_that_move_two_terms_alike_are_weak():
    warnings = []
    fitted("formula: y ~ 1 | x + I(x + sin(1000 * w)) ~ q + z", warnings=warnings)
    assert "given the other instrumented terms" in " ".join(map(str, warnings))


def test_a_simulated_risk_is_tested_against_one(built):
    assert built.column("drawn_risk", "p_value") == [pytest.approx(R["risk"]["p_value"][0], abs=0.02)]


def test_a_quantity_that_cannot_be_zero_has_no_test(built):
    assert built.column("probability", "p_value") == built.column("probability", "statistic") == [None]
    assert [p is not None for p in built.column("levels", "p_value")] == [False, False, False, True, True]


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ("kind: test, hypotheses: exp(x) = 0", "as in exp(b) = 1"),
        ("kind: delta_method, of: {a: x, b: z}, against: [1, 2, 3]", "3 values for 2 expressions"),
    ],
)
def test_an_impossible_null_is_refused(project, analysis, message):
    assert message in project.refuse(
        PANEL, "models: {m: {formula: y ~ x + z}}", f"analyses: {{a: {{model: m, {analysis}}}}}"
    )


@pytest.mark.parametrize("table", ["diagnosed", "checks"])
def test_a_classical_test_is_marked_beside_clustered_errors(built, table):
    text = " ".join(built.lines(table))
    assert text.count("RESET (classical)") == 1
    assert f"RESET {R['robust_reset']['statistic'][0]:.2f}" in text
    assert "Classical tests assume independent errors" in text


def test_an_analysis_of_variance_says_what_it_tests(built):
    text = " ".join(built.lines("sequential"))
    assert "sequential (type I)" in text
    assert "The tests are classical" in text
