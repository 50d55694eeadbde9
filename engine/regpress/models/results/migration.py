"""Brings a saved model's record from an earlier format to the next. Each step is kept for ever."""

from typing import Any

Record = dict[str, Any]
_FORMAT_1_ESTIMATORS = {"gaussian": "least_squares", "logit": "logit", "probit": "probit", "poisson": "poisson"}


def _estimator_name(record: Record) -> str:
    if not record["formula"]:
        return "supplied"
    if record["instruments"]:
        return "two_stage"
    return _FORMAT_1_ESTIMATORS[record["family"]]


def _centre_covariance(record: Record, estimator: str) -> list[float | None]:
    """Return `centre_covariance`, which format 1 did not store.

    It follows from what was stored only for unweighted classical least squares, and is otherwise unknown.
    """
    if not record["centre"]:
        return []
    count = len(record["coefficients"])
    is_classical = estimator in ("least_squares", "two_stage") and record["se"]["kind"] == "iid"
    if is_classical and not record["weights"]:
        return [*([0.0] * count), record["fit"]["sigma"] ** 2 / record["fit"]["nobs"]]
    return [None] * (count + 1)


def from_format_1(record: Record) -> Record:
    """Return the record in format 2, which names the estimator and gives each coefficient an equation and a role."""
    estimator = _estimator_name(record)
    return record | {
        "format": 2,
        "estimator": {"name": estimator, "keys": {}, "details": {}},
        "coefficients": [row | {"equation": "", "role": "coefficient"} for row in record["coefficients"]],
        "se": record["se"] | {"wording": None},
        "trends": {},
        "centre_covariance": _centre_covariance(record, estimator),
        "design": record["design"] | {"derived_terms": []},
    }


def from_format_2(record: Record) -> Record:
    """Return the record in format 3, which may hold a root of the covariance and says whether it was repaired."""
    return record | {"format": 3, "vcov_root": None, "se": record["se"] | {"is_repaired": False}}
