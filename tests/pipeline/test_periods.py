"""Reports of a week or a month: relative dates, retries, missed periods and rebuilt ones."""

import csv
import json
import re
import shutil
from datetime import date

import pytest

from support import PANEL, ROOT, squeezed

REPORT = """
numbers: {sales: params.sales, units: 4}
labels: {sales: Sales}
document: {body: body.md, formats: html}
assertions: {some: params.sales > 0}
"""
HEADLINE = '{{ headline("Sales", numbers.sales, previous=previous.numbers.sales) }}'


def page(project, name="spec.html"):
    return squeezed(re.sub(r"<[^>]*>", " ", project.text(name).partition("<body")[2]))


def sheet(project):
    return list(csv.DictReader(project.text("numbers.csv").splitlines()))


def build_periods(project, default, *periods, spec=REPORT, body=HEADLINE):
    """Archives a run for each period, with sales of 100 and last of 150. One that starts with `!` fails."""
    spec = f"params: {{week: {default}, sales: 100}}" + spec
    for period in periods[:-1]:
        fails = period.startswith("!")
        params = {"week": period.lstrip("!"), "sales": "0" if fails else "100"}
        assert project.attempt(spec, body=body, archive=True, params=params).status == 3 * fails
    return page(project.build(archive=True, params={"week": periods[-1], "sales": "150"}))


@pytest.mark.parametrize(
    ("written", "today", "expected"),
    [
        ("last monday", "2026-03-02", "2026-03-02"),
        ("last Monday", "2026-03-03", "2026-03-02"),
        ("last monday", "2026-03-08", "2026-03-02"),
        ("last sunday", "2026-01-03", "2025-12-28"),
        ("last week", "2026-03-02", "2026-02-23"),
        ("last week", "2026-03-08", "2026-02-23"),
        ("last month", "2026-03-01", "2026-02-01"),
        ("last month", "2026-03-31", "2026-02-01"),
        ("last month", "2026-01-15", "2025-12-01"),
        ("last quarter", "2026-03-31", "2025-10-01"),
        ("last quarter", "2026-04-01", "2026-01-01"),
        ("last year", "2026-12-31", "2025-01-01"),
        ("yesterday", "2028-03-01", "2028-02-29"),
        ('"last monday"', "2026-03-03", "last monday"),
        ("Last month", "2026-03-03", "Last month"),
    ],
)
def test_relative_dates(project, written, today, expected):
    project.build(f"params: {{day: {written}}}", today=date.fromisoformat(today))
    assert json.loads(project.text("manifest.json"))["parameters"] == {"day": expected}


@pytest.mark.parametrize(
    ("top", "params"),
    [
        ("params: {day: last monday}\ndate: '{{ params.day }}'", {}),
        ("params: {day: 2020-01-01}\ndate: '{{ params.day }}'", {"day": "Last Monday"}),
        ("date: last monday", {}),
    ],
)
def test_a_relative_date_moves_on_though_no_file_has_changed(project, top, params):
    project.build(top, "document: {body: body.md, formats: html}", body="Text.", params=params, today=date(2026, 3, 8))
    assert "2026-03-02" in page(project)
    assert "2026-03-09" in page(project.build(params=params, today=date(2026, 3, 9)))


@pytest.mark.parametrize(
    ("default", "periods", "named"),
    [
        ("last monday", ["2026-03-02", "2026-03-09"], None),
        ("last monday", ["2026-03-02", "2026-03-16"], "2 March 2026"),
        ("last monday", ["2026-03-03", "2026-03-09"], "3 March 2026"),
        ("last month", ["2026-02-01", "2026-03-01"], None),
        ("last month", ["2026-01-01", "2026-03-01"], "January 2026"),
        ("last quarter", ["2025-10-01", "2026-01-01"], None),
        ("last quarter", ["2025-07-01", "2026-01-01"], "Q3 2025"),
        ("today", ["2026-03-02", "2026-03-03"], None),
        ("today", ["2026-03-02", "2026-03-09"], None),
        ("today", ["2026-03-31", "2026-04-30"], None),
        ("today", ["2026-03-02", "!2026-03-09", "2026-03-16"], "2 March 2026"),
        ("today", ["2026-03-02", "2026-03-16", "2026-03-30"], "16 March 2026"),
        ("today", ["2026-02-02", "2026-03-02"], "2 February 2026"),
        ("today", ["2026-03-01", "2026-03-02", "2026-03-09"], "2 March 2026"),
        ("today", ["2026-03-02", "!2026-03-03", "2026-03-09"], "2 March 2026"),
        ("1", ["9", "10"], None),
        ("1", ["9", "11"], "week 9"),
        ("W1", ["W9", "W10"], None),
        ("W1", ["W9", "W11"], "W9"),
        ("x", ["Q1 2025", "Q1 2026"], "Q1 2025"),
        ("x", ["Q4 2025", "Q1 2026", "Q3 2025", "Q3 2026"], "Q1 2026"),
        ("x", ["Jan 2026", "Feb 2026", "Mar 2026"], None),
        ("x", ["January", "February", "April"], "February"),
    ],
)
def test_a_headline_names_any_period_but_the_one_just_before(project, default, periods, named):
    text = build_periods(project, default, *periods, spec=REPORT + "period: week")
    assert text.endswith(f"+50.0% from 100 ({named})" if named else "+50.0% from 100")
    assert ("Comparisons" in text) == bool(named)


def test_last_monday_is_the_period_even_beside_another_date(project):
    build_periods(project, "last monday, opened: 2020-01-01", "2026-03-02", "2026-03-09")
    assert page(project.build(params={"week": "2026-03-09", "sales": "120"})).endswith("+20.0% from 100")


def test_a_missed_week_that_is_built_later_closes_the_gap(project):
    assert build_periods(project, "last monday", "2026-03-02", "2026-03-16", "2026-03-09", "2026-03-16").endswith("100")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "{% set each = previous.numbers.sales / previous.numbers.units %}"
            '{{ headline("Each", 50, previous=(0.5 * each * 2) | round) }}',
            "+100.0% from 25 (2 March 2026)",
        ),
        ('{{ headline("Units", 4, previous=previous.numbers.units) }}', "No change from 4 (2 March 2026)"),
        ('{{ headline("Rows", 0, previous=previous.models.m.nobs) }}', "(2 March 2026)"),
        ("{{ changes() }}", "Changes since 2 March 2026 2 March 2026 Now Change Sales 100 150"),
        ("Up {{ numbers.sales - previous.numbers.sales }}.", "refer to 2 March 2026. Up 50."),
        ("{{ range(previous.numbers.units) | list }}", "0, 1, 2, 3"),
    ],
)
def test_every_comparison_names_the_period(project, body, words):
    spec = REPORT + PANEL + "models: {m: {formula: y ~ x}}"
    body = "{% if previous %}" + body + "{% endif %}"
    assert words in build_periods(project, "last monday", "2026-03-02", "2026-03-16", spec=spec, body=body)


def test_a_body_may_name_the_period_itself_and_other_comparisons_are_left_alone(project):
    body = """
        {% if previous and not previous.is_consecutive %}
        {{ previous.numbers.sales }} on {{ previous.period }}.
        {% endif %}

        {{ headline("Target", 150, previous=100) }}
    """
    text = build_periods(project, "last monday", "2026-03-02", "2026-03-16", body=body)
    assert text.endswith("100 on 2 March 2026. Target 150 +50.0% from 100") and "Comparisons" not in text


def test_the_period_is_in_the_readers_language(project):
    spec = REPORT.replace("formats: html", "formats: html, language: de")
    assert "gegenüber 100 (Januar 2026)" in build_periods(project, "last month", "2026-01-01", "2026-03-01", spec=spec)


def test_a_failed_assertion_names_the_period(project):
    spec = REPORT.replace("{some:", "{steady: {warn: numbers.sales == previous.numbers.sales}, some:")
    build_periods(project, "last monday", "2026-03-02", "2026-03-16", spec=spec)
    assert "150 == 100, where `previous` is the run of 2 March 2026" in project.warnings


def test_without_a_period_a_date_that_differs_or_a_failed_run_shows_the_gap(project):
    assert "from 100 (2 March 2026)" in build_periods(project, "today, opened: 2020-01-01", "2026-03-02", "2026-03-16")
    project.out = project.folder / "undated"
    assert build_periods(project, "a", "a", "b").endswith("from 100")
    project.out = project.folder / "failed"
    assert re.search(r"from 100 \(\d+ \w+ \d{4}\)$", build_periods(project, "a", "a", "!b", "c"))


REGIONS = """
params: {week: 2026-03-09, region: north, scale: 1}
for_each: {region: [north, south]}
numbers: {dayOfMonth: 'params.week | date("%d")'}
assertions: [params.scale > 0 or params.region == "north"]
"""


def test_each_row_of_the_numbers_says_which_week_and_parameters_it_is_from(project):
    assert project.build(REGIONS).text("numbers.csv").split() == [
        "region,dayOfMonth,week",
        "north,09,2026-03-09",
        "south,09,2026-03-09",
    ]
    project.build(params={"region": "north", "week": "2026-03-02"})
    assert project.text("numbers.csv").split()[1:] == ["north,02,2026-03-02", "south,09,2026-03-09"]
    assert json.loads(project.text("manifest.json"))["parameters"] == {"scale": 1}
    project.refuse(params={"week": "2026-03-16", "scale": "0"}, status=3)
    assert [(row["week"], row["scale"]) for row in sheet(project)] == [("2026-03-16", "0"), ("2026-03-09", "1")]


def test_a_number_may_have_the_periods_name(project):
    project.build(REGIONS.replace("{dayOfMonth:", "{week:")).build(params={"region": "south", "week": "2026-03-02"})
    assert sheet(project)[0] == {"region": "north", "week": "09", "params.week": "2026-03-09"}


@pytest.fixture
def weekly(project):
    """The shipped weekly report, as HTML."""
    shutil.copy(ROOT / "reports/weekly.md", project.folder)
    spec = (ROOT / "specs/weekly.yaml").read_text("utf-8")
    project.write("spec.yaml", spec.replace("../reports/", "").replace("[pdf, html]", "html"))
    return project


def test_the_shipped_report_compares_with_the_week_before_whatever_was_archived(weekly):
    def revenue(monday, **settings):
        return float(sheet(weekly.build(params={"region": "Online", "monday": monday}, **settings))[0]["revenue"])

    revenue("2026-12-07", archive=True)
    assert "% from" not in page(weekly, "Online/sales-Online.html"), "its first week has none before it"
    before, now = revenue("2026-12-14"), revenue("2026-12-21", archive=True)
    assert f"{now / before - 1:+.1%} from ${before:,.0f}" in page(weekly, "Online/sales-Online.html")


def test_the_shipped_report_refuses_a_part_of_a_week(weekly):
    assert "the week is whole" in weekly.refuse(params={"region": "Online", "monday": "2026-12-29"}, status=3)
    weekly.build(params={"region": "Online", "monday": "last monday"}, today=date(2026, 12, 29))
