"""Every estimator with every covariance: one consistent set of numbers, or a refusal by name."""

import itertools

import numpy as np
import pytest
from scipy import stats

from support import PANEL, REFERENCE, read

ESTIMATORS = {
    "ols": "formula: y ~ x + z",
    "weighted": "formula: y ~ x + z, weights: w",
    "within": "formula: y ~ x + z | firm + year",
    "iv": "formula: y ~ z | x ~ q",
    "iv within": "formula: y ~ z | firm | x ~ q",
    "logit": "formula: event ~ x + z, family: logit",
    "probit": "formula: event ~ x + z, family: probit",
    "poisson": "formula: count ~ x + z, family: poisson",
    "poisson within": "formula: count ~ x + z | firm, family: poisson",
}
COVARIANCES = {name: name for name in ("iid", "HC0", "HC1", "HC2", "HC3")} | {
    "cluster": "{cluster: firm}",
    "two-way": "{cluster: [firm, year]}",
    "CR2": "{cluster: firm, type: CR2}",
    "wild": "{cluster: firm, bootstrap: wild, draws: 199}",
    "newey_west": "{newey_west: 1}",
    "driscoll_kraay": "{driscoll_kraay: 1}",
}
UNSUPPORTED = {
    *itertools.product(("iv", "iv within"), ("HC2", "HC3", "CR2", "wild")),
    *itertools.product(("logit", "probit", "poisson", "poisson within"), ("CR2", "wild")),
}


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_one_covariance_feeds_every_number(project, estimator, covariance):
    spec = f"models:\n  base: {{{ESTIMATORS[estimator]}}}\n  m: {{extends: base, se: {COVARIANCES[covariance]}}}"
    if (estimator, covariance) in UNSUPPORTED:
        assert f"{covariance} errors are not supported" in project.refuse(PANEL, spec)
        return
    base, model = project.build(PANEL, spec).model("base"), project.model()
    assert model["se"]["kind"] == covariance.replace("two-way", "cluster")
    assert (model["vcov"] == base["vcov"]) == (covariance == "iid")
    for index, row in enumerate(model["coefficients"]):
        assert row["estimate"] == base["coefficients"][index]["estimate"]
        assert row["std_error"] ** 2 == pytest.approx(model["vcov"][index][index])
        assert row["conf_low"] < row["estimate"] < row["conf_high"]
        assert (row["p_value"] < 0.05) == (row["conf_low"] * row["conf_high"] > 0)
        if covariance != "wild":
            distribution = stats.t(row["df"]) if row["df"] else stats.norm
            assert row["p_value"] == pytest.approx(2 * distribution.sf(abs(row["estimate"] / row["std_error"])))
            assert row["conf_high"] == pytest.approx(row["estimate"] + distribution.ppf(0.975) * row["std_error"])
    sample = model["sample"]
    assert model["fit"]["nobs"] == sample["rows_used"] == sample["rows_read"] - sum(sample["dropped"].values())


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
