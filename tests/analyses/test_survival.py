"""Survival curves, the test of proportional hazards and subgroups, against R's survival package."""

import math

import pytest

from support import REFERENCE, answers, close_to

R = answers("survival")
DATA = f"data: {{d: {{file: '{REFERENCE / 'patients.csv'}'}}}}"
DIED = "kind: survival, time: time, event: died"
CAUSES = "kind: survival, time: time, event: cause, by: arm"
TIMES = "times: [0, 10, 20.5, 40]"
SPEC = f"""
{DATA}
models:
  plain: {{formula: 'Surv(time, died) ~ arm * female + ns(age, 3) + stage', family: cox}}
  spells:
    formula: Surv(entry, time, died) ~ dose + age + strata(stage) + offset(female / 2)
    family: cox
    weights: w
    se: robust
  cox: {{formula: 'Surv(time, died) ~ arm + age', family: cox}}
  logit: {{formula: died ~ arm + age, family: logit, se: {{cluster: clinic}}}}
analyses:
  medians: {{{DIED}, by: [stage, arm]}}
  counted_medians: {{{DIED}, by: arm, weights: cases, se: iid, confidence: 0.9}}
  weighted_medians: {{{DIED}, by: dose, weights: w, start: entry}}
  late_medians: {{{DIED}, by: arm, start: entry, steps: {{head: 60}}}}
  at: {{{DIED}, by: arm, {TIMES}}}
  weighted_at: {{{DIED}, by: arm, {TIMES}, weights: w}}
  late_at: {{{DIED}, by: arm, {TIMES}, start: entry}}
  late_weighted_at: {{{DIED}, by: arm, {TIMES}, start: entry, weights: w}}
  incidence: {{{CAUSES}, {TIMES}}}
  counted_incidence: {{{CAUSES}, {TIMES}, weights: cases, se: iid}}
  late_weighted_incidence: {{{CAUSES}, {TIMES}, start: entry, weights: w}}
  causes: {{{CAUSES}}}
  zph_plain: {{kind: diagnostics, model: plain, tests: proportional_hazards}}
  zph_spells: {{kind: diagnostics, model: spells, tests: proportional_hazards}}
  by_cox: {{kind: subgroups, model: cox, of: arm, by: stage}}
  by_logit: {{kind: subgroups, model: logit, of: arm, by: stage}}
tables:
  t: {{models: plain, statistics: proportional_hazards, digits: 2}}
  rates: {{kind: pivot, data: at, rows: time, columns: arm, cells: '{{estimate:2}} ({{at_risk}})'}}
  effects: {{models: by_cox, exponentiate: true, digits: 2}}
"""


@pytest.mark.parametrize("name", R["analyses"])
def test_it_agrees_with_r(agrees, name):
    agrees(name, R["analyses"][name])


@pytest.mark.parametrize("model", R["subgroups"])
def test_subgroups_agree_with_r(built, model):
    for column, values in R["subgroups"][model].items():
        assert built.column(f"by_{model}", column)[1:] == close_to(values, 1e-6), column
    assert built.column(f"by_{model}", "level") == [None, "I", "II", "III"]
    assert built.column(f"by_{model}", "estimate")[0] == pytest.approx(
        built.model(model)["terms"]["armplacebo"]["estimate"]
    )
    assert "leave out 3 rows" in built.warnings


def test_tables_show_the_rows(built):
    (row,) = [line for line in built.lines() if line.startswith("Proportional hazards")]
    assert f"{R['analyses']['zph_plain']['statistic'][-1]:.2f}" in row
    at = R["analyses"]["at"]
    assert f"{at['estimate'][1]:.2f} ({at['at_risk'][1]})" in " ".join(built.lines("rates"))
    effects = " ".join(built.lines("effects"))
    assert f"{math.exp(R['subgroups']['cox']['estimate'][2]):.2f}" in effects and "hazard ratios" in effects.lower()


def small(time, event, keys=""):
    data = f"data: {{d: {{simulate: {{t: '{time}', e: '{event}'}}}}}}"
    return data, f"analyses: {{s: {{kind: survival, time: t, event: e, {keys}}}}}"


def test_a_median_on_a_step_is_its_middle_and_one_not_reached_is_missing(project):
    assert project.build(*small("1:4", "c(1, 1, 1, 1)")).column("s", "median") == [2.5]
    assert project.build(*small("1:4", "c(1, 0, 0, 0)")).column("s", "median") == [None]


def test_rounding_ties_times_and_nothing_is_estimated_after_follow_up(project):
    project.build(*small("c(0.1 + 0.2, 0.3, 1, 2)", "c(1, 0, 0, 0)", "times: [0.3, 2, 3]"))
    assert project.column("s", "estimate") == [0.75, 0.75, None]
    assert project.column("s", "at_risk") == [4, 1, 0]


@pytest.mark.parametrize(
    "event",
    ['c("relapse", "censored", "death", "death")', 'factor(c(2, 0, 1, 1), labels = c("no", "death", "relapse"))'],
)
def test_causes_keep_their_names(project, event):
    project.build(*small("1:4", event, "times: 9"))
    assert dict(zip(project.column("s", "cause"), project.column("s", "estimate"))) == {"death": 0.75, "relapse": 0.25}


@pytest.mark.parametrize(
    ("event", "keys", "message", "cured_event", "cured_keys"),
    [
        ('c("dead", "alive")', "", "is censoring", 'c("dead", "alive") == "dead"', ""),
        ("c(1, 3)", "", "must be 0 for a censored row", "c(1, 3) == 1", ""),
        ("c(1, 0)", "weights: t", "add `se: iid`", "c(1, 0)", "weights: t, se: iid"),
        ("c(1, 0)", "se: iid", "add those", "c(1, 0)", ""),
    ],
)
def test_a_mistake_is_refused_and_its_cure_works(project, event, keys, message, cured_event, cured_keys):
    assert message in project.refuse(*small("1:2", event, keys))
    assert project.build(*small("1:2", cured_event, cured_keys)).column("s", "events") == [1]


def test_subsets_that_overlap_are_neither_pooled_nor_tested(project):
    spec = "analyses: {s: {%s, steps: {subsets: {All: true, Old: age > 60}}%s}}"
    assert "add subset to `by`" in project.refuse(DATA, spec % (DIED, ""))
    assert project.build(DATA, spec % (DIED, ", by: subset")).column("s", "n")[0] == 240
    assert "p_value" not in project.text("data/s.csv")


def test_a_subgroup_with_no_events_in_an_arm_has_no_estimate_and_the_others_do(project):
    spec = """
        models:
          m: {formula: 'I(died * !(stage == "I" & arm == "drug")) ~ arm', family: logit}
          separate: {formula: died ~ arm, family: logit, where: stage == "III"}
        analyses: {s: {kind: subgroups, model: m, of: arm, by: stage}}
        """
    project.build(DATA, spec)
    _, first, _, third = project.column("s", "estimate")
    assert first is None and third == pytest.approx(project.model("separate")["terms"]["armplacebo"]["estimate"])
    assert project.column("s", "events_control")[1] == 0 and project.column("s", "df1")[1] == 1
    assert "no effect can be estimated where stage is I" in project.warnings


@pytest.mark.parametrize(
    ("formula", "analysis", "message"),
    [
        ("died ~ arm * age", "kind: subgroups, of: arm, by: stage", "as a term of its own"),
        ("died ~ 0 + arm", "kind: subgroups, of: arm, by: stage", "as a term of its own"),
        ("died ~ arm", "kind: subgroups, of: arm, by: w", "group its values with cut()"),
        ("died ~ arm", "kind: subgroups, of: arm, by: arm", "reads the treatment itself"),
        ("died ~ arm", "kind: diagnostics, tests: proportional_hazards", "tests a model of `family: cox`"),
    ],
)
def test_refusals(project, formula, analysis, message):
    spec = f"models: {{m: {{formula: {formula}}}}}\nanalyses: {{s: {{model: m, {analysis}}}}}"
    assert message in project.refuse(DATA, spec)


def subgroups(model, by, of="arm"):
    return f"models: {{m: {{{model}}}}}\nanalyses: {{s: {{kind: subgroups, model: m, of: {of}, by: '{by}'}}}}"


def test_subgroups_of_a_large_file_use_a_column_that_the_model_does_not(project):
    rows = [f"{n % 2 * (1 + n // 2 % 2) + n // 4 % 2},{n % 2},{'fm'[n // 2 % 2]},{'words ' * 50}" for n in range(8_000)]
    project.write("large.csv", "\n".join(["y,arm,sex,note", *rows]))
    project.build("data: {d: {file: large.csv}}", subgroups("formula: y ~ arm", "sex"))
    assert project.column("s", "estimate") == close_to([1.5, 1, 2])


def test_a_treatment_that_the_effects_absorb_has_no_subgroups(project):
    model = "formula: time ~ arm + age | clinic"
    assert "remove the fixed effects" in project.refuse(DATA, subgroups(model + "^arm", "stage"))
    assert None not in project.build(DATA, subgroups(model, "stage")).column("s", "estimate")


def test_a_subgroup_of_one_cluster_has_no_test_and_a_warning_says_so(project):
    model = "formula: time ~ arm, se: {cluster: clinic}"
    assert "no test of interaction" in project.build(DATA, subgroups(model, "clinic == 3")).warnings
    assert project.build(DATA, subgroups(model, "clinic <= 15")).column("s", "p_interaction")[1]


def test_a_dose_has_no_effect_in_a_subgroup_without_events(project):
    project.build(DATA, subgroups("formula: 'I(died * (stage != \"I\")) ~ age', family: logit", "stage", of="age"))
    _, first, _, third = project.column("s", "estimate")
    project.build(DATA, 'models: {m: {formula: died ~ age, family: logit, where: stage == "III"}}')
    assert first is None and third == pytest.approx(project.model()["terms"]["age"]["estimate"])


def test_sampling_weights_do_not_pass_for_cases_in_the_test_of_proportional_hazards(built, project):
    assert "those of spells are sampling weights" in built.warnings
    spec = """
        models: {m: {formula: 'Surv(time, died) ~ arm', family: cox, se: {strata: dose}%s}}
        analyses: {a: {kind: diagnostics, model: m, tests: proportional_hazards}}
        """
    assert "test the model without `weights`" in project.refuse(DATA, spec % ", weights: w")
    assert "sampling weights" not in project.build(DATA, spec % "").warnings


def test_counts_of_competing_causes_take_no_confidence(project):
    assert "at `times`" in project.refuse(*small("1:3", "0:2", "confidence: 0.9"))
    project.build(*small("1:3", "0:2", "confidence: 0.9, times: 2"))
