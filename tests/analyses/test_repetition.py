"""Monte Carlo studies against the mathematics, and the bootstrap against R's draws."""

import numpy as np
import pytest
from scipy import stats

from regpress.analyses.monte_carlo import replications, study
from support import answers, close_to

R = answers("analyses")["bootstraps"]
SPEC = """
data:
  d: {file: panel.csv, panel: {unit: firm, time: year}}
  line:
    seed: 5
    let: {n: 10, slope: 2}
    simulate: {x: '1:n', y: 1 + slope * x + rnorm(n)}
  own_slope:
    seed: 6
    let: {slope: 'runif(1, 0, 100)'}
    simulate: {x: '1:10', y: 1 + slope * x + rnorm(10)}
  schools: {seed: 1, simulate: {g: '1:20', u: rnorm(20), treat: 'rep(0:1, 10)'}}
  pupils:
    seed: 1
    simulate: {g: 'rep(1:20, each = 4)', e: rnorm(80)}
    steps:
      - join: {data: schools, on: g}
      - mutate: {y: treat + u + e}
models:
  weighted: {data: d, formula: y ~ x + kind, weights: w}
  within: {data: d, formula: y ~ x + z | firm, se: {cluster: firm}}
  line: {data: line, formula: y ~ x}
  own_slope: {data: own_slope, formula: y ~ x}
  pupils: {data: pupils, formula: y ~ treat}
analyses:
  pairs: {kind: bootstrap, model: weighted, replications: 60, seed: 7}
  clusters: {kind: bootstrap, model: within, replications: 60, seed: 7}
  resamples: {kind: bootstrap, model: within, replications: 60, seed: 7, cluster: firm, each_draw: true}
  power:
    {kind: monte_carlo, model: line, term: x, truth: slope, replications: 1500, vary: {n: [10, 40], slope: [0, 0.03]}}
  summary: {kind: monte_carlo, model: line, term: [(Intercept), x], truth: {x: slope}, replications: 60}
  draws: {kind: monte_carlo, model: line, term: [(Intercept), x], truth: [1, slope], replications: 60, each_draw: true}
  drawn_truth: {kind: monte_carlo, model: own_slope, term: x, truth: slope, replications: 400}
  both: {kind: monte_carlo, model: pupils, term: treat, replications: 400, redraw: [schools, pupils]}
  schools_only: {kind: monte_carlo, model: pupils, term: treat, replications: 400, redraw: schools}
  pupils_only: {kind: monte_carlo, model: pupils, term: treat, replications: 400, redraw: pupils}
"""
STUDY = """
data:
  d:
    seed: 5
    simulate:
      g: rep(1:5, 4)
      x: rnorm(20)
      rare: rbinom(20, 1, 0.1)
      y: 1 + 2 * x + rnorm(20)
      sometimes: ifelse(runif(20) < 0.02, NA, y)
models:
  iid: {formula: y ~ x + rare}
  hc0: {extends: iid, se: HC0}
  hc1: {extends: iid, se: HC1}
  hc2: {extends: iid, se: HC2}
  hc3: {extends: iid, se: HC3}
  clustered: {extends: iid, se: {cluster: g}}
  residual_df: {extends: iid, se: {cluster: g, df: residual}}
  holes: {formula: sometimes ~ x + I(x > 0) + scale(x^2) + factor(g)}
analyses:
  a:
    kind: monte_carlo
    models: [iid, hc0, hc1, hc2, hc3, clustered, residual_df, holes]
    term: [x, rare]
    replications: 60
    each_draw: true
"""


@pytest.mark.parametrize("name", R)
def test_the_bootstrap_repeats_rs_draws(agrees, name):
    agrees(name, R[name])


def test_each_resample_has_a_row_for_each_term(built):
    drawn = np.reshape(built.column("resamples", "estimate"), (60, 2))
    assert drawn.std(axis=0, ddof=1) == pytest.approx(R["clusters"]["std_error"])


def test_a_resample_without_the_reference_level_does_not_count(project):
    project.build(
        """
        data:
          d: {seed: 1, simulate: {g: 'c("a", rep(c("b", "c"), 10))', x: rnorm(21), y: 100 * (g == "a") + rnorm(21)}}
        models:
          m: {formula: y ~ x + g}
        analyses:
          a: {kind: bootstrap, model: m, replications: 50}
        """
    )
    intercept, x, b, c = project.column("a", "failed")
    assert intercept == b == c > x == 0
    assert max(project.column("a", "std_error")) < 2
    assert "had no estimate in some of the 50 resamples" in project.warnings


def test_a_study_finds_the_exact_sampling_distribution_and_power(built):
    for row, (n, slope) in enumerate([(10, 0), (10, 0.03), (40, 0), (40, 0.03)]):
        spread = (np.arange(n).var() * n) ** -0.5
        power = stats.ncf.sf(stats.f.ppf(0.95, 1, n - 2), 1, n - 2, (slope / spread) ** 2 + 1e-12)
        assert built.column("power", "sd")[row] == pytest.approx(spread, rel=0.06)
        assert built.column("power", "bias")[row] == pytest.approx(0, abs=0.09 * spread)
        assert built.column("power", "coverage")[row] == pytest.approx(0.95, abs=0.02)
        assert built.column("power", "rejection")[row] == pytest.approx(
            power, abs=3.5 * (power * (1 - power) / 1500) ** 0.5
        )


def test_the_summary_is_that_of_the_draws(built):
    estimates = np.reshape(built.column("draws", "estimate"), (60, 2))
    assert built.column("draws", "replication")[:4] == [1, 1, 2, 2]
    assert built.column("summary", "mean_estimate") == pytest.approx(estimates.mean(axis=0))
    assert built.column("summary", "bias") == [None, pytest.approx(estimates[:, 1].mean() - 2)]


def test_a_truth_that_is_drawn_follows_each_replication(built):
    assert built.column("drawn_truth", "sd") == pytest.approx([82.5**-0.5], rel=0.12)
    assert built.column("drawn_truth", "coverage") == pytest.approx([0.95], abs=0.04)


@pytest.mark.parametrize(("name", "variance"), [("both", 0.25), ("schools_only", 0.2), ("pupils_only", 0.05)])
def test_redraw_chooses_the_sources_of_variation(built, name, variance):
    assert built.column(name, "sd") == pytest.approx([variance**0.5], rel=0.12)


def test_a_study_is_the_same_with_any_workers_and_fitted_one_by_one(project, monkeypatch):
    monkeypatch.setattr(study, "_BATCH", 20)
    alone = project.build(STUDY).text("data/a.csv")
    together = {name: project.column("a", name) for name in ("estimate", "std_error", "p_value")}
    assert None in together["estimate"]
    project.out = project.folder / "parallel"
    assert project.build(jobs=2).text("data/a.csv") == alone
    monkeypatch.setattr(replications, "reuse_model_data", lambda *_: None)
    monkeypatch.setattr(replications, "can_stack", lambda _: False)
    project.out = project.folder / "afresh"
    project.build()
    for name, values in together.items():
        assert project.column("a", name) == close_to(values, rel=1e-9)


def test_a_study_takes_any_estimator(project):
    project.build(
        """
        data:
          d: {seed: 2, simulate: {x: 'rep(0:1, 100)', y: 'rpois(200, exp(1 + x))'}}
        models:
          m: {formula: y ~ x, family: poisson}
        analyses:
          a: {kind: monte_carlo, model: m, term: x, truth: 1, replications: 100}
        """
    )
    assert project.column("a", "mean_se") == pytest.approx([(np.exp([-1, -2]).sum() / 100) ** 0.5], rel=0.01)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("model: pupils, term: treat", "`redraw: [schools, pupils]`"),
        ("model: pupils, term: treat, redraw: line", "line is not a seeded dataset that these models depend on"),
        ("model: weighted, term: x", "no `seed`"),
        ("model: line, term: z", "no estimated term 'z'"),
        ("model: line, term: [x, (Intercept)], truth: 1", "gives 1 value for 2 terms"),
        ("model: line, term: x, vary: {sd: 1}", "sd is also the name of a column of the results"),
    ],
)
def test_an_unclear_study_is_refused(project, keys, message):
    said = project.refuse(
        SPEC.partition("analyses:")[0], f"analyses:\n  a: {{kind: monte_carlo, replications: 3, {keys}}}"
    )
    assert message in said


def test_a_panel_estimator_is_resampled_by_unit(project):
    project.build(
        """
        data:
          d: {file: panel.csv, panel: {unit: firm, time: year}}
        models:
          m: {formula: y ~ x, kind: random_effects}
        analyses:
          default: {kind: bootstrap, model: m, replications: 5}
          named: {kind: bootstrap, model: m, replications: 5, cluster: firm}
        """
    )
    assert project.column("default", "failed") == [0] * len(project.column("default", "term"))
    assert project.column("default", "std_error") == project.column("named", "std_error")
