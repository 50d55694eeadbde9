"""Text fits its figure: it is wrapped, given room or turned, and a warning is the last resort."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import regpress
from examples import lay_out
from regpress.figures import drawing
from regpress.figures.drawing.end_labels import spread
from regpress.figures.drawing.measure import Ruler, misfits
from support import PANEL, ROOT

NAMES = 'paste("Industry number", c("one", "two", "three", "four", "five", "six", "seven", "eight", "nine"))'
JOBS = f"data: {{d: {{simulate: {{name: '{NAMES}', jobs: '1:9 * 1234567'}}}}}}"
LINES = (
    "data: {d: {simulate: {x: 'rep(1:5, 7)', g: 'rep(letters[1:7], each = 5)', y: 'x + rep(c(1:6, 90), each = 5)'}}}"
)
STRAY = "data: {d: {simulate: {x: 'c(1:99 + 0.5, 9999)'}}}"
LONG = "Share of the population of working age that was looking for work, in percent of the whole"


def words(texts):
    return [" ".join(text.get_text().split()) for text in texts]


def blank_figure():
    figure = Figure((3, 2), dpi=72)
    FigureCanvasAgg(figure)
    return figure


def test_the_measurement_finds_text_that_is_cut_off_or_overlaps():
    figure = blank_figure()
    for x, y, text in ((0.1, 0.1, "clear"), (0.95, 0.9, "cut off"), (0.4, 0.5, "first"), (0.42, 0.52, "second")):
        figure.text(x, y, text)
    assert misfits(figure) == ["cut off", "first", "second"]


@pytest.mark.parametrize(
    "text", [LONG, r"Costs of \$5 with $a + b = c$ and more words", "a_long_name_of_a_column_" * 2 + "x"]
)
def test_wrapping_keeps_every_word_and_formula_within_the_room(text):
    ruler = Ruler(blank_figure())
    lines = ruler.wrapped(text, 80, 10).split("\n")
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(ruler.width(line, 10) <= 81 and line.replace(r"\$", "").count("$") % 2 == 0 for line in lines)


def test_every_figure_of_the_manual_fits_one_column_at_its_usual_type(tmp_path, monkeypatch):
    """The manual and the shipped specs are built at their own widths elsewhere, where a misfit is a warning."""
    found = []
    usual = drawing.draw

    def in_one_column(built, width, height, scale):
        drawn = usual(built, 3.3, None, 0.8)
        found.append(misfits(drawn.figure))
        return drawn

    monkeypatch.setattr(drawing, "draw", in_one_column)
    monkeypatch.setattr(drawing, "saved", lambda *arguments: b"")
    lay_out(ROOT / "docs/figures.md", tmp_path)
    regpress.build(tmp_path / "spec.yaml", tmp_path / "out", jobs=1)
    assert len(found) >= 30
    assert not any(found)


def test_long_titles_and_notes_are_wrapped_whole(project, draw):
    keys = ", ".join(f"{name}: '{LONG}'" for name in ("x_label", "y_label", "title", "notes", "legend_title"))
    figure = draw(f"kind: scatter, x: year, y: firm, color: kind, width: 3.3, {keys}")
    (axes,) = figure.axes
    assert words([axes.xaxis.label, axes.yaxis.label, *figure.texts, figure.legends[0].get_title()]) == [LONG] * 5
    assert not project.warnings


def test_text_that_cannot_fit_is_named_and_the_cure_works(project, draw):
    keys = f"kind: scatter, x: year, y: firm, title: {'W' * 30}"
    draw(f"{keys}, width: 2")
    assert "WWW" in project.warnings and "raise `width`" in project.warnings
    draw(f"{keys}, width: 6")
    assert not project.warnings


def test_bars_with_long_names_turn_with_their_axis_and_reference_line(project, draw):
    keys = "kind: bar, x: name, y: jobs, width: 3.3, y_label: Jobs, y_limits: [0, 2e7], hline: 5e6"
    (axes,) = draw(keys, data=JOBS).axes
    assert words(axes.get_yticklabels())[0] == "Industry number eight"
    assert (axes.get_xlabel(), axes.get_xlim()) == ("Jobs", (0, 2e7))
    tops = {path.vertices[:4, 1].mean().round(): path.vertices[:, 0].max() for path in axes.collections[0].get_paths()}
    assert tops[0] == 8 * 1234567
    assert axes.lines[0].get_xdata()[0] == 5e6
    (axes,) = draw(f"{keys}, horizontal: false", data=JOBS).axes
    assert axes.get_ylabel() == "Jobs" and axes.get_xticklabels()[0].get_rotation() == 45
    assert not project.warnings


def test_years_stay_across_and_only_some_are_labelled(draw):
    data = "data: {d: {simulate: {year: 1977:1999, y: year - 1970}}}"
    (axes,) = draw("kind: bar, x: year, y: y, width: 3.3", data=data).axes
    assert words(axes.get_xticklabels()) == ["1980", "1985", "1990", "1995"]


def test_a_narrow_log_axis_keeps_two_ticks(draw):
    data = "data: {d: {simulate: {x: '10^seq(2.4, 5.05, length.out = 30)', g: 'rep(1:3, 10)'}}}"
    axes = draw("kind: scatter, x: x, y: x, facet: g, x_scale: log, width: 3.3", data=data).axes[0]
    assert len(axes.get_xticks()) >= 2


@pytest.mark.parametrize(
    ("keys", "theme", "size"),
    [
        ("width: 3.3", "", 8),
        ("width: 6", "", 10),
        ("width: 13.33, height: 7.5", "", 18),
        ("width: 13.33, height: 3", "", 10),
        ("width: 6", "theme: {font_size: 12}", 12),
        ("font_size: 7", "theme: {font_size: 12}", 7),
    ],
)
def test_type_and_lines_follow_the_size(draw, keys, theme, size):
    figure = draw(f"kind: line, x: x, y: y, color: g, legend: top, {keys}", theme, LINES)
    (axes,) = figure.axes
    assert axes.xaxis.label.get_fontsize() == pytest.approx(size)
    assert axes.lines[0].get_linewidth() == pytest.approx(0.15 * size)
    assert figure.legends[0].get_lines()[0].get_linewidth() == pytest.approx(0.15 * size)
    assert figure.legends[0].get_window_extent().y0 > axes.bbox.y1


def test_many_lines_are_labelled_at_their_ends_in_their_order(draw):
    figure = draw("kind: line, x: x, y: y, color: g", data=LINES)
    assert not figure.legends
    assert words(sorted(figure.texts, key=lambda text: text.get_position()[1])) == list("abcdefg")
    assert not misfits(figure)


def test_labels_are_spread_as_little_as_keeps_them_apart():
    assert spread(np.array([5.0, 5, 20]), np.full(3, 2.0), 0, 20).tolist() == [4, 6, 19]


def test_a_direct_legend_needs_lines_unless_it_is_the_themes(draw, refuse):
    keys = "kind: bar, x: kind, color: region"
    assert "ends of lines" in refuse(f"{keys}, legend: direct")
    assert draw(keys, "theme: {legend: direct}").legends


def test_a_change_to_the_themes_keys_redraws_the_figure(project, draw):
    keys = "kind: scatter, x: x, y: y"
    draw(keys, "theme: {grid: y, notes: Source}")
    figure = draw(keys, "theme: {grid: x, notes: Source}")
    assert [axis.get_tick_params()["gridOn"] for axis in (figure.axes[0].xaxis, figure.axes[0].yaxis)] == [True, False]
    assert words(figure.texts) == ["Source"]
    figure = draw(f"{keys}, grid: false, notes: []", "theme: {grid: x, notes: Source}")
    assert not figure.texts and not figure.axes[0].xaxis.get_tick_params()["gridOn"]


def test_a_figure_without_axes_keeps_its_legend(draw, refuse):
    figure = draw("kind: scatter, x: x, y: y, color: kind, axes: false")
    assert not figure.axes[0].axison and figure.legends
    assert "axes: false" in refuse("kind: scatter, x: x, y: y, axes: false, grid: x")


def test_the_panels_of_a_grid_align(project, monkeypatch):
    figures = []
    monkeypatch.setattr(drawing, "saved", lambda figure, *arguments: figures.append(figure) or b"")
    parts = "a: {kind: scatter, x: x, y: y * 1e4, title: A}\n  b: {kind: scatter, x: x, y: y, color: kind}"
    project.build(PANEL, f"figures:\n  f: {{kind: grid, figures: [a, b, b, a], columns: 2}}\n  {parts}")
    first, second, third, _ = (axes.bbox for axes in max(figures, key=lambda figure: len(figure.axes)).axes)
    assert first.intervalx == pytest.approx(third.intervalx)
    assert first.intervaly == pytest.approx(second.intervaly)


def test_values_stand_beyond_their_bars_or_are_white_inside_them(draw):
    keys = "kind: bar, x: name, y: jobs, horizontal: true, layers: [{geom: text, label: jobs, format: thousands}]"
    (axes,) = draw(keys, data=JOBS).axes
    assert len(axes.texts) == 9
    assert all(axes.transData.transform(text.xy)[0] < text.get_window_extent().x0 for text in axes.texts)
    (axes,) = draw(f"{keys}, x_limits: [0, 11200000]", data=JOBS).axes
    colors = {text.get_text(): to_hex(text.get_color()) for text in axes.texts}
    assert (colors["11,111,103"], colors["1,234,567"]) == ("#ffffff", "#222222")


def test_a_label_without_a_leader_is_nearest_to_its_own_point(draw):
    data = "data: {d: {seed: 5, simulate: {x: rnorm(45), y: rnorm(45), name: 'paste(\"Unit\", 1:45)'}}}"
    (axes,) = draw("x: x, y: y, layers: [point, {geom: text, label: name}]", data=data).axes
    points = axes.lines[0].get_xydata()
    with_leader = {text.xy for text in axes.texts if text.arrow_patch}
    plain = [text for text in axes.texts if text.xy not in with_leader]
    assert plain and with_leader
    for text in plain:
        box, places = text.get_window_extent(), axes.transData.transform(points)
        nearest = np.linalg.norm(places - places.clip(box.min, box.max), axis=1).argmin()
        assert tuple(points[nearest]) == text.xy


def test_a_factor_stands_under_its_heading_with_its_reference(draw):
    models = "labels: {kind: Kind}\nmodels: {m: {formula: 'y ~ (x > 0) + relevel(factor(kind), \"mid\")'}}"
    (axes,) = draw("kind: coefficients, model: m", models).axes
    assert words(axes.get_yticklabels()) == ["x > 0", "Kind", "mid (ref.)", "high", "low"]
    assert axes.lines[-1].get_xydata().tolist() == [[0, 2]]


def test_models_with_different_references_show_none(draw):
    models = 'models: {m: {formula: y ~ kind}, n: {formula: y ~ kind, where: kind != "high"}}'
    (axes,) = draw("kind: coefficients, models: [m, n]", models).axes
    assert words(axes.get_yticklabels()) == ["kind", "low", "mid"]


@pytest.mark.parametrize(
    ("keys", "scale"), [("", "log"), (", x_scale: linear", "linear"), (", x_limits: [0, 9]", "linear")]
)
def test_ratios_are_on_a_log_axis_with_a_tick_at_one(draw, keys, scale):
    models = "models: {m: {formula: count ~ x + kind, family: poisson}}"
    (axes,) = draw(f"kind: coefficients, model: m, exponentiate: true{keys}", models).axes
    assert axes.get_xscale() == scale
    assert scale == "linear" or "1" in words(axes.get_xticklabels())


def test_whole_numbers_get_the_bins_of_r(show):
    # hist(0:50, breaks = 10) has edges at 0, 5, ..., 50 and the counts 6, 5, ..., 5.
    bars = show("kind: histogram, x: x", data="data: {d: {simulate: {x: 0:50}}}").columns()
    assert bars["xmin"] == list(range(0, 50, 5))
    assert bars["y"] == [6] + [5] * 9


def test_an_outlier_is_named_under_the_histogram(draw):
    assert words(draw("kind: histogram, x: x", data=STRAY).texts) == ["The bars leave out one distant value: 9,999."]


def test_an_outlier_leaves_the_others_their_bars_and_their_share(show):
    bars = show("kind: histogram, x: x, density: true", data=STRAY).columns()
    assert len(bars["y"]) == 10 and 10 * sum(bars["y"]) == pytest.approx(0.99)
    assert sum(show("kind: histogram, x: x, bins: 20", data=STRAY).columns()["y"]) == 100
