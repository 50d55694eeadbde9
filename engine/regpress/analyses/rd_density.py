"""`kind: rd_density`: whether units sort themselves across a cutoff (Cattaneo, Jansson and Ma 2020)."""

import math

from regpress.analyses.base import OfModels
from regpress.analyses.columns import Columns, by_model, numbers
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.models.estimators.discontinuity import Discontinuity
from regpress.models.rd_packages import call_package
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError


class RdDensity(OfModels):
    """Tests whether the density of a discontinuity's running variable jumps at the cutoff."""

    def rows(self, inputs: Inputs) -> Frame:
        fits = zip(self.chosen.fits(inputs), self.chosen.model_data(inputs))
        return by_model(
            [(heading, _density_test(fit.name, data, inputs)) for (heading, fit), data in fits]
        ).with_provenance(symbols=["z"])


def _density_test(name: str, data: ModelData, inputs: Inputs) -> Columns:
    estimator = data.estimator
    if not isinstance(estimator, Discontinuity):
        raise Fault(
            "density_needs_rd",
            "rd_density tests a model of `kind: rd`, and {fit} is not one; name such a model",
            fit=name,
        )
    result, warnings = call_package("rddensity", estimator.running(data), c=estimator.cutoff, bino_flag=False)
    for warning in warnings:
        inputs.warn(warning)
    if not math.isfinite(result.test["t_jk"]):
        raise InsufficientDataError(
            "density_undefined",
            "the running variable of {fit} has too few values near the cutoff for a test; show its histogram instead",
            fit=name,
        )
    columns = {"statistic": result.test["t_jk"], "p_value": result.test["p_jk"]}
    for side in ("left", "right"):
        columns[f"density_{side}"] = result.hat[side]
        columns[f"bandwidth_{side}"] = result.h[side]
        columns[f"nobs_{side}"] = result.n[f"eff_{side}"]
    return numbers(columns)
