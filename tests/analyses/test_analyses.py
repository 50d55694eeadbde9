import numpy as np
import pytest

from regpress.analyses import monte_carlo
from support import PANEL, R

STUDY = """
data:
  d:
    seed: 5
    let: {n: 10}
    simulate:
      g: rep(1:5, each = n / 5)
      x: 1:n
      y: 1 + 2 * x + rnorm(n)
      sometimes: ifelse(runif(n) < 0.05, NA, y)
models:
  m: {formula: y ~ x}
  clustered: {formula: y ~ x, se: {cluster: g}}
  holes: {formula: sometimes ~ x}
analyses:
  a: {kind: monte_carlo, models: [m, clustered, holes], term: x, truth: 2, replications: %d, vary: {n: [10, 40]}}
"""


@pytest.mark.parametrize("name", R["analyses"])
def test_an_analysis_has_rs_numbers(reference, name):
    for column, values in R["analyses"][name].items():
        # marginaleffects takes its standard errors by forward differences.
        assert list(reference.data[name][column]) == pytest.approx(values, rel=1e-5 if column == "std_error" else 1e-6)


def test_the_bias_formula_is_an_identity(project):
    project.build(
        PANEL,
        """
        models:
          long: {formula: y ~ x + z + kind, weights: w}
          short: {formula: y ~ x, weights: w}
        analyses:
          bias: {kind: omitted_variable_bias, long: long, short: short, of: x}
          rows: {kind: estimates, model: long, truth: {x: 0.5}}
        """,
    )
    long, short = R["models"]["wls"]["estimate"][1], project.model("short")["terms"]["x"]["estimate"]
    assert sum(project.column("bias", "bias")) == pytest.approx(short - long)
    assert project.column("rows", "bias")[:2] == pytest.approx([None, long - 0.5])


def test_the_sandwich_by_hand(project):
    project.build(
        """
        data:
          d: {file: panel.csv, steps: [drop_na]}
        models:
          m: {formula: y ~ x + z + kind}
        analyses:
          a:
            kind: compute
            data: d
            let: {X: model.matrix(m), bread: solve(t(X) %*% X), scores: X * residuals(m)}
            columns: {b: bread %*% t(X) %*% y, se: sqrt(diag(bread %*% t(scores) %*% scores %*% bread))}
        """
    )
    assert project.column("a", "b") == pytest.approx(R["models"]["hc0"]["estimate"])
    assert project.column("a", "se") == pytest.approx(R["models"]["hc0"]["std_error"])


def test_simulated_intervals_approach_the_delta_method_for_a_linear_model(project):
    at = "kind: predictions, model: m, at: {x: 1}"
    project.build(
        PANEL,
        f"models:\n  m: {{formula: y ~ x}}\nanalyses:\n  a: {{{at}}}\n"
        f"  b: {{{at}, intervals: simulation, draws: 20000}}",
    )
    assert project.column("b", "std_error") == pytest.approx(project.column("a", "std_error"), rel=0.02)


def test_a_level_that_the_model_never_saw_is_refused(project):
    said = project.refuse(
        PANEL,
        "models:\n  m: {formula: y ~ kind, where: kind != 'mid'}\nanalyses:\n"
        "  a: {kind: predictions, model: m, at: {kind: mid}}",
    )
    assert "never saw kind at 'mid'" in said


def test_a_study_finds_the_exact_sampling_distribution(project):
    project.build(STUDY % 1500)
    for row, n in ((0, 10), (3, 40)):
        spread = (np.arange(n).var() * n) ** -0.5
        assert project.column("a", "sd")[row] == pytest.approx(spread, rel=0.06)
        assert project.column("a", "bias")[row] == pytest.approx(0, abs=0.09 * spread)
        assert project.column("a", "coverage")[row] == pytest.approx(0.95, abs=0.02)


def test_a_study_is_the_same_with_any_workers_and_without_reusing_the_design(project, monkeypatch):
    alone = project.build(STUDY % 160).text("data/a.csv")
    project.out = project.folder / "parallel"
    assert project.build(jobs=2).text("data/a.csv") == alone
    monkeypatch.setattr(monte_carlo, "refreshed", lambda *_: None)
    project.out = project.folder / "afresh"
    assert project.build().text("data/a.csv") == alone


def test_a_study_needs_simulated_data(project):
    assert "no `seed`" in project.refuse(
        PANEL, "models: {m: {formula: y ~ x}}\nanalyses: {a: {kind: monte_carlo, models: m, term: x, truth: 1}}"
    )
