"""Decides from their tests whether another program's estimates are coefficients or ratios, such as odds ratios."""

import math
from collections.abc import Mapping
from typing import Literal, get_args

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.results.fit import Fit
from regpress.models.results.inference import critical_value, infer
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn

Numbers = Mapping[str, Floats]
# broom exponentiates the estimate and its interval. Stata's `eform` also multiplies the error by the ratio.
Scale = Literal["coefficients", "ratios", "ratios with their errors"]
SCALES: tuple[Scale, ...] = get_args(Scale)
# How far a file's test statistic may lie from the one computed here, as a share of 1 plus its size. This allows for
# rounded numbers, and for a t distribution in place of the normal.
_TOLERANCE = 0.1
_EXACT = 1e-3
_MAX_TYPED_DECIMALS = 6
# Stands for a p-value of 0, whose z would be infinite.
_MIN_P_VALUE = 1e-300
PURPOSE_OF_EXPONENTIATE = "is for a model's coefficients, and not for average slopes or functions such as exp(b)"
USUAL_LEVELS = (0.95, 0.9, 0.99, 0.8, 0.999)


def as_coefficients(numbers: Numbers, scale: Scale) -> dict[str, Floats]:
    """Return the numbers on the scale of coefficients, if they are now on this scale."""
    if scale == "coefficients":
        return dict(numbers)
    logarithms = {key: np.log(numbers[key]) for key in ("estimate", "conf_low", "conf_high") if key in numbers}
    divisor = 1.0 if scale == "ratios" else numbers["estimate"]
    return {**numbers, **logarithms, "std_error": numbers["std_error"] / divisor}


def _rounding_error(numbers: Numbers) -> Floats:
    """Return the share by which each z may be off, if the estimates and errors were rounded to a few decimals."""
    estimates, errors = numbers["estimate"], numbers["std_error"]
    for decimals in range(_MAX_TYPED_DECIMALS + 1):
        if all(np.array_equal(values.round(decimals), values, equal_nan=True) for values in (estimates, errors)):
            return 10.0**-decimals * (0.5 / estimates + 1 / errors)
    return np.zeros(len(estimates))


def _gap(given: Floats, computed: Floats, slack: Floats | float, most: float = math.inf) -> float:
    """Return the largest distance between two sets of z, beyond the share `slack`. Any above `most` count as that."""
    nearest = np.clip(given, np.abs(computed) / (1 + slack), np.abs(computed) * (1 + slack))
    given, nearest = np.minimum(given, most), np.minimum(nearest, most)
    gaps = np.abs(nearest - given) / (1 + given)
    return float(np.nanmax(gaps)) if np.isfinite(gaps).any() else math.nan


def _disagreement(numbers: Numbers, slack: Floats | float = 0.0) -> float:
    """Return how far the file's tests or intervals are from those of these coefficients; NaN if it has none."""
    z = numbers["estimate"] / numbers["std_error"]
    if "statistic" in numbers and np.isfinite(numbers["statistic"]).any():
        # geepack's statistic, and SAS's, is the square of z.
        statistic = np.abs(numbers["statistic"])
        return min(_gap(statistic, z, slack), _gap(np.sqrt(statistic), z, slack))
    if "conf_low" in numbers and "conf_high" in numbers:
        reaches = np.abs([numbers["conf_low"], numbers["conf_high"]] - numbers["estimate"]) / numbers["std_error"]
        return min(_gap(reaches, critical_value(np.inf, level), slack) for level in USUAL_LEVELS)
    if "p_value" in numbers:
        return _disagreement_of_p_values(numbers, slack)
    return math.nan


def _disagreement_of_p_values(numbers: Numbers, slack: Floats | float) -> float:
    from scipy.special import ndtri

    computed = infer(numbers["estimate"], numbers["std_error"], numbers.get("df", np.inf), 0.95).p_value
    given, computed = (-ndtri(np.maximum(p, _MIN_P_VALUE) / 2) for p in (numbers["p_value"], computed))
    if (gap := _gap(given, computed, slack)) < _EXACT and (numbers["p_value"] > 0).any():
        return gap
    # Far in the tail, a p-value depends more on the unknown degrees of freedom than on the scale.
    return _gap(given, computed, slack, most=3) + 10 * _EXACT


def _best_fitting_scale(gaps: Mapping[Scale, float], tolerance: float) -> Scale | None:
    """Return the scale that agrees with the file's tests, if the others agree clearly less."""
    best, second = sorted(gaps, key=gaps.__getitem__)[:2]
    return best if gaps[best] < tolerance and gaps[second] > 2 * gaps[best] + 1e-6 else None


def scale_of(numbers: Numbers, exponentiated: bool | None, warn: Warn) -> Scale | None:
    """Return the scale that the file proves or that `exponentiated` states, or None if it may have any of them."""
    has_negative = (numbers["estimate"] <= 0).any()
    if exponentiated and has_negative:
        raise Fault(
            "negative_ratio", "some estimates are not above zero, so they are not ratios; remove `exponentiated`"
        )
    if has_negative:
        return "coefficients"
    gaps = {scale: _disagreement(as_coefficients(numbers, scale)) for scale in SCALES}
    stated = SCALES if exponentiated is None else SCALES[1:] if exponentiated else SCALES[:1]
    if (exact := _best_fitting_scale(gaps, _EXACT)) and exact not in stated:
        raise Fault(
            "scale_contradicted",
            "the results' own tests show that their estimates are {scale}; remove `exponentiated`",
            scale=exact,
        )
    if exponentiated is False:
        return "coefficients"
    may_be_coefficients = not exponentiated and not _disagreement(numbers, _rounding_error(numbers)) > _TOLERANCE
    best = _best_fitting_scale({scale: gaps[scale] for scale in stated}, _TOLERANCE)
    # Numbers that would pass for coefficients are changed only if they fit another scale exactly.
    if best and (best in ("coefficients", exact) or not may_be_coefficients):
        return best
    if exponentiated:
        wording = (
            "the errors of these ratios are taken to be those of their logarithms, as broom writes them; if they are "
            "Stata's, add the file's `statistic` or `p_value` column, which shows that"
        )
        warn(Notice("errors_of_ratios", wording))
        return "ratios"
    if may_be_coefficients:
        return None
    raise Fault(
        "unknown_scale",
        "the results' estimates are all positive and do not match their own tests, so they may be exponentiated, as "
        "odds ratios are; add `exponentiated: true` or `exponentiated: false` beside `results`",
    )


def check_not_exponentiated(fit: Fit) -> None:
    """Raise a fault if the fit holds another program's estimates that may be ratios already."""
    if fit.details.get("may_be_ratios") and not fit.estimator.is_model:
        raise Fault(
            "unknown_scale",
            "{name} may hold ratios already, or other estimates that are not logarithms; remove `exponentiate`, and "
            "take exp() of those that are, and of their intervals, in a `mutate` step or in the analysis",
            name=fit.name,
        )
    if fit.details.get("may_be_ratios"):
        raise Fault(
            "unknown_scale",
            "the results of {name} do not show whether they are ratios already; beside their `results`, add "
            "`exponentiated: true` if they are, or `exponentiated: false`",
            name=fit.name,
        )
