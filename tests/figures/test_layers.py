"""What layers take from their figure, how they share its scales, and what is refused."""

import numpy as np
import pytest
from pytest import approx

from support import answers

SMALL = """
data:
  d:
    csv: |
      day,g,x,y
      2026-01-05,a,1,2
      2026-01-12,a,3,4
      2026-01-19,b,10,5
      2026-01-26,b,30,9
  other: {simulate: {x: 'c(2, 4)', y: 'c(7, 8)', h: 'c("b", "c")'}}
"""
PAIRS = "data: d, x: x, y: y"


def test_a_line_from_a_models_coefficients(show):
    keys = "x: x, y: y, layers: [point, {geom: abline, intercept: 'coef(m)[1]', slope: 'coef(m)[2]'}]"
    line = show(keys, "models: {m: {formula: y ~ x}}").columns(1)
    assert line["intercept"] + line["slope"] == approx(answers("figures")["line"])


def test_a_summary_is_taken_in_each_colour_unless_the_layer_says_none(show):
    layers = "[point, {geom: vline, at: mean(x)}, {geom: vline, at: mean(x), color: none}, {geom: hline, at: 3}]"
    shown = show(f"{PAIRS}, color: g, layers: {layers}", data=SMALL)
    assert {str(series.label): series.columns["x"].tolist() for series in shown.series(1)} == {"a": [2], "b": [20]}
    assert shown.columns(2) == {"x": [11]}
    assert shown.columns(3) == {"y": [3]}


def test_layers_of_two_datasets_share_colours_and_panels(show):
    shown = show(f"{PAIRS}, color: g, facet: g, layers: [point, {{geom: point, data: other, color: h}}]", data=SMALL)
    assert [str(label) for label in shown.plot.groups] == ["a", "b", "c"]
    assert [(series.panel, series.group) for series in shown.series(1)] == [(0, 1), (0, 2), (1, 1), (1, 2)]
    assert shown.series(0)[1].look == shown.series(1)[0].look
    assert shown.legend == ["a", "b", "c"]


def test_inside_a_summary_a_functions_x_is_the_figures(show):
    curve = show("data: d, x: y, layers: [histogram, {geom: function, y: 'x - mean(x)'}]", data=SMALL).columns(1)
    assert np.subtract(curve["x"], curve["y"]) == approx(5)


def test_a_function_has_a_curve_for_each_colour(show):
    shown = show("data: d, x: y, color: g, layers: [{geom: function, y: 'y * max(y)', from: 0, to: 1}]", data=SMALL)
    assert [series.columns["y"][-1] for series in shown.series()] == [4, 9]


def test_a_shaded_region_ends_at_its_critical_value_and_has_its_probability(show):
    keys = "x_limits: [-7, 7], layers: [{geom: function, y: dnorm(x), shade: abs(x) > qnorm(0.975)}]"
    curve = show(keys, data="").series()[0].columns
    assert np.abs(curve["x"][np.isfinite(curve["ymax"])]).min() == approx(1.959963984540054)
    assert np.trapezoid(np.nan_to_num(curve["ymax"]), curve["x"]) == approx(0.05, rel=1e-3)


def test_a_histogram_beside_a_density_has_an_area_of_one(show):
    bars = show("kind: histogram, x: z, layers: [density]").columns()
    assert np.dot(bars["y"], np.subtract(bars["xmax"], bars["xmin"])) == approx(1)


def test_whiskers_follow_the_bars_that_are_side_by_side(show):
    shown = show("kind: bar, data: d, x: x %in% 3:10, y: y, color: g, interval: [y - 1, y + 1]", data=SMALL)
    for bars, whiskers in zip(shown.series(0), shown.series(1), strict=True):
        assert whiskers.columns["x"] == approx((bars.columns["xmin"] + bars.columns["xmax"]) / 2)
    assert sorted(shown.series(0)[0].columns["xmax"]) == approx(sorted(shown.series(0)[1].columns["xmin"]))


def test_stacked_bars_pile_up_on_each_side_of_zero(show):
    shown = show("kind: bar, data: d, x: '1', y: y - 3, color: x, stacked: true", data=SMALL)
    ends = [(series.columns["ymin"][0], series.columns["ymax"][0]) for series in shown.series()]
    assert ends == [(0, -1), (0, 1), (1, 3), (3, 9)]


def test_a_date_is_not_a_subtraction(show):
    shown = show("kind: line, data: d, x: day, y: y, layers: [{geom: vline, at: [2026-01-12, max(day)]}]", data=SMALL)
    assert shown.columns(1)["x"] == shown.columns(0)["x"][1::2]


def test_a_line_through_a_category_finds_it(show):
    shown = show("kind: bar, data: d, x: x, y: y, vline: [10, 0.5]", data=SMALL)
    assert [shown.columns(layer)["x"] for layer in (1, 2)] == [[2], [0.5]]


def test_dates_as_categories_keep_their_year(show):
    shown = show("kind: bar, data: d, x: day + 365 * (g == 'b'), x_format: '%b'", data=SMALL)
    assert [str(label) for label in shown.plot.x.categories] == ["Jan 2026", "Jan 2027"]
    assert shown.columns()["y"] == [2, 2]


def test_lines_that_would_look_alike_are_named_and_told_apart(show):
    shown = show("kind: line, data: d, x: day, y: y, layers: [{geom: line, y: x}]", "labels: {y: Sales}", SMALL)
    assert shown.legend == ["Sales", "x"]
    assert shown.series(0)[0].look.dashes != shown.series(1)[0].look.dashes


def test_rows_that_are_missing_or_beyond_the_limits_are_counted_once(project, show):
    show("data: d, x: x, y: 'ifelse(x == 3, NA, y)', x_limits: [0, 5], layers: [point, line]", data=SMALL)
    assert [(warning.code, warning.arguments["rows"]) for warning in project.outcome.warnings] == [
        ("rows_not_drawn", "1 row"),
        ("rows_beyond_limits", "2 rows"),
    ]


def test_only_rows_with_something_to_say_are_labelled(project, show):
    (series,) = show(f"""{PAIRS}, layers: [{{geom: text, label: 'ifelse(y > 4, g, "")'}}]""", data=SMALL).series()
    assert series.columns["x"].tolist() == [10, 30]
    assert [str(words) for words in series.layer.geom.words] == ["b", "b"]
    assert not project.warnings


def test_an_empty_layer_does_not_stop_the_figure(project, show):
    show(f"{PAIRS}, layers: [line, {{geom: point, steps: [filter: y > 99]}}]", data=SMALL)
    assert "no rows to draw" in project.warnings


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("data: d, x: x, layers: [point]", "a point layer needs `y`"),
        (f"{PAIRS}, layers: [text]", "`label` is missing"),
        (f"{PAIRS}, layers: [ribbon]", "needs `ymin`"),
        (f"{PAIRS}, layers: [geom_boxplot]", "did you mean 'box'"),
        (f"{PAIRS}, layers: [{{x: x}}]", "needs a `geom`"),
        (f"{PAIRS}, layers: [{{geom: point, bins: 3}}]", "unknown key 'bins'"),
        (f"{PAIRS}, layers: [point, {{geom: point, x: day}}]", "gives dates, and the x axis shows numbers"),
        (f"{PAIRS}, layers: [point, {{geom: point, x: g}}]", "gives categories, and the x axis shows numbers"),
        ("data: d, x: day, y: y, layers: [line, {geom: vline, at: 2026}]", "give a date such as"),
        ("data: d, x: x, layers: [{geom: histogram, density: false}, density]", "set `density: true`"),
        ("data: d, x: day, y: y, layers: [line, {geom: point, data: other}]", "give the layer its own `x`"),
        ("layers: [{geom: point, x: x, y: y}]", "say from which dataset with `data`"),
        ("layers: [{geom: function, y: dnorm(x)}]", "give the figure `x_limits`"),
        (f"{PAIRS}, layers: [point, {{geom: function, y: x * y}}]", "as in mean(y)"),
        (f"{PAIRS}, layers: [point, {{geom: abline, slope: 'coef(m)[2]'}}]", "no model 'm'"),
        (f"{PAIRS}, layers: [point, {{geom: hline, at: 'mean(c(y, NA))'}}]", "na.rm = TRUE"),
        (f"{PAIRS}, hline: '', layers: [point]", "add a name or a value"),
        ("data: d, kind: scatter, x: '', y: y", "add a name or a value"),
        (f"{PAIRS}, facet: gg, layers: [point]", "no column 'gg'"),
        (f"{PAIRS}, x_format: '%Y', layers: [point]", "is for dates"),
        ("data: d, x: x, layers: [{geom: histogram, binwidth: 1e-6}]", "the limit is 1,000"),
        (f"{PAIRS}, layers: [{', '.join(['point'] * 31)}]", "at most 30"),
        ("layers: [{geom: text, x: '1:501', y: 1, label: A}]", "the limit is 500"),
        ("model: m", "the key `kind` is missing"),
    ],
)
def test_a_layer_that_cannot_be_drawn_is_a_located_fault(refuse, keys, words):
    message = refuse(keys, data=SMALL)
    assert words in message
    assert "spec.yaml:12" in message


@pytest.mark.parametrize(("heights", "turns_back"), [("c(1, 2, 3, 4)", False), ("c(1, 3, 2, 4)", True)])
def test_tied_values_are_a_warning_only_if_the_line_turns_back(project, heights, turns_back):
    data = f"data: {{d: {{simulate: {{x: 'c(1, 2, 2, 3)', y: '{heights}'}}}}}}"
    project.build(data, "figures: {f: {x: x, y: y, layers: [geom: step], formats: png}}")
    assert ("doubles back" in project.warnings) == turns_back
