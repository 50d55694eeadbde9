"""Ordinary, weighted and two-stage least squares."""

import math
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.estimators.estimate import Estimate, absorbed_floors, parameter_count, scaled, sum_of_squares
from regpress.models.formula.design import INTERCEPT
from regpress.models.numerics.absorption import Absorber
from regpress.models.numerics.least_squares import COLLINEAR, Solution, combination, solve
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.phrases import counted, listed


def residual_df(data: ModelData, slopes: int) -> int:
    rows, parameters = len(data.y), parameter_count(data, slopes)
    if rows <= parameters:
        wanted = max(parameters, parameter_count(data, len(data.terms)))
        lost = f" ({data.sample.report()})" if data.sample.report() else ""
        raise Fault(
            "too_few_rows",
            "{rows} cannot give standard errors for {parameters}{lost}; use more rows or fewer terms",
            rows=counted(rows, "row"),
            parameters=counted(wanted, "parameter"),
            lost=lost,
        )
    return rows - parameters


def _transformed(data: ModelData) -> tuple[list[Floats], Floats, Floats | None, Absorber | None]:
    """The columns and the outcome, absorbed and weighted, with the floors below which a column counts as collinear."""
    x, y = data.columns(data.terms), data.y - data.offset if data.offsets else data.y
    absorber, floors = None, None
    if data.effects:
        effects = list(data.effects.values())
        key = (tuple(data.effects), data.rows_key)
        absorber = data.workspace.shared("absorber", key, lambda: Absorber(effects, data.weights))
        named: dict[Hashable, Floats] = {term: column for term, column in zip(data.terms, x)}  # noqa: C416
        floors = absorbed_floors(x, data.weights)
        *x, y = absorber.demean_named(named | {(data.outcome, data.offsets, None, None): y})
    *x, y = scaled([*x, y], data.weights)
    return x, y, floors, absorber


def _finished(
    data: ModelData, solution: Solution, x: list[Floats], actual: list[Floats], y: Floats, absorber: Absorber | None
) -> Estimate:
    """`x` is what the scores use and `actual` what the residuals use; they differ under instruments."""
    kept, rows = solution.kept, len(y)
    errors = y - combination([actual[index] for index in kept.tolist()], solution.coefficients)
    has_constant = bool(data.effects) or data.terms[0].name == INTERCEPT
    total = sum_of_squares(data.y - data.offset, data.weights, has_constant)
    df, residual, length = residual_df(data, len(kept)), float(errors @ errors), float(y @ y)
    if residual <= max(1e-29 * length, 1e-22 * total * bool(absorber)):
        errors, residual = np.zeros(rows), 0.0
    slopes = len(kept) - (data.terms[0].name == INTERCEPT)
    unexplained = (residual / total if slopes else 1.0) if total > 1e-28 * length else math.nan
    statistics: dict[str, float | None] = {
        "r_squared": 1 - unexplained,
        "adj_r_squared": 1 - unexplained * (rows - has_constant) / df,
        "sigma": math.sqrt(residual / df),
    }
    if data.effects:
        statistics["within_r_squared"] = 1 - residual / length if length else None
    classical_f = None
    if residual and not data.endogenous:
        log_weights = 0.0 if data.weights is None else float(np.log(data.weights).sum())
        likelihood = (log_weights - rows * (math.log(2 * math.pi * residual / rows) + 1)) / 2
        statistics |= information_criteria(likelihood, rows - df + 1, rows)
        classical_f = ((length if data.effects else total) - residual) / slopes / (residual / df) if slopes else None
    residuals = errors if data.weights is None else errors / np.sqrt(data.weights)
    used = [x[index] for index in kept.tolist()]
    return Estimate(
        *solution, used, errors, residuals, residual / df, statistics, data.weights, absorber, classical_f=classical_f
    )


def information_criteria(log_likelihood: float, parameters: int, rows: int) -> dict[str, float | None]:
    aic, bic = (penalty * parameters - 2 * log_likelihood for penalty in (2, math.log(rows)))
    return {"log_likelihood": log_likelihood, "aic": aic, "bic": bic}


def ordinary(data: ModelData) -> Estimate:
    x, y, floors, absorber = _transformed(data)
    return _finished(data, solve(x, y, floors), x, x, y, absorber)


def two_stage(data: ModelData) -> Estimate:
    actual, y, floors, absorber = _transformed(data)
    exogenous = [term for term in data.terms if term not in data.endogenous]
    # Instruments come last, so that one which repeats a control is the one found collinear.
    first_terms = exogenous + [term for term in data.instruments if term not in exogenous]
    projected, first_stages = list(actual), []
    for term, column in zip(data.endogenous, data.columns(data.endogenous)):
        stage = replace(data, outcome=term.name, y=column, terms=first_terms, offsets=(), endogenous=[])
        first_stages.append((stage, ordinary(stage)))
        projected[data.terms.index(term)] = actual[data.terms.index(term)] - first_stages[-1][1].errors
    usable = int((first_stages[0][1].kept >= len(exogenous)).sum())
    if floors is None:
        floors = COLLINEAR * np.array([np.linalg.norm(column) for column in actual])
    solution = solve(projected, y, floors)
    if len(solution.kept) < len(first_stages[0][1].kept) - usable + len(data.endogenous):
        raise Fault(
            "not_identified",
            "the model is not identified: {endogenous} must have at least {instruments} that the controls do not "
            "already explain; add one",
            endogenous=listed(term.name for term in data.endogenous),
            instruments=counted(len(data.endogenous), "instrument"),
        )
    return replace(_finished(data, solution, projected, actual, y, absorber), first_stages=first_stages)
