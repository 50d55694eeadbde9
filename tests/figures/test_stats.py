"""Each stat against R's numbers, read from what the figure plots."""

import numpy as np
import pytest
from pytest import approx

from regpress.expressions.evaluate import check_calls, evaluate
from regpress.expressions.parser import parse
from regpress.expressions.scope import Scope
from support import R, answers

FIGURES = answers("figures")


def test_a_bin_holds_its_right_edge(show):
    bars = show("x: 'round(z, 1)', layers: [{geom: histogram, binwidth: 1 / 2}]").columns()
    assert [*bars["xmin"], bars["xmax"][-1]] == approx(FIGURES["on_edges"]["breaks"])
    assert bars["y"] == FIGURES["on_edges"]["counts"]


def test_equal_bins_as_a_density(show):
    bars = show("kind: histogram, x: y, bins: 7, density: true").columns()
    assert bars["xmin"] == approx(FIGURES["equal_bins"]["breaks"][:-1])
    assert bars["y"] == approx(FIGURES["equal_bins"]["density"])


def test_a_kernel_density(show):
    curve = show("x: y, layers: [density]").columns()
    assert curve["x"][::16] == approx(FIGURES["density"]["x"])
    assert curve["y"][::16] == approx(FIGURES["density"]["y"], abs=1e-7)


def test_a_density_of_many_rows_equals_the_sum_of_its_kernels(show):
    data = "data: {d: {simulate: {x: 'qexp((1:20000 - 0.5) / 20000)'}}}"
    curve = show("x: x, layers: [{geom: density, bandwidth: 0.1}]", data=data).columns()
    values = -np.log1p(-(np.arange(20000) + 0.5) / 20000)
    exact = [np.exp(-50 * (x - values) ** 2).mean() / np.sqrt(0.02 * np.pi) for x in curve["x"][::32]]
    assert curve["y"][::32] == approx(exact, abs=1e-4)


@pytest.mark.parametrize(("keys", "topic"), [("bins: 6", "quantile_bins"), ("binwidth: 0.5", "even_bins")])
def test_means_in_bins_whatever_the_limits(show, keys, topic):
    means = show(f"x: x, y: y, x_limits: [0, 1], y_limits: [0, 2], layers: [{{geom: binned, {keys}}}]").columns()
    assert means == {side: approx(values) for side, values in FIGURES[topic].items()}


def test_boxes_and_their_outliers(show):
    boxes = show("x: treated, y: y, layers: [box]").columns()
    for name, values in FIGURES["boxes"].items():
        assert boxes[name][:2] == approx(values)
    assert sorted(boxes["youtlier"][2:]) == approx(FIGURES["outliers"])


def test_smoothers_whatever_the_limits(show):
    shown = show("x: x, y: y, y_limits: [0, 1], layers: [smooth, {geom: smooth, method: lm}]")
    curve = shown.columns(0)
    assert curve["y"] == approx(R["figures"]["loess"], rel=1e-8)
    assert np.subtract(curve["ymax"], curve["y"]) == approx(R["figures"]["loess_margin"], rel=1e-6)
    line = shown.columns(1)
    assert line["y"][::119] == approx(R["figures"]["line"])
    assert np.subtract(line["y"], line["ymin"])[::119] == approx(R["figures"]["line_margin"])


def test_a_line_on_log_scales_is_fitted_to_the_logs(show):
    line = show("kind: scatter, x: w, y: count + 1, x_scale: log, y_scale: log, smooth: lm").columns(1)
    for name, values in FIGURES["on_logs"].items():
        assert line[name][::119] == approx(values)


@pytest.mark.parametrize("event", ["z > -0.5", "1 + (z > -0.5)"])
def test_kaplan_meier_curves(show, event):
    curves = show(f"kind: survival, time: count + 1, event: {event}, color: treated").series()
    assert len(curves) == 2
    for curve, expected in zip(curves, FIGURES["survival"]):
        assert (curve.columns["x"][0], curve.columns["y"][0]) == (0, 1)
        for name, values in expected.items():
            assert curve.columns[name][1:] == approx(np.array(values, dtype=float), nan_ok=True)


ROUNDED = "data: {d: {simulate: {t: 'c(0.1 + 0.2, 0.3, 1, 2, 3, 4)', died: 'c(1, 0, 1, 1, 1, 1)'}}}"


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_survival_times_that_differ_only_by_rounding_are_tied(show, scale):
    curve = show(f"kind: survival, time: t, event: died, x_scale: {scale}", data=ROUNDED).columns()
    for name, values in FIGURES["rounded_times"].items():
        assert curve[name][1:] == approx(np.array(values, dtype=float), nan_ok=True)


def test_the_band_has_its_last_step_when_the_curve_ends_at_zero(draw):
    (axes,) = draw("kind: survival, time: t, event: died", data=ROUNDED).axes
    (band,) = axes.collections[0].get_paths()
    at_the_end = band.vertices[band.vertices[:, 0] == 4, 1]
    expected = [FIGURES["rounded_times"][name][-2] for name in ("ymin", "ymax")]
    assert [at_the_end.min(), at_the_end.max()] == approx(expected)


@pytest.mark.parametrize("call", FIGURES["distributions"])
def test_a_distribution_function(call):
    tree = parse(call)
    check_calls(tree)
    assert evaluate(tree, Scope()).tolist() == approx(FIGURES["distributions"][call], rel=1e-9, abs=1e-300)
