import io
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from regpress.figures import drawing
from regpress.figures.smooth import local_regression, straight_line
from support import PANEL, REFERENCE, R, pdf_text, read

MODELS = """
labels: {x: Dose in $\\mu g$, y: Cost ($), kind.mid: middle}
models:
  m: {formula: y ~ x + z + kind, weights: w}
  robust: {extends: m, se: HC3}
  event: {formula: "y ~ i(year, treated, ref = 2006) | firm + year", se: {cluster: firm}}
analyses:
  p: {kind: predictions, models: [m, robust], over: x}
  s: {kind: slopes, model: m, of: kind}
figures:
"""
KINDS = {
    "scatter": "kind: scatter, data: d, x: x, y: y, color: kind, facet: region, smooth: [lm, loess], "
    "title: A title, subtitle: More",
    "log scatter": "kind: scatter, data: d, x: w, y: count + 1, y_scale: log, smooth: lm, hline: 2, "
    "x_limits: [0, null]",
    "line": "kind: line, data: d, steps: [{filter: firm < 4}], x: year, y: z, color: firm, legend: right",
    "bar": "kind: bar, data: d, x: region, color: kind",
    "lying bar": "kind: bar, data: s, x: contrast, y: estimate, interval: [conf_low, conf_high], horizontal: true",
    "histogram": "kind: histogram, data: d, x: y, color: treated",
    "coefficients": "kind: coefficients, models: [m, robust]",
    "event study": "kind: coefficients, model: event",
    "curve": "kind: curve, data: p, points: true",
    "contrasts": "kind: curve, data: s",
    "residuals": "kind: residuals, model: m, panels: [fitted, qq, scale, leverage]",
    "projection": "kind: projection",
    "grid": "kind: grid, figures: [a, a], columns: 2}\n  a: {kind: histogram, data: d, x: x",
}


@pytest.fixture
def draw(project, monkeypatch):
    """Builds a figure, and returns what matplotlib was given."""
    figures, lay_out = [], drawing._lay_out
    monkeypatch.setattr(drawing, "_lay_out", lambda figure: (lay_out(figure), figures.append(figure)))

    def built(keys):
        project.build(PANEL, MODELS + f"  f: {{dpi: 72, {keys}}}")
        return figures[0]

    return built


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_draws_inside_its_edges(project, draw, kind):
    draw(KINDS[kind])
    pixels = np.array(Image.open(io.BytesIO((project.out / "plots/f.png").read_bytes())).convert("L"))
    assert pixels.shape[1] == 432 and (pixels < 200).mean() > 0.003
    assert all((edge > 250).all() for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]))


def test_smoothers_equal_rs():
    frame = read((REFERENCE / "panel.csv").read_bytes())
    x, y = (frame[name].values[~frame["x"].missing & ~frame["y"].missing] for name in "xy")
    curve, line = local_regression(x, y, band=True), straight_line(x, y, band=True)
    assert curve.y == pytest.approx(R["figures"]["loess"], rel=1e-8)
    assert curve.margin == pytest.approx(R["figures"]["loess_margin"], rel=1e-6)
    assert line.y[[0, -1]] == pytest.approx(R["figures"]["line"]) and line.margin[[0, -1]] == pytest.approx(
        R["figures"]["line_margin"]
    )


def test_standardized_residuals_equal_rs(draw):
    assert draw("kind: residuals, model: m, panels: qq").axes[0].lines[0].get_ydata() == pytest.approx(
        R["figures"]["standardized"]
    )


def test_an_event_study_has_its_reference_period_at_zero(draw):
    estimates, _, reference = draw(KINDS["event study"]).axes[0].lines
    assert estimates.get_ydata() == pytest.approx(R["models"]["event_study"]["estimate"])
    assert reference.get_xydata().tolist() == [[2006, 0]]


def test_labels_are_applied_and_a_dollar_stays_a_dollar(project, draw):
    draw(KINDS["scatter"])
    assert all(words in pdf_text(project.out / "plots/f.pdf") for words in ("Cost ($)", "middle", "Dose in"))
    assert f"left out {225 - R['models']['ols']['fit']['nobs']} rows" in project.warnings


def test_a_million_points_make_a_small_pdf(project):
    project.build(
        "data: {d: {seed: 1, simulate: {x: rnorm(1e6), y: x + rnorm(1e6)}}}\n"
        "figures: {f: {kind: scatter, x: x, y: y, smooth: lm, formats: pdf}}"
    )
    assert (project.out / "plots/f.pdf").stat().st_size < 1_000_000


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("kind: scatter, data: d, x: x, y: yy", "did you mean y"),
        ("kind: scatter, data: d, x: x, y: y, color: z", "cut()"),
        ("kind: bar, data: d, x: kind, y: y", "summarize"),
        ("kind: histogram, data: d, x: kind", "kind: bar"),
        ("kind: curve, data: d", "kind: line"),
        ("kind: grid, figures: f", "cycle"),
        ("kind: histogram, data: d, x: x, vline: middle", "number or a date"),
        (r"kind: histogram, data: d, x: x, title: '$\begin{matrix}a\end{matrix}$'", "simple math"),
    ],
)
def test_a_figure_that_would_mislead_is_refused(project, keys, words):
    assert words in project.refuse(PANEL, MODELS + f"  f: {{{keys}}}")


def test_panels_are_evenly_spaced_over_one_centred_label(draw):
    axes = draw("kind: scatter, data: d, x: x, y: y, facet: kind").axes
    boxes, label = [own.get_window_extent() for own in axes], axes[0].xaxis.label.get_window_extent()
    assert boxes[1].x0 - boxes[0].x1 == pytest.approx(boxes[2].x0 - boxes[1].x1, abs=8)
    assert label.x0 + label.x1 == pytest.approx(boxes[0].x0 + boxes[2].x1, abs=2)


def test_a_font_installed_after_the_warning_is_used_by_the_next_build(project, monkeypatch):
    from matplotlib import font_manager, get_data_path

    # Of the fonts that come with matplotlib, only this one, which the theme does not use, has the character.
    installed, font = [], f"{get_data_path()}/fonts/ttf/DejaVuSansMono.ttf"
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)
    project.build(PANEL, "figures: {f: {kind: histogram, x: z, x_label: ⌔, formats: png, dpi: 72}}")
    assert "no installed font has ⌔" in project.warnings
    installed.append(font)
    assert not project.build().warnings and "figure f" in project.rebuilt


def test_long_tick_labels_do_not_overlap(draw):
    (axes,) = draw("kind: scatter, data: d, x: w * 1e6 + 5e6, y: y, width: 2.6").axes
    low, high = axes.get_xlim()
    boxes = [own.get_window_extent() for own in axes.get_xticklabels() if low <= own.get_position()[0] <= high]
    assert len(boxes) > 1 and all(left.x1 < right.x0 for left, right in pairwise(boxes))


def test_the_legend_gives_each_outcome_its_label(project):
    project.build(
        PANEL,
        "labels: {y: Score, w: Weight}\nmodels: {m: {formula: . ~ x, outcomes: [y, w]}}",
        "figures: {f: {kind: coefficients, model: m, formats: svg}}",
    )
    assert all(f"<!-- {label} -->" in project.text("plots/f.svg") for label in ("Score", "Weight"))
