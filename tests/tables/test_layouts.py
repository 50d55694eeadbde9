"""Regression tables with patterns, merged and blank columns, models as rows, and the journal styles that use them."""

import pytest

from support import PANEL, answers

ANSWERS = answers("layouts")
LOGITS = """
models:
  crude: {formula: 'event ~ sw(kind, x)', family: logit}
  full: {formula: event ~ kind + x, family: logit}
"""
STEPS = """
defaults: {models: {weights: w, se: SE}}
models:
  first: {formula: y ~ x}
  second: {formula: y ~ x + z + q}
"""
PLAIN = """
models:
  a: {formula: y ~ z}
  b: {formula: y ~ z + q | year}
  logit: {formula: event ~ z, family: logit}
"""


def table(project, keys, models=PLAIN):
    """The lines that are not rules."""
    return [line for line in project.build(PANEL, models, f"tables:\n  t: {{{keys}}}").lines() if line.strip("=- ")]


def notes(lines):
    return " ".join(lines)


def interval(numbers):
    return "{:.4f} ({:.4f} to {:.4f})".format(*numbers)


def test_crude_and_adjusted_ratios_have_their_counts_and_a_test_of_each_factor(project):
    cells = "{Events: '{events}/{n}', OR: '{estimate} ({conf_low} to {conf_high})', P: '{p_value}'}"
    keys = "exponentiate: true, reference_levels: true, term_tests: true, digits: 4"
    lines = table(project, f"models: {{Crude: {{merge: crude}}, Adjusted: full}}, cells: {cells}, {keys}", LOGITS)
    crude, adjusted = (
        [f"{events}/{n}" for events, n in zip(counts["events"], counts["n"])]
        for counts in (ANSWERS["crude_counts"], ANSWERS["adjusted_counts"])
    )
    assert f"kind {ANSWERS['crude_test']:.4f} {ANSWERS['adjusted_test']:.4f}" in lines
    assert f"high {crude[0]} ref. {adjusted[0]} ref." in lines
    (low,) = [line for line in lines if line.startswith("low ")]
    assert low.startswith(f"low {crude[1]} {interval(ANSWERS['crude'])} ")
    assert f" {adjusted[1]} {interval(ANSWERS['adjusted'])} " in low


def test_a_merged_column_shows_only_what_its_models_agree_on(project):
    lines = table(project, "models: {Crude: {merge: crude}}", LOGITS)
    assert not [line for line in lines if line.startswith("(Intercept)")]
    assert not [line for line in lines if line.startswith("AIC")]
    assert f"Num. obs. {sum(ANSWERS['adjusted_counts']['n'])}–{sum(ANSWERS['crude_counts']['n'])}" in lines
    assert "Separate models." in notes(lines)


def test_merged_models_with_split_have_a_column_for_each_group(project):
    models = "models:\n  m: {formula: 'y ~ sw(z, q)', split: treated}"
    lines = table(project, "models: {merge: m}, cells: '{estimate:5}'", models)
    assert lines[0] == "treated: 0 treated: 1"
    assert "z {:.5f} {:.5f}".format(*ANSWERS["by_treated"]) in lines


def test_a_term_that_merged_models_share_is_named_in_the_note(project):
    lines = table(project, "models: {merge: m}", "models:\n  m: {formula: 'y ~ sw(z, q) + treated'}")
    assert not [line for line in lines if line.startswith("treated")]
    assert "Separate models that include treated." in notes(lines)


def test_a_spline_is_tested_with_the_models_weights_and_clusters(project):
    models = "models:\n  m: {formula: 'y ~ ns(z, 3) + kind', weights: w, se: {cluster: firm}}"
    lines = table(project, "models: m, term_tests: true, digits: 12", models)
    (tested,) = [line for line in lines if line.startswith("z p ")]
    assert float(tested.split()[-1]) == pytest.approx(ANSWERS["spline_test"], abs=2e-12)


def test_a_hierarchical_regression_has_betas_and_the_change_in_fit(project):
    keys = "models: [first, second], common_sample: true, style: apa, digits: 4, stars: []"
    lines = table(project, f"{keys}, statistics: [r_squared_change, f_change]", STEPS.replace("SE", "iid"))
    assert lines[1] == "B SE β B SE β"
    assert next(line for line in lines if line.startswith("x ")).endswith(f" {ANSWERS['standardized']:.4f}")
    assert "Δ R^2 " + f"{ANSWERS['r_squared_change']:.4f}".removeprefix("0") in lines
    assert f"Δ F {ANSWERS['f_change']:.4f}" in lines


def test_the_test_of_added_terms_follows_the_models_clusters(project):
    keys = "models: [first, second], common_sample: true, digits: 4, statistics: f_change"
    lines = table(project, keys, STEPS.replace("SE", "{cluster: firm}"))
    assert f"Δ F {ANSWERS['clustered_f_change'][0]:.4f}" in lines


def test_apa_drops_the_leading_zero_only_where_a_value_cannot_pass_one(project):
    lines = table(project, "models: a, style: apa, cells: '{estimate} {std_error} {p_value}', statistics: r_squared")
    _, estimate, error, p_value = next(line for line in lines if line.startswith("z ")).split()
    assert estimate.startswith("-0.") and error.startswith("0.") and p_value.lstrip("<").startswith(".")
    assert next(line for line in lines if line.startswith("R^2")).startswith("R^2 .")


def test_a_risk_ratio_and_a_risk_difference_are_each_named(project):
    models = """
    defaults: {models: {se: robust}}
    models:
      ratio: {formula: event ~ treated, family: poisson}
      difference: {formula: event ~ treated}
    """
    lines = table(project, "models: {A: ratio, B: difference}, style: medical", models)
    assert lines[1] == "Risk ratio (95% CI) p Risk difference (95% CI) p"
    chosen = table(project, "models: [ratio, difference], exponentiate: [ratio], terms: treated", models)
    assert "Risk ratios in (1)." in notes(chosen)


def test_models_as_rows_keep_their_order_and_say_what_each_includes(project):
    keys = "models: {Plain: a, Within: b}, rows: models, terms: z, row_groups: {Checks: b}, single_row: true"
    lines = table(project, keys)
    assert lines[0] == "z Year fixed effects Num. obs."
    assert [line.split()[0] for line in lines[1:4]] == ["Plain", "Checks", "Within"]
    assert " No " in lines[1] and " Yes " in lines[3]


def test_a_blank_column_lets_panels_differ_in_width(project):
    project.build(PANEL, PLAIN, "tables:\n  t: {terms: z, formats: csv, stack: {I: [null, {B: b}], II: {A: a, B: b}}}")
    rows = project.text("tables/t.csv").splitlines()
    assert rows[0] == ",A,B"
    assert rows[2].startswith("z,,-0.")


def test_a_control_mean_stands_over_its_standard_deviation(project):
    keys = "models: m, terms: treated, statistics: [control_mean, control_sd], digits: 5"
    lines = table(project, keys, "models:\n  m: {formula: y ~ treated}")
    mean, sd = ANSWERS["control"]
    assert lines[lines.index(f"Control mean {mean:.5f}") + 1] == f"({sd:.5f})"


def test_headings_read_their_n_and_footnotes_are_lettered_as_they_appear(project):
    footnotes = "[{text: Cell., row: z, column: b}, {text: Row., row: z}, {text: Heading., column: a}]"
    lines = table(project, f"models: {{'A (N = {{n}})': a, B: b}}, terms: z, stars: [], footnotes: {footnotes}")
    assert lines[0] == f"A (N = {project.model('a')['fit']['nobs']})[a] B"
    assert lines[1].startswith("z[b] ") and lines[1].endswith("[c]")
    assert "[a] Heading. [b] Row. [c] Cell." in notes(lines)


def test_a_pattern_follows_the_language(project):
    models = PLAIN + "document: {language: de, formats: html}"
    lines = table(project, "models: a, terms: z, cells: '{estimate} [{conf_low}, {conf_high}]'", models)
    row = project.model("a")["terms"]["z"]
    expected = "z {estimate:.2f} [{conf_low:.2f}; {conf_high:.2f}]".format(**row).replace(".", ",")
    assert expected in lines


def test_what_columns_share_is_said_once(project):
    models = """
    models:
      a: {formula: y ~ z, family: tobit, left: 0}
      b: {formula: y ~ z, family: tobit, left: 1}
    """
    said = notes(table(project, f"models: {{{'A very long heading ' * 2}: a, B: b}}", models))
    assert said.count("Tobit") + said.count("tobit") == 1
    assert "Censored below at 0 in column 1; censored below at 1 in “B”." in said


def test_an_estimator_is_not_placed_under_a_heading_that_names_it(project):
    models = """
    defaults: {models: {formula: 'ordered(kind) ~ z'}}
    models: {a: {family: ordered_logit}, b: {family: ordered_probit}}
    """
    assert "Ordered logit and ordered probit." in notes(table(project, "models: {Logit: a, Probit: b}", models))


@pytest.mark.parametrize(
    "default",
    [
        "omit: intercept",
        "terms: [absent, z]",
        "indicate: {Controls: absent}",
        "row_groups: {Others: absent}",
        "tests: {Joint: absent}",
        "column_groups: {Others: a}",
        "exponentiate: [a]",
        "row_digits: {absent: 3}",
        "footnotes: {text: A note., row: absent}",
        "cells: '{mean}'",
        "extra_rows: {Sample: [All, Some]}",
        "adjust: holm",
        "seed: 3",
        "term_tests: true",
    ],
)
def test_a_default_that_does_not_apply_changes_nothing(project, default):
    models = "models:\n  a: {formula: y ~ z}\n  m: {formula: 'Surv(exp(q), event) ~ z', family: cox}\n"
    expected = table(project, "models: m", models)
    assert table(project, "models: m", f"{models}defaults: {{tables: {{{default}}}}}") == expected


@pytest.mark.parametrize(
    ("keys", "message", "cure"),
    [
        ("cells: '{estimat}'", "did you mean 'estimate'", "cells: '{estimate}'"),
        ("cells: {estimate}", "put it in quotes", "cells: '{estimate}'"),
        ("cells: '{{ estimate }}'", "write {estimate}", "cells: '{estimate}'"),
        ("cells: '{estimate:.3f}'", "write {estimate:3}", "cells: '{estimate:3}'"),
        ("cells: '{estimate:.1%}'", "write {estimate:percent:1}", "cells: '{estimate:percent:1}'"),
        ("cells: '{estimate'", "do not pair up", "cells: '{estimate} {{{p_value}}}'"),
        ("cells: '{estimate * 2}'", "computes nothing", "cells: '{estimate}'"),
        ("cells: '{estimate.__class__}'", "there is no value", "cells: '{estimate}'"),
        ("cells: '{estimate:%Y}'", "is not a date", "cells: '{estimate}'"),
        ("cells: estimate", "shows no value", "cells: '{estimate}'"),
        ("cells: '{events}'", "needs a model of events", "cells: '{n}'"),
        ("cells: '{estimate}', stars: 0.1", "needs {stars}", "cells: '{estimate}{stars}', stars: 0.1"),
        ("cells: '{estimate}', uncertainty: ci", "gives way", "uncertainty: ci"),
        ("exponentiate: [c]", "no model in this table named 'c'", "exponentiate: [a]"),
        ("row_digits: {zz: 3}", "no row of this table named 'zz'", "row_digits: {z: 3}"),
        ("footnotes: {text: A., row: zz}", "no row of this table named 'zz'", "footnotes: {text: A., row: z}"),
        ("term_tests: true", "tests the factors and splines", "term_tests: false"),
        ("statistics: f_change", "the same fixed effects", "statistics: nobs"),
    ],
)
def test_a_mistake_names_its_line_and_its_cure(project, keys, message, cure):
    said = project.refuse(PANEL, PLAIN, f"tables:\n  t: {{models: [a, b], {keys}}}")
    assert message in said
    assert "spec.yaml:" in said
    table(project, f"models: [a, b], {cure}")


def test_the_change_in_fit_is_on_the_common_sample_also_between_panels(project):
    models = "defaults: {models: {weights: w}}\nmodels:\n  a: {formula: y ~ z}\n  b: {formula: y ~ z + x}"
    keys = "common_sample: true, statistics: r_squared_change, digits: 6"
    beside = table(project, f"models: [a, b], {keys}", models)
    before, after = (project.model(f"t.{name}")["fit"]["r_squared"] for name in "ab")
    assert f"Δ R^2 {after - before:.6f}" in beside
    assert f"Δ R^2 {after - before:.6f}" in table(project, f"stack: {{I: a, II: b}}, {keys}", models)


MEASURES = """
models:
  odds: {formula: event ~ kind, family: logit}
  mean: {formula: y ~ z}
  risk: {formula: event ~ kind}
  later: {formula: event ~ kind, family: logit, where: kind != "high"}
"""


def test_merged_models_keep_their_own_scales_and_the_note_names_them(project):
    lines = table(project, "models: {A: {merge: [odds, mean]}}, style: medical, cells: '{estimate:4}'", MEASURES)
    assert f"low {ANSWERS['crude'][0]:.4f}" in lines
    assert f"z {project.model('mean')['terms']['z']['estimate']:.4f}" in lines
    assert "Odds ratios in “A”. Not exponentiated in “z”." in notes(lines)


def test_measures_that_share_a_heading_are_named_in_the_note(project):
    lines = table(project, "models: {A: odds, B: risk}, style: medical, rows: models", MEASURES)
    assert "Odds ratios in “A”. Risk difference in “B”." in notes(lines)
    assert "Log odds." in notes(table(project, "models: odds, cells: {OR: '{estimate}'}", MEASURES))


def test_each_column_has_its_own_reference_level(project):
    for models, expected in (("[odds, later]", "low 1.07 ref."), ("[later, odds]", "low ref. 1.07")):
        lines = table(project, f"models: {models}, style: medical, cells: '{{estimate}}'", MEASURES)
        assert [line for line in lines if line.startswith("low")] == [expected]
        assert "high ref." in lines


def test_a_medical_table_counts_the_events_of_a_logit(project):
    lines = table(project, "models: odds, style: medical", MEASURES)
    assert f"Num. events {sum(ANSWERS['crude_counts']['events'])}" in lines


def test_a_merged_column_has_the_test_of_the_one_fit_with_those_terms(project):
    lines = table(project, "models: {merge: crude}, tests: {Kinds: kind}, digits: 4", LOGITS)
    assert f"[{ANSWERS['crude_test']:.4f}]" in lines
    said = project.refuse(PANEL, LOGITS, "tables:\n  t: {models: {merge: crude}, statistics: aic}")
    assert "the merged models differ in 'aic'" in said


@pytest.mark.parametrize(
    ("keys", "message"),
    [("models: {'N = {N}': a}", "as {n}"), ("models: [a, b], column_groups: {'{n}': [a, b]}", "has no one N")],
)
def test_a_heading_never_prints_its_placeholder(project, keys, message):
    assert message in project.refuse(PANEL, PLAIN, f"tables:\n  t: {{{keys}}}")


@pytest.mark.parametrize("default", ["rows: outcome", "cells: '{estimate} ({std_eror})'"])
def test_a_misspelt_default_is_refused(project, default):
    assert "did you mean" in project.refuse(
        PANEL, PLAIN, f"defaults: {{tables: {{{default}}}}}\ntables: {{t: {{models: a}}}}"
    )


def test_a_default_term_that_no_model_has_gets_a_warning(project):
    table(project, "models: a", PLAIN + "defaults: {tables: {omit: [intercpt, thresholds]}}")
    assert "applies nowhere" in project.warnings and "'intercpt'" in project.warnings
    assert "thresholds" not in project.warnings
