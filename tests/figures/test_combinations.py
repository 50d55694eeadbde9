"""Features of figures that are used together: gradients, legends, rectangles, turned bars, EPS and the R script."""

import re
import subprocess

import pandas as pd
import pytest
from matplotlib.text import Text

import regpress
from regpress.cli.export import export_spec
from regpress.figures.drawing.files import saved
from regpress.pipeline.request import Request
from support import r_with_packages

THIRTY = "data: {d: {seed: 1, simulate: {n: 'rep(1:30, 4)', x: 'runif(120)', y: 'rnorm(120)'}}}"
LINES = "data: {d: {simulate: {x: 'rep(1:3, 10)', dose: 'rep(1:10, each = 3) / 4', y: x * dose}}}"
LONG_NAMES = "data: {d: {simulate: {y: '1:9', x: 'paste(\"Telecommunications and broadcasting\", y)'}}}"


def legend_words(figure):
    return [text.get_text() for text in figure.legends[0].findobj(Text) if text.get_text()]


def test_a_legend_writes_millions_as_an_axis_does(draw):
    words = legend_words(draw("kind: scatter, x: x, y: y, size: n * 1e6, color: n * 1e9", data=THIRTY))
    assert {"10M", "20M", "5B", "15B"} <= set(words)


@pytest.mark.parametrize(
    "keys", ["x: x, layers: [histogram]", "x: x, layers: [density]", "x: x, y: y, layers: [{geom: binned, bins: 2}]"]
)
def test_a_summary_is_not_taken_for_each_of_many_numbers(show, refuse, keys):
    assert "cut()" in refuse(f"{keys}, color: n", data=THIRTY)
    assert len(show(f"{keys}, color: 'cut(n, 3)'", data=THIRTY).series()) == 3


def test_a_histogram_is_not_taken_for_each_opacity(refuse):
    assert "summarises its rows" in refuse("x: x, layers: [{geom: histogram, alpha: n}]", data=THIRTY)


def test_bars_may_be_coloured_by_their_own_many_places(show):
    assert show("kind: bar, x: n, color: n", data=THIRTY).plot.aesthetics.gradient.high == 30


def test_lines_in_a_gradient_cannot_be_labelled_directly(draw, refuse):
    keys = "kind: line, x: x, y: y, legend: direct"
    assert "factor(x)" in refuse(f"{keys}, color: dose", data=LINES)
    assert "2.5" in [text.get_text() for text in draw(f"{keys}, color: factor(dose)", data=LINES).texts]


@pytest.mark.parametrize("place", ["none", "direct"])
def test_a_figure_that_titles_its_legend_has_one_whatever_the_theme_says(draw, place):
    keys = "kind: line, x: x, y: y, color: dose > 1, legend_title: High dose"
    assert "High dose" in legend_words(draw(keys, f"theme: {{legend: {place}}}", LINES))


def test_a_rectangle_is_turned_with_the_bars(draw):
    (axes,) = draw("kind: bar, x: x, y: y, layers: [{geom: rect, ymin: 2, ymax: 3}]", data=LONG_NAMES).axes
    assert "Telecommunications" in axes.get_yticklabels()[0].get_text()
    assert list(axes.collections[-1].get_paths()[0].get_extents().intervalx) == [2, 3]


def test_an_eps_has_its_colour_bar_where_the_figure_has_it(draw):
    figure = draw("kind: scatter, x: x, y: y, color: n, legend: right", data=THIRTY)
    (title,) = (text for text in figure.legends[0].findobj(Text) if text.get_text() == "n")
    saved(figure, "png", 100)
    eps = saved(figure, "eps", 72).decode("latin-1")
    left = re.search(
        r"([\d.-]+) [\d.-]+ translate\s+0 rotate\s+(?:.* selectfont\s+)?0 0 m /n glyphshow\s+grestore", eps
    )[1]
    figure.canvas.draw()
    assert float(left) == pytest.approx(title.get_window_extent().x0, abs=2)


def test_in_an_eps_rectangles_do_not_hide_a_band(draw):
    layers = "[{geom: rect, xmin: 'c(1, 2.5)', xmax: 'c(1.5, 3)', color: blue}]"
    keys = f"kind: line, steps: [filter: dose == 1], x: x, y: y, band: [y - 1, y + 1], layers: {layers}"
    eps = saved(draw(keys, "theme: {colors: red}", LINES), "eps", 72)
    # A fifth of blue on white, then a fifth of red on white, then a fifth of red on the first.
    places = [eps.index(color + b" setrgbcolor") for color in (b"0.8 0.8 1", b"1 0.8 0.8", b"0.84 0.64 0.8")]
    assert places == sorted(places)


@pytest.mark.parametrize(("extension", "start"), [("svg", b"<?xml"), ("eps", b"%!PS"), ("tiff", b"II*")])
def test_python_saves_a_figure_in_every_format(tmp_path, extension, start):
    figure = regpress.figure(pd.DataFrame({"x": [1, 2], "y": [3, 5]}), kind="scatter", x="x", y="y", dpi=50)
    assert figure.save(tmp_path / f"f.{extension}").read_bytes().startswith(start)


def test_the_script_keeps_the_notes_and_the_rows_of_every_shape(project):
    spec = """
    theme: {notes: [First, Second]}
    data:
      d: {csv: "g,x\\na,1\\nb,2\\nc,3\\nd,4\\ne,5\\nf,6\\ng,7\\n"}
      gaps: {from: d, steps: [mutate: {g: 'ifelse(x > 2, NA, g)'}]}
    figures:
      seven: {kind: scatter, data: d, x: x, y: x, shape: g}
      some: {kind: scatter, data: gaps, x: x, y: x, shape: g}
    """
    project.write("spec.yaml", spec)
    script = export_spec(Request(project.spec), None, project.out).files["replicate.R"].decode()
    printing = 'cat("\\n", anyNA(c(layer_data(seven)$shape, layer_data(some)$shape)), some$labels$caption)\n'
    (project.out / "run.R").write_text(script + printing, "utf-8")
    done = subprocess.run([r_with_packages(), "run.R"], cwd=project.out, capture_output=True, encoding="utf-8")
    assert done.stdout.split()[-3:] == ["FALSE", "First", "Second"], done.stderr
