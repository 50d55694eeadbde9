import math
import re

import numpy as np
import pytest

from regpress.tables.numbers import NumberStyle
from regpress.tables.regression.diagnostics import confidence_set
from regpress.tables.regression.multiple_testing import benjamini_hochberg, holm, romano_wolf
from regpress.tables.values import NumberText
from support import PANEL, R, answers

ANSWERS = answers("tables")
EXPERIMENT = """
data:
  d: {file: panel.csv, steps: [mutate: {a: q + z + 0.4 * treated, b: q + z + x / 4 + 0.35 * treated, c: q}]}
models:
  m: {formula: . ~ treated, outcomes: [a, b, c], weights: w, se: {cluster: firm}}
  controlled: {extends: m, formula: . ~ . + count | year}
"""
MODELS = """
models:
  short: {formula: y ~ x}
  long: {formula: y ~ x + z}
  other: {formula: y ~ q}
  iv: {formula: y ~ z | x ~ q}
  logit: {formula: event ~ x, family: logit}
  choice: {formula: kind ~ x, family: multinomial}
  grade: {formula: 'cut(y, c(-Inf, 0, 2, Inf), labels = c("a", "b", "c")) ~ x', family: ordered_logit}
"""


def table(project, keys, models=PANEL + MODELS):
    """The lines that are not rules."""
    return [line for line in project.build(models, f"tables:\n  t: {{{keys}}}").lines() if line.strip("=- ")]


def starting(lines, start):
    return [line for line in lines if line.startswith(start)]


def test_outcomes_as_rows_have_rs_effects_control_means_and_adjusted_p_values(project):
    keys = (
        "models: m, rows: outcomes, statistics: [control_mean, nobs], adjust: [holm, romano_wolf], digits: 4, stars: []"
    )
    lines = table(project, keys, EXPERIMENT)
    assert lines[0] == "Control mean treated Num. obs."
    for index, outcome in enumerate("abc"):
        mean, estimate, error, rows, holm_p, romano_wolf_p = (
            ANSWERS[name][index] for name in ("control_mean", "estimate", "std_error", "nobs", "holm", "romano_wolf")
        )
        own = lines[1 + 4 * index : 5 + 4 * index]
        assert own[:3] == [f"{outcome} {mean:.4f} {estimate:.4f} {rows}", f"({error:.4f})", f"[{holm_p:.4f}]"]
        assert float(own[3].strip("{}")) == pytest.approx(romano_wolf_p, abs=0.005)


def test_specifications_share_a_statistic_only_if_they_agree_and_each_is_a_family(project):
    keys = "models: {Raw: m, Full: controlled}, rows: outcomes, terms: treated, statistics: [r_squared, nobs]"
    lines = table(project, keys + ", adjust: holm, digits: 4, row_groups: {Last: c}", EXPERIMENT)
    assert lines[:3] == ["Raw Full", "treated R^2 treated R^2 Num. obs.", "Last"]
    assert lines[5].startswith(f"[{ANSWERS['holm'][2]:.4f}] [")
    assert "Year fixed effects No Yes" in lines


def test_outcomes_side_by_side_are_adjusted_too(project):
    lines = table(project, "models: m, terms: treated, adjust: holm, digits: 4", EXPERIMENT)
    assert " ".join(f"[{p:.4f}]" for p in ANSWERS["holm"]) in lines


def test_holm_and_benjamini_hochberg_equal_p_adjust():
    p_values = np.array(ANSWERS["some_p"])
    assert holm(p_values) == pytest.approx(ANSWERS["some_holm"])
    assert benjamini_hochberg(p_values) == pytest.approx(ANSWERS["some_bh"])


def test_romano_wolf_is_sidaks_for_independent_tests_and_changes_nothing_for_identical_ones():
    p_values = np.array([0.2, 0.05, 0.6])
    assert romano_wolf(p_values, np.eye(3), 99_999, 1) == pytest.approx([1 - 0.8**2, 1 - 0.95**3, 0.6], abs=0.005)
    assert romano_wolf(p_values, np.ones((3, 3)), 99_999, 1) == pytest.approx(p_values, abs=0.005)


def test_a_panel_has_its_own_terms_and_statistics_under_shared_groups(project):
    lines = table(
        project,
        "omit: intercept, stars: [], uncertainty: [], column_groups: {Both: [iv]}, stack: {"
        "'Panel A: Second': {models: iv, statistics: []}, 'Panel B: First': {models: iv.first_stage, terms: q, "
        "statistics: r_squared, extra_rows: {Mine: ok}}, 'Panel C: Plain': {models: long, terms: x, statistics: nobs}}",
    )
    starts = ["Both", "(1)", "Panel", "x", "z", "Panel", "q", "Mine", "R^2", "Panel", "x", "Num."]
    assert sorted(line.split()[0] for line in lines[:12]) == sorted(starts)
    assert [line.split()[0] for line in lines[5:12]] == starts[5:]
    assert "instrumenting with q in Panel A; least squares in Panel B and Panel C." in " ".join(lines)


def test_terms_with_one_label_share_a_row_unless_one_model_has_both(project):
    keys = "models: [{Same: short}, {Same: other}], omit: intercept, stars: [], labels: {x: Dose, q: Dose, z: Dose}"
    lines = table(project, keys)
    (row,) = starting(lines, "Dose")
    assert lines[0] == "Same Same" and len(row.split()) == 3
    assert len(starting(table(project, keys.replace("other", "long")), "Dose")) == 2


def test_equations_stand_side_by_side_and_thresholds_below_without_stars_or_ratios(project):
    lines = table(project, "models: {Kind: choice, Grade: grade}, exponentiate: true, outcome_row: false, digits: 3")
    choice = {row["equation"]: row["estimate"] for row in project.model("choice")["coefficients"] if row["term"] == "x"}
    grade = project.model("grade")["terms"]
    assert lines[:2] == ["Kind Grade", "low mid"]
    ratios = [f"{math.exp(value):.3f}" for value in (choice["low"], choice["mid"], grade["x"]["estimate"])]
    assert re.findall(r"[\d.]+", starting(lines, "x ")[0]) == ratios
    assert f"b | c {grade['b|c']['estimate']:.3f}" in lines[lines.index("Thresholds") :]
    assert len(starting(lines, "Num. obs.")[0].split()) == 4
    assert "Thresholds" not in table(project, "models: grade, omit: thresholds")


def test_average_slopes_are_not_exponentiated(project):
    spec = PANEL + MODELS + "analyses: {slopes: {kind: slopes, model: logit}}"
    lines = table(project, "models: [logit, slopes], terms: x, exponentiate: true, stars: [], digits: 3", spec)
    ratio = math.exp(project.model("logit")["terms"]["x"]["estimate"])
    assert f"x {ratio:.3f} {project.column('slopes', 'estimate')[0]:.3f}" in lines
    assert "Odds ratios in (1)." in " ".join(lines)


def test_a_diagnostic_is_a_row_that_is_blank_where_it_does_not_apply(project):
    lines = table(project, "models: [logit, long], statistics: breusch_pagan, digits: 3")
    statistic, p_value = ANSWERS["breusch_pagan"]
    (row,) = starting(lines, "Breusch")
    assert re.findall(r"[\d.]+", row) == [f"{statistic:.3f}"] and lines[lines.index(row) + 1] == f"[{p_value:.3f}]"


def test_instrument_tests_are_rows_with_ivregs_numbers(project):
    models = PANEL + "models: {plain: {formula: y ~ x + z}, iv: {formula: y ~ z | x ~ q + w}}"
    keys = "models: [plain, iv], statistics: [overidentification, endogeneity, anderson_rubin_set], digits: 3"
    lines = table(project, keys, models)
    for label, name in (("Overidentification", "sargan"), ("Endogeneity", "wu_hausman")):
        statistic, p_value = ANSWERS[name]
        assert lines[lines.index(f"{label} {statistic:.3f}") + 1] == f"[{NumberStyle().p_value(p_value)}]"
    assert re.fullmatch(r"Anderson.Rubin 95% set \[[-\d.]+, [\d.]+\]", starting(lines, "Anderson")[0])


@pytest.mark.parametrize(
    ("intervals", "text"),
    [
        ([(-0.5, 1.25)], "[-0.50, 1.25]"),
        ([(-math.inf, -1), (2, math.inf)], "(−∞, −1.00] ∪ [2.00, ∞)"),
        ([(-math.inf, math.inf)], "(−∞, ∞)"),
        ([], "empty"),
    ],
)
def test_a_confidence_set_is_printed_as_what_it_is(intervals, text):
    value = confidence_set(intervals, NumberStyle())
    assert (value.text if isinstance(value, NumberText) else str(value)).replace("\u00a0", " ") == text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("models: short, statistics: [nobs, events]", "statistic 'events'; choose from nobs"),
        ("models: short, statistics: nob", "did you mean 'nobs'"),
        ("models: short, statistics: control_mean", "list only the treatments under `terms`"),
        ("models: logit, statistics: breusch_pagan", "tests least squares"),
        ("models: [short, long], adjust: holm", "several outcomes"),
        ("models: [short, logit], adjust: romano_wolf, draws: 2000000", "1,000,000"),
        ("stack: {A: long, B: {models: short, terms: z}}", "no term or variable 'z'"),
        ("stack: {A: {models: short, statistic: nobs}}", "did you mean 'statistics'"),
        ("models: short, terms: 'starts_with(\"k\")'", "choose from"),
    ],
)
def test_what_cannot_be_shown_is_a_located_fault(project, keys, message):
    faults = project.refuse(PANEL, MODELS, f"tables:\n  t: {{{keys}}}")
    assert message in faults and "spec.yaml:12:" in faults


def test_models_of_different_outcomes_get_no_warning_about_their_samples(project):
    lines = table(project, "models: m", EXPERIMENT)
    assert f"Num. obs. {' '.join(map(str, ANSWERS['nobs']))}" in lines and len(set(ANSWERS["nobs"])) > 1
    assert "common_sample" not in project.warnings


def test_a_control_mean_follows_the_common_sample(project):
    models = PANEL + "models: {a: {formula: y ~ treated}, b: {formula: y ~ treated + x + z + kind}}"
    lines = table(
        project, "models: [a, b], terms: treated, common_sample: true, statistics: [control_mean, nobs]", models
    )
    intercept = project.model("t.a")["terms"]["(Intercept)"]["estimate"]
    rows = R["models"]["ols"]["fit"]["nobs"]
    assert {f"Control mean {intercept:.2f} {intercept:.2f}", f"Num. obs. {rows} {rows}"} <= set(lines)


def test_a_statistic_from_the_defaults_is_left_out_where_no_column_has_it(project):
    tables = "defaults: {tables: {statistics: [nobs, %s]}}\ntables: {t: {models: short}}"
    assert "Num. obs." in project.build(PANEL, MODELS, tables % "events").text("tables/t.txt")
    assert "did you mean 'r_squared'" in project.refuse(PANEL, MODELS, tables % "r_sqared")
