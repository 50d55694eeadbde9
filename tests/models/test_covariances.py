"""The covariances whose answers follow from refitting or from the mathematics."""

import itertools

import numpy as np
import pytest

from support import PANEL, REFERENCE, read


def test_the_wild_bootstrap_equals_refitting_every_sign_pattern(project):
    project.build(PANEL, "models:\n  m: {formula: y ~ z + q, where: firm <= 7, se: {cluster: firm, bootstrap: wild}}")
    frame = read((REFERENCE / "panel.csv").read_bytes())
    frame = frame.take((frame["firm"].values <= 7) & ~frame["y"].missing)
    y, group = frame["y"].values, frame["firm"].values.astype(int) - 1
    x = np.column_stack([np.ones(len(y)), frame["q"].values, frame["z"].values])

    def t_of(outcome, null):
        weights = np.linalg.pinv(x)
        scores = np.bincount(group, weights[2] * (outcome - x @ weights @ outcome))
        return (weights[2] @ outcome - null) / np.linalg.norm(scores)

    def p_of(null):
        fitted = x[:, :2] @ np.linalg.pinv(x[:, :2]) @ (y - null * x[:, 2]) + null * x[:, 2]
        drawn = [
            t_of(fitted + np.array(signs)[group] * (y - fitted), null) for signs in itertools.product((-1, 1), repeat=7)
        ]
        return np.mean(np.abs(drawn) >= abs(t_of(y, null)) - 1e-9)

    row = project.model()["terms"]["z"]
    assert row["p_value"] == p_of(0)
    assert p_of(row["conf_low"] - 1e-4) <= 0.05 < p_of(row["conf_low"] + 1e-4)
    assert p_of(row["conf_high"] + 1e-4) <= 0.05 < p_of(row["conf_high"] - 1e-4)


def test_iterated_absorption_equals_dummies(project, monkeypatch):
    from regpress.models.numerics.absorption import Absorber
    from support import R

    exact = Absorber.__init__

    def iterating(self, *arguments):
        exact(self, *arguments)
        self.is_direct = not self.others

    monkeypatch.setattr(Absorber, "__init__", iterating)
    project.build(PANEL, "models:\n  m: {formula: y ~ x + z + I(year + firm) | firm + year, weights: w}")
    assert [row["estimate"] for row in project.model()["coefficients"]] == pytest.approx(
        [*R["models"]["within_iid"]["estimate"], None]
    )


def test_cr2_with_clusters_of_100000_rows(project):
    project.build(
        'data:\n  d: {seed: 1, simulate: {g: "rep(1:4, each = 100000)", y: rnorm(400000) + g}}',
        "models:\n  cr2: {formula: y ~ 1, se: {cluster: g, type: CR2}}\n  cr1: {formula: y ~ 1, se: {cluster: g}}",
    )
    # For a mean over equal clusters, both are the t-test on the cluster means.
    assert project.model("cr2")["coefficients"][0] == pytest.approx(project.model("cr1")["coefficients"][0])
