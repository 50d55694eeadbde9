"""Table 1 and the APA correlation table, against tests/reference/comparisons.R."""

import csv
import re

import pytest

from regpress.analyses.comparison import fisher
from support import REFERENCE, answers, squeezed

R = answers("comparisons")
DATA = f"data: {{d: {{file: {REFERENCE / 'baseline.csv'}}}}}"
VARIABLES = ["age", "crp", "smoker", "diabetic", "stage", "blood"]
TABLE_ONE = f"kind: summary, style: medical, columns: {VARIABLES}"
SURVEY = "weights: w, se: {cluster: psu, strata: stratum}"
DESIGNS = {
    "two": "by: arm",
    "three": "by: site, overall: true",
    "weighted": "by: arm, weights: w",
    "clustered": "by: arm, se: {cluster: psu}",
    "stratified": "by: site, weights: w, se: {strata: stratum}",
    "survey_two": f"by: arm, {SURVEY}",
    "survey_three": f"by: site, {SURVEY}",
    "subpopulation": f"by: arm, {SURVEY}, where: id %% 30 > 6",
}


def spec(keys):
    return f"tables: {{t: {{{keys}}}}}"


def lines(project, keys, *more):
    return project.build(DATA, spec(keys), *more).lines()


def text(project, keys, *more):
    return squeezed(" ".join(lines(project, keys, *more)))


def numbers(rows, label):
    """Return the numbers in the row with this label."""
    (row,) = [row for row in rows if row.startswith(f"{label} ")]
    return [float(number) for number in re.findall(r"-?\d*\.?\d+", row.removeprefix(label))]


def patients():
    return list(csv.DictReader((REFERENCE / "baseline.csv").read_text("utf-8").splitlines()))


@pytest.mark.parametrize("name", DESIGNS)
def test_tests_and_standardized_differences_equal_rs(project, name):
    rows = lines(project, f"{TABLE_ONE}, {DESIGNS[name]}, compare: [p_value, smd], digits: 9")
    for position, column in ((-2, "p_value"), (-1, "smd")):
        found = [numbers(rows, variable)[position] for variable in VARIABLES]
        assert found == pytest.approx(R["table_one"][name][column], abs=1e-8)


def test_a_models_rows_keep_its_survey_design(project):
    model = f"models: {{m: {{formula: before ~ crp, {SURVEY}, where: id %% 30 > 6}}}}"
    rows = lines(project, f"{TABLE_ONE}, model: m, by: arm, compare: p_value, digits: 9", model)
    found = [numbers(rows, variable)[-1] for variable in VARIABLES]
    assert found == pytest.approx(R["table_one"]["subpopulation"]["p_value"], abs=1e-8)


def test_standard_errors_of_a_subpopulation_equal_svybys(project):
    cells = "{age: '{mean:8} ({std_error:8})', smoker: '{percent:8} ({std_error:8})'}"
    keys = f"kind: summary, columns: [age, smoker], by: site, {SURVEY}, where: id %% 30 > 6, cells: {cells}"
    rows = lines(project, keys)
    assert numbers(rows, "age") == pytest.approx(R["errors"]["age"], abs=1e-7)
    assert numbers(rows, "yes") == pytest.approx([100 * share for share in R["errors"]["yes"]], abs=1e-7)


def test_several_columns_of_by_are_compared_within_the_outer_ones(project):
    keys = "kind: summary, by: [site, arm], where: '!is.na(arm)', columns: age, cells: '{mean}'"
    found = numbers(lines(project, f"{keys}, compare: p_value, digits: 9"), "age")
    assert found[2::3] == pytest.approx(R["within_sites"], abs=1e-8)


def test_the_medical_style_chooses_what_each_variable_shows(project):
    rows = lines(project, TABLE_ONE)
    assert "Cells show Mean (SD); Median (Q1, Q3) for crp; N (%) for categories." in " ".join(rows)
    assert numbers(rows, "age") == [round(value, 1) for value in R["age"]]
    for name, yes in (("smoker", "yes"), ("diabetic", "1")):
        given = [row[name] for row in patients() if row[name]]
        assert numbers(rows, name) == [given.count(yes), round(100 * given.count(yes) / len(given), 1)]
    assert not any(row.startswith("yes") for row in rows)


def test_the_counts_under_a_heading_add_up_to_its_n(project):
    keys = "kind: summary, columns: stage, weights: as.numeric(id > 60), cells: '{n}', column_n: true"
    rows = lines(project, keys)
    assert "(N = 90)" in rows
    assert sum(numbers(rows, level)[0] for level in ("I", "II", "III", "Missing")) == 90
    assert "Missing" not in text(project, f"{keys}, missing_rows: false")
    assert "Missing" not in text(project, "kind: summary, columns: stage")


def test_the_note_names_one_test_and_marks_several(project):
    keys = "kind: summary, style: medical, by: arm, compare: p_value, columns: "
    assert "p-values: Welch’s t test." in text(project, keys + "[age, before]")
    found = text(project, keys + "[age, crp, blood, before], footnotes: {row: age, text: In years.}")
    assert re.findall(r"\d\[(\w)\]", found) == ["b", "c", "d", "b"]
    assert "[a] In years. [b] Welch’s t test. [c] Wilcoxon rank-sum test. [d] Fisher’s exact test." in found


def test_past_fishers_limit_the_table_says_what_it_shows(project, monkeypatch):
    monkeypatch.setattr(fisher, "MAX_STEPS", 10_000)
    assert "p-values: Pearson’s" in text(project, "kind: summary, by: site, columns: blood, compare: p_value")
    assert "merge the rare categories" in project.warnings


@pytest.mark.parametrize("design", ["", ", weights: w"])
def test_a_comparison_that_the_data_cannot_give_is_blank(project, design):
    columns = """[I(0 * crp + 2), 'ifelse(site == "east", crp, NA)', I(id > 0)]"""
    found = text(project, f"kind: summary, style: medical, by: site, compare: p_value, columns: {columns}{design}")
    assert "A comparison is blank" in found
    assert "p-values" not in found


@pytest.mark.parametrize(
    ("wrong", "message", "cured"),
    [
        ("compare: smd", "compares the groups of `by`", "compare: smd, by: arm"),
        ("by: arm, se: {cluster: psu}", "no effect", "by: arm, se: {cluster: psu}, compare: p_value"),
        ("by: arm, compare: p_value, se: HC3", "one `cluster`", None),
        ("by: id, compare: smd", "2 to 12 groups", None),
        (
            "by: arm, compare: p_value, se: {cluster: stage}",
            "leave those out with `where`",
            "by: arm, compare: p_value, se: {cluster: stage}, where: '!is.na(stage)'",
        ),
        (
            f"by: arm, compare: p_value, {SURVEY}, steps: [filter: id > 25]",
            "choose a subpopulation with `where`",
            f"by: arm, compare: p_value, {SURVEY}, where: id > 25",
        ),
        ("by: subset, compare: smd, steps: [subsets: {All: true, Old: age > 60}]", "overlap", None),
    ],
)
def test_a_mistake_names_its_cure(project, wrong, message, cured):
    assert message in project.refuse(DATA, spec(f"kind: summary, columns: age, {wrong}"))
    if cured:
        project.build(DATA, spec(f"kind: summary, columns: age, {cured}"))


def test_a_pairwise_correlation_equals_cor_test(project):
    cells = "'{estimate} {p_value} [{conf_low}, {conf_high}] {n}'"
    keys = f"kind: correlation, columns: [age, after, q1], missing: pairwise, confidence: 0.9, cells: {cells}"
    rows = lines(project, f"{keys}, statistics: [mean, sd], digits: 9")
    assert numbers(rows, "after")[2:7] == pytest.approx(R["pearson"], abs=1e-8)
    assert numbers(rows, "age")[:2] == pytest.approx(R["age"], abs=1e-8)
    assert "90% confidence intervals" in " ".join(rows)


@pytest.mark.parametrize(("name", "size"), [("tiny", 8), ("small", 25), ("whole", 150)])
def test_spearmans_p_value_equals_cor_test(project, name, size):
    keys = f"kind: correlation, method: spearman, missing: pairwise, steps: [head: {size}], digits: 9"
    rows = lines(project, f"{keys}, columns: [before, crp, q3], cells: '{{estimate}} ({{p_value}})'")
    for variable, expected in zip(("crp", "q3"), R["spearman"][name]):
        assert numbers(rows, variable)[:2] == pytest.approx(expected, abs=1e-8)


def test_apa_numbers_the_variables_and_stars_the_correlations(project):
    rows = lines(project, "kind: correlation, style: apa, columns: [q1, q3], missing: pairwise, statistics: [mean, sd]")
    assert rows[1] == "M SD 1 2"
    assert re.fullmatch(r"1\. q1 \d\.\d\d \d\.\d\d —", rows[3])
    assert re.fullmatch(r"2\. q3 \d\.\d\d \d\.\d\d -\.\d\d \*\*\* —", rows[4])
    assert f"N = {sum(bool(row['q1'] and row['q3']) for row in patients())}." in " ".join(rows)


def test_defaults_for_regressions_leave_these_tables_alone(project):
    keys = "stars: 0.1, statistics: [nobs], se: {cluster: [psu, site]}, cells: '{estimate}{stars} ({std_error})'"
    for table in ("kind: correlation, columns: [q1, q3]", "kind: summary, columns: age"):
        assert lines(project, table, f"defaults: {{tables: {{{keys}}}}}") == lines(project, table)
