from support import PANEL, R, answers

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


def test_text_whose_levels_a_filter_made_few_is_described(project):
    rows = "\\n".join(f"town{index % 20},{index}" for index in range(40))
    data = f'data:\n  d: {{csv: "town,x\\n{rows}", steps: [filter: x < 2]}}'
    assert "town1 1 0.50" in table(project, data, "kind: summary, statistics: [n, mean]")


def test_overall_describes_all_groups_together(project):
    assert "x 5.00 15.00 10.00" in table(project, SMALL, "kind: summary, by: arm, overall: true, statistics: mean")
    assert "x 5.00 15.00 10.00" in table(project, SMALL, "kind: balance, by: arm, overall: true, show: means")


def test_balance_with_controls_strata_and_several_arms_equals_feols(project):
    keys = "columns: [x, z], controls: q | year, se: {cluster: firm}, show: [base_mean, differences, p, n]"
    lines = table(project, PANEL, f"kind: balance, by: kind, {keys}, digits: 4, stars: []")
    want = answers("tables")["balance"]
    numbers = [want["base_mean"], *want["differences"], want["p"]]
    assert lines[3] == f"x {' '.join(f'{value:.4f}' for value in numbers)} {want['nobs']}"
    assert lines[4].endswith("({:.4f}) ({:.4f})".format(*want["std_error"]))
    assert "Joint test (F) {:.4f} {:.4f}".format(*want["joint"]) in lines


def test_balance_refuses_controls_that_determine_the_groups(project):
    keys = "kind: balance, by: treated, columns: x, controls: I(2 * treated)"
    assert "determine who is in '1'" in project.refuse(PANEL, f"tables:\n  t: {{{keys}}}")


def test_a_crosstab_has_rs_counts_totals_and_shares(project):
    want = answers("tables")
    lines = table(project, PANEL, "kind: crosstab, rows: kind, by: treated, percent: row")
    (none, some, total), (none_share, some_share) = want["counts"][0], want["row_shares"][0]
    assert f"high {none} ({none_share:.1%}) {some} ({some_share:.1%}) {total} (100.0%)" in lines
    counts = table(project, PANEL, "kind: crosstab, rows: kind, by: treated, percent: false")
    assert "Total {} {} {}".format(*want["counts"][-1]) in counts


def test_column_formats_take_the_tables_own_marks(project):
    data = 'data:\n  d: {csv: "day,sales,growth\\n2026-03-02,-1234.4,0.042\\n2026-03-09,20000,-0.1"}'
    keys = "kind: data, column_formats: {day: '%d %b', sales: $, growth: change}"
    assert table(project, data, keys)[3:5] == ["02 Mar -$1,234 +4.2%", "09 Mar $20,000 -10.0%"]
    assert table(project, data, keys + ", decimal: ',', column_digits: {sales: 1}")[3] == "02 Mar -$1.234,4 +4,2%"
    assert "day is not a number" in project.refuse(data, "tables: {t: {kind: data, column_formats: {day: percent}}}")
