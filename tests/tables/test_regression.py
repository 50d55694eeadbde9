import math

import pytest

from regpress.tables.numbers import NumberStyle
from regpress.tables.stars import Stars
from support import PANEL, R, squeezed

MODELS = """
models:
  a: {formula: y ~ x + z + kind}
  b: {extends: a, weights: w}
  within: {formula: y ~ x + z | firm + year, se: {cluster: firm}}
  logit: {formula: event ~ x * z + kind, family: logit}
"""
OLS, LOGIT = R["models"]["ols"], R["models"]["logit"]


def table(project, keys, extra=""):
    return project.build(PANEL, MODELS + extra, f"tables:\n  t: {{{keys}}}").lines()


def cells(lines):
    return [squeezed(line) for line in lines if line.strip("=- ")]


@pytest.mark.parametrize(
    ("keys", "name"), [("models: {A: a, B: b}, digits: 3", "screenreg"), ("models: {A: logit}", "screenreg_glm")]
)
def test_the_text_reads_like_screenreg_cell_for_cell(project, keys, name):
    assert cells(table(project, keys + ", method_note: false")) == cells(R["tables"][name])


def test_terms_are_kept_ordered_and_labelled_by_name(project):
    lines = table(
        project,
        'models: [logit, swapped], terms: [kind, "z:x"], stars: [], labels: {x: Dose, z: Age, kind: Kind, '
        "kind.mid: middle}, reference_levels: true, uncertainty: []",
        "  swapped: {extends: logit, formula: . ~ z * x + kind}",
    )
    low, mid, product = (f"{value:.2f}" for value in LOGIT["estimate"][3:])
    assert lines[3:7] == [
        "Kind: high ref. ref.",
        f"Kind: low {low} {low}",
        f"Kind: middle {mid} {mid}",
        f"Dose × Age {product} {product}",
    ]


def test_a_wald_row_equals_rs_test_and_is_blank_where_a_term_is_absent(project):
    robust = "  robust: {extends: b, se: HC1}"
    lines = table(project, "models: [within, robust], digits: 4, tests: {Joint: [x = z, kindmid = 1]}", robust)
    (statistic,), (p_value,) = R["analyses"]["joint"].values()
    assert lines[lines.index(f"Joint {statistic:.4f}") + 1] == (f"[{p_value:.4f}]" if p_value >= 1e-4 else "[<0.0001]")
    one = table(project, "models: a, digits: 3, tests: {Slope: z}")
    assert f"Slope {(OLS['estimate'][2] / OLS['std_error'][2]) ** 2:.3f}" in one
    assert "did you mean" in project.refuse(PANEL, MODELS, "tables: {t: {models: [within, a], tests: {Typo: knid}}}")


def test_a_threshold_reads_with_its_variables_label(project):
    lines = table(project, "models: c, labels: {z: Age}", "  c: {formula: y ~ I(z >= 1)}")
    assert lines[5].startswith("Age ≥ 1 ")


def test_a_note_names_a_run_of_columns_by_its_ends(project):
    assert "errors in (1)–(3) and (5);" in " ".join(table(project, "models: [a, a, a, within, a]"))


def test_indicators_fixed_effects_groups_and_notes(project):
    lines = table(
        project,
        "models: [a, within], indicate: {Kinds: kind}, column_groups: {Both: [a, within]}, "
        "row_groups: {Main: [x, z]}, extra_rows: {Sample: [All, '']}, statistics: [clusters], notes: My note.",
    )
    assert {"Both", "Main", "Kinds Yes No", "Firm fixed effects No Yes", "Sample All", "Clusters 23"} <= set(lines)
    assert (
        "classical standard errors in (1); standard errors clustered by firm (23 clusters) in (2). My note."
        in " ".join(lines)
    )


def test_odds_ratios_have_delta_method_errors(project):
    lines = table(project, "models: logit, exponentiate: true, single_row: true, stars: [], digits: 3")
    ratio = math.exp(LOGIT["estimate"][1])
    assert f"x {ratio:.3f} ({ratio * LOGIT['std_error'][1]:.3f})" in lines and "Odds ratios." in " ".join(lines)


def test_outcomes_are_named_when_they_differ_and_panels_stack(project):
    assert "y event" in table(project, "models: [a, logit]")
    lines = table(project, "stack: {First: [a], Second: [logit]}, terms: x, statistics: [], uncertainty: [], stars: []")
    assert cells(lines)[1:5] == ["First", f"x {OLS['estimate'][1]:.2f}", "Second", f"x {LOGIT['estimate'][1]:.2f}"]


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        (
            "aer",
            [f"x {OLS['estimate'][1]:.3f}", f"Constant {OLS['estimate'][0]:.3f}", f"Observations {OLS['fit']['nobs']}"],
        ),
        ("apsr", [f"x {OLS['estimate'][1]:.3f} **", f"N {OLS['fit']['nobs']}", "** p < 0.01; * p < 0.05"]),
        ("stata", [f"x {OLS['estimate'][1]:#.3g} ***", f"({OLS['estimate'][1] / OLS['std_error'][1]:.2f})"]),
    ],
)
def test_styles(project, style, expected):
    assert set(expected) <= set(table(project, f"models: a, style: {style}"))


def test_a_common_sample_is_advised_refitted_saved_and_quotable(project):
    spec = (
        PANEL + "models:\n  short: {formula: y ~ z}\n  long: {formula: y ~ x + z + kind}\ntables:\n"
        "  t: {models: [short, long]%s}"
    )
    assert "common_sample" in project.build(spec % "").warnings
    project.build(spec % ", common_sample: true" + "\nnumbers: {rows: tables.t.short.nobs}")
    rows = OLS["fit"]["nobs"]
    assert f"Num. obs. {rows} {rows}" in project.lines() and "common_sample" not in project.warnings
    assert project.model("t.short")["fit"]["nobs"] == rows < project.model("short")["fit"]["nobs"]
    assert f"\\newcommand{{\\rows}}{{{rows}}}" in project.text("numbers.tex")


@pytest.mark.parametrize(
    ("notation", "value", "text"),
    [
        (NumberStyle(), -0.004, "0.00"),
        (NumberStyle(leading_zero=False), -0.25, "-.25"),
        (NumberStyle(thousands=".", decimal=","), 1234567.891, "1.234.567,89"),
        (NumberStyle(significant=3), 0.00099996, "0.00100"),
        (NumberStyle(significant=3), 12345.6, "12346"),
        (NumberStyle(), 1.5e20, "1.50e+20"),
    ],
)
def test_notation(notation, value, text):
    assert notation.write(value) == text


def test_digits_grow_until_a_standard_error_shows():
    assert [NumberStyle().enough_for([0.3, error]) for error in (0.02, 0.006, 0.004, 0.00004, 0.0)] == [2, 2, 3, 5, 2]


def test_stars_are_given_strictly_below_their_levels():
    assert [Stars([0.05, 0.01, 0.001]).of(p) for p in (0.05, 0.04999, 0.01, 0.0009, None)] == ["", "*", "*", "***", ""]
