"""Randomization inference against R's refits under every assignment."""

import math
from collections import Counter

import numpy as np
import pytest

from model_support import dataset, fitted, refusal
from regpress.expressions.groups import Groups
from regpress.models.covariances import permutation
from regpress.models.numerics.assignments import all_assignments, assignment_count, random_assignments
from regpress.models.results.summary import describe_errors
from support import answers

R = answers("designs")["randomization"]
TRIAL = dataset("trial.csv")
DESIGN = "permute: treated, blocks: district, cluster: village"
ARMS = Groups(np.array([0, 1, 2, 0, 0, 1, 1, 1]), 3)
BLOCKS = Groups(np.array([0, 0, 0, 1, 0, 1, 2, 2]), 3)


@pytest.mark.parametrize("controls", ["+ factor(district) + factor(wave)", "| district + wave"])
def test_few_assignments_give_the_exact_test_and_its_interval(controls):
    fit = fitted(f"formula: y ~ treated + x {controls}, weights: w, se: {{{DESIGN}}}", TRIAL)
    row = fit.coefficients[fit.position("treated")]
    assert row.p_value == pytest.approx(R["p_value"])
    assert [row.conf_low, row.conf_high] == pytest.approx(R["interval"], abs=1e-6)
    assert "(all 216 assignments of the clusters within district)" in describe_errors(fit.errors)

    clustered = fitted(f"formula: y ~ treated + x {controls}, weights: w, se: {{cluster: village}}", TRIAL)
    assert row.std_error == clustered.coefficients[fit.position("treated")].std_error
    assert fit.coefficients[fit.position("x")] == clustered.coefficients[fit.position("x")]


@pytest.mark.parametrize("treatment", ["treated", "factor(treated)"])
def test_every_term_of_the_treatment_is_reassigned(treatment):
    fit = fitted(f"formula: y ~ {treatment} * x, weights: w, se: {{{DESIGN}}}", TRIAL)
    rows = [row for row in fit.coefficients if "treated" in row.term]
    assert [row.p_value for row in rows] == pytest.approx(R["interaction"])
    assert {row.conf_low for row in rows} == {None}


def test_draws_depend_on_the_seed_alone(monkeypatch):
    keys = f"formula: y ~ treated + x | district + wave, weights: w, se: {{{DESIGN}, draws: 199, seed: SEED}}"
    first, second = (fitted(keys.replace("SEED", seed), TRIAL).coefficients[0] for seed in "12")
    assert first != second
    assert first.p_value == pytest.approx(R["p_value"], abs=4 * math.sqrt(R["p_value"] / 199))
    assert first.p_value * 200 == pytest.approx(round(first.p_value * 200))
    monkeypatch.setattr(permutation, "_NUMBERS_AT_ONCE", 100)
    again = fitted(keys.replace("SEED", "1"), TRIAL).coefficients[0]
    assert (again.p_value, again.conf_low) == (first.p_value, pytest.approx(first.conf_low))


def test_assignments_keep_each_blocks_arms_and_are_equally_likely():
    every = Counter(map(tuple, np.concatenate(list(all_assignments(ARMS, BLOCKS, 7)))))
    assert len(every) == every.total() == assignment_count(ARMS, BLOCKS, most=24) == 12 * 2
    assert assignment_count(ARMS, BLOCKS, most=23) is None
    drawn = Counter(map(tuple, np.concatenate(list(random_assignments(ARMS, BLOCKS, 999, draws=9600, seed=1)))))
    assert drawn.keys() == every.keys()
    assert all(abs(count - 400) < 80 for count in drawn.values())


@pytest.mark.parametrize(
    "keys, code",
    [
        ("formula: y ~ x, se: {permute: treated}", "permuted_not_a_term"),
        ("formula: y ~ treated + I(treated * x), se: {permute: treated}", "cannot_reassign"),
        ("formula: y ~ treated, se: {permute: treated, cluster: district}", "varies_in_cluster"),
        ("formula: y ~ treated, se: {permute: treated, blocks: village}", "one_assignment"),
        ("formula: treated ~ x, family: logit, se: {permute: x}", "covariance_unsupported"),
    ],
)
def test_refusals(keys, code):
    assert refusal(keys, TRIAL).code == code


def test_the_work_has_a_limit(monkeypatch):
    monkeypatch.setattr(permutation, "MAX_WORK", 36_000)
    assert "`draws` to at most 1,000" in refusal("formula: y ~ treated, se: {permute: treated}", TRIAL).message
