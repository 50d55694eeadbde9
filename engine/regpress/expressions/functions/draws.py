"""Random draws, equal to R's after `set.seed`. A stream that is not R's takes faster routes, by inversion."""

import math
from collections.abc import Callable
from itertools import accumulate

import numpy as np

from regpress.expressions.functions.arithmetic import NO, ONE, ZERO
from regpress.expressions.functions.matrices import square
from regpress.expressions.registry import F, Shape, register
from regpress.expressions.scope import Scope
from regpress.expressions.stream import Stream
from regpress.expressions.variates import BINOMIAL_INVERTED_BELOW, POISSON_INVERTED_BELOW, Variates
from regpress.expressions.vector import Floats, Ints, Mask, Vector
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size

# With more likely values than this, R samples with replacement by Walker's method.
_MAX_VALUES_WITHOUT_ALIASES = 200
# The names of the functions below that draw.
DRAWS: set[str] = set()


def _draw(name: str) -> Callable[[F], F]:
    DRAWS.add(name)
    return register(Shape.WHOLE, name)


def _count(n: Vector) -> int:
    count = n.integer("the number of draws") if len(n) == 1 else len(n)
    check_size(count, 1, "the draw")
    return count


def _count_and_parameters(n: Vector, *parameters: Vector) -> tuple[int, list[Floats]]:
    count = _count(n)
    for parameter in parameters:
        if parameter.values.size not in (1, count):
            raise Fault(
                "draws_and_parameters",
                "{count:,} draws cannot use {given:,} parameter values; give 1 or {count:,}",
                count=count,
                given=parameter.values.size,
            )
    return count, [parameter.numbers().ravel() for parameter in parameters]


def _require(valid: Mask, values: Floats, rule: str) -> None:
    if not (valid | np.isnan(values)).all():
        raise Fault(
            "invalid_parameter", "{rule}, not {value:g}", rule=rule, value=values[~valid & ~np.isnan(values)][0]
        )


def _where_random(draw: Callable[[int], Floats], count: int, is_random: Mask) -> Floats:
    """Return a draw for each row that is random, and a placeholder for the others.

    R draws nothing for a value that its parameters fix or leave missing, and so must we to stay in step.
    """
    if is_random.all():
        return draw(count)
    values = np.full(count, 0.5)
    rows = np.broadcast_to(is_random, count)
    values[rows] = draw(int(rows.sum()))
    return values


def _one_by_one(draw: Callable[..., float], count: int, *parameters: Floats) -> Vector:
    """Return a draw for each row of parameters, and none where one of them is missing."""
    rows = zip(*(np.broadcast_to(parameter, count).tolist() for parameter in parameters))
    return Vector(np.array([np.nan if math.isnan(sum(row)) else draw(*row) for row in rows], dtype=float))


@_draw("rnorm")
def rnorm(scope: Scope, n: Vector, mean: Vector = ZERO, sd: Vector = ONE) -> Vector:
    if mean is ZERO and sd is ONE:
        return Vector(scope.random().normals(_count(n)))
    count, (centre, spread) = _count_and_parameters(n, mean, sd)
    if spread.size == centre.size == 1 and spread.item() > 0 and math.isfinite(centre.item()):
        return Vector(centre + spread * scope.random().normals(count))
    _require(spread >= 0, spread, "sd must be 0 or more")
    return Vector(centre + spread * _where_random(scope.random().normals, count, (spread > 0) & np.isfinite(centre)))


@_draw("rlnorm")
def rlnorm(scope: Scope, n: Vector, meanlog: Vector = ZERO, sdlog: Vector = ONE) -> Vector:
    return Vector(np.exp(rnorm(scope, n, meanlog, sdlog).values))


@_draw("runif")
def runif(scope: Scope, n: Vector, min: Vector = ZERO, max: Vector = ONE) -> Vector:
    count, (low, high) = _count_and_parameters(n, min, max)
    _require(high >= low, high - low, "max - min must be 0 or more")
    return Vector(low + (high - low) * _where_random(scope.random().uniforms, count, high > low))


@_draw("rlogis")
def rlogis(scope: Scope, n: Vector, location: Vector = ZERO, scale: Vector = ONE) -> Vector:
    count, (centre, spread) = _count_and_parameters(n, location, scale)
    u = _where_random(scope.random().uniforms, count, (spread > 0) & np.isfinite(centre))
    return Vector(centre + spread * np.log(u / (1 - u)))


def _invert_counts(distribution: Callable[[Floats], Floats], u: Floats, mean: Floats, most: Floats) -> Floats:
    """Return the least count at which the distribution function passes u, by bisection."""
    reach = 10 * np.sqrt(mean) + 30
    low = np.broadcast_to(np.floor(np.maximum(mean - reach, 0)), u.shape)
    high = np.broadcast_to(np.ceil(np.minimum(mean + reach, most)), u.shape)
    while (unsettled := low < high).any():
        middle = (low + high) // 2
        passed = distribution(middle) > u
        low = np.where(unsettled & ~passed, middle + 1, low)
        high = np.where(unsettled & passed, middle, high)
    return low.copy()


@_draw("rbinom")
def rbinom(scope: Scope, n: Vector, size: Vector, prob: Vector) -> Vector:
    count, (trials, chance) = _count_and_parameters(n, size, prob)
    _require((chance >= 0) & (chance <= 1), chance, "prob must be from 0 to 1")
    _require((trials >= 0) & (trials % 1 == 0) & (trials < 2**31), trials, "size must be a whole number")
    rarer = np.minimum(chance, 1 - chance)
    if scope.random().follows_r and (trials * rarer >= BINOMIAL_INVERTED_BELOW).any():
        return _one_by_one(Variates(scope.random()).binomial, count, trials, chance)
    u = _where_random(scope.random().uniforms, count, (rarer > 0) & (trials > 0))
    if (trials == 1).all():
        events = np.where(np.isnan(rarer), np.nan, u >= 1 - rarer)
    else:
        from scipy.special import betainc

        events = _invert_counts(lambda k: betainc(trials - k, k + 1, 1 - rarer), u, trials * rarer, trials)
    return Vector(np.where(chance > 0.5, trials - events, events))


@_draw("rpois")
def rpois(scope: Scope, n: Vector, lambda_: Vector) -> Vector:
    from scipy.special import pdtr

    count, (rate,) = _count_and_parameters(n, lambda_)
    _require((rate >= 0) & (rate < 1e12), rate, "lambda must be from 0 to 1e12")
    if scope.random().follows_r and (rate >= POISSON_INVERTED_BELOW).any():
        return _one_by_one(Variates(scope.random()).poisson, count, rate)
    u = _where_random(scope.random().uniforms, count, rate > 0)
    return Vector(_invert_counts(lambda k: pdtr(k, rate), u, rate, rate * 2 + 100))


def _count_and_positive_parameter(n: Vector, parameter: Vector, name: str) -> tuple[int, Floats]:
    count, (values,) = _count_and_parameters(n, parameter)
    _require(values > 0, values, f"{name} must be above 0")
    return count, values


@_draw("rexp")
def rexp(scope: Scope, n: Vector, rate: Vector = ONE) -> Vector:
    count, rates = _count_and_positive_parameter(n, rate, "rate")
    stream = scope.random()
    if not stream.follows_r:
        return Vector(-np.log(stream.uniforms(count)) / rates)
    exponential = Variates(stream).exponential
    return _one_by_one(lambda mean: mean * exponential() if mean else 0, count, 1 / rates)


@_draw("rt")
def rt(scope: Scope, n: Vector, df: Vector) -> Vector:
    count, freedom = _count_and_positive_parameter(n, df, "df")
    stream = scope.random()
    if stream.follows_r:
        return _one_by_one(Variates(stream).student, count, freedom)
    from scipy.special import stdtrit

    return Vector(stdtrit(freedom, stream.uniforms(count)))


@_draw("rchisq")
def rchisq(scope: Scope, n: Vector, df: Vector) -> Vector:
    count, freedom = _count_and_positive_parameter(n, df, "df")
    _require(np.isfinite(freedom), freedom, "df must be finite")
    stream = scope.random()
    if stream.follows_r:
        return _one_by_one(Variates(stream).chi_squared, count, freedom)
    from scipy.special import chdtri

    return Vector(chdtri(freedom, stream.uniforms(count)))


@_draw("rar1")
def rar1(scope: Scope, n: Vector, rho: Vector, sd: Vector = ONE) -> Vector:
    """A stationary AR(1) series whose innovations have this standard deviation."""
    if not abs(persistence := rho.scalar("rho")) < 1:
        raise Fault("invalid_rho", "rho must be between -1 and 1; for a random walk use cumsum(rnorm(n))")
    shocks = rnorm(scope, n, ZERO, sd).values
    shocks[:1] /= np.sqrt(1 - persistence**2)
    return Vector(np.fromiter(accumulate(shocks.tolist(), lambda last, shock: persistence * last + shock), float))


def _heap_order(weights: list[float]) -> list[int]:
    """Return the positions in descending order, by heapsort (Williams 1964).

    R sorts so, and its order among ties decides the draws.
    """
    heap = list(range(len(weights)))

    def sink(parent: int, end: int) -> None:
        while (child := 2 * parent + 1) < end:
            if child + 1 < end and weights[heap[child]] > weights[heap[child + 1]]:
                child += 1
            if weights[heap[parent]] <= weights[heap[child]]:
                return
            heap[parent], heap[child] = heap[child], heap[parent]
            parent = child

    for start in reversed(range(len(heap) // 2)):
        sink(start, len(heap))
    for end in reversed(range(1, len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sink(0, end)
    return heap


def _alias_sample(shares: Floats, count: int, variates: Variates) -> Ints:
    """Sample by Walker's (1977) method: each value fills what it can of an equal slot, and an alias the rest."""
    filled = (shares * len(shares)).tolist()
    aliases = list(range(len(shares)))
    small = [value for value, share in enumerate(filled) if share < 1]
    large = [value for value, share in enumerate(filled) if share >= 1]
    # A large value that has given away too much joins the end of `small` while this loop runs.
    for value in small:
        if not large:
            break
        donor = large[-1]
        aliases[value] = donor
        filled[donor] += filled[value] - 1
        if filled[donor] < 1:
            small.append(large.pop())
    chosen = []
    for _ in range(count):
        slot = variates.index(len(shares))
        chosen.append(slot if variates.uniform() < filled[slot] else aliases[slot])
    return np.array(chosen, dtype=np.intp)


def _weighted_sample(weights: Floats, count: int, stream: Stream, *, replace: bool) -> Ints:
    if not (np.isfinite(weights) & (weights >= 0)).all() or (weights > 0).sum() < (1 if replace else max(count, 1)):
        raise Fault("invalid_probabilities", "prob needs enough values above 0, and none that is negative or missing")
    # A running sum, as R takes it: rounding decides which equal shares count as small.
    shares = weights / np.cumsum(weights)[-1]
    if replace and stream.follows_r and (shares * len(shares) > 0.1).sum() > _MAX_VALUES_WITHOUT_ALIASES:
        return _alias_sample(shares, count, Variates(stream))
    u = stream.uniforms(count)
    order = np.array(_heap_order(weights.tolist()))
    shares = shares[order]
    if replace:
        return order[np.searchsorted(np.cumsum(shares)[:-1], u)]
    check_size(len(u) * len(weights) / 100, 1, "sampling by `prob` without replacement")
    chosen = []
    for value in u:
        totals = np.cumsum(shares)
        chosen.append(np.searchsorted(totals[:-1], value * totals[-1]))
        shares[chosen[-1]] = 0
    return order[np.array(chosen, dtype=np.intp)]


@_draw("sample")
def sample(
    scope: Scope, x: Vector, size: Vector | None = None, replace: Vector = NO, prob: Vector | None = None
) -> Vector:
    counting = x.values.size == 1 and x.kind == "number" and x.values.item() >= 1
    population = x.integer("the population") if counting else x.values.size
    check_size(count := population if size is None else size.integer("size"), 1, "the sample")
    again = bool(replace.scalar("replace"))
    if not 0 < population < 2**31 or (count > population and not again):
        raise Fault(
            "sample_too_large",
            "cannot take {count:,} from {population:,} values; add replace = TRUE or change the sizes",
            count=count,
            population=population,
        )
    if prob is not None:
        if prob.values.size != population:
            raise Fault(
                "probabilities_length",
                "prob has {given} values for {population} choices; give one for each",
                given=prob.values.size,
                population=population,
            )
        rows = _weighted_sample(prob.numbers().ravel(), count, scope.random(), replace=again)
    elif again:
        rows = scope.random().with_replacement(population, count)
    else:
        rows = scope.random().without_replacement(population, count)
    return Vector(rows + 1.0) if counting else x.take_or_missing(rows)


def _fixed_eigenvectors(covariance: Floats) -> tuple[Floats, Floats]:
    """Return the eigenvalues, largest first, and eigenvectors that do not depend on the processor."""
    values, vectors = np.linalg.eigh(covariance)
    values = values[::-1]
    vectors = vectors[:, ::-1]
    columns: list[Floats] = []
    for tied in np.split(np.arange(len(values)), np.flatnonzero(-np.diff(values) > 1e-9 * abs(values[0])) + 1):
        projector = vectors[:, tied] @ vectors[:, tied].T
        for axis in range(len(values)):
            if (norm := np.linalg.norm(projector[:, axis])) > 1e-6:
                direction = projector[:, axis] / norm
                projector = projector - np.outer(direction, direction)
                columns.append(direction * np.sign(direction[np.abs(direction) > 1e-9][-1]))
    return values, np.column_stack(columns)


@_draw("mvrnorm")
def mvrnorm(scope: Scope, n: Vector, mu: Vector, sigma: Vector, *, signs: Vector = ONE) -> Vector:
    covariance = square(sigma, "mvrnorm")
    count = _count(n)
    width = len(covariance)
    if mu.values.shape != (width,) or signs.values.shape not in ((1,), (width,)) or (abs(signs.numbers()) != 1).any():
        raise Fault(
            "mean_length",
            "Sigma is {width} × {width}, so mu needs {width} values, and signs {width} of 1 or -1",
            width=width,
        )
    check_size(count, width, "the draw")
    values, vectors = _fixed_eigenvectors(covariance)
    if not np.allclose(covariance, covariance.T) or values[-1] < -1e-6 * abs(values[0]):
        raise Fault("invalid_sigma", "Sigma must be symmetric and positive semi-definite; check its correlations")
    normals = scope.random().normals(count * width).reshape(width, count).T
    return Vector(mu.numbers() + normals @ (vectors * signs.values * np.sqrt(np.maximum(values, 0))).T)
