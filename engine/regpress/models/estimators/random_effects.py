"""Random-effects panels by feasible generalised least squares."""

import math
from dataclasses import replace
from typing import ClassVar

import numpy as np

from regpress.data.panel import PanelIndex
from regpress.expressions.groups import Groups
from regpress.expressions.syntax import Tree
from regpress.expressions.vector import Floats
from regpress.models.estimate import LinearEstimate, residual_df, scaled
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.collinearity import absorbed_floors, tolerances
from regpress.models.formula.design import INTERCEPT
from regpress.models.links import IDENTITY
from regpress.models.numerics.least_squares import LeastSquaresSolution, combination, solve
from regpress.models.results.equations import EquationNotation, ModelEquation, linear_equation
from regpress.models.results.fit import Fit
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.statistics import Statistic
from regpress.models.rows.selection import Candidates, Selection
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted


def _panel(workspace: Workspace) -> PanelIndex:
    index = workspace.frame.panel_index
    if index is None or not index.panel.unit:
        raise Fault(
            "random_effects_need_panel",
            "`kind: random_effects` needs units; give the dataset `panel: {{unit: ..., time: ...}}`, or write "
            "(1 | unit) in the formula",
        )
    return index


def _regression(data: ModelData, columns: list[Floats], weights: Floats | None, floors: Floats) -> LeastSquaresSolution:
    """Regress the last column on the others. `floors` are lengths without the weights."""
    *x, y = scaled(columns, None if weights is None else weights / weights.mean())
    return solve(x, y, tolerances(data.terms), floors)


def _residuals(x: list[Floats], y: Floats, solution: LeastSquaresSolution) -> Floats:
    return y - combination([x[index] for index in solution.kept], solution.coefficients)


def _within_variance(data: ModelData, units: Groups, columns: list[Floats], means: list[Floats]) -> float:
    """Return the idiosyncratic variance, from the regression within units. The last column is the outcome."""
    within: list[Floats] = [column - mean[units.codes] for column, mean in zip(columns, means)]
    *x, residuals = within
    df = len(residuals) - units.count
    floors = absorbed_floors(columns[:-1], None)
    if (np.array([np.linalg.norm(column) for column in x]) > floors).any():
        solution = _regression(data, within, data.weights, floors)
        residuals = _residuals(x, residuals, solution)
        df -= len(solution.kept)
    if df < 1 or np.linalg.norm(residuals) <= 1e-13 * np.linalg.norm(columns[-1]):
        raise InsufficientDataError(
            "no_residual_variance",
            "the terms leave no variation of {outcome} within units; use more periods or fewer terms, or if it is "
            "constant within units, least squares on one row for each",
            outcome=data.outcome,
        )
    return float(residuals @ residuals) / df


def _unit_variance(data: ModelData, units: Groups, means: list[Floats], within_variance: float) -> float:
    """Return the estimated variance between units, which may be negative.

    It is Swamy and Arora's (1972) estimate, in Baltagi and Chang's (1994) form for unequal units.
    """
    *x, y = (mean * np.sqrt(units.sizes) for mean in means)
    # A term such as a centred trend has means that are only rounding error, however they compare with each other.
    lengths = np.array([np.linalg.norm(column) for column in data.columns(data.terms)])
    floors = tolerances(data.terms) * lengths
    solution = _regression(data, [*x, y], units.sum(data.case_weights) / units.sizes, floors)
    df = units.count - len(solution.kept)
    if df < 1:
        raise InsufficientDataError(
            "too_few_units",
            "{units} cannot give their variance beside {terms} between them; use fewer terms, or "
            "fixed effects with `| unit`",
            units=counted(units.count, "unit"),
            terms=counted(len(solution.kept), "term"),
        )
    residuals = _residuals(x, y, solution)
    orthonormal = np.linalg.qr(np.array([x[index] for index in solution.kept]).T).Q
    leverage = np.vecdot(orthonormal, orthonormal)
    return float((residuals @ residuals - df * within_variance) / (units.sizes @ (1 - leverage)))


def _r_squared(y: Floats, residuals: Floats) -> float:
    """Return the squared correlation of the transformed outcome with its fitted values, as plm has it."""
    fitted = y - residuals
    return float(np.corrcoef(y, fitted)[0, 1] ** 2) if np.ptp(fitted) > 1e-12 * np.ptp(y) else 0.0


class RandomEffectsPanel(Estimator):
    """plm's `model = "random"`: least squares after a share of each unit's mean is taken from its rows.

    As in plm, weights enter each of the three regressions, but not the units' means or the sums that give variances.
    """

    name = "random_effects"
    title = "mixed.random_effects"
    offers = ("scores", "leverage")
    weights_are_counts = False
    has_f_statistic = False
    link = IDENTITY
    usual_statistics = ("sigma_unit", "sigma_idiosyncratic", "r_squared", "adj_r_squared", "nobs", "units")
    own_statistics: ClassVar = {
        "sigma_unit": Statistic("mixed.sigma_unit"),
        "sigma_idiosyncratic": Statistic("mixed.sigma_idiosyncratic"),
        "rho": Statistic("mixed.rho"),
        "units": Statistic("mixed.units", "count"),
    }

    def choose_rows(self, selection: Selection, candidates: Candidates) -> None:
        selection.drop("missing", {"the panel's unit or time": ~_panel(candidates.workspace).known})

    def groupings(self, data: ModelData) -> list[tuple[Tree, ...]]:
        return [data.panel_unit]

    def fit(self, data: ModelData) -> LinearEstimate:
        panel = _panel(data.workspace)
        units = Groups.of_values(panel.units.codes[data.rows].astype(float))
        columns = [*data.columns(data.terms), data.y_less_offset]
        means: list[Floats] = [units.sum(column) / units.sizes for column in columns]
        within_variance = _within_variance(data, units, columns, means)
        unit_variance = max(_unit_variance(data, units, means, within_variance), 0.0)
        shares = 1 - (1 + units.sizes * unit_variance / within_variance) ** -0.5
        *x, y = (column - (shares * mean)[units.codes] for column, mean in zip(columns, means))

        *weighted_x, weighted_y = scaled([*x, y], data.weights)
        solution = solve(weighted_x, weighted_y, tolerances(data.terms))
        df = residual_df(data, len(solution.kept))
        pearson = _residuals(weighted_x, weighted_y, solution)
        residuals = _residuals(columns, columns[-1], solution)
        r_squared = _r_squared(y, _residuals(x, y, solution))
        has_intercept = data.terms[0].name == INTERCEPT
        unit = ", ".join(panel.panel.unit)
        estimate = LinearEstimate(
            parameters=coefficients_of(data.terms),
            kept=solution.kept,
            coefficients=solution.coefficients,
            root=solution.root,
            dispersion=float(pearson @ pearson) / df,
            statistics={
                "r_squared": r_squared,
                "adj_r_squared": 1 - (1 - r_squared) * (len(y) - has_intercept) / df,
                "sigma_unit": math.sqrt(unit_variance),
                "sigma_idiosyncratic": math.sqrt(within_variance),
                "rho": unit_variance / (unit_variance + within_variance),
                "units": units.count,
            },
            details={"unit": list(panel.panel.unit)},
            x=[weighted_x[index] for index in solution.kept],
            pearson=pearson,
            residuals=residuals,
            predictor=data.y - residuals,
            weights=data.weights,
        )
        if unit_variance:
            return estimate
        wording = (
            "the variance between units of {unit} is estimated at zero, so the fit is that of least squares; "
            "remove `kind: random_effects`"
        )
        return replace(estimate, warnings=(Notice("zero_variance", wording, unit=unit),))

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        equation = linear_equation(tex.variable(fit.outcome), estimates=estimates)
        unit = ",".join(map(tex.variable, fit.details["unit"]))
        return [equation._replace(after=(f"u_{{{unit}}}", *equation.after))]
