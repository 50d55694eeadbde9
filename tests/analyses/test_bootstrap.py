"""The bootstrap keeps together what a model takes to be dependent. R makes the same draws in a plain loop."""

import pytest

from support import PANEL, REFERENCE, answers

R = answers("design_inference")["bootstraps"]
TWO_STEPS = f"""{PANEL}
  weighted: {{from: scores, steps: [mutate: {{weight: "ifelse(event == 1, 1 / fitted, 1 / (1 - fitted))"}}]}}
  means: {{from: residuals, steps: [{{summarize: {{residual: mean(residual), count: mean(count)}}, by: firm}}]}}
"""
FIRST_STEPS = """
defaults: {models: {data: d}}
models:
  score: {formula: event ~ z + q, family: logit}
  first: {formula: q ~ z}
"""
ANALYSES = """
analyses:
  scores: {kind: fitted, model: score}
  residuals: {kind: fitted, model: first}
"""
SPEC = f"""{TWO_STEPS}
  pupils: {{file: {REFERENCE / "pupils.csv"}}}
{FIRST_STEPS}
  mixed: {{data: pupils, formula: score ~ x + (1 | school / class)}}
  conditional: {{formula: event ~ z + strata(firm), family: conditional_logit}}
  survey: {{formula: y ~ x, weights: w, where: firm %% 3 != 0, se: {{cluster: firm, strata: region}}}}
  blocks: {{formula: y ~ x, se: {{driscoll_kraay: 2}}}}
  two_steps: {{data: weighted, formula: y ~ event, weights: weight, se: robust}}
  two_steps_of_a_survey: {{extends: two_steps, se: {{cluster: firm, strata: region}}}}
  by_group: {{data: means, formula: count ~ residual}}
  lagged: {{formula: q ~ lag(z)}}
  after_lag: {{data: of_lag, formula: count ~ residual}}
  basis: {{data: residuals, formula: "count ~ poly(residual, 2)"}}
{ANALYSES}
  mixed: {{kind: bootstrap, model: mixed, replications: 12, seed: 7}}
  conditional: &thirty {{kind: bootstrap, model: conditional, replications: 30, seed: 7}}
  survey: {{<<: *thirty, model: survey}}
  blocks: {{<<: *thirty, model: blocks, block: 3}}
  two_steps: {{<<: *thirty, model: two_steps}}
  two_steps_of_a_survey: {{<<: *thirty, model: two_steps_of_a_survey}}
  two_steps_by_group: {{<<: *thirty, model: by_group, cluster: firm}}
  of_lag: {{kind: fitted, model: lagged}}
  two_steps_with_a_lag: {{<<: *thirty, model: after_lag}}
  two_steps_with_a_basis: {{<<: *thirty, model: basis}}
"""


@pytest.mark.parametrize("name", R)
def test_its_errors_are_those_of_rs_loop(built, name):
    expected = R[name]["std_error"]
    assert built.column(name, "std_error")[: len(expected)] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("model", "keys", "message", "cure"),
    [
        ("formula: y ~ x, se: {newey_west: 2}", "", "add `block: 3`", "block: 3"),
        ("formula: y ~ x, se: {newey_west: 2}", "cluster: year", "add `block: 3`", "cluster: firm"),
        ("formula: y ~ x, se: {driscoll_kraay: 1}", "cluster: firm", "remove any `cluster`", "block: 2"),
        ("formula: y ~ x, se: {newey_west: 2}", "block: 50", "can be at most", "block: 2"),
        ("formula: y ~ x, se: {cluster: firm}", "block: 2", "remove `block`", ""),
        ("formula: y ~ x, se: {cluster: firm, strata: region}", "cluster: firm", "remove `cluster`", ""),
        ("formula: y ~ x + (1 | firm) + (1 | year)", "", "firm and year, which cross", "cluster: firm"),
        ("formula: y ~ x + (1 | region / firm)", "cluster: firm", "rows of each region together", ""),
        ("formula: y ~ x, kind: random_effects", "cluster: year", "rows of each firm together", "cluster: region"),
        ("data: means, formula: count ~ residual", "", "name as `cluster` the column of d", "cluster: firm"),
    ],
)
def test_a_draw_that_would_break_the_design_is_refused_with_its_cure(project, model, keys, message, cure):
    def spec(keys):
        analysis = f"  b: {{kind: bootstrap, model: m, replications: 5, {keys}}}"
        return TWO_STEPS + FIRST_STEPS + f"  m: {{{model}}}" + ANALYSES + analysis

    assert message in project.refuse(spec(keys))
    project.build(spec(cure))


@pytest.mark.parametrize(
    "steps", ["mutate: {v: cumsum(residual)}", "mutate: {v: lag(residual)}", "{mutate: {v: residual * firm}, by: firm}"]
)
def test_steps_that_a_resample_would_change_the_meaning_of_are_refused(project, steps):
    cluster = "cluster: firm" if "by" in steps else ""
    said = project.refuse(
        f"""{PANEL}  later: {{from: residuals, steps: [{steps}]}}
models:
  first: {{data: d, formula: q ~ z}}
  m: {{data: later, formula: y ~ v}}
analyses:
  residuals: {{kind: fitted, model: first}}
  b: {{kind: bootstrap, model: m, replications: 5, {cluster}}}
"""
    )
    assert "must repeat the steps from d to later" in said


def test_a_first_step_on_other_data_is_refused(project):
    said = project.refuse(
        PANEL + "  other: {file: panel.csv}",
        """
        models:
          first: {data: other, formula: q ~ z}
          m: {data: predicted, formula: y ~ estimate}
        analyses:
          predicted: {kind: predictions, model: first, new_data: d}
          b: {kind: bootstrap, model: m}
        """,
    )
    assert "separate datasets" in said


def test_a_study_does_not_hold_a_first_step_fixed(project):
    said = project.refuse(
        """
        data:
          sim: {seed: 1, simulate: {id: '1:30', x: rnorm(30), y: x + rnorm(30)}}
          residuals: {from: fits, steps: [select: [id, residual]]}
          joined: {from: sim, steps: [join: {data: residuals, on: id}]}
        models:
          first: {data: sim, formula: x ~ 1}
          m: {data: joined, formula: y ~ residual}
        analyses:
          fits: {kind: fitted, model: first}
          study: {kind: monte_carlo, model: m, term: residual, replications: 5}
        """
    )
    assert "without repeating the analysis" in said
