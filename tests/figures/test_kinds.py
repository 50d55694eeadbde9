"""What each preset plots."""

import numpy as np
import pytest
from pytest import approx

from regpress.figures.looks import DASHES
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


def test_the_bars_of_many_weeks_stand_on_an_axis_of_dates(show):
    data = """data: {d: {simulate: {week: 'as.Date("1970-01-01") + 7 * 0:19', y: '1:20'}}}"""
    shown = show("kind: bar, x: week, y: y", data=data)
    assert shown.plot.x.kind == "dates"
    assert shown.columns()["x"] == list(range(0, 140, 7))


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


def test_a_discontinuity_has_no_bin_across_its_cutoff_and_jumps_by_the_estimate(project, show):
    data = "data: {d: {seed: 1, simulate: {x: 'seq(0.5, 199.5)', y: x / 50 + (x >= 80) + rnorm(200) / 5}}}"
    shown = show("kind: rd, model: m, bins: 4", "models: {m: {formula: y ~ x, kind: rd, cutoff: 80}}", data)
    left_means, left_fit, right_means, right_fit = (shown.columns(layer) for layer in range(4))
    assert left_means["x"] == approx([10, 30, 50, 70])
    assert right_means["x"] == approx([95, 125, 155, 185])
    assert left_fit["x"][-1] == right_fit["x"][0] == 80
    jump = project.model()["terms"]["conventional"]["estimate"]
    assert right_fit["y"][0] - left_fit["y"][-1] == approx(jump)


def test_the_legend_gives_each_outcome_its_label(show):
    models = "labels: {y: Score, w: Weight}\nmodels: {m: {formula: . ~ x, outcomes: [y, w]}}"
    assert show("kind: coefficients, model: m", models).legend == ["Score", "Weight"]


def test_a_curve_is_its_analysis_and_says_what_its_band_is(project, show):
    shown = show("kind: curve, data: p", MODELS + "analyses: {p: {kind: predictions, model: m, over: x, points: 5}}")
    curve = shown.columns()
    for column, name in (("x", "x"), ("y", "estimate"), ("ymin", "conf_low"), ("ymax", "conf_high")):
        assert curve[column] == approx(project.column("p", name))
    assert shown.legend == ["95% confidence interval"]


def test_each_group_of_a_split_model_has_its_own_range_and_points(show):
    data = """data: {d: {simulate: {g: 'rep(c("a", "b"), each = 3)', x: 'c(1:3, 11:13)', y: 'c(1, 3, 2, 9, 7, 8)'}}}"""
    more = "models: {m: {formula: y ~ x, split: g}}\nanalyses: {p: {kind: predictions, model: m, over: x, points: 3}}"
    shown = show("kind: curve, data: p, points: true", more, data)
    assert shown.legend[:2] == ["a", "b"]
    assert [series.columns["x"].tolist() for series in shown.series(0)] == [[1, 2, 3], [11, 12, 13]]
    assert [series.columns["y"].tolist() for series in shown.series(1)] == [[1, 3, 2], [9, 7, 8]]
    assert [series.look.color for series in shown.series(1)] == [series.look.color for series in shown.series(0)]


@pytest.mark.parametrize(
    ("analysis", "title"),
    [
        ("kind: predictions", "Predicted probability: event"),
        ("kind: predictions, scale: link", "Predicted log odds: event"),
        ("kind: slopes, of: z", "Effect of z on the probability of event"),
    ],
)
def test_a_curves_axis_names_its_scale(show, analysis, title):
    more = f"models: {{m: {{formula: event ~ z, family: logit}}}}\nanalyses: {{p: {{{analysis}, model: m, over: z}}}}"
    assert str(show("kind: curve, data: p", more).plot.y.title) == title


ORDERED = """
models: {m: {formula: factor(kind) ~ z + treated, family: ordered_logit}}
analyses: {p: {kind: predictions, model: m, over: z, points: 4, at: {treated: [0, 1]}}}
"""


def test_an_ordered_model_has_a_panel_for_each_outcome_and_no_thresholds(show):
    shown = show("kind: curve, data: p", ORDERED)
    assert [str(title) for title in shown.plot.panels] == list(ROWS["kind"].levels)
    assert all(len(series.columns["ymin"]) == 4 for series in shown.series())
    assert [str(label) for label in show("kind: coefficients, model: m", ORDERED).plot.y.categories] == ["z", "treated"]


def test_stacked_probabilities_fill_each_panel(project, show):
    shown = show("kind: curve, data: p, stacked: true", ORDERED)
    assert [str(title) for title in shown.plot.panels] == ["treated: 0", "treated: 1"]
    first, second, third = (series.columns for series in shown.series() if series.panel == 1)
    assert first["ymin"] == approx(0)
    assert second["ymin"] == approx(first["ymax"])
    assert third["ymax"] == approx(1)
    heights = np.concatenate([series.columns["ymax"] - series.columns["ymin"] for series in shown.series()])
    assert sorted(heights) == approx(sorted(project.column("p", "estimate")))


def test_a_multinomial_models_equations_are_its_colours_or_its_panels(project, show):
    models = "models: {m: {formula: kind ~ z, family: multinomial}, more: {extends: m, formula: . ~ . + q}}"
    shown = show("kind: coefficients, model: m", models)
    slopes = {row["equation"]: row["estimate"] for row in project.model()["coefficients"] if row["term"] == "z"}
    assert {str(series.label): series.columns["x"].item() for series in shown.series()} == approx(slopes)
    shown = show("kind: coefficients, models: [m, more]", models)
    assert [str(title) for title in shown.plot.panels] == list(slopes)
    assert shown.legend == ["m", "more"]


def test_a_forecast_is_dashed_after_the_solid_actuals(project, show):
    data = "data: {d: {simulate: {week: 1:6, y: 'c(3, 5, 4, 7, 6, 9)'}}}"
    more = "models: {m: {formula: y ~ week}}\nanalyses: {p: {kind: forecast, model: m, over: week, horizon: 2}}"
    shown = show("kind: curve, data: p, history: 4", more, data)
    assert shown.columns(0) == {"x": [3, 4, 5, 6], "y": [4, 7, 6, 9]}
    assert shown.columns(1)["x"] == [7, 8]
    assert shown.columns(1)["ymax"] == approx(project.column("p", "conf_high"))
    assert [shown.series(layer)[0].look.dashes for layer in (0, 1)] == [DASHES["solid"], DASHES["dashed"]]
    assert shown.legend == ["Actual", "Forecast", "95% prediction interval"]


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
        ("kind: scatter, data: d, x: x, y: y, color: factor(z)", "cut()"),
        ("kind: scatter, data: d, x: kind, y: y, smooth: lm", "across the categories"),
        ("kind: bar, data: d, x: kind, y: y", "summarize"),
        ("kind: histogram, data: d, x: kind", "kind: bar"),
        ("kind: curve, data: d", "kind: line"),
        ("kind: grid, figures: f", "cycle"),
        ("kind: histogram, data: d, x: x, x_limits: [0, middle]", "number or a date"),
        ("kind: survival, time: w, event: w", "write a condition"),
        (r"kind: histogram, data: d, x: x, title: '$\begin{matrix}a\end{matrix}$'", "simple math"),
    ],
)
def test_a_figure_that_would_mislead_is_refused(refuse, keys, words):
    assert words in refuse(keys)


def test_average_slopes_are_never_drawn_as_ratios(project):
    spec = """
    data: {d: {file: panel.csv}}
    models: {m: {formula: event ~ z + I(z^2), family: logit}}
    analyses: {slopes: {kind: slopes, model: m}}
    figures: {f: {kind: coefficients, formats: svg, %s}}
    """
    assert "not for average slopes" in project.refuse(spec % "model: slopes, exponentiate: true")
    assert "cannot share an axis" in project.refuse(spec % "models: [m, slopes], exponentiate: true")
    assert "z (average marginal effect)" in project.build(spec % "models: [m, slopes]").text("plots/f.svg")
