"""The Hausman test of random effects against fixed effects."""

import numpy as np

from regpress.analyses.diagnostics.context import DiagnosticContext, Result
from regpress.expressions.groups import Groups
from regpress.models.estimate import scaled
from regpress.models.estimators.collinearity import absorbed_floors, tolerances
from regpress.models.fitting import estimated
from regpress.models.numerics.absorption import Absorber, Effect
from regpress.models.numerics.least_squares import combination, solve
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice


def hausman(context: DiagnosticContext) -> list[Result]:
    """Return Hausman's (1978) test, on the slopes that both estimators have and with their classical covariances."""
    data = context.data
    panel = data.workspace.frame.panel_index
    if context.fit.estimator.name != "random_effects" or panel is None:
        raise Fault(
            "hausman_needs_random_effects",
            "hausman tests a model of `kind: random_effects` against its own fixed-effects fit, and {fit} is not one; "
            "name such a model",
            fit=context.fit.name,
        )
    random = estimated(data)
    units = Groups.of_values(panel.units.codes[data.rows].astype(float))
    terms = [data.terms[index] for index in random.kept]
    columns = data.columns(terms)
    # As in plm, the units' means are taken without the weights.
    *x, y = scaled(Absorber([Effect(units)], None).demean([*columns, data.y_less_offset]), data.weights)
    fixed = solve(x, y, tolerances(terms), absorbed_floors(columns, data.weights))
    residuals = y - combination([x[index] for index in fixed.kept], fixed.coefficients)
    dispersion = residuals @ residuals / (len(y) - units.count - len(fixed.kept))

    gap = fixed.coefficients - random.coefficients[fixed.kept]
    random_root = random.root[fixed.kept]
    covariance = dispersion * fixed.root @ fixed.root.T - random.dispersion * random_root @ random_root.T
    statistic = float(gap @ np.linalg.solve(covariance, gap))
    if statistic < 0:
        context.warn(
            Notice(
                "negative_hausman",
                "the Hausman statistic of {fit} is negative, and is shown without its sign as plm shows it; "
                "for a sound test, add the units' means of the terms and `test` them",
                fit=context.fit.name,
            )
        )
    return [Result.chi_squared(abs(statistic), len(gap))]
