"""Numbers at risk, cumulative incidence, forest plots, flow diagrams and merged series."""

import math

import pandas
import pytest

import regpress
from regpress.figures import drawing
from regpress.text.markup import plain

# Rows 1 to 12. Arm a has the odd rows.
TRIAL = """
data:
  d:
    csv: |
      id,arm,age,time,cause,x
      1,a,17,1,1,0
      2,b,40,2,2,1
      3,a,50,2,0,NA
      4,b,NA,3,1,0
      5,a,60,4,2,1
      6,b,70,4,1,0
      7,a,45,5,1,1
      8,b,55,6,0,NA
      9,a,65,7,0,0
      10,b,35,8,1,1
      11,a,30,9,2,1
      12,b,16,10,0,0
"""
STAGES = (
    TRIAL
    + """  adults: {from: d, steps: [{drop_na: age}, {filter: [age >= 18, age < 70]}]}
  followed: {from: adults, steps: [{filter: time > 2}]}
models:
  m: {data: followed, formula: time ~ x}
"""
)
# Events of 10 in each cell: among men 6 treated and 2 controls, and among women 5 and 5.
CELLS = """
data:
  d:
    simulate:
      sex: rep(c("men", "women"), each = 20)
      arm: rep(rep(c("drug", "control"), each = 10), 2)
      y: rep(1:10, 4) <= rep(c(6, 2, 5, 5), each = 10)
  ratios:
    from: effects
    steps: [{mutate: {estimate: exp(estimate), conf_low: exp(conf_low), conf_high: exp(conf_high)}}]
models:
  m: {data: d, formula: y ~ arm + sex, family: logit}
  crude: {data: d, formula: 'y ~ sw(arm, sex)', family: logit}
  nested: {data: d, formula: 'y ~ csw(arm, sex)', family: logit}
analyses:
  effects: {kind: subgroups, model: m, of: arm, by: sex}
"""


def words(text):
    return " ".join(plain(text).split())


@pytest.fixture
def diagram(project, monkeypatch):
    """Builds the figure with these keys without drawing it, and returns its diagram."""
    sources = []

    def keep(spec, built, formats, fonts):
        sources.append(built.source)
        return drawing._Rendering(drawing.Drawing(None, built, 1, True, []), fonts, dict.fromkeys(formats, b""), [])

    monkeypatch.setattr(drawing, "_render", keep)

    def built(keys, data):
        project.build(data, f"figures:\n  f: {{{keys}}}")
        return sources[-1]

    return built


def test_numbers_at_risk_stand_under_their_ticks(draw):
    figure = draw(
        "kind: survival, time: time, event: cause > 0, color: arm, at_risk: true, x_breaks: [0, 4, 10]", data=TRIAL
    )
    assert [text.get_text() for text in figure.texts] == ["Number at risk", "a", "6", "4", "0", "b", "6", "4", "1"]
    ticks = [label.get_window_extent().intervalx.mean() for label in figure.axes[0].get_xticklabels()]
    assert [text.get_window_extent().intervalx.mean() for text in figure.texts[2:5]] == pytest.approx(ticks, abs=0.5)


def test_several_causes_give_cumulative_incidence(show):
    first, second = show("kind: survival, time: time, event: cause", data=TRIAL).series()
    # By time 3, one of 12 has had cause 1, and then one of the 9 who stand for the surviving 10 / 12.
    assert first.columns["y"][:4].tolist() == pytest.approx([0, 1 / 12, 1 / 12, 1 / 12 + 10 / 12 / 9])
    assert second.columns["y"][:4].tolist() == pytest.approx([0, 0, 1 / 12, 1 / 12])


def test_a_forest_of_subgroups_has_counts_ratios_and_the_test(diagram):
    forest = diagram("kind: forest, data: effects", CELLS)
    assert [words(heading) for heading in forest.headings[:3]] == [
        "drug Events/N",
        "control Events/N",
        "Odds ratio (95% CI)",
    ]
    overall, heading, men, women = forest.rows
    assert (overall.role, heading.role) == ("overall", "heading")
    # Woolf's variances of the two log odds ratios.
    variances = (1 / 6 + 1 / 4 + 1 / 2 + 1 / 8, 4 / 5)
    low, high = (6 * math.exp(sign * 1.959964 * variances[0] ** 0.5) for sign in (-1, 1))
    assert [words(cell) for cell in men.cells] == ["6/10", "2/10", f"6.00 ({low:.2f}–{high:.2f})", ""]
    assert words(heading.cells[3]) == f"{math.erfc(math.log(6) / (2 * sum(variances)) ** 0.5):.3f}"
    assert women.numbers[0] == pytest.approx(1)
    assert (forest.axis.is_log, forest.guides) == (True, (1,))


def test_rows_that_a_step_made_ratios_are_not_exponentiated_again(diagram):
    forest = diagram("kind: forest, data: ratios", CELLS)
    assert forest.rows[2].numbers[0] == pytest.approx(6)
    assert forest.axis.is_log


def test_a_forest_of_a_model_has_reference_rows(diagram):
    rows = diagram("kind: forest, model: m, terms: arm", CELLS).rows
    assert [(words(row.label), row.role) for row in rows] == [
        ("arm", "heading"),
        ("control (ref.)", "reference"),
        ("drug", "estimate"),
    ]


def test_typed_rows_take_patterns(diagram):
    data = 'data:\n  d: {csv: "study,estimate,conf_low,conf_high\\nA,-1,-3,1\\nB,0.002,0.001,0.003"}'
    forest = diagram("kind: forest, cells: {Mean: '{estimate} [{conf_low}, {conf_high}]'}", data)
    assert [words(row.cells[0]) for row in forest.rows] == ["−1.00 [−3.00, 1.00]", "0.002 [0.001, 0.003]"]
    assert (forest.axis.is_log, forest.guides) == (False, (0,))


def test_a_narrow_forest_fits_and_marks_what_its_limits_cut(draw, project):
    figure = draw("kind: forest, data: effects, width: 3.3, x_limits: [0.1, 20], directions: [Less, More]", data=CELLS)
    assert not project.warnings
    markers = [artist.get_marker() for artist in figure.artists if hasattr(artist, "get_marker")]
    assert (markers.count("<"), markers.count(">")) == (0, 1)


@pytest.mark.parametrize(
    ("models", "legend"),
    [
        ("{Crude: crude, Adjusted: m}", ["Crude", "Adjusted"]),
        ("{Crude: {merge: crude}, Adjusted: m}", ["Crude", "Adjusted"]),
        ("{Steps: nested}", ["Steps (1)", "Steps (2)"]),
    ],
)
def test_the_steps_of_a_model_keep_its_name(show, models, legend):
    shown = show(f"kind: coefficients, exponentiate: true, models: {models}", data=CELLS)
    assert shown.legend == legend
    assert shown.series()[0].columns["x"][0] == pytest.approx(11 / 9 / (7 / 13))


def boxes(stages):
    return [words(text).replace("$", "") for stage in stages for text in (*stage.exclusions, stage.words)]


def test_a_flow_counts_each_reason_and_each_arm(diagram):
    flow = diagram("kind: flow, model: m, by: arm, split_after: adults, labels: {excluded.age>=18: Minors}", STAGES)
    assert boxes(flow.stages) == [
        "Assessed (n = 12)",
        "Excluded (n = 4)",
        "Missing age (n = 1)",
        "Minors (n = 2)",
        "Did not meet age < 70 (n = 1)",
        "Included (n = 8)",
    ]
    counts = [[int(box.rpartition(" ")[2][:-1]) for box in boxes(arm)] for arm in flow.arms]
    assert counts == [[5, 1, 1, 4, 0, 0, 4], [3, 1, 1, 2, 1, 1, 1]]


def test_a_flow_starts_after_a_step_that_makes_other_rows(diagram):
    steps = "[{filter: id > 1}, {summarize: {n: n()}, by: arm}, {filter: n > 5}]"
    assert boxes(diagram(f"kind: flow, steps: {steps}", TRIAL).stages)[:2] == ["Assessed (n = 2)", "Excluded (n = 1)"]


@pytest.mark.parametrize(("keys", "first"), [("2\\n4", 12), ("2\\n2\\n4", 3)])
def test_a_join_is_a_reason_unless_it_repeats_rows(diagram, keys, first):
    data = TRIAL + f'  e: {{csv: "id\\n{keys}"}}'
    flow = diagram("kind: flow, data: d, steps: [{join: {data: e, on: id, how: inner}}]", data)
    assert boxes(flow.stages)[0] == f"Assessed (n = {first})"


def test_arms_may_not_change_after_they_divide(refuse, diagram):
    keys = "kind: flow, by: arm, steps: [{mutate: {arm: age > 40}}]"
    assert "name a later one in `split_after`" in refuse(f"{keys}, split_after: d", data=TRIAL)
    assert len(diagram(keys, TRIAL).arms) == 3


def test_a_flow_is_drawn_again_when_only_removed_rows_change(diagram):
    for last in (5, 6):
        data = f"data:\n  d: {{simulate: {{x: '1:{last}'}}}}\n  e: {{from: d, steps: [{{filter: x < 3}}]}}"
        assert boxes(diagram("kind: flow, data: e", data).stages)[0] == f"Assessed (n = {last})"


@pytest.mark.parametrize("shown", ["f", "both"])
def test_a_flow_does_not_count_the_class_for_a_student(project, shown):
    project.write("roster.csv", "login,mark\nann,50\nbob,90\ncyd,70\n")
    spec = """
        params: {solutions: false}
        editions: {student: {}, key: {solutions: true}}
        for_each: {student: {data: roster, key: login}}
        data:
          roster: {file: roster.csv}
          mine: {from: roster, steps: [{filter: [mark < 80, login == params.student]}]}
        figures:
          f: {kind: flow, data: mine, formats: svg}
          both: {kind: grid, figures: f, formats: svg}
        document: {body: body.md, formats: html}
        """
    said = project.refuse(spec, body=f'{{{{ figure("{shown}") }}}}', params={"student": "ann"})
    assert f"the figure {shown} would show" in said


def test_a_flow_of_a_data_frame_is_described_in_words():
    figure = regpress.figure(pandas.DataFrame({"x": [1, 2, 3]}), kind="flow", steps=[{"filter": "x > 1"}])
    assert "Did not meet x > 1 (n = 1). Included (n = 2)." in " ".join(figure._drawing.picture.description.split())
