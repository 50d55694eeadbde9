"""A fitted model: small, frozen, and the same whether it was just fitted, cached or saved."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.formula.design import Design, Term
from regpress.models.sample.selection import Sample
from regpress.notices.faults import Fault, unknown


class Coefficient(NamedTuple):
    term: str
    estimate: float | None = None
    std_error: float | None = None
    statistic: float | None = None
    # None for the normal distribution.
    df: float | None = None
    p_value: float | None = None
    conf_low: float | None = None
    conf_high: float | None = None


@dataclass(frozen=True)
class Errors:
    """Which standard errors a fit has."""

    kind: str = "iid"
    # How many clusters each variable has.
    clusters: dict[str, int] = field(default_factory=dict)
    lags: int | None = None
    draws: int | None = None
    # Degrees of freedom for joint tests and derived quantities; None for the normal distribution.
    df: float | None = None
    # The most restrictions that one test can have.
    rank: float | None = None


def defined(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


@dataclass(frozen=True, eq=False)
class Fit:
    name: str
    coefficients: tuple[Coefficient, ...]
    design: Design
    errors: Errors
    statistics: dict[str, float | None]
    # Rows and columns of NaN for terms without an estimate; None for outside results that came without one.
    vcov: Floats | None = None
    sample: Sample | None = None
    # Which fit of a model with `split` or `outcomes` this is.
    level: str = ""
    data: str = ""
    formula: str = ""
    outcome: str = ""
    family: str = "gaussian"
    weights: str = ""
    confidence: float = 0.95
    # How many levels each fixed effect has.
    effects: dict[str, int] = field(default_factory=dict)
    # With fixed effects: the terms' means, then the linear predictor there with the effects averaged.
    centre: tuple[float, ...] = ()
    labels: dict[str, str] = field(default_factory=dict)
    residual_quantiles: tuple[float, ...] = ()
    instruments: tuple[str, ...] = ()
    first_stages: tuple["Fit", ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.design.terms

    @property
    def estimates(self) -> Floats:
        return np.array([row.estimate for row in self.coefficients], dtype=float)

    def position(self, term: str) -> int:
        """Finds a term however its spaces, backticks or interaction order are written."""
        wanted = term_key(term)
        for test in (lambda name: name == term, lambda name: term_key(name) == wanted):
            for index, row in enumerate(self.coefficients):
                if test(row.term):
                    return index
        raise unknown(f"term of {self.name} named", term, [row.term for row in self.coefficients])

    def covariance(self) -> Floats:
        if self.vcov is None:
            raise Fault(
                "no_covariance",
                "the results of {name} have no covariance matrix; use a model that regpress fitted or saved",
                name=self.name,
            )
        return self.vcov


def term_key(name: str) -> tuple[str, ...]:
    plain = "".join(name.split()).replace("`", "").replace("'", '"').casefold()
    return tuple(sorted(plain.replace("::", "\0").split(":")))
