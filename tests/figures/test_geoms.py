"""Tiles, rectangles, areas, violins, jitter, weighted fits, controls and grids of panels."""

from datetime import date

import numpy as np
import pytest
from matplotlib.colors import to_hex
from pytest import approx

from support import answers

R = answers("figure_layers")
CELLS = 'data: {d: {csv: "a,b,v\\np,u,-4\\np,w,1\\nq,u,2\\nq,w,NA\\n"}}'
QUARTERS = """
data:
  d:
    simulate: {i: "0:19", q: 'paste0(2005 + i %/% 4, "Q", 1 + i %% 4)', day: 'as.Date("2005-01-01") + 91 * i', y: i + 1}
  slumps: {csv: "start,end\\n1990Q3,1991Q1\\n2007Q4,2009Q2\\n"}
"""


def days(*parts):
    return (date(*parts) - date(1970, 1, 1)).days


@pytest.mark.parametrize("method", ["lm", "loess"])
def test_a_weighted_fit_equals_ggplots(show, method):
    curve = show(f"x: x, y: y, layers: [{{geom: smooth, method: {method}, weights: w}}]").columns()
    for name, values in R[method].items():
        assert curve[name][::17] == approx(values, rel=1e-6)


def test_rows_of_no_weight_are_left_out(show):
    weighted = show("x: x, y: y, layers: [{geom: smooth, method: lm, weights: treated}]").columns()
    assert weighted == show("x: x, y: y, steps: [filter: treated == 1], layers: [{geom: smooth, method: lm}]").columns()


@pytest.mark.parametrize(("keys", "topic"), [("", "adjusted"), ("weights: w", "adjusted_and_weighted")])
@pytest.mark.parametrize("controls", ["z, kind", "z, kind, 2 * z, 1"])
def test_binned_means_with_controls(show, controls, keys, topic):
    means = show(f"x: x, y: y, layers: [{{geom: binned, bins: 7, controls: [{controls}], {keys}}}]").columns()
    assert means == {side: approx(values, rel=1e-9) for side, values in R[topic].items()}


def test_weighted_means_in_bins(show):
    data = "data: {d: {simulate: {x: 'c(1, 2, 11, 12)', y: 'c(0, 4, 1, 2)', w: 'c(1, 3, 4, 1)'}}}"
    means = show("x: x, y: y, layers: [{geom: binned, bins: 2, weights: w}]", data=data).columns()
    assert means == {"x": approx([1.75, 11.2]), "y": approx([3, 1.2])}


def test_violins_equal_ggplots(show):
    violins = show("x: treated, y: y, layers: [violin]").columns()
    for name, values in R["violins"].items():
        # R's density() interpolates from a grid.
        assert violins[name][::33] == approx(values, rel=2e-3)


def test_areas_that_lack_some_places_stack_as_in_ggplot(show):
    data = 'data: {d: {csv: "g,x,y\\na,4,2\\na,1,1\\na,3,5\\nb,2,2\\nb,3,1\\nb,4,3\\n"}}'
    upper = show("x: x, y: y, color: g, layers: [area]", data=data).series()[1].columns
    for name, values in R["upper_area"].items():
        assert upper[name][np.isin(upper["x"], R["upper_area"]["x"])] == approx(values)


def test_jitter_is_seeded_and_keeps_values_true_beside_categories(show):
    plain = show("x: kind, y: y, layers: [point]").columns()
    first, again, other = (
        show(f"x: kind, y: y, title: {title}, layers: [{{geom: jitter, seed: {seed}}}]").columns()
        for title, seed in (("A", 1), ("B", 1), ("A", 2))
    )
    assert first == again != other
    assert first["y"] == plain["y"]
    assert 0.25 < np.abs(np.subtract(first["x"], plain["x"])).max() <= 0.3


def test_jittered_points_stay_over_their_own_boxes(show):
    shown = show("x: kind, y: y, color: treated, layers: [box, jitter]")
    for boxes, points in zip(shown.series(0), shown.series(1), strict=True):
        x = points.columns["x"][:, None]
        assert ((x > boxes.columns["xmin"]) & (x < boxes.columns["xmax"])).any(axis=1).all()


def test_a_heat_map_has_legible_labels_and_a_blank_for_a_missing_value(project, draw):
    (axes,) = draw("x: a, y: b, color: v, layers: [tile, {geom: text, label: v}]", data=CELLS).axes
    texts = {text.get_text(): (text.get_position(), to_hex(text.get_color())) for text in axes.texts}
    assert texts == {"−4": ((0, 0), "#ffffff"), "1": ((0, 1), "#222222"), "2": ((1, 0), "#222222")}
    assert [len(tiles.get_paths()) for tiles in axes.collections] == [3, 0]
    assert "left out 1 row" in project.warnings


def test_tiles_below_zero_are_hatched_without_labels(draw):
    (axes,) = draw("x: a, y: b, color: v, layers: [tile]", data=CELLS).axes
    assert [(len(tiles.get_paths()), bool(tiles.get_hatch())) for tiles in axes.collections] == [(2, False), (1, True)]


def test_tiles_of_periods_touch(show):
    tiles = show("data: d, x: q, y: 1, color: y, layers: [tile]", data=QUARTERS).columns()
    assert tiles["xmax"][:-1] == approx(tiles["xmin"][1:])


@pytest.mark.parametrize("x", ["q", "day"])
def test_recessions_span_the_panel_and_do_not_widen_it(draw, x):
    layers = "[{geom: rect, data: slumps, xmin: start, xmax: end}, line]"
    (axes,) = draw(f"data: d, x: {x}, y: y, y_scale: log, layers: {layers}", data=QUARTERS).axes
    assert axes.get_xlim()[0] > days(2004, 1, 1)
    extent = axes.collections[0].get_paths()[1].get_extents()
    assert extent.intervalx.tolist() == [days(2007, 10, 1), days(2009, 4, 1)]
    assert extent.intervaly == approx(axes.get_ylim())


def test_a_typed_rectangle_widens_the_axis_and_may_be_infinite(draw):
    layers = "[point, {geom: rect, xmin: 30, xmax: 40, ymin: 5, ymax: Inf}]"
    (axes,) = draw(f"data: d, x: i, y: y, layers: {layers}", data=QUARTERS).axes
    assert axes.collections[0].get_paths()[0].get_extents().extents == approx([30, 5, 40, axes.get_ylim()[1]])


def test_a_grid_of_panels_has_a_place_for_every_pair(draw):
    layers = "[point, {geom: hline, at: mean(v), steps: [{summarize: {v: 7}, by: a}]}]"
    figure = draw(f"steps: [drop_na], x: v, y: v, facet: [a, b], layers: {layers}", data=CELLS)
    assert [axes.get_title() for axes in figure.axes] == ["u", "w", "", ""]
    assert [[text.get_text() for text in axes.texts] for axes in figure.axes] == [[], ["p"], [], ["q"]]
    assert [[line.get_ydata()[0] for line in axes.lines] for axes in figure.axes] == [[-4, 7], [1, 7], [2, 7], [7]]


def test_estimates_record_each_step(project):
    models = """
    models:
      m: {formula: '. ~ x + sw0(z) | csw(firm, year)', outcomes: [y, "pmax(y, 2)"], split: treated}
      plain: {formula: y ~ x}
    analyses: {e: {kind: estimates, models: [m, plain]}}
    """
    project.build("data: {d: {file: panel.csv}}", models)
    columns = [project.column("e", name) for name in ("term", "step_1", "step_2")]
    steps = [(first or None, second or None) for term, first, second in zip(*columns) if term == "x"]
    each = [(None, "firm"), ("z", "firm"), (None, "firm + year"), ("z", "firm + year")]
    assert steps == [*(step for _ in range(2) for step in each for _ in range(2)), (None, None)]


@pytest.mark.parametrize(
    ("keys", "words", "cured"),
    [
        (
            "x: kind, y: region, color: z, layers: [tile]",
            "summarize",
            "steps: [{summarize: {z: mean(z)}, by: [kind, region]}], x: kind, y: region, color: z, layers: [tile]",
        ),
        (
            "x: year, y: z, layers: [area]",
            "an area has no one height",
            "steps: [{summarize: {z: mean(z)}, by: year}], x: year, y: z, layers: [area]",
        ),
        ("x: x, y: y, layers: [point, rect]", "needs an edge", "x: x, y: y, layers: [point, {geom: rect, xmin: 0}]"),
        (
            "x: x, y: y, layers: [{geom: smooth, weights: z}]",
            "`filter`",
            "steps: [filter: z > 0], x: x, y: y, layers: [{geom: smooth, weights: z}]",
        ),
        (
            "kind: scatter, x: x, y: y, facet: [firm, year]",
            "panels and the limit",
            "kind: scatter, x: x, y: y, facet: [firm > 3, year]",
        ),
        (
            "kind: scatter, x: x, y: y, facet: [kind, treated], facet_columns: 2",
            "no effect",
            "kind: scatter, x: x, y: y, facet: [kind, treated]",
        ),
    ],
)
def test_a_mistake_names_its_cure(show, refuse, keys, words, cured):
    assert words in refuse(keys)
    assert show(cured).plot.series
