"""What reaches the page: ticks, labels, layout, fonts and the size of files."""

import io
from itertools import combinations, pairwise

import numpy as np
import pytest
from matplotlib import font_manager, get_data_path
from matplotlib.colors import to_hex
from PIL import Image

from regpress.figures.drawing.files import saved
from regpress.figures.layers import LAYERS
from regpress.figures.looks import Palette, lightness
from support import PANEL, pdf_text

MODELS = "labels: {x: Dose in $\\mu g$, y: Cost ($), kind.mid: middle}\nmodels: {m: {formula: y ~ x + z + kind}}"
EVERY_GEOM = """[point, line, step, smooth, binned, {geom: text, label: year}, {geom: segment, yend: 0}, bar,
    {geom: errorbar, ymin: z - 1, ymax: z + 1}, {geom: ribbon, ymin: z - 1, ymax: z + 1}, histogram, density,
    {geom: function, y: sin(x), shade: x > 2005}, {geom: abline, slope: 0}, {geom: hline, at: 1, label: One},
    {geom: vline, at: 2004}]"""
FIGURES = {
    "scatter": "kind: scatter, x: x, y: y, color: kind, facet: region, smooth: [lm, loess], title: A, subtitle: More",
    "layers": f"steps: [filter: firm == 1], x: year, y: z, legend: right, layers: {' '.join(EVERY_GEOM.split())}",
    "boxes": "x: count + 1, y: kind, color: treated, x_scale: log, layers: [box]",
    "regions": "x: year, y: z, steps: [filter: firm == 1], layers: [area, tile, {geom: rect, xmin: 2003, xmax: 2005}]",
    "violins": "x: kind, y: y, facet: [treated, z > 0], layers: [violin, {geom: jitter, size: w, color: x}]",
    "long legend": "kind: bar, x: kind, color: 'paste(region, treated, \"firms\")', stacked: true",
    "residuals": "kind: residuals, model: m, panels: [fitted, qq, scale, leverage]",
    "projection": "kind: projection",
    "grid": "kind: grid, figures: [a, b], columns: 2}\n  a: {kind: bar, x: kind}\n  b: {kind: coefficients, model: m",
}


def tick_labels(axes, side="x"):
    return [label.get_text().replace("\\$", "$") for label in getattr(axes, f"get_{side}ticklabels")()]


def test_every_geom_is_among_the_figures_drawn():
    assert all(name in str(FIGURES) for name in LAYERS)


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_draws_inside_its_edges(project, draw, name):
    draw(FIGURES[name], MODELS)
    pixels = np.array(Image.open(project.out / "plots/f.png").convert("L"))
    assert pixels.shape[1] == 432
    assert (pixels < 200).mean() > 0.003
    assert all((edge > 250).all() for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]))


def test_the_artists_hold_the_series_in_the_themes_look(draw):
    data = "data: {d: {simulate: {x: 1:3, y: 'c(4, 6, 5)'}}}"
    theme = "theme: {font: sans-serif, colors: teal}"
    (axes,) = draw("x: x, y: y, layers: [bar, line, {geom: abline, intercept: 1, slope: 2}]", theme, data).axes
    line, sloped = axes.lines
    assert line.get_xydata().tolist() == [[1, 4], [2, 6], [3, 5]]
    assert [path.vertices[:, 1].max() for path in axes.collections[0].get_paths()] == [4, 6, 5]
    assert sloped.get_ydata()[:2] == pytest.approx(1 + 2 * np.array(axes.get_xlim()))
    assert axes.get_ylim()[1] < 7
    assert to_hex(line.get_color()) == "#008080"
    assert axes.xaxis.label.get_fontfamily()[0] == "DejaVu Sans"


def test_labels_are_applied_and_a_dollar_stays_a_dollar(project):
    project.build(PANEL, MODELS, "figures: {f: {kind: scatter, x: x, y: y, color: kind, y_format: $, formats: pdf}}")
    assert all(words in pdf_text(project.out / "plots/f.pdf") for words in ("Cost ($)", "middle", "Dose in", "$0"))


@pytest.mark.parametrize(
    ("days", "keys", "first", "later"),
    [
        ("0:29", "", "2 Dec\n2013", "9 Dec"),
        ("0:60 * 7", "", "Jan\n2014", "Jan\n2015"),
        ("0:30 * 365", "", "2015", "2040"),
        ("0:20 / 24", "", "00:00\n2 Dec 2013", "06:00"),
        ("0:40", ", x_format: '%d/%m'", "02/12\n2013", "06/01\n2014"),
    ],
)
def test_a_date_axis_gives_the_year(draw, days, keys, first, later):
    data = f"""data: {{d: {{simulate: {{day: 'as.Date("2013-12-02") + {days}', y: seq_along(day)}}}}}}"""
    labels = tick_labels(draw(f"kind: line, x: day, y: y{keys}", data=data).axes[0])
    assert labels[0] == first
    assert later in labels


def test_large_numbers_have_their_marks_and_years_do_not(draw):
    data = "data: {d: {simulate: {year: 2001:2010, sales: 'seq(2e6, 2.9e6, 1e5)'}}}"
    (axes,) = draw("kind: line, x: year, y: sales", data=data).axes
    assert "2.2M" in tick_labels(axes, "y")
    assert "2004" in tick_labels(axes)
    assert "2,200,000" in tick_labels(
        draw("kind: line, x: year, y: sales, y_format: thousands", data=data).axes[0], "y"
    )
    (axes,) = draw("kind: line, x: year / 1000 - 2, y: sales - 2.4e6, x_format: percent, y_format: $", data=data).axes
    assert "−$200,000" in tick_labels(axes, "y")
    assert "0.4%" in tick_labels(axes)


def test_long_tick_labels_do_not_overlap(draw):
    (axes,) = draw("kind: scatter, x: w * 1e6 + 5e6, y: y, width: 2.6").axes
    boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
    assert len(boxes) > 1
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))


def test_text_labels_avoid_each_other_and_stay_inside_the_panel(project, draw):
    data = "data: {d: {seed: 3, simulate: {x: rnorm(50), y: x + rnorm(50), name: 'paste(\"Unit\", 1:50)'}}}"
    layers = "[point, {geom: text, label: name}, {geom: vline, at: max(x), label: The largest value}]"
    (axes,) = draw(f"x: x, y: y, layers: {layers}", data=data).axes
    boxes = [text.get_window_extent() for text in axes.texts if text.get_text()]
    assert len(boxes) == 51
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(axes.get_window_extent().contains(*corner) for box in boxes for corner in box.corners())
    assert not project.warnings


def test_labels_that_find_no_room_are_counted(project, draw):
    data = "data: {d: {simulate: {x: 'c(0, 9, rep(5, 58))', name: 'paste(\"Unit\", 1:60)'}}}"
    (axes,) = draw("x: x, y: x, width: 2.5, layers: [{geom: text, label: name}]", data=data).axes
    assert f"left out {60 - sum(bool(text.get_text()) for text in axes.texts)} labels" in project.warnings


def test_panels_are_evenly_spaced_over_one_centred_label(draw):
    axes = draw("kind: scatter, x: x, y: y, facet: kind").axes
    boxes = [panel.get_window_extent() for panel in axes]
    label = axes[0].xaxis.label.get_window_extent()
    assert boxes[1].x0 - boxes[0].x1 == pytest.approx(boxes[2].x0 - boxes[1].x1, abs=8)
    assert label.x0 + label.x1 == pytest.approx(boxes[0].x0 + boxes[2].x1, abs=2)


@pytest.mark.parametrize("colors", [(), ("#d62728", "#2c8c2c", "#1f77b4")])
def test_fills_differ_in_grey_print(colors):
    looks = [Palette(colors).look(index) for index in range(8)]
    for first, second in combinations(looks, 2):
        assert first.hatch != second.hatch or abs(lightness(first.color) - lightness(second.color)) >= 10


def test_a_dense_cloud_makes_a_small_pdf(project):
    project.build(
        "data: {d: {seed: 1, simulate: {x: rnorm(2e5), y: x + rnorm(2e5)}}}",
        "figures: {f: {x: x, y: y, layers: [point], formats: pdf, dpi: 150}}",
    )
    assert (project.out / "plots/f.pdf").stat().st_size < 300_000


def test_a_long_line_and_its_band_keep_their_extremes_in_few_corners(draw):
    data = "data: {d: {simulate: {x: 1:200000, y: 'sin(x) + 9 * (x == 77777)'}}}"
    (axes,) = draw("kind: line, x: x, y: y, band: [y - 1, y + 1]", data=data).axes
    (outline,) = axes.collections[0].get_paths()
    assert len(axes.lines[0].get_ydata()) < 3000 and len(outline) < 6000
    assert axes.lines[0].get_ydata().max() == pytest.approx(np.sin(77777) + 9)
    assert outline.vertices[:, 1].max() == pytest.approx(np.sin(77777) + 10)


def test_a_font_installed_after_the_warning_is_used_by_the_next_build(project, monkeypatch):
    installed = []
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)
    project.build(PANEL, "figures: {f: {kind: histogram, x: z, x_label: ⌔, formats: png, dpi: 72}}")
    assert "no installed font has ⌔" in project.warnings
    # Of the fonts that come with matplotlib, only this one, which figures do not otherwise use, has the character.
    installed.append(f"{get_data_path()}/fonts/ttf/DejaVuSansMono.ttf")
    assert not project.build().warnings
    assert "figure f" in project.rebuilt


def test_a_themes_font_that_is_not_installed_gets_a_warning(project, show, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    show("kind: histogram, x: z", "theme: {font: No Such Face}")
    assert "'No Such Face' is not installed" in project.warnings


def test_a_png_has_matplotlibs_pixels_and_its_resolution(draw):
    figure = draw("kind: scatter, x: x, y: y, smooth: lm")
    ours = Image.open(io.BytesIO(saved(figure, "png", 150)))
    figure.savefig(theirs := io.BytesIO(), format="png", dpi=150)
    assert np.array_equal(ours, Image.open(theirs))
    assert ours.info["dpi"] == pytest.approx((150, 150), abs=0.02)
