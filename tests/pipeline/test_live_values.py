"""The body's live values in titles, captions, notes and extra rows."""

import pytest

from support import PANEL, R

SLOPE = R["models"]["ols"]["estimate"][1]
SPEC = (
    PANEL
    + """
params: {sign: 1, day: 2026-03-02, word: "*a*"}
models:
  m: {formula: I(params.sign * y) ~ x + z + kind}
  other: {formula: year ~ 1}
tables:
  t:
    models: other
    formats: txt
    caption: "To {{ params.day | date }}, {{ params.word | upper }}"
    extra_rows:
      Slope in {{ data.d.year | min }}: "{{ models.m.coef.x | num(3) }}"
    notes: "Of {{ data.d | length }} rows; $\\\\frac{{a}}{b}$."
"""
)


def test_values_are_filled_in_as_literal_text_and_follow_what_they_read(project):
    lines = project.build(SPEC).lines()
    assert lines[0] == "To 2 March 2026, *A*" and f"Slope in 2001 {SLOPE:.3f}" in lines
    assert "Of 225 rows" in " ".join(lines)
    assert not project.build(SPEC + "title: Other prose").rebuilt
    assert f"Slope in 2001 {-SLOPE:.3f}" in project.build(params={"sign": "-1"}).lines()
    assert project.rebuilt == {"model m", "table t"}


def test_a_note_can_read_its_own_tables_common_sample(project):
    spec = SPEC.replace("models: other", "models: [m, other]\n    common_sample: true")
    lines = project.build(spec.replace("data.d | length", "tables.t.other.nobs")).lines()
    assert f"Of {project.model()['fit']['nobs']:.0f} rows" in " ".join(lines)
    assert project.model("other")["fit"]["nobs"] > project.model()["fit"]["nobs"]


def test_a_title_has_live_values_and_a_students_folder_gets_nothing_that_they_read(project):
    spec = SPEC.replace("{sign: 1", "{solutions: false, sign: 1") + "title: '{{ models.other.nobs }} firm-years'\n"
    project.build(spec + "document: {formats: html}")
    assert "<h1>225 firm-years</h1>" in project.text("spec.html")
    assert sorted(project.snapshot()) == ["manifest.json", "spec.html", "tables/t.txt"]


@pytest.mark.parametrize(
    ("expression", "words"),
    [("models.m.nbos", "did you mean 'nobs'"), ("modles.m.nobs", "did you mean 'models'"), ("data.d |", "cannot read")],
)
def test_a_mistake_is_placed_at_its_line(project, expression, words):
    said = project.refuse(SPEC.replace("data.d | length", expression))
    assert said.startswith("spec.yaml:15:") and words in said


RATE = """
params: {least: 5}
data: {d: {simulate: {x: "1:3 / 8"}, steps: [filter: x > params.least]}}
document: {body: body.md, formats: html}
numbers:
  rate: data.d.x | mean | percent
"""


def test_a_missing_number_is_refused_with_a_cure_that_leaves_it_blank(project):
    headline = 'headline("Rate", numbers.rate, previous=previous.numbers.rate)'
    body = f'{{{{ {headline} if numbers.rate is not none else "No rows" }}}}'
    assert "if x is not none else none" in project.refuse(RATE, body=body)
    tested = RATE.rstrip() + " if data.d.x | mean is not none"
    assert "has no `else`" in project.refuse(tested)
    project.build(tested + " else none", archive=True)
    assert "No rows" in project.text("spec.html") and "{\\rate}{}" in project.text("numbers.tex")
    project.build(params={"least": "0"})
    assert "0.25" in project.text("spec.html") and "25.0" in project.text("numbers.tex")
