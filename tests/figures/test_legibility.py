"""Distant values, crowded labels and fills are drawn so that they can be read without any key being set."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.path import Path
from matplotlib.text import Text
from scipy.stats import norm

from regpress.figures.drawing.label_places import passes_through
from regpress.figures.looks import NEUTRAL_COLORS, lightness

STRAY = "data: {d: {simulate: {v: 'c(1:99 + 0.5, 9999)', g: 'rep(c(\"a\", \"b\"), 50)', far: 'factor(v > 1000)'}}}"
NOTE = "The axis leaves out one distant value: 9,999."
LETTERS = "data: {d: {simulate: {g: 'letters[1:20]', y: '1:20'}}}"
CROWD = "data: {d: {seed: 5, simulate: {x: rexp(45), y: rnorm(45), name: 'paste(\"District\", 1:45)'}}}"


def notes_of(figure):
    return [text.get_text() for text in figure.texts if text.get_text()]


@pytest.mark.parametrize("rows", [100, 5000])
def test_a_density_beside_an_outlier_is_smooth_and_exact(show, rows):
    data = f"data: {{d: {{simulate: {{v: 'c(qnorm(1:{rows} / {rows + 1}), 9999)'}}}}}}"
    curve = show("x: v, layers: [{geom: density, bandwidth: 0.3}]", data=data).columns()
    values = np.append(norm.ppf(np.arange(1, rows + 1) / (rows + 1)), 9999)
    places = np.linspace(-3, 3, 61)
    expected = norm.pdf(places[:, None], values, 0.3).mean(axis=1)
    assert np.interp(places, curve["x"], curve["y"]) == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize(
    ("keys", "side"),
    [
        ("x: v, color: g, layers: [density]", "x"),
        ("x: v, group: g, layers: [density, {geom: density, bandwidth: 5}]", "x"),
        ("x: v, facet: g, free_scales: true, layers: [density]", "x"),
        ("x: g, y: v, layers: [violin, box, jitter]", "y"),
        ("x: v, y: g, layers: [violin]", "x"),
    ],
)
def test_the_axis_of_a_density_leaves_out_a_distant_value_and_says_so(draw, keys, side):
    figure = draw(keys, data=STRAY)
    assert notes_of(figure) == [NOTE]
    for axes in figure.axes:
        low, high = getattr(axes, f"get_{side}lim")()
        assert low < 1.5 and 99.5 < high < 300


@pytest.mark.parametrize(
    "keys",
    [
        "x: v, x_limits: [0, 11000], layers: [density]",
        "x: v, layers: [{geom: histogram, bins: 20}, density]",
        "x: v, vline: 9000, layers: [density]",
        "x: v, y: far, layers: [violin, jitter]",
    ],
)
def test_limits_other_layers_and_distant_groups_keep_the_whole_axis(draw, keys):
    data = STRAY.replace("9999)", "9999, 9990)").replace("1:99", "1:98")
    figure = draw(keys, data=data)
    assert notes_of(figure) == [] and figure.axes[0].get_xlim()[1] > 9999


def test_a_function_spans_only_what_the_axis_shows(show):
    shown = show("x: v, layers: [density, {geom: function, y: 'dnorm(x, 50, 30)'}]", data=STRAY)
    assert max(shown.columns(1)["x"]) < 300


def test_a_very_short_bar_has_no_white_outline(draw):
    (axes,) = draw("kind: bar, x: g, y: y", data="data: {d: {simulate: {g: 'letters[1:3]', y: 'c(500, 1, 0)'}}}").axes
    assert [to_hex(color) == "#ffffff" for color in axes.collections[0].get_edgecolor()] == [True, False, True]


@pytest.mark.parametrize("kept", ["y <= 5", "y %in% c(4, 8, 12)", "y %in% c(2, 5, 7)"])
def test_a_few_bars_out_of_many_differ_in_lightness_without_black_or_a_hatch(show, kept):
    shown = show(f"kind: bar, x: g, y: y, color: g, steps: [filter: '{kept}']", data=LETTERS)
    looks = [series.look for series in shown.series()]
    assert not any(look.hatch or look.color in NEUTRAL_COLORS for look in looks)
    assert all(abs(lightness(a.color) - lightness(b.color)) >= 10 for a, b in combinations(looks, 2))


def test_chosen_colours_are_never_shaded(show):
    shown = show("kind: bar, x: g, color: g, colors: ['#000000', '#101010']", data=STRAY)
    assert [series.look[0:4:3] for series in shown.series()] == [("#000000", ""), ("#101010", "////")]


def test_points_have_one_size_in_all_panels(draw):
    figure = draw("kind: scatter, x: v, y: v, facet: v > 10", data=STRAY)
    assert len({(axes.lines[0].get_markersize(), axes.lines[0].get_alpha()) for axes in figure.axes}) == 1


def test_bubbles_are_circles_and_the_smallest_still_prints(draw):
    first, second = draw("kind: scatter, x: v, y: v, size: v, color: g", data=STRAY).axes[0].collections
    assert first.get_sizes().min() == second.get_sizes().min() == 4
    assert np.array_equal(first.get_paths()[0].vertices, second.get_paths()[0].vertices)


def test_which_leaders_pass_through_a_box():
    leaders = np.array([[0, 0, 4, 4], [0, 2, 4, 2], [2, 0, 2, 0.9], [0, 1.5, 1.5, 0], [5, 5, 5, 5]])
    assert passes_through(leaders, np.array([[1.0, 1, 3, 3]])).ravel().tolist() == [True, True, False, False, False]


def test_crowded_labels_get_more_height_and_no_leader_crosses_one(draw):
    keys = "x: x, y: y, layers: [point, {geom: text, label: name}]"
    figure = draw(keys, data=CROWD)
    (axes,) = figure.axes
    assert 4 < figure.get_figheight() <= 6
    boxes = [Text.get_window_extent(text) for text in axes.texts if text.get_text()]
    starts = [(axes.transData.transform(text.xy), text.xyann) for text in axes.texts if text.arrow_patch]
    leaders = [Path([start, start + offset]) for start, offset in starts]
    assert len(boxes) == 45 and leaders
    assert not any(leader.intersects_bbox(box, filled=False) for leader in leaders for box in boxes)
    assert draw(f"{keys}, height: 3.5", data=CROWD).get_figheight() == 3.5
