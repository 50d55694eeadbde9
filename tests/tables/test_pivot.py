"""`kind: pivot`, and patterns in the other tables of data."""

import openpyxl
import pytest

from support import PANEL, answers, compile_latex

MEANS = answers("layouts")["means"]
SALES = """
data:
  d:
    csv: |
      year,region,city,shop_id,sales,share,n
      2021,West,Lyon,100234,9500.5,0.25,12
      2020,West,Lyon,100234,12000.25,0.5,10
      2020,West,Brest,100235,800,,10
      2021,East,Metz,100236,-3,0.125,12
"""


def table(project, keys, data=SALES):
    """The lines that are not rules."""
    return [line for line in project.build(data, f"tables:\n  t: {{{keys}}}").lines() if line.strip("=- ")]


def test_a_pivot_of_means_has_rs_numbers(project):
    steps = "[{summarize: {m: 'mean(y, na.rm = TRUE)'}, by: [kind, treated]}]"
    lines = table(project, f"kind: pivot, steps: {steps}, rows: kind, columns: treated, cells: '{{m:6}}'", PANEL)
    assert lines[:2] == ["treated", "0 1"]
    assert lines[2:] == [f"{kind} {MEANS[kind + ' 0']:.6f} {MEANS[kind + ' 1']:.6f}" for kind in ("high", "low", "mid")]


def test_rows_and_columns_are_in_the_order_of_first_appearance_and_empty_cells_are_blank(project):
    keys = "kind: pivot, rows: [region, city], columns: year, cells: '{sales:0} ({share:percent})', formats: csv"
    project.build(SALES, f"tables:\n  t: {{{keys}}}")
    assert project.text("tables/t.csv").splitlines() == [
        ",2021,2020",
        "West,,",
        "Lyon,9500 (25.0%),12000 (50.0%)",
        "Brest,,800",
        "East,,",
        "Metz,-3 (12.5%),",
    ]


def test_a_factors_levels_give_the_order(project):
    steps = """[mutate: {city: 'factor(city, c("Metz", "Brest", "Lyon"))'}]"""
    lines = table(project, f"kind: pivot, steps: {steps}, rows: city, columns: year, cells: '{{n}}'")
    assert [line.split()[0] for line in lines[1:]] == ["Metz", "Brest", "Lyon"]


def test_panels_share_their_columns_and_rows_have_their_own_decimals(project):
    keys = (
        "kind: pivot, panels: region, rows: city, columns: year, cells: ['{share:2}', '[{n}]'], row_digits: {Metz: 3}"
    )
    lines = table(project, keys)
    assert lines == ["2021 2020", "West", "Lyon 0.25 0.50", "[12] [10]", "Brest", "[10]", "East", "Metz 0.125", "[12]"]


def test_a_heading_reads_an_n_that_holds_for_its_whole_column(project):
    keys = "kind: pivot, cells: '{sales}', column_n: true, "
    assert table(project, keys + "rows: city, columns: year")[1] == "(N = 12) (N = 10)"
    assert "must be the same" in project.refuse(SALES, f"tables:\n  t: {{{keys}rows: year, columns: city}}")


def test_thousands_are_marked_from_five_digits_but_not_in_years_or_identifiers(project):
    keys = "kind: data, columns: [year, shop_id, sales, I(n * 100)], digits: 0"
    assert table(project, keys)[1] == "2021 100234 9,500 1200"
    assert table(project, keys + ", thousands: ''")[1] == "2021 100234 9500 1200"


def test_a_table_of_data_joins_columns_by_a_pattern(project):
    lines = table(project, "kind: data, columns: city, cells: {Share (n): '{share:percent:0} ({n})'}")
    assert lines[:4] == ["city Share (n)", "Lyon 25% (12)", "Lyon 50% (10)", "Brest (10)"]


def test_overlapping_samples_stand_under_spanning_headings(project):
    steps = """[subsets: {All: true, West: {Both: region == "West", Lyon: city == "Lyon"}}]"""
    keys = f"kind: summary, steps: {steps}, by: [subset_group, subset], columns: n, cells: ['{{mean}}', '({{sd}})']"
    lines = table(project, keys)
    # The standard deviations of (12, 10, 10, 12), (12, 10, 10) and (12, 10).
    assert lines[:4] == ["West", "All Both Lyon", "n 11.00 10.67 11.00", "(1.15) (1.15) (1.41)"]


def test_a_summary_has_a_pattern_for_each_variable_and_weighted_shares(project):
    keys = "kind: summary, columns: [share, sales, region], weights: n, cells: {share: '{max:1}', sales: '{min:0}'}"
    lines = table(project, keys)
    assert lines[1:7] == ["share 0.5", "Missing 1", "sales -3", "region", "East 1 (27.3%)", "West 3 (72.7%)"]


def test_the_other_kinds_take_patterns(project):
    assert "West 3 75%" in table(project, "kind: crosstab, rows: region, cells: {N: '{n}', '%': '{percent:0}'}")
    assert "n 1.0 (4)" in table(project, "kind: correlation, columns: [n, year], cells: '{estimate:1} ({n})'")
    balance = table(project, "kind: balance, by: year, columns: n, show: means, cells: '{mean:0} ± {sd:0}'")
    assert "n 10 ± 0 12 ± 0" in balance
    flow = "kind: sample, models: m, cells: '{n} ({percent:0})'"
    assert "Rows used 3 (75%)" in table(project, flow, SALES + "models:\n  m: {formula: share ~ 1}")


def test_a_spreadsheet_holds_the_unrounded_numbers(project):
    keys = "kind: pivot, rows: city, columns: year, cells: ['{sales:0}', '({share:percent:0})'], formats: xlsx"
    project.build(SALES, f"tables:\n  t: {{{keys}}}")
    rows = list(openpyxl.load_workbook(project.out / "tables/t.xlsx").active.values)
    assert ("Lyon", 9500.5, 12000.25) in rows
    assert (None, 0.25, 0.5) in rows


def test_text_in_the_data_and_in_a_pattern_stays_text(project):
    data = 'data:\n  d: {csv: "k,v,t\\n{v}_*a*,1.5,\\\\input{x}\\n50% & $,2.5,<b>"}'
    keys = r"kind: pivot, rows: k, cells: {A: '{v} #_&%\x', B: '{v} {t}'}"
    project.build(data, f"tables:\n  t: {{{keys}}}", "document: {formats: [tex, html]}")
    assert r"{v}_*a* 1.50 #_&%\x 1.50 \input{x}" in project.lines()
    assert "<b>" not in project.text("tables/t.html")
    assert r"\input{x}" in compile_latex(project.out / "spec.tex")


def test_too_many_cells_are_refused_before_any_is_built(project):
    data = "data:\n  d: {simulate: {a: '1:1000', b: a, v: a}}"
    said = project.refuse(data, "tables:\n  t: {kind: pivot, rows: a, columns: b}")
    assert "1,000,000 cells and the limit is 200,000" in said


@pytest.mark.parametrize(
    ("keys", "message", "cure"),
    [
        (
            "rows: region, columns: year, cells: '{sales}'",
            "add city to `rows`",
            "rows: [region, city], columns: year, cells: '{sales}'",
        ),
        (
            "rows: region, cells: '{sales}'",
            "{summarize: {sales: mean(sales)}, by: [region]}",
            "rows: region, steps: [{summarize: {sales: mean(sales)}, by: [region]}]",
        ),
        ("rows: city, columns: year", "needs `cells`", "rows: city, columns: year, cells: '{sales}'"),
        ("rows: city, columns: City, cells: '{n}'", "named twice", "rows: city, columns: year, cells: '{n}'"),
        ("cells: '{n}'", "needs `rows` or `columns`", "columns: [year, city], cells: '{n}'"),
        (
            "rows: city, columns: year, cells: '{region:2}'",
            "not a number",
            "rows: city, columns: year, cells: '{region}'",
        ),
        (
            "rows: city, columns: year, cells: '{n}{stars}'",
            "no value of this table named 'stars'",
            "rows: city, columns: year, cells: '{n}'",
        ),
    ],
)
def test_a_mistake_names_its_cure(project, keys, message, cure):
    assert message in project.refuse(SALES, f"tables:\n  t: {{kind: pivot, {keys}}}")
    assert table(project, f"kind: pivot, {cure}")


@pytest.mark.parametrize(
    "keys", ["kind: summary, by: subset, overall: true", "kind: summary", "kind: crosstab, rows: city, by: subset"]
)
def test_overlapping_subsets_are_never_pooled(project, keys):
    steps = """steps: [subsets: {All: true, Lyon: city == "Lyon"}]"""
    assert "count some rows twice" in project.refuse(SALES, f"tables:\n  t: {{{keys}, {steps}}}")
    assert table(project, f"""{keys}, steps: [subsets: {{Others: city != "Lyon", Lyon: city == "Lyon"}}]""")


def test_a_column_may_be_called_stars(project):
    steps = "steps: [mutate: {stars: n / 2}]"
    assert table(project, f"kind: data, {steps}, columns: [city, stars]")[1] == "Lyon 6"
    assert table(project, f"kind: pivot, {steps}, rows: city, columns: year, cells: '{{stars}}'")[1] == "Lyon 6 5"
