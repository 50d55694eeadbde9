"""Diagnostics, analysis of variance and influence, against lmtest, car, plm and R's own."""

import pytest

from support import answers

R = answers("analyses")["checks"]
SERIES = answers("analyses")["forecasts"]["series"]["y"]
SPEC = f"""
data:
  d: {{file: panel.csv}}
  panel: {{from: d, panel: {{unit: firm, time: year}}}}
  first: {{from: d, steps: [head: 40]}}
  series: {{let: {{values: {SERIES}}}, simulate: {{t: '1:40', y: values}}}}
  shuffled: {{from: series, panel: {{time: t}}, steps: [arrange: y]}}
models:
  plain: {{data: d, formula: y ~ x + z + kind}}
  small: {{data: first, formula: y ~ x + z}}
  trend: {{data: shuffled, formula: y ~ t}}
  within: {{data: d, formula: y ~ x + z | firm + year}}
  crossed: {{data: d, formula: y ~ x + kind * z, weights: w}}
  line: {{data: d, formula: y ~ x}}
  curve: {{data: d, formula: 'y ~ poly(x, 2) + z'}}
  years: {{data: d, formula: y ~ x + I(x^2) + z | year}}
  weighted: {{data: d, formula: y ~ x | year, weights: w}}
  logit: {{data: d, formula: event ~ x * kind + z + treated, family: logit}}
  short: {{data: d, formula: event ~ x, family: logit}}
  random: {{data: panel, formula: y ~ x + z, kind: random_effects}}
  weighted_random: {{extends: random, weights: w}}
analyses:
  hausman: {{kind: diagnostics, models: [random, weighted_random], tests: hausman}}
  tests: {{kind: diagnostics, model: plain, tests: [breusch_pagan, reset, breusch_godfrey, durbin_watson], lags: 2}}
  small: {{kind: diagnostics, models: [small, trend], tests: durbin_watson}}
  absorbed_tests: {{kind: diagnostics, model: within, tests: [breusch_pagan, reset, breusch_godfrey]}}
  vif: {{kind: diagnostics, model: plain, tests: vif}}
  sequential: {{kind: anova, model: crossed}}
  nested: {{kind: anova, models: [line, curve, years]}}
  deviance: {{kind: anova, model: logit}}
  ratio: {{kind: anova, models: [short, logit]}}
  weighted_rows: {{kind: fitted, model: weighted}}
  logit_rows: {{kind: fitted, model: logit}}
"""


@pytest.mark.parametrize("name", R)
def test_an_analysis_has_rs_numbers(agrees, name):
    agrees(name, R[name])


def test_rows_say_what_they_are(built):
    assert built.column("vif", "term") == ["x", "z", "kind"]
    assert built.column("sequential", "term") == ["x", "kind", "z", "kind:z", "Residuals"]
    assert built.column("tests", "df1") == [4, 2, 2, None]


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ("kind: anova, models: [a, other]", "neither of a and other contains the other"),
        ("kind: anova, models: [a, fewer_rows]", "add a `drop_na` step"),
        ("kind: diagnostics, model: logit, tests: reset", "tests least squares"),
        ("kind: diagnostics, model: a, tests: hausman", "kind: random_effects"),
        ("kind: diagnostics, model: a, tests: vif", "fewer than two terms"),
        ("kind: diagnostics, model: a, tests: breush_pagan", "did you mean 'breusch_pagan'"),
        ("kind: fitted, model: a", "residual is also the name of a column of the results"),
    ],
)
def test_what_cannot_be_tested_is_refused(project, analysis, message):
    said = project.refuse(
        """
        data:
          d: {file: panel.csv, steps: [mutate: {residual: z}]}
        models:
          a: {formula: y ~ z}
          other: {formula: y ~ q + w}
          fewer_rows: {formula: y ~ z + x}
          logit: {formula: event ~ z, family: logit}
        """,
        f"analyses:\n  t: {{{analysis}}}",
    )
    assert message in said


@pytest.mark.parametrize(
    ("smaller", "larger", "df"),
    [
        ("formula: count ~ z, family: poisson", "formula: count ~ z, family: negative_binomial", 1),
        ("formula: y ~ z", "formula: y ~ z + (1 | firm), reml: false", 1),
        ("formula: count ~ 1, family: poisson", "formula: count ~ z + (1 | firm), family: poisson", 2),
    ],
)
def test_anova_tests_a_model_against_its_special_case(project, smaller, larger, df):
    project.build(
        "data: {d: {file: panel.csv}}",
        f"models: {{a: {{{smaller}}}, b: {{{larger}}}}}",
        "analyses: {ratio: {kind: anova, models: [a, b]}}",
    )
    gain = project.model("b")["fit"]["log_likelihood"] - project.model("a")["fit"]["log_likelihood"]
    assert project.column("ratio", "df") == [None, df]
    assert project.column("ratio", "statistic")[1] == pytest.approx(2 * gain)
