"""What each preset plots."""

import numpy as np
import pytest
from pytest import approx

from support import REFERENCE, R, read

ROWS = read((REFERENCE / "panel.csv").read_bytes())
MODELS = """
labels: {x: Dose, y: Cost, kind.mid: middle}
models:
  m: {formula: y ~ x + z + kind, weights: w}
  robust: {extends: m, se: HC3}
  event: {formula: "y ~ i(year, treated, ref = 2006) | firm + year", se: {cluster: firm}}
"""


def test_a_scatter_has_each_complete_row_in_its_panel_and_colour(project, show):
    shown = show("kind: scatter, x: x, y: y, color: treated, facet: region", MODELS)
    complete = ~ROWS["x"].missing & ~ROWS["y"].missing
    for series in shown.series():
        region = str(shown.plot.panels[series.panel])
        rows = complete & (ROWS["treated"].values == series.group) & (np.array(ROWS["region"].texts()) == region)
        assert series.columns["x"].tolist() == ROWS["x"].values[rows].tolist()
        assert series.columns["y"].tolist() == ROWS["y"].values[rows].tolist()
    assert sum(len(series.columns["x"]) for series in shown.series()) == complete.sum()
    assert f"left out {(~complete).sum()} rows" in project.warnings
    assert shown.caption == "Cost against Dose, by treated and region"


def test_a_line_runs_in_the_order_of_x_and_breaks_at_a_gap(show):
    data = "data: {d: {simulate: {t: 'c(3, 1, 2)', y: 'c(30, 10, NA)'}}}"
    line = show("kind: line, x: t, y: y", data=data).columns()
    assert line == {"x": [1, 2, 3], "y": approx([10, np.nan, 30], nan_ok=True)}


def test_bars_count_rows(show):
    shown = show("kind: bar, x: region, horizontal: true")
    counts = dict(zip(map(str, shown.plot.y.categories), shown.columns()["x"]))
    assert counts == {region: ROWS["region"].texts().count(region) for region in ROWS["region"].levels}


def test_coefficients_are_the_models_without_the_intercept(project, show):
    shown = show("kind: coefficients, models: {Plain: m, Robust: robust}, exponentiate: true", MODELS)
    assert shown.legend == ["Plain", "Robust"]
    for series, name in zip(shown.series(), ("m", "robust"), strict=True):
        rows = project.model(name)["coefficients"][1:]
        for column, field in (("x", "estimate"), ("xmin", "conf_low"), ("xmax", "conf_high")):
            assert series.columns[column] == approx(np.exp([row[field] for row in rows]))
    assert [str(label) for label in shown.plot.y.categories][:2] == ["Dose", "z"]


def test_an_event_study_has_its_reference_period_at_zero(show):
    shown = show("kind: coefficients, model: event", MODELS)
    assert shown.columns(0)["y"] == approx(R["models"]["event_study"]["estimate"])
    assert shown.columns(1) == {"x": [2006], "y": [0]}
    assert shown.legend == ["Reference period"]


def test_one_event_study_overlays_estimators_that_name_their_periods_differently(project, show):
    for name in ("period", "event"):
        project.write(f"{name}.csv", f"term,estimate,std.error\n{name}::-2,0.1,0.1\n{name}::0,1,0.1\n{name}::1,2,0.1\n")
    models = """
        models:
          a: {results: period.csv}
          b: {results: event.csv}
          c: {formula: "y ~ i(year - 2006, treated, ref = -1) | firm + year"}
        """
    shown = show("kind: coefficients, models: [a, b, c]", models)
    first, second, third = (series.columns["x"] for series in shown.series())
    assert second.tolist() == [-2, 0, 1]
    assert (first < second).all() and first.round().tolist() == [-2, 0, 1]
    assert -1 not in third.round()
    assert shown.columns(1) == {"x": [-1], "y": [0]}


def test_the_legend_gives_each_outcome_its_label(show):
    models = "labels: {y: Score, w: Weight}\nmodels: {m: {formula: . ~ x, outcomes: [y, w]}}"
    assert show("kind: coefficients, model: m", models).legend == ["Score", "Weight"]


def test_a_curve_is_its_analysis_and_says_what_its_band_is(project, show):
    shown = show("kind: curve, data: p", MODELS + "analyses: {p: {kind: predictions, model: m, over: x, points: 5}}")
    curve = shown.columns()
    for column, name in (("x", "x"), ("y", "estimate"), ("ymin", "conf_low"), ("ymax", "conf_high")):
        assert curve[column] == approx(project.column("p", name))
    assert shown.legend == ["95% confidence interval"]


def test_standardized_residuals_equal_rs(show):
    assert show("kind: residuals, model: m, panels: qq", MODELS).columns()["y"] == approx(R["figures"]["standardized"])


def test_text_alternatives_use_labels_and_differ_with_the_data(show):
    study = """
        data: {d: {seed: 1, simulate: {x: rnorm(20), y: x + rnorm(20)}}}
        models: {a: {formula: y ~ x}, b: {formula: y ~ x, se: HC3}}
        analyses: {s: {kind: monte_carlo, models: {Plain: a, Robust: b}, term: x, truth: 1, replications: 20}}
        """
    first = show("kind: bar, data: s, x: model, y: se_ratio", data=study).alt
    second = show("kind: bar, data: s, x: model, y: se_ratio, steps: [head: 1]", data=study).alt
    assert first.startswith("Standard error over true spread for each Model. Model: Plain and Robust.")
    assert "_" not in first and first != second


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("kind: scatter, data: d, x: x, y: yy", "did you mean y"),
        ("kind: scatter, data: d, x: x, y: y, color: z", "cut()"),
        ("kind: scatter, data: d, x: kind, y: y, smooth: lm", "across the categories"),
        ("kind: bar, data: d, x: kind, y: y", "summarize"),
        ("kind: histogram, data: d, x: kind", "kind: bar"),
        ("kind: curve, data: d", "kind: line"),
        ("kind: grid, figures: f", "cycle"),
        ("kind: histogram, data: d, x: x, x_limits: [0, middle]", "number or a date"),
        ("kind: survival, time: w, event: count", "write a condition"),
        (r"kind: histogram, data: d, x: x, title: '$\begin{matrix}a\end{matrix}$'", "simple math"),
    ],
)
def test_a_figure_that_would_mislead_is_refused(refuse, keys, words):
    assert words in refuse(keys)
