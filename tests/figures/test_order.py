"""The order of categories, axes of periods, labels on stacks, and colours across a grid."""

from datetime import date

import pytest
from matplotlib.colors import to_hex
from pytest import approx

from regpress.expressions.vector import days_of
from regpress.figures.ordering import natural_order
from support import REFERENCE, answers

QUARTERS = """
data:
  d:
    simulate: {q: 'paste0("Q", rep(1:4, 50), " ", rep(1957:2006, each = 4))', y: 'sin(1:200)'}
    panel: {time: q}
"""
SHARES = r'data: {d: {csv: "q,g,n\nQ1,A,31\nQ1,B,12\nQ1,C,23\nQ2,A,12\nQ2,B,-8\nQ2,C,12\n"}}'
STACK = "kind: bar, x: q, y: n, color: g, stacked: true"


def days(*parts):
    return days_of(date(*parts))


def tick_labels(axes):
    return [label.get_text() for label in axes.get_xticklabels()]


@pytest.mark.parametrize(
    "ordered",
    [
        "Jan|Feb|Mar|Apr|Sept|Dec|Total",
        "JANUARY|MAY|AUGUST",
        "Januar|März|Mai|Okt.|Dez",
        "Mon|Tues|Wed|Thurs|Sat|Sun",
        "lundi|mardi|jeudi|dimanche",
        "Q4 2017|Q1 2018",
        "0-4|5-9|10-14|85-99|100+|Unknown",
        "Under 5|5 to 17|18 to 64|65 and over",
        "<5|5-10|10|>10",
        "Less than $5,000|$5,000 to $9,999|$10,000 to $99,999|$100,000 or more",
        "(-Inf,-5]|(-5,5]|(5,100]|(100,200]",
        "-10|-2|0.25|0.5|3",
        "500|5k|20k|1M",
        "Week 2|Week 10|Year 1",
        "Lev|Lev+5FU|Obs",
        "2020-W5|2020-W10|2021-W1",
        "April|Bob|June|Zoe",
        "apple|Banana|cherry",
    ],
)
def test_the_natural_order(ordered):
    words = ordered.split("|")
    assert natural_order(sorted(words)) == natural_order(words[::-1]) == words


def test_axes_legends_and_panels_are_in_natural_order_and_a_models_reference_is_not(project, show):
    data = "data: {d: {simulate: {m: 'rep(month.abb[1:4], 2)', age: 'rep(c(\"5-9\", \"10+\"), each = 4)', y: 1:8}}}"
    plot = show("kind: line, x: m, y: y, color: age, facet: age", "models: {m: {formula: y ~ m}}", data).plot
    assert list(map(str, plot.x.categories)) == ["Jan", "Feb", "Mar", "Apr"]
    assert plot.series[0].columns["y"].tolist() == [1, 2, 3, 4]
    assert list(map(str, plot.groups)) == list(map(str, plot.panels)) == ["5-9", "10+"]
    assert "mApr" not in project.model()["terms"]


@pytest.mark.parametrize("kind", ["line", "bar"])
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Jul Aug Sep Oct Nov Dec Jan Feb Mar Apr", None),
        ("Sun Mon Tue Wed Thu Fri Sat", None),
        ("Thu Fri Mon Tue Wed", None),
        ("Dec Jan Total", None),
        ("Apr Feb Mar", "Feb Mar Apr"),
        ("Nov Jan Dec Feb", "Jan Feb Nov Dec"),
    ],
)
def test_months_and_weekdays_keep_the_start_that_their_rows_have(show, kind, rows, expected):
    lines = "".join(f"{word},{group},1\\n" for group in "AB" for word in rows.split())
    data = f'data: {{d: {{csv: "m,g,y\\n{lines}"}}}}'
    categories = show(f"kind: {kind}, x: m, y: y, color: g", data=data).plot.x.categories
    assert list(map(str, categories)) == (expected or rows).split()


def test_a_factor_keeps_its_order(show):
    data = "data: {d: {simulate: {m: 'month.abb[1:4]'}, factors: {m: [Apr, Feb, Jan, Mar]}}}"
    assert list(map(str, show("kind: bar, x: m", data=data).plot.x.categories)) == ["Apr", "Feb", "Jan", "Mar"]


def test_the_categories_of_all_layers_are_ordered_together(show):
    data = "data: {d: {simulate: {m: 'month.abb[3:4]', y: 1:2}}, e: {simulate: {m: 'month.abb[1:2]', y: 1:2}}}"
    plot = show("data: d, x: m, y: y, layers: [line, {geom: line, data: e}]", data=data).plot
    assert list(map(str, plot.x.categories)) == ["Jan", "Feb", "Mar", "Apr"]


@pytest.mark.parametrize("data", [QUARTERS, QUARTERS.replace("panel: {time: q}", "")])
def test_many_quarters_stand_on_an_axis_of_time_with_ticks_as_written(draw, data):
    (axes,) = draw("kind: line, x: q, y: y", data=data).axes
    assert axes.lines[0].get_xdata()[:2].tolist() == [days(1957, 1, 1), days(1957, 4, 1)]
    assert tick_labels(axes) == [f"Q1 {year}" for year in range(1960, 2001, 10)]


@pytest.mark.parametrize(
    ("times", "ticks"),
    [
        ("c(201911, 201912, 202001, 202003)", ["201911", "201912", "202001", "202002", "202003"]),
        ('c("2019-06", "2019-12", "2020-06")', ["2019-06", "2019-12", "2020-06"]),
        ('c("1998/99", "1999/00", "2000/01")', ["1998/99", "1999/00", "2000/01"]),
        ("c(20191230, 20191231, 20200101)", ["20191230", "20191231", "20200101"]),
    ],
)
def test_ticks_are_periods_that_the_data_could_have(draw, times, ticks):
    data = f"data: {{d: {{simulate: {{q: '{times}', y: seq_along(q)}}, panel: {{time: q}}}}}}"
    assert tick_labels(draw("kind: line, x: q, y: y", data=data).axes[0]) == ticks


def test_limits_breaks_and_lines_may_be_periods_in_any_notation_or_dates(draw):
    keys = "x_limits: [1950Q1, Q1 2010], x_breaks: [1960Q2, 2000], layers: [{geom: vline, at: [1973Q4, 1980-02]}]"
    (axes,) = draw(f"kind: line, x: q, y: y, vline: 1990-05-17, {keys}", data=QUARTERS).axes
    assert axes.get_xlim() == (days(1950, 1, 1), days(2010, 1, 1))
    assert tick_labels(axes) == ["Q2 1960", "Q1 2000"]
    assert axes.lines[1].get_xdata()[::3].tolist() == [days(1973, 10, 1), days(1980, 2, 1)]
    assert axes.lines[2].get_xdata()[0] == days(1990, 5, 17)


def test_a_forecast_continues_the_axis_of_periods_also_from_the_cache(project, show):
    more = "models: {m: {formula: y ~ lag(y)}}\nanalyses: {p: {kind: forecast, model: m, over: q, horizon: 2}}"
    for history in (3, 2):
        shown = show(f"kind: curve, data: p, history: {history}", more, QUARTERS)
    assert "analysis p" not in project.rebuilt
    assert project.column("p", "q") == ["Q1 2007", "Q2 2007"]
    assert shown.columns(0)["x"] == [days(2006, 7, 1), days(2006, 10, 1)]
    assert shown.columns(1)["x"] == [days(2007, 1, 1), days(2007, 4, 1)]
    assert "runs from Q3 2006 to Q4 2006" in shown.alt


def test_an_event_study_of_periods_runs_along_time(project, show):
    project.write("quarters.csv", (REFERENCE / "quarters.csv").read_bytes())
    data = "data: {d: {file: quarters.csv, panel: {unit: firm, time: q}}}"
    model = """models: {m: {formula: 'y ~ i(q, treated, ref = "Q3 2018") | firm + q'}}"""
    shown = show("kind: coefficients, model: m", model, data)
    assert shown.columns(0)["y"] == approx([value for (value,) in answers("times")["models"]["event"].values()])
    assert shown.columns(0)["x"][0] == days(2017, 7, 1)
    assert shown.columns(1) == {"x": [days(2018, 7, 1)], "y": [0]}


@pytest.mark.parametrize(
    "keys",
    [
        f"{STACK}, layers: [{{geom: text, label: n}}]",
        f"{STACK}, layers: [{{geom: text, label: n, color: white}}]",
        f"{STACK}, layers: [{{geom: text, label: n, color: none}}]",
        "x: q, y: n, layers: [{geom: bar, color: g, stacked: true}, {geom: text, label: n}]",
    ],
)
def test_a_label_stands_in_the_middle_of_its_segment(show, keys):
    labels = show(keys, data=SHARES).series(1)
    assert [series.columns["x"].tolist() for series in labels] == [[0, 1]] * 3
    assert [series.columns["y"].tolist() for series in labels] == [[15.5, 6], [37, -4], [54.5, 18]]


def test_labels_of_some_segments_stay_there_and_show_on_their_fill(draw):
    layer = "{geom: text, label: n, steps: [filter: n > 20]}"
    (axes,) = draw(f"{STACK}, horizontal: true, layers: [{layer}]", "theme: {colors: [navy, red, yellow]}", SHARES).axes
    texts = {text.get_text(): (text.xy, text.xyann, to_hex(text.get_color())) for text in axes.texts}
    assert texts == {"31": ((15.5, 0), (0, 0), "#ffffff"), "23": ((54.5, 0), (0, 0), "#222222")}


def test_the_label_of_a_thin_segment_stands_clear_of_the_bars(draw):
    (axes,) = draw(f"{STACK}, layers: [{{geom: text, label: g}}]", data=SHARES.replace("B,12", "B,0.1")).axes
    (label,) = (text for text in axes.texts if text.get_text() == "B" and text.xy[1] > 0)
    assert label.xy == approx((0.375, 31.05))
    assert label.get_window_extent().x0 >= axes.transData.transform(label.xy)[0]


@pytest.mark.parametrize(("height", "count"), [(3, 0), (7, 3)])
def test_the_label_of_a_thin_segment_is_nearest_to_its_own_bar_or_is_left_out(project, draw, height, count):
    lines = "".join(f"{bar},A,1\\n{bar},B,99\\n" for bar in "abcd")
    data = f'data: {{d: {{csv: "q,g,n\\n{lines}"}}}}'
    (axes,) = draw(f"{STACK}, horizontal: true, height: {height}, layers: [{{geom: text, label: n}}]", data=data).axes
    labels = [text for text in axes.texts if text.get_text() == "1"]
    for label in labels:
        middle = axes.transData.inverted().transform(label.get_window_extent().corners().mean(axis=0))
        assert round(middle[1]) == round(label.xy[1])
    assert len(labels) >= count and (len(labels) == 4 or "left out" in project.warnings)
    assert count or not labels


def test_totals_and_labels_at_heights_of_their_own_are_not_moved(show):
    totals = "{geom: text, label: n, steps: [{summarize: {n: sum(n)}, by: q}]}"
    shown = show(f"{STACK}, layers: [{totals}, {{geom: text, label: n, y: n + 1}}]", data=SHARES)
    assert shown.columns(1)["y"] == [66, 16]
    assert shown.series(2)[0].columns["y"].tolist() == [32, 13]


@pytest.mark.parametrize("layer", ["geom: text, label: n", "geom: errorbar, ymin: n - 1, ymax: n + 1", "geom: point"])
def test_a_layer_in_one_colour_follows_the_bars_that_are_side_by_side(show, layer):
    shown = show(f"kind: bar, x: q, y: n, color: g, layers: [{{{layer}, color: black}}]", data=SHARES)
    for bars, marks in zip(shown.series(0), shown.series(1), strict=True):
        assert marks.columns["x"] == approx(bars.columns["x"])
        assert marks.look.color == "#000000"


def test_a_level_has_one_look_in_a_grid(show):
    parts = [("a", "g != 'A'"), ("b", "g == 'A'"), ("c", "g != 'B'")]
    figures = "".join(
        f'}}\n  {name}: {{kind: bar, x: q, y: n, color: g, formats: png, steps: [filter: "{rows}"]'
        for name, rows in parts
    )
    built = show(f"kind: grid, figures: [a, b, c]{figures}", data=SHARES).built
    looks = {(str(series.label), series.look) for plot in built.plots() for series in plot.series}
    assert len(looks) == len({look.color for _, look in looks}) == 3
