import pytest

from support import PANEL, REFERENCE, R


def spec(rows, formula="y ~ x", extra=""):
    return f'data:\n  d: {{csv: "{rows}"}}\nmodels:\n  m: {{formula: {formula}{extra}}}\ntables:\n  t: {{models: m}}'


@pytest.mark.parametrize(
    ("rows", "formula", "extra", "words"),
    [
        ("y,x", "y ~ x", "", "no rows"),
        ("y,x\\n1,2", "y ~ x", "", "1 row cannot"),
        ("y,x\\n1,\\n2,\\n3,", "y ~ x", "", "missing (x)"),
        ("y,x,z\\n1,2,4\\n2,3,1", "y ~ x + z", "", "fewer terms"),
        ("y,x\\n1e200,1\\n2e200,2\\n5e200,3", "y ~ x", "", "rescale"),
        ("y,x\\n0,1\\n0,2\\n1,3\\n1,4", "y ~ x", ", family: logit", "separat"),
        ("y,x\\n1,1\\n3,2\\n2,3", "y ~ x", ", weights: x - 2", "negative"),
        ("y,x,g\\n1,1,a\\n3,2,a\\n2,3,a", "y ~ x", ", se: {cluster: g}", "one cluster"),
        ("y,x,g\\n1,1,a\\n3,2,a\\n2,3,a\\n5,1,b", "y ~ x + g", ", se: HC3", "leverage 1"),
        ("y,x\\n1,1\\n3,2\\n2,3", "y ~ x^2", "", "I(x^2)"),
    ],
)
def test_what_cannot_be_estimated_is_refused(project, rows, formula, extra, words):
    assert words in project.refuse(spec(rows, formula, extra))


def test_a_perfect_fit_has_no_invented_tests(project):
    row = project.build(spec("y,x\\n3,1\\n5,2\\n7,3\\n9,4")).model()["terms"]["x"]
    assert (row["estimate"], row["p_value"]) == (pytest.approx(2), None) and "perfect" in project.warnings


def test_a_constant_column_keeps_its_row_without_an_estimate(project):
    assert project.build(spec("y,x\\n3,1\\n5,1\\n4,1")).model()["terms"]["x"]["estimate"] is None
    assert "x (dropped)" in project.lines() and "collinear" in project.warnings


@pytest.mark.parametrize("scale", [1e-60, 1e-9, 1e9, 1e60])
def test_a_change_of_units_changes_no_test_and_hides_no_estimate(project, scale):
    project.build(PANEL, f"models:\n  m: {{formula: y ~ I(x * {scale}) + z + kind}}\ntables:\n  t: {{models: m}}")
    row, expected = project.model()["coefficients"][1], R["models"]["ols"]
    assert (row["estimate"] * scale, row["p_value"]) == pytest.approx(
        (expected["estimate"][1], expected["p_value"][1]), rel=1e-8, abs=0
    )
    printed = next(line for line in project.lines() if line.startswith("x *")).split()[-2]
    assert float(printed) == pytest.approx(row["estimate"], rel=0.1, abs=0)


def test_lost_rows_are_counted_by_reason(project):
    rows = "y,x,w,g\\n1,1,1,a\\n3,2,1,a\\n2,4,1,a\\n,1,1,a\\n4,0,1,a\\n5,3,0,a\\n6,3,1,b\\n9,9,1,c\\n2,7,2,a"
    project.build(spec(rows, "y ~ log(x) | g", ", weights: w, where: g != 'c'") + "\n  flow: {kind: sample, models: m}")
    assert project.model()["sample"]["dropped"] == dict.fromkeys(
        ("outside_subset", "missing", "not_finite", "zero_weight", "singleton"), 1
    )
    assert {"Rows read 9", "less: not finite 1", "Rows used 4"} <= set(project.lines("flow"))


def test_an_identifier_used_as_a_factor_gets_advice(project):
    said = project.refuse(
        'data:\n  d: {seed: 1, simulate: {id: "rep(1:50000, 2)", y: rnorm(100000)}}\nmodels:\n'
        "  m: {formula: y ~ factor(id)}"
    )
    assert "absorb it" in said


def test_weak_instruments_and_few_clusters_are_reported(project):
    project.build(PANEL, "models:\n  weak: {formula: y ~ 1 | x ~ w}\n  few: {formula: y ~ x, se: {cluster: region}}")
    assert "weak instruments" in project.warnings and "4 clusters" in project.warnings and "CR2" in project.warnings


def test_split_and_outcomes_equal_separate_models(project):
    project.build(
        PANEL,
        """
        models:
          by: {formula: y ~ x, split: region}
          each: {formula: . ~ x, outcomes: [y, count]}
          east: {formula: y ~ x, where: region == "east"}
          count: {formula: count ~ x}
        """,
    )
    assert project.model("by.east")["coefficients"] == project.model("east")["coefficients"]
    assert project.model("each.count")["coefficients"] == project.model("count")["coefficients"]


def test_a_model_saved_in_format_1_fills_a_table_and_predicts(project):
    project.write("saved.json", (REFERENCE / "format_1" / "model.json").read_bytes())
    project.build(
        """
        models: {m: {results: saved.json}}
        analyses: {p: {kind: predictions, model: m, at: {x: [-1, 2], z: 0.5, kind: low}}}
        tables: {t: {models: m, digits: 3}}
        """
    )
    assert project.column("p", "estimate") == pytest.approx(R["analyses"]["probabilities"]["estimate"])
    assert any(line.startswith(f"x {R['models']['logit']['estimate'][1]:.3f}") for line in project.lines())


def test_tidy_results_from_another_program(project):
    project.write("stata.csv", "var;coef;stderr;pval;N\nx;0,5;0,2;0,02;100\n_cons;1,25;2;0,6;100\n")
    project.build("models: {m: {results: stata.csv}}\ntables: {t: {models: m}}")
    assert {"x 0.50 *", "(0.20)", "(Intercept) 1.25", "Num. obs. 100"} <= set(project.lines())


def test_an_offset_is_one_column(project):
    assert "an offset() for each" in project.refuse(PANEL, "models:\n  m:\n    formula: y ~ offset(cbind(x, z))")
