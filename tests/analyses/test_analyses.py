import pytest

from support import PANEL, R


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


def test_compute_refuses_a_value_that_nothing_reads(project):
    spec = "analyses: {a: {kind: compute, let: {Rate: 2, spare: 3, other: 4}, columns: {total: %s}}}"
    assert "no expression reads spare and other;" in project.refuse(spec % "rate")
    assert project.build(spec % "rate + spare + other").column("a", "total") == [9]
