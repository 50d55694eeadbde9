"""Logit, probit and Poisson by iteratively reweighted least squares."""

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.estimators.estimate import Estimate, absorbed_floors, scaled, weighted_mean
from regpress.models.estimators.families import FAMILIES, Family
from regpress.models.estimators.linear import information_criteria, residual_df
from regpress.models.formula.design import INTERCEPT
from regpress.models.numerics.absorption import Absorber
from regpress.models.numerics.least_squares import combination, solve
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed

_MOST_STEPS = 100


def _working(family: Family, y: Floats, eta: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """The working weights and residuals."""
    bound = 25 if family is FAMILIES["probit"] else 300
    eta = np.clip(eta, -bound, bound)
    slope = family.slope(eta)
    return prior * slope * (slope / family.variance(eta)), family.residual(y, eta) / slope


def _separation(data: ModelData, names: list[str], x: list[Floats], step: Floats) -> Fault:
    """The terms still moving when the likelihood has stopped rising are those that separate."""
    movement = np.abs(step) * [np.ptp(column) for column in x]
    culprits = [name for name, size in zip(names, movement) if size > max(0.01 * movement.max(), 1e-4)]
    return Fault(
        "separation",
        "separation: {culprits} predicts {outcome} perfectly in some rows, so an estimate is infinite; "
        "drop that term, merge its levels or leave those rows out",
        culprits=listed(culprits) or "a combination of the fixed effects",
        outcome=data.outcome,
    )


def generalized(data: ModelData) -> Estimate:
    family, y = FAMILIES[data.model.family], data.y
    prior = np.ones(len(y)) if data.weights is None else data.weights / data.weights.mean()
    eta = family.link((y + 0.5) / 2 if family.is_binary else (y + y.mean()) / 2)
    raw, kept = data.columns(data.terms), np.arange(len(data.terms))
    coefficients, saturated = np.zeros(len(kept)), float(prior @ family.saturated(y))
    deviance, stalls, moved = np.inf, 0, np.inf
    for iteration in range(_MOST_STEPS):
        weights, errors = _working(family, y, eta, prior)
        target = eta - data.offset + errors
        absorber = Absorber(list(data.effects.values()), weights) if data.effects else None
        *x, z = absorber.demean([*raw, target]) if absorber else [*raw, target]
        *weighted_x, weighted_z = scaled([*x, z], weights)
        floors = np.zeros(len(x)) if iteration else absorbed_floors(raw, weights) if absorber else None
        solution = solve(weighted_x, weighted_z, floors)
        raw, x, weighted_x = ([columns[index] for index in solution.kept] for columns in (raw, x, weighted_x))
        kept, step = kept[solution.kept], solution.coefficients - coefficients[solution.kept]
        coefficients = np.asarray(solution.coefficients)
        df = residual_df(data, len(kept))
        if moved < 1e-8 or (stalls >= 3 and moved < 1e-4):
            break
        if stalls >= 3 and moved > 0.02:
            raise _separation(data, [data.terms[index].name for index in kept], raw, step)
        change = errors - (z - combination(x, coefficients))
        for _ in range(30):
            with np.errstate(all="ignore"):
                proposed = 2 * (saturated - float(prior @ family.log_likelihood(y, eta + change)))
            if proposed <= deviance + 1e-7 * (abs(deviance) + 1):
                break
            change = change / 2
        stalls = stalls + 1 if abs(deviance - proposed) < 1e-10 * (abs(proposed) + 0.1) else 0
        eta, deviance, moved = eta + change, proposed, float(np.abs(change).max())
    else:
        raise Fault(
            "no_convergence",
            "the fit did not converge in {most_steps} steps; look for separation, or rescale extreme values",
            most_steps=_MOST_STEPS,
        )
    likelihood = saturated - deviance / 2
    statistics = information_criteria(likelihood, len(y) - df, len(y)) | {"deviance": deviance}
    if not data.offsets and (data.effects or data.terms[0].name == INTERCEPT):
        null = prior @ family.log_likelihood(y, family.link(np.full(len(y), weighted_mean(y, prior))))
        statistics["pseudo_r_squared"] = 1 - likelihood / float(null)
    residuals, scores = family.residual(y, eta), errors * np.sqrt(weights)
    return Estimate(
        kept, coefficients, solution.root, weighted_x, scores, residuals, 1.0, statistics, weights, absorber
    )
