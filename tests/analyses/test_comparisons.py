"""The analyses `comparison` and `cronbach_alpha`, against tests/reference/comparisons.R."""

import numpy as np
import pytest

from regpress.analyses.comparison import fisher
from support import REFERENCE, Project, answers

R = answers("comparisons")
DATA = f"data: {{d: {{file: {REFERENCE / 'baseline.csv'}}}}}"
FEW = "steps: [filter: id <= 30]"
LONG = "steps: [select: [id, before, after], pivot_longer: {columns: [before, after]}, arrange: value]"
CASES = {
    "welch": "of: age, by: arm, confidence: 0.9",
    "student": "of: age, by: arm, test: t, equal_variances: true",
    "paired_t": "of: [after, before], paired: true",
    "welch_f": "of: age, by: site",
    "classical_f": "of: age, by: site, test: anova, equal_variances: true",
    "ranks": "of: crp, by: arm, test: wilcoxon",
    "ranks_exact": f"of: crp, by: arm, test: wilcoxon, {FEW}",
    "ranks_tied": f"of: q1, by: arm, test: wilcoxon, {FEW}",
    "signed": "of: [after, before], paired: true, test: wilcoxon",
    "signed_exact": f"of: [after, before], paired: true, test: wilcoxon, {FEW}",
    "signed_tied": f"of: [q1, q2], paired: true, test: wilcoxon, {FEW}",
    "kruskal": "of: q1, by: site, test: kruskal",
    "yates": "of: smoker, by: arm",
    "chi_squared": "of: stage, by: site, test: chi_squared",
    "fisher": "of: blood, by: site, test: fisher",
    "mcnemar": "of: [I(before > 0), I(after > 0)], paired: true",
}
SCALE = "kind: cronbach_alpha, items: starts_with('q')"


def analysis(keys):
    return f"analyses: {{a: {{{keys}}}}}"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    cases = "".join(f"\n  {name}: {{kind: comparison, {keys}}}" for name, keys in CASES.items())
    return Project(tmp_path_factory.mktemp("comparisons")).build(DATA, f"analyses:{cases}")


@pytest.mark.parametrize("name", CASES)
def test_a_test_equals_rs(built, name):
    expected = R["analyses"][name]
    assert {column: built.column(name, column)[0] for column in expected} == pytest.approx(expected, rel=1e-9)


def test_fishers_odds_ratio_is_the_conditional_one(project):
    project.build(DATA, analysis("kind: comparison, of: smoker, by: arm, test: fisher"))
    assert project.column("a", "p_value") == [pytest.approx(R["odds"]["p_value"], rel=1e-9)]
    found = [project.column("a", name)[0] for name in ("estimate", "conf_low", "conf_high")]
    # R finds these roots to about four digits.
    assert found == pytest.approx([R["odds"]["estimate"], *R["odds"]["ends"]], rel=5e-4)


@pytest.mark.parametrize("table", [[[0, 5], [4, 3]], [[6, 0], [2, 9]], [[1, 1], [1, 1]], [[300, 2], [1, 500]]])
def test_odds_ratios_of_extreme_tables_are_scipys(table):
    from scipy.stats.contingency import odds_ratio

    ratio = odds_ratio(table)
    expected = ratio.statistic, *ratio.confidence_interval(0.9)
    assert fisher.conditional_odds_ratio(np.array(table), 0.9) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("case", R["exact"])
def test_fishers_test_is_exact_for_any_shape(case):
    # R merges partial tables whose probabilities agree to about seven digits.
    assert fisher.fisher_p_value(np.array(case["table"]).T) == pytest.approx(case["p_value"], rel=1e-6)


def test_a_table_past_the_limit_is_refused(project, monkeypatch):
    monkeypatch.setattr(fisher, "MAX_STEPS", 10_000)
    keys = "kind: comparison, of: blood, by: site, test: "
    assert "write `test: chi_squared`" in project.refuse(DATA, analysis(keys + "fisher"))
    assert "write `test: fisher`" in project.build(DATA, analysis(keys + "chi_squared")).warnings


def test_long_rows_are_paired_by_their_identifier_in_any_order(project):
    project.build(DATA, analysis(f"kind: comparison, {LONG}, of: value, by: as.character(name), paired: id"))
    assert project.column("a", "contrast") == ["after - before"]
    assert project.column("a", "statistic") == [pytest.approx(R["analyses"]["paired_t"]["statistic"])]


@pytest.mark.parametrize(
    ("wrong", "message", "cured"),
    [
        ("of: age", "name the column of groups", "of: age, by: arm"),
        ("of: age, by: site, test: t", "write `test: anova`", "of: age, by: site, test: anova"),
        (
            "of: stage, by: arm, test: wilcoxon",
            "as.numeric()",
            "of: as.numeric(factor(stage)), by: arm, test: wilcoxon",
        ),
        ("of: age, by: arm, paired: true", "`paired: id`", None),
        ("of: age, by: arm, paired: psu", "`summarize`", None),
        ("of: age, by: site, paired: id", "keep two", None),
        ("of: [q1, q2], paired: true, test: fisher", "for pairs, choose", "of: [q1, q2], paired: true, test: t"),
        ("of: I(0 * age), by: arm", "too alike", None),
        ("of: age, by: arm, test: wilcoxon, confidence: 0.9", "no effect", "of: age, by: arm, test: wilcoxon"),
        ("of: smoker, by: arm, equal_variances: true", "no effect", "of: smoker, by: arm"),
    ],
)
def test_a_mistake_names_its_cure(project, wrong, message, cured):
    assert message in project.refuse(DATA, analysis(f"kind: comparison, {wrong}"))
    if cured:
        project.build(DATA, analysis(f"kind: comparison, {cured}"))


@pytest.mark.parametrize(
    ("name", "keys"), [("scale", "range: [1, 5]"), ("items", "each_item: true"), ("pairwise", "missing: pairwise")]
)
def test_alpha_equals_rs(project, name, keys):
    project.build(DATA, analysis(f"{SCALE}, reverse: q3, {keys}"))
    assert not project.warnings
    for column, expected in R["alpha"][name].items():
        assert project.column("a", column) == pytest.approx(np.atleast_1d(expected).tolist(), rel=1e-9)


def test_apa_drops_the_leading_zeros_of_alpha_and_its_interval(project):
    table = "tables: {t: {kind: data, data: a, style: apa, columns: [alpha, conf_low, conf_high]}}"
    expected = " ".join(f"{R['alpha']['scale'][name]:.2f}"[1:] for name in ("alpha", "conf_low", "conf_high"))
    assert expected in project.build(DATA, analysis(f"{SCALE}, reverse: q3"), table).lines()


def test_an_item_that_needs_reversing_is_named(project):
    assert "negatively with q3;" in project.build(DATA, analysis(SCALE)).warnings
    assert "outside `range`" in project.refuse(DATA, analysis(f"{SCALE}, reverse: q3, range: [1, 4]"))
    assert "age" in project.refuse(DATA, analysis(f"{SCALE}, reverse: age"))


def test_row_means_and_sums_can_skip_missing_values(project):
    project.write("answers.csv", "id,a,b\n1,1,4\n2,,3\n3,,\n")
    calls = {
        "mean": "rowMeans(cbind(a, b), na.rm = TRUE)",
        "sum": "rowSums(cbind(a, b), na.rm = TRUE)",
        "strict": "rowMeans(cbind(a, b))",
        "gaps": "rowSums(is.na(cbind(a, b)))",
        "columns": "sum(colMeans(cbind(a, b), na.rm = TRUE))",
    }
    project.build("data: {d: {file: answers.csv}}", analysis(f"kind: compute, data: d, columns: {calls}"))
    found = [project.column("a", name) for name in calls]
    assert found == [[2.5, 3, None], [5, 3, 0], [2.5, None, None], [0, 1, 2], [4.5] * 3]
