"""A model that its data cannot fit is left out, with all that depends on it."""

import pytest

import regpress
from support import PANEL, REFERENCE

SPEC = """
params: {rows: 1}
data:
  d: {csv: "x,y,g\\n1,1,a\\n2,3,b\\n3,2,a\\n4,5,b", steps: [{filter: x <= params.rows}]}
  saved: {from: a, save: csv}
models:
  m: {data: d, formula: y ~ x, optional: true}
analyses:
  a: {kind: estimates, model: m}
tables:
  rows: {kind: data, data: d, formats: txt}
  t: {models: m, formats: txt}
  noted: {kind: data, data: d, formats: txt, notes: "Slope {{ models.m.coef.x }}"}
figures:
  f: {kind: coefficients, model: m, formats: svg}
numbers: {slope: models.m.coef.x, rows: data.d | length}
assertions: {rising: models.m.coef.x > 0, guarded: models.m and models.m.nobs > 3}
document: {body: body.md, formats: html}
"""
BODY = """
{{ table("t") }}

{{ figure("f") }}

{% for part in (models.m, analyses.a, data.saved, tables.t, tables.noted, figures.f, tables.rows) -%}
{{ "Y" if part else "N" }}{% endfor %}
"""


def test_what_depends_on_it_is_skipped_until_there_are_enough_rows(project):
    project.build(SPEC, body=BODY)
    assert sorted(project.snapshot()) == ["manifest.json", "numbers.tex", "spec.html", "tables/rows.txt"]
    assert "NNNNNNY" in project.text("spec.html") and "slope" not in project.text("numbers.tex")
    assert [warning.code for warning in project.outcome.warnings] == [
        "optional_model_left_out",
        *["assertion_skipped"] * 2,
    ]
    results = regpress.build(project.spec, project.out)
    assert (list(results.models), list(results.data), list(results.tables)) == ([], ["d"], ["rows"])
    project.build(params={"rows": "4"})
    assert "YYYYYYY" in project.text("spec.html") and "Slope 1.1" in project.text("tables/noted.txt")


@pytest.mark.parametrize(
    ("model", "rows", "words"),
    [
        ("y ~ x, optional: {min_rows: 4}", 3, "`min_rows` is 4 and it has 3"),
        ("y ~ x, optional: true", 0, "no rows"),
        ("y ~ g, optional: true", 1, ""),
        ("'y ~ poly(x, 3)', optional: true", 2, ""),
        ("y ~ 1, optional: true, where: g == 'a', se: {cluster: g}", 4, "cluster"),
    ],
)
def test_each_want_of_data_leaves_it_out(project, model, rows, words):
    project.build(SPEC.replace("y ~ x, optional: true", model), body="", params={"rows": str(rows)})
    assert "model m: left out" in project.warnings and words in project.warnings


@pytest.mark.parametrize(
    ("written", "mistake", "words"),
    [
        ("y ~ x,", "y ~ w,", "no column 'w'"),
        ("x <= params", "w <= params", "no column 'w'"),
        ("optional: true", "optional: false", "rows"),
        ("optional: true", "optional: 12", "min_rows"),
    ],
)
def test_a_mistake_in_the_spec_is_still_a_fault(project, written, mistake, words):
    assert words in project.refuse(SPEC.replace(written, mistake), body="")


def test_prose_that_reads_it_must_ask_first(project):
    said = project.refuse(SPEC, body="Text.\n\n{{ models.m.coef.x }}")
    assert said.startswith("body.md:3:") and "{% if models.m %}" in said


WEEKS = """
data:
  d:
    simulate:
      t: '1:156'
      week: as.Date("2020-12-07") - 7 * (156 - t)
      y: sin(t^2)
models:
  m: {formula: y ~ factor(isoweek(week)), optional: %s}
analyses:
  ahead: {kind: forecast, model: m, over: week, horizon: 4}
tables:
  ahead: {kind: data, data: ahead, formats: txt}
  t: {models: m, formats: txt}
document: {body: body.md, formats: html}
"""


def test_a_forecast_that_meets_an_unseen_week_is_left_out_with_its_optional_model_kept(project):
    body = "{% if not analyses.ahead %}No forecast this week.{% endif %} N is {{ models.m.nobs }}."
    assert "never saw factor(isoweek(week)) at '53'" in project.refuse(WEEKS % "false", body=body)
    project.build(WEEKS % "true")
    assert "No forecast this week. N is 156." in project.text("spec.html")
    assert "analysis ahead: left out" in project.warnings
    assert [name for name in project.snapshot() if name.startswith("tables/")] == ["tables/t.txt"]
    assert "{% if analyses.ahead %}" in project.refuse(body="{{ analyses.ahead.estimate[0] }}")


@pytest.mark.parametrize(
    ("model", "analysis"),
    [
        ("formula: y ~ 1 | x + z ~ q", "kind: estimates"),
        ("data: adoption, formula: y ~ 1, kind: did, cohort: cohort, se: {cluster: year}", "kind: estimates"),
        ("formula: y ~ x + treated, se: {permute: q}", "kind: estimates"),
        ("formula: y ~ x, family: tobit", "kind: estimates"),
        ("formula: y ~ kind", "kind: predictions, at: {kind: hihg}"),
    ],
)
def test_optional_hides_no_mistake_in_the_spec(project, model, analysis):
    project.refuse(
        f"{PANEL}  adoption: {{file: {REFERENCE / 'adoption.csv'}, panel: {{unit: firm, time: year}}}}",
        f"defaults: {{models: {{data: d}}}}\nmodels: {{m: {{{model}, optional: true}}}}",
        f"analyses: {{a: {{model: m, {analysis}}}}}",
    )
