"""The variance that a new observation adds to that of its prediction."""

from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault


def error_variance(fit: Fit) -> float:
    sigma = fit.statistics.get("sigma")
    if not fit.estimator.is_linear or sigma is None:
        raise Fault(
            "no_prediction_interval",
            "an interval for a new observation needs least squares, and {fit} is fitted with {estimator}; "
            "use `kind: predictions` with its default intervals, which are for the mean",
            fit=fit.name,
            estimator=fit.estimator.written,
        )
    if fit.weights:
        raise Fault(
            "weighted_prediction_interval",
            "{fit} has weights, so a new observation's variance depends on a weight that it lacks; "
            "remove `weights`, or use `kind: predictions` with its default intervals, which are for the mean",
            fit=fit.name,
        )
    return sigma**2
