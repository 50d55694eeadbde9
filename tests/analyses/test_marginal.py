"""Predictions and slopes, against marginaleffects and predict."""

import csv
import tracemalloc

import numpy as np
import pytest

from regpress.analyses.marginal import simulation
from support import answers

R = answers("analyses")
DATA = """
data:
  d: {file: panel.csv}
"""
SPEC = """
data:
  d: {file: panel.csv}
  new:
    csv: |
      x,z,kind,firm,year
      1,0,mid,3,2002
      ,1,low,1,2001
      -2,2,high,7,2005
models:
  logit: {data: d, formula: event ~ x * kind + z + treated, family: logit}
  curved: {data: d, formula: 'y ~ poly(z, 5) + log(w) + pmax(x - 0.5, 0) + I(q > 0)', weights: w}
  exposure: {data: d, formula: count ~ x + offset(log(w)), family: poisson}
  plain: {data: d, formula: y ~ x + z + kind}
  within: {data: d, formula: y ~ x + z | firm + year}
  robust: {extends: within, se: HC3}
  counts: {data: d, formula: count ~ x * z | firm, family: poisson, se: HC0}
  groups: {data: d, formula: y ~ z, split: kind}
analyses:
  every_variable: {kind: slopes, model: logit}
  through_functions: {kind: slopes, model: curved, of: [z, w, x]}
  step: {kind: slopes, model: curved, of: I(q > 0)}
  all_of_curved: {kind: slopes, model: curved}
  through_offset: {kind: slopes, model: exposure, of: w}
  link_interval: {kind: predictions, model: logit, at: {x: [-4, 5], kind: low, z: 0, treated: 1}}
  link_scale: {kind: predictions, model: logit, at: {x: [-4, 5], kind: low, z: 0, treated: 1}, scale: link}
  extreme: {kind: predictions, model: logit, at: {x: [-9, 9], kind: high}, average: true}
  observation: {kind: predictions, model: plain, new_data: new, intervals: prediction}
  absorbed: {kind: predictions, model: within, at: {x: [0, 2]}, average: true}
  absorbed_robust: {kind: predictions, model: robust, at: {x: [0, 2]}, average: true}
  absorbed_counts: {kind: predictions, model: counts, at: {x: [0, 2]}, average: true}
  drawn_counts: {kind: predictions, model: counts, at: {x: [0, 2]}, average: true, intervals: simulation}
  absorbed_count_slopes: {kind: slopes, model: counts, of: x}
  own_effects: {kind: predictions, model: within, new_data: new}
  ranges: {kind: predictions, model: groups, over: z, points: 2}
"""


@pytest.mark.parametrize("name", R["marginal"])
def test_an_analysis_has_rs_numbers(agrees, name):
    # marginaleffects takes slopes, and their errors, by differences.
    agrees(name, R["marginal"][name], rel=2e-5)


def test_slopes_name_each_variable_and_contrast(built):
    assert built.column("every_variable", "term") == ["x", "kind", "kind", "z", "treated"]
    assert built.column("every_variable", "contrast") == [None, "low - high", "mid - high", None, "1 - 0"]
    assert built.column("all_of_curved", "term") == ["z", "w", "x", "I(q > 0)"]


def test_an_averages_interval_stays_in_range(built):
    estimates, errors, low, high = (
        np.array(built.column("extreme", name)) for name in ("estimate", "std_error", "conf_low", "conf_high")
    )
    assert (estimates - 1.96 * errors).min() < 0
    assert ((low > 0) & (low < estimates) & (estimates < high) & (high < 1)).all()


def test_draws_have_the_spread_that_dummies_give(built):
    assert built.column("drawn_counts", "std_error") == pytest.approx(
        R["marginal"]["absorbed_counts"]["std_error"], rel=0.05
    )


def test_each_group_of_a_split_has_its_own_range(built):
    rows = [
        row
        for row in csv.DictReader((built.folder / "panel.csv").read_text().splitlines())
        if row["y"] not in ("", "NA")
    ]
    z_by_kind = [[float(row["z"]) for row in rows if row["kind"] == kind] for kind in ("high", "low", "mid")]
    assert built.column("ranges", "z") == pytest.approx([end for z in z_by_kind for end in (min(z), max(z))])


@pytest.mark.parametrize("family", ["ordered_logit", "multinomial"])
def test_an_outcome_with_levels_has_a_row_for_each(project, agrees, family):
    project.build(
        f"""
        data:
          d:
            file: panel.csv
            steps: [mutate: {{grade: 'cut(z + q + x, c(-Inf, -1, 1, Inf), labels = c("a", "b", "c"))'}}]
        models:
          m: {{formula: grade ~ x + z, family: {family}}}
        analyses:
          predictions: {{kind: predictions, model: m, at: {{x: [0, 1]}}, average: true}}
          slopes: {{kind: slopes, model: m, of: z}}
        """
    )
    assert project.column("predictions", "outcome") == ["a", "b", "c"] * 2
    for name, expected in R[family].items():
        agrees(name, expected, rel=1e-4, project=project)


@pytest.mark.parametrize(
    ("formula", "analysis", "message"),
    [
        ("y ~ I(z >= 1)", "kind: slopes, of: z", "write `of: I(z >= 1)`"),
        ("'y ~ floor(z) + ifelse(z > 0, 1, 2)'", "kind: slopes, of: z", "only in steps"),
        ("y ~ x * region | firm", "kind: slopes, of: region", "cannot tell from its fixed effects"),
        ("y ~ x * region | firm", "kind: predictions, over: region", "cannot tell from its fixed effects"),
        ("'y ~ x + I(year^2) | firm[year]'", "kind: slopes, of: year", "absorbed as a fixed effect"),
        ("y ~ sqrt(treated * w)", "kind: slopes, of: w, at: {w: 0, treated: 1}", "no value or slope"),
        ("y ~ estimate", "kind: predictions, over: estimate", "rename it"),
        ("y ~ kind, where: kind != 'mid'", "kind: predictions, at: {kind: mid}", "never saw kind at 'mid'"),
        ("y ~ x", "kind: predictions, intervals: prediction", "not an average"),
        ("y ~ x, weights: w", "kind: predictions, over: x, intervals: prediction", "has weights"),
        ("event ~ x, family: logit", "kind: predictions, over: x, intervals: prediction", "needs least squares"),
        ("y ~ x | firm, where: firm > 1", "kind: predictions, new_data: d", "row 1 of d is in a group of firm"),
    ],
)
def test_what_is_undefined_is_refused(project, formula, analysis, message):
    said = project.refuse(
        "data:\n  d: {file: panel.csv, steps: [mutate: {estimate: z}]}",
        f"models:\n  m: {{formula: {formula}}}",
        f"analyses:\n  a: {{model: m, {analysis}}}",
    )
    assert message in said


def test_only_the_slopes_and_cells_without_an_estimate_are_left_out(project):
    project.build(
        DATA,
        """
        models:
          m: {formula: y ~ x + region | firm}
          cells: {formula: y ~ kind * treated, where: 'kind != "high" | treated == 0'}
        analyses:
          a: {kind: slopes, model: m}
          b: {kind: predictions, model: cells, over: [kind, treated]}
        """,
    )
    assert project.column("a", "term") == ["x"]
    assert "left out a slope" in project.warnings
    assert [value is None for value in project.column("b", "estimate")] == [False, True, False, False, False, False]


def test_simulated_intervals_approach_the_delta_method(project):
    at = "kind: slopes, model: m, of: [x, kind]"
    project.build(
        DATA,
        "models:\n  m: {formula: count ~ x + kind, family: poisson}",
        f"analyses:\n  a: {{{at}}}\n  b: {{{at}, intervals: simulation, draws: 10000}}",
    )
    assert project.column("b", "std_error") == pytest.approx(project.column("a", "std_error"), rel=0.03)


def test_interpolated_draws_equal_those_computed_everywhere(project, monkeypatch):
    project.build(
        DATA,
        """
        models:
          m: {formula: event ~ x * z + I(x > 1) + kind, family: logit}
        analyses:
          a: {kind: predictions, model: m, over: x, points: 60, average: true, intervals: simulation, draws: 300}
        """,
    )
    exact = {name: np.array(project.column("a", name)) for name in ("std_error", "conf_low", "conf_high")}
    found = []
    spanning = simulation._spanning_columns
    monkeypatch.setattr(simulation, "_MIN_PREDICTIONS_TO_INTERPOLATE", 0)
    monkeypatch.setattr(simulation, "_spanning_columns", lambda matrix: found.append(spanning(matrix)) or found[0])
    project.out = project.folder / "interpolated"
    project.build()
    assert len(found[0]) < 25
    for name, values in exact.items():
        assert (np.abs(project.column("a", name) - values) < 1e-3 * exact["std_error"]).all()


def test_contrasts_of_many_levels_take_no_more_memory_than_the_fit(project):
    spec = """
    data:
      d: {seed: 1, simulate: {g: 'factor(rep(1:50, 200))', y: 'rbinom(10000, 1, 0.4)'}}
    models:
      m: {formula: y ~ g, family: logit}
    """
    project.build(spec, "analyses:\n  warm: {kind: slopes, model: m, at: {g: 1}}")
    peaks = []
    for name, analyses in (("fit", ""), ("slopes", "analyses:\n  a: {kind: slopes, model: m}")):
        project.out = project.folder / name
        tracemalloc.start()
        project.build(spec, analyses)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert len(project.column("a", "estimate")) == 49
    assert peaks[1] < 2 * peaks[0]


def test_average_slopes_of_a_linear_model_share_its_rows_and_numbers(project):
    project.build(
        DATA,
        """
        models:
          m: {formula: y ~ x + kind + factor(event) + treated}
        analyses:
          a: {kind: slopes, model: m}
        tables:
          t: {models: [m, a], omit: (Intercept), statistics: [nobs], formats: txt}
        """,
    )
    lines = [line.replace("*", "").split() for line in project.lines()]
    rows = {line[0]: line[-2:] for line in lines if line and line[0] in ("x", "kindmid", "factor(event)1", "treated")}
    assert len(rows) == 4
    assert all(ours == slope for ours, slope in rows.values())
    assert f"{project.model()['fit']['nobs']} " * 2 in " ".join(project.lines())


@pytest.mark.parametrize(
    ("model", "scale", "words"),
    [
        ("formula: event ~ x, family: logit", "link", "on the linear predictor"),
        ("formula: event ~ x | firm, family: conditional_logit", "response", "on the relative odds"),
        ('formula: "Surv(count + 1, event) ~ x", family: cox', "response", "on the relative hazard"),
    ],
)
def test_a_table_says_when_slopes_are_not_of_the_outcome(project, model, scale, words):
    project.build(
        "data: {d: {file: panel.csv}}",
        f"models: {{m: {{{model}}}}}",
        f"analyses: {{s: {{kind: slopes, model: m, scale: {scale}}}}}",
        "tables: {t: {models: [s]}}",
    )
    assert f"Average marginal effects {words}" in " ".join(project.lines())


def test_the_slopes_of_several_quantiles_keep_their_headings(project):
    project.build(
        "data: {d: {file: panel.csv}}",
        "models: {m: {formula: y ~ x, kind: quantile, tau: [0.25, 0.75]}}",
        "analyses: {s: {kind: slopes, model: m}}",
        "tables: {t: {models: [s]}}",
    )
    assert "τ = 0.25 τ = 0.75" in project.lines()


def test_a_term_with_a_column_for_each_row_is_refused_where_it_is_computed_again(project):
    said = project.refuse(
        "data: {d: {file: panel.csv}}",
        "models: {m: {formula: y ~ (x %o% z)}}",
        "analyses: {a: {kind: slopes, model: m, of: x}}",
    )
    assert "has fewer columns for these rows than it had in the fit" in said
