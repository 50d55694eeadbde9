"""Analyses that would give a number without meaning."""

import pytest

from support import PANEL


def test_the_bias_formula_refuses_models_that_lost_different_rows(project):
    spec = """
    data: {d: {file: panel.csv, steps: [%s]}}
    models: {long: {formula: y ~ z + x}, short: {formula: y ~ z}}
    analyses: {bias: {kind: omitted_variable_bias, long: long, short: short, of: z}}
    """
    message = project.refuse(spec % "")
    assert "212 and 219 rows" in message and "drop_na" in message
    project.build(spec % "drop_na")
    long, short = (project.model(name)["terms"]["z"]["estimate"] for name in ("long", "short"))
    assert project.column("bias", "bias") == pytest.approx([short - long])


def test_driscoll_kraay_errors_over_three_periods_test_at_most_two_hypotheses(project):
    """The periods' scores sum to zero, so the covariance has rank two."""
    spec = """
    models: {m: {formula: y ~ x + z + q, where: year <= 2003, se: {driscoll_kraay: 1}}}
    tables: {t: {models: m, tests: {Joint: [%s]}, formats: txt}}
    """
    assert "at most 2 hypotheses" in project.refuse(PANEL, spec % "x, z, q")
    assert any(line.startswith("Joint") for line in project.build(PANEL, spec % "x, z").lines())
