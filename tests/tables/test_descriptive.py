from support import PANEL, R

SMALL = 'data:\n  d: {csv: "arm,x,w,g\\nc,0,3,u\\nc,10,1,v\\nt,10,1,u\\nt,20,3,u\\nt,,1,v"}'


def table(project, data, keys):
    return project.build(data, f"tables:\n  t: {{{keys}}}").lines()


def test_a_summary_of_numbers_and_factors(project):
    lines = table(project, SMALL, "kind: summary, columns: [x, g], statistics: [n, missing, mean, sd, q25, max]")
    assert {"x 4 1 10.00 8.16 7.50 20.00", "g 5 0", "u 3 0.60", "v 2 0.40"} <= set(lines)


def test_a_weighted_summary_by_group(project):
    assert "x 2.50 0.00 17.50 20.00" in table(
        project, SMALL, "kind: summary, columns: x, by: arm, weights: w, statistics: [mean, median]"
    )


def test_a_summary_of_a_models_own_sample(project):
    lines = table(project, PANEL + "models: {m: {formula: y ~ log(w) + x}}", "kind: summary, model: m, statistics: n")
    assert lines[3:6] == [f"{name} {R['models']['ols']['fit']['nobs']}" for name in "ywx"]


def test_correlations_and_covariances(project):
    assert f"y {R['tables']['spearman']:.5f} 1.00000" in table(
        project, PANEL, "kind: correlation, columns: [x, y], method: spearman, digits: 5"
    )
    assert "x 66.67 0.00" in table(project, SMALL, "kind: covariance, columns: [x, w], triangle: both")


def test_balance_with_hc2_has_welchs_standard_error(project):
    assert table(project, PANEL, "kind: balance, by: treated, columns: z, se: HC2, digits: 5")[4].endswith(
        f"({R['tables']['welch']:.5f})"
    )
    assert table(project, SMALL, "kind: balance, by: arm, columns: x, weights: w")[3] == "x 2.50 17.50 15.00 4"


def test_a_data_table_takes_steps_and_a_huge_one_is_refused(project):
    assert table(project, SMALL, "kind: data, steps: [{summarize: {rows: n(), w: mean(w)}, by: arm}]")[3:5] == [
        "c 2 2.00",
        "t 3 1.67",
    ]
    assert "limit" in project.refuse("data: {d: {simulate: {x: 1:300000}}}\ntables: {t: {kind: data}}")


def test_a_yes_or_no_group_names_its_variable_once_whether_stacked_or_side_by_side(project):
    keys = "kind: summary, by: treated, columns: z, labels: {treated: Treated}"
    assert {"Treated: 0", "Treated: 1"} <= set(table(project, PANEL, keys))
    assert "Treated: 0 Treated: 1" in table(project, PANEL, keys + ", statistics: mean")
