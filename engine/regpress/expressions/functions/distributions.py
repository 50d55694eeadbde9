"""R's density, distribution and quantile functions: d, p and q before the name of each distribution."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Any, NamedTuple

import numpy as np

from regpress.expressions.registry import FUNCTIONS, Function, Shape
from regpress.expressions.vector import Floats, Vector
from regpress.notices.faults import Fault

# From R's parameters to an object with the methods of a frozen scipy.stats distribution.
Family = Callable[..., Any]
# As in R, a count's quantile allows for rounding in the probability.
_FUZZ = 64 * np.finfo(float).eps
# Past these limits scipy gives no answer or a wrong one, or its sums and searches run for hours.
_LARGEST_MEAN_COUNT = 1e10
_LARGEST_SIZE = 1e15
_LARGEST_POPULATION = 1e9
_MAX_DRAWS = 1e7
_LARGEST_NCP = 1e10
_LARGEST_NCP_OF_T = 1e5


def _stats() -> Any:
    from scipy import stats

    return stats


def _special() -> Any:
    from scipy import special

    return special


def _at_most(limit: float, values: Any, what: str) -> Any:
    """Return the values, or raise a fault if any of them is larger than the limit."""
    if np.any(np.abs(values) > limit):
        raise Fault(
            "distribution_too_large",
            "{what} is over the limit of {limit:g}; check the parameters, or approximate with the normal distribution",
            what=what,
            limit=limit,
        )
    return values


class _Symmetric(NamedTuple):
    """The commonest distributions, made from scipy.special: scipy.stats takes long to import and to call."""

    log_density: Callable[[Floats], Floats]
    probability: Callable[[Floats], Floats]
    log_probability: Callable[[Floats], Floats]
    quantile: Callable[[Floats], Floats]
    location: Any = 0.0
    scale: Any = 1.0

    def _standard(self, x: Floats) -> Floats:
        return (x - self.location) / np.where(self.scale < 0, np.nan, self.scale)

    def logpdf(self, x: Floats) -> Floats:
        return self.log_density(self._standard(x)) - np.log(self.scale)

    def pdf(self, x: Floats) -> Floats:
        return np.exp(self.log_density(self._standard(x))) / self.scale

    def cdf(self, x: Floats) -> Floats:
        return self.probability(self._standard(x))

    def sf(self, x: Floats) -> Floats:
        return self.probability(-self._standard(x))

    def logcdf(self, x: Floats) -> Floats:
        return self.log_probability(self._standard(x))

    def logsf(self, x: Floats) -> Floats:
        return self.log_probability(-self._standard(x))

    def ppf(self, p: Floats) -> Floats:
        return self.location + np.where(self.scale < 0, np.nan, self.scale) * self.quantile(p)

    def isf(self, p: Floats) -> Floats:
        return 2 * self.location - self.ppf(p)


def _normal(mean: Any = 0.0, sd: Any = 1.0) -> Any:
    special = _special()
    return _Symmetric(
        lambda z: -(z * z + np.log(2 * np.pi)) / 2, special.ndtr, special.log_ndtr, special.ndtri, mean, sd
    )


def _logistic(location: Any = 0.0, scale: Any = 1.0) -> Any:
    special = _special()

    def log_density(z: Floats) -> Floats:
        return special.log_expit(z) + special.log_expit(-z)

    return _Symmetric(log_density, special.expit, special.log_expit, special.logit, location, scale)


def _student(df: Any, ncp: Any = None) -> Any:
    if ncp is not None:
        return _stats().nct(df, _at_most(_LARGEST_NCP_OF_T, ncp, "`ncp`"))
    special = _special()

    def log_density(z: Floats) -> Floats:
        finite = np.log(special.poch(df / 2, 0.5) / np.sqrt(df * np.pi)) - (df + 1) / 2 * np.log1p(z * z / df)
        return np.where(np.isinf(df), _normal().logpdf(z), finite)

    def quantile(p: Floats) -> Floats:
        return np.select([p == 0, p == 1], [-np.inf, np.inf], special.stdtrit(df, p))

    return _Symmetric(log_density, lambda z: special.stdtr(df, z), lambda z: np.log(special.stdtr(df, z)), quantile)


def _chi_squared(df: Any, ncp: Any = None) -> Any:
    return _stats().chi2(df) if ncp is None else _stats().ncx2(df, _at_most(_LARGEST_NCP, ncp, "`ncp`"))


def _fisher(df1: Any, df2: Any, ncp: Any = None) -> Any:
    if ncp is not None:
        return _stats().ncf(df1, df2, _at_most(_LARGEST_NCP, ncp, "`ncp`"))
    if np.isinf(df2).all():
        return _stats().chi2(df1, scale=1 / df1)
    return _stats().f(df1, df2)


def _gamma(shape: Any, rate: Any = None, scale: Any = None) -> Any:
    if rate is not None and scale is not None:
        raise Fault("rate_and_scale", "a gamma distribution takes either `rate` or `scale`; remove one")
    if scale is None:
        scale = 1.0 if rate is None else 1 / rate
    return _stats().gamma(shape, scale=scale)


def _negative_binomial(size: Any, prob: Any = None, mu: Any = None) -> Any:
    if (prob is None) == (mu is None):
        raise Fault("prob_or_mu", "a negative binomial distribution takes either `prob` or `mu`; give one")
    _at_most(_LARGEST_SIZE, size, "`size`")
    return _stats().nbinom(size, size / (size + mu) if prob is None else prob)


def _hypergeometric(m: Any, n: Any, k: Any) -> Any:
    return _stats().hypergeom(_at_most(_LARGEST_POPULATION, m + n, "`m + n`"), m, _at_most(_MAX_DRAWS, k, "`k`"))


_CONTINUOUS: dict[str, Family] = {
    "norm": _normal,
    "logis": _logistic,
    "t": _student,
    "chisq": _chi_squared,
    "f": _fisher,
    "gamma": _gamma,
    "unif": lambda min=0.0, max=1.0: _stats().uniform(min, max - min),
    "exp": lambda rate=1.0: _stats().expon(scale=1 / rate),
    "beta": lambda shape1, shape2: _stats().beta(shape1, shape2),
    "lnorm": lambda meanlog=0.0, sdlog=1.0: _stats().lognorm(sdlog, scale=np.exp(meanlog)),
    "weibull": lambda shape, scale=1.0: _stats().weibull_min(shape, scale=scale),
    "cauchy": lambda location=0.0, scale=1.0: _stats().cauchy(location, scale),
}
_DISCRETE: dict[str, Family] = {
    "binom": lambda size, prob: _stats().binom(_at_most(_LARGEST_SIZE, size, "`size`"), prob),
    "pois": lambda lambda_: _stats().poisson(lambda_),
    # R counts the failures, and scipy the trials.
    "geom": lambda prob: _stats().geom(prob, loc=-1),
    "nbinom": _negative_binomial,
    "hyper": _hypergeometric,
}
DENSITY_FUNCTIONS = tuple(f"d{name}" for name in _CONTINUOUS)


def _density(distribution: Any, x: Floats, *, is_discrete: bool, log: bool = False) -> Floats:
    if is_discrete:
        return distribution.logpmf(x) if log else distribution.pmf(x)
    return distribution.logpdf(x) if log else distribution.pdf(x)


def _probability(
    distribution: Any, q: Floats, *, is_discrete: bool, lower_tail: bool = True, log_p: bool = False
) -> Floats:
    if is_discrete:
        q = np.floor(q + 1e-7)
    if log_p:
        return distribution.logcdf(q) if lower_tail else distribution.logsf(q)
    return distribution.cdf(q) if lower_tail else distribution.sf(q)


def _quantile(
    distribution: Any, p: Floats, *, is_discrete: bool, lower_tail: bool = True, log_p: bool = False
) -> Floats:
    if log_p:
        p = np.exp(p)
    if not is_discrete:
        return distribution.ppf(p) if lower_tail else distribution.isf(p)
    _at_most(_LARGEST_MEAN_COUNT, distribution.mean(), "the mean count")
    fuzz = np.where((p > 0) & (p < 1 - _FUZZ), _FUZZ, 0)
    counts = distribution.ppf(p * (1 - fuzz)) if lower_tail else distribution.isf(p * (1 + fuzz))
    # scipy's quantile at 0 is one below the least possible count.
    return np.maximum(counts, distribution.support()[0])


def _function(family: Family, compute: Callable[..., Floats], *, is_discrete: bool) -> Function:
    """Return a function of the language whose arguments are R's: the value, the family's parameters, then flags."""
    _, first, _, *flags = signature(compute).parameters
    parameters = signature(family).parameters

    def run(**arguments: Vector) -> Vector:
        subject = arguments.pop(first)
        chosen = {flag: bool(arguments.pop(flag).scalar(flag.replace("_", "."))) for flag in flags if flag in arguments}
        distribution = family(**{name: value.numbers() for name, value in arguments.items()})
        values = np.asarray(compute(distribution, subject.numbers(), is_discrete=is_discrete, **chosen), dtype=float)
        return Vector(values, names=subject.names if values.shape == subject.values.shape else ())

    return Function(
        run,
        Shape.ELEMENTWISE,
        context=(),
        positional=(first, *parameters, *flags),
        keyword_only=(),
        required=1 + sum(parameter.default is Parameter.empty for parameter in parameters.values()),
        variadic=False,
        any_keyword=False,
    )


for _name, _family in (_CONTINUOUS | _DISCRETE).items():
    for _letter, _compute in (("d", _density), ("p", _probability), ("q", _quantile)):
        FUNCTIONS.add(_letter + _name, _function(_family, _compute, is_discrete=_name in _DISCRETE))
