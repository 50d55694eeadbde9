"""Draws that use a varying number of uniforms, one at a time, by the published algorithms that R uses.

Each method takes the same uniforms in the same order as R does, so it gives R's value and leaves the stream where R
leaves it. The short names are those of the papers.
"""

from itertools import accumulate
from math import exp, expm1, factorial, floor, log, pi, sqrt

from regpress.expressions.stream import Stream

# Q(k) of algorithm SA: the partial sums of log(2)^k / k!.
_LOG_2_SERIES = [*accumulate(log(2) ** k / factorial(k) for k in range(1, 16)), 1.0]
# Coefficients, from the lowest power: tables 1 and 2 of algorithm GD, and table 1 of algorithm PD.
_GAMMA_Q = (0.04166669, 0.02083148, 0.00801191, 0.00144121, -7.388e-5, 2.4511e-4, 2.424e-4)
_GAMMA_A = (0.3333333, -0.250003, 0.2000062, -0.1662921, 0.1423657, -0.1367177, 0.1233795)
_POISSON_A = (-0.5, 0.3333333, -0.2500068, 0.2000118, -0.1661269, 0.1421878, -0.1384794, 0.125006)
# Below these means R inverts the distribution function, with one uniform for each draw.
POISSON_INVERTED_BELOW = 10
BINOMIAL_INVERTED_BELOW = 30


def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def _stirling_error(n: float) -> float:
    square = n * n
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / n / 166320


class Variates:
    """Single draws from a seeded stream."""

    def __init__(self, stream: Stream) -> None:
        self.uniform = stream.uniform
        from statistics import NormalDist

        self._normal_quantile = NormalDist().inv_cdf

    def normal(self) -> float:
        leading = floor(self.uniform() * 2**27)
        return self._normal_quantile((leading + self.uniform()) / 2**27)

    def index(self, population: int) -> int:
        """Return a whole number below `population`, by rejection from 16 bits of each uniform."""
        bits = (population - 1).bit_length()
        while True:
            candidate = 0
            for _ in range(bits // 16 + 1):
                candidate = candidate * 65536 + int(self.uniform() * 65536)
            candidate %= 2**bits
            if candidate < population:
                return candidate

    def exponential(self) -> float:
        """Draw an exponential by algorithm SA of Ahrens and Dieter (1972)."""
        log_2 = _LOG_2_SERIES[0]
        whole = 0.0
        u = 2 * self.uniform()
        while u <= 1:
            whole += log_2
            u *= 2
        u -= 1
        if u <= log_2:
            return whole + u
        least = self.uniform()
        for bound in _LOG_2_SERIES[1:]:
            least = min(least, self.uniform())
            if u <= bound:
                break
        return whole + least * log_2

    def chi_squared(self, df: float) -> float:
        shape = df / 2
        return 2 * (self._small_gamma(shape) if shape < 1 else self._gamma(shape))

    def student(self, df: float) -> float:
        normal = self.normal()
        if df == float("inf"):
            return normal
        spread = sqrt(self.chi_squared(df) / df)
        return normal / spread if spread else normal * float("inf")

    def _small_gamma(self, shape: float) -> float:
        """Draw a gamma with a shape under 1, by algorithm GS of Ahrens and Dieter (1974)."""
        b = 1 + exp(-1) * shape
        while True:
            p = b * self.uniform()
            if p >= 1:
                x = -log((b - p) / shape)
                threshold = (1 - shape) * log(x)
            else:
                x = exp(log(p) / shape)
                threshold = x
            if self.exponential() >= threshold:
                return x

    def _gamma(self, shape: float) -> float:
        """Draw a gamma with a shape of 1 or more, by algorithm GD of Ahrens and Dieter (1982)."""
        s2 = shape - 0.5
        s = sqrt(s2)
        t = self.normal()
        x = s + t / 2
        if t >= 0:
            return x * x
        u = self.uniform()
        if (sqrt(32) - 12 * s) * u <= t**3:
            return x * x
        q0 = _polynomial(_GAMMA_Q, 1 / shape) / shape

        def log_quotient(t: float) -> float:
            v = t / (2 * s)
            if abs(v) <= 0.25:
                return q0 + t * t / 2 * _polynomial(_GAMMA_A, v) * v
            return q0 - s * t + t * t / 4 + 2 * s2 * log(1 + v)

        if x > 0 and log(1 - u) <= log_quotient(t):
            return x * x
        if shape <= 3.686:
            centre = 0.463 + s + 0.178 * s2
            sigma = 1.235
            c = 0.195 / s - 0.079 + 0.16 * s
        elif shape <= 13.022:
            centre = 1.654 + 0.0076 * s2
            sigma = 1.68 / s + 0.275
            c = 0.062 / s + 0.024
        else:
            centre = 1.77
            sigma = 0.75
            c = 0.1515 / s
        while True:
            e = self.exponential()
            u = 2 * self.uniform() - 1
            t = centre - sigma * e if u < 0 else centre + sigma * e
            if t < -0.71874483771719:
                continue
            q = log_quotient(t)
            if q > 0 and c * abs(u) <= expm1(q) * exp(e - t * t / 2):
                return (s + t / 2) ** 2

    def poisson(self, mean: float) -> float:
        """Draw a Poisson count by algorithm PD of Ahrens and Dieter (1982)."""
        if mean < POISSON_INVERTED_BELOW:
            return self._inverted_poisson(mean)
        s = sqrt(mean)
        k = floor(mean + s * self.normal())
        if k >= floor(mean - 1.1484):
            return k
        if k >= 0:
            u = self.uniform()
            if 6 * mean * mean * u >= (mean - k) ** 3:
                return k
            px, py, fx, fy = _poisson_and_normal_terms(k, mean)
            if fy * (1 - u) <= py * exp(px - fx):
                return k
        while True:
            e = self.exponential()
            u = 2 * self.uniform() - 1
            t = 1.8 + e if u >= 0 else 1.8 - e
            if t <= -0.6744:
                continue
            k = floor(mean + s * t)
            px, py, fx, fy = _poisson_and_normal_terms(k, mean)
            if 0.1069 / mean * abs(u) <= py * exp(px + e) - fy * exp(fx + e):
                return k

    def _inverted_poisson(self, mean: float) -> float:
        if mean == 0:
            return 0
        u = self.uniform()
        k = 0
        probability = exp(-mean)
        while u > probability > 0:
            u -= probability
            k += 1
            probability *= mean / k
        return k

    def binomial(self, trials: float, chance: float) -> float:
        """Draw a binomial count by algorithms BINV and BTPE of Kachitvichyanukul and Schmeiser (1988)."""
        p = min(chance, 1 - chance)
        if trials * p == 0:
            events = 0
        elif trials * p < BINOMIAL_INVERTED_BELOW:
            events = self._inverted_binomial(int(trials), p)
        else:
            events = self._large_binomial(int(trials), p)
        return trials - events if chance > 0.5 else events

    def _inverted_binomial(self, n: int, p: float) -> int:
        u = self.uniform()
        k = 0
        probability = (1 - p) ** n
        while u >= probability > 0 and k < n:
            u -= probability
            k += 1
            probability *= p / (1 - p) * (n + 1 - k) / k
        return k

    def _large_binomial(self, n: int, p: float) -> int:
        """Proposes from a triangle, two parallelograms and two exponential tails, whose areas add up to p1 ... p4."""
        q = 1 - p
        peak = n * p + p
        mode = int(peak)
        middle = mode + 0.5
        p1 = int(2.195 * sqrt(n * p * q) - 4.6 * q) + 0.5
        left = middle - p1
        right = middle + p1
        c = 0.134 + 20.5 / (15.3 + mode)
        a = (peak - left) / (peak - left * p)
        left_rate = a * (1 + a / 2)
        a = (right - peak) / (right * q)
        right_rate = a * (1 + a / 2)
        p2 = p1 * (1 + 2 * c)
        p3 = p2 + c / left_rate
        p4 = p3 + c / right_rate
        while True:
            u = self.uniform() * p4
            v = self.uniform()
            if u <= p1:
                return int(middle - p1 * v + u)
            if u <= p2:
                x = left + (u - p1) / c
                v = v * c + 1 - abs(middle - x) / p1
                k = int(x)
            elif u <= p3:
                k = int(left + log(v) / left_rate)
                v *= (u - p2) * left_rate
            else:
                k = int(right - log(v) / right_rate)
                v *= (u - p3) * right_rate
            if 0 <= k <= n and 0 < v <= 1 and _is_under_binomial(v, k, mode, n, p):
                return k


def _poisson_and_normal_terms(k: int, mean: float) -> tuple[float, float, float, float]:
    """Procedure F of PD: the Poisson probability is py × exp(px), and the corrected normal one fy × exp(fx)."""
    if k < 10:
        px = -mean
        py = mean**k / factorial(k)
    else:
        delta = 1 / (12 * k)
        delta -= 4.8 * delta**3
        v = (mean - k) / k
        log_ratio = v * v * _polynomial(_POISSON_A, v) if abs(v) <= 0.25 else log(1 + v) - v
        px = k * log_ratio - delta
        py = 1 / sqrt(2 * pi * k)
    b1 = 1 / (24 * mean)
    b2 = 0.3 * b1 * b1
    c3 = b1 * b2 / 7
    hermite = (1 - b1 + 3 * b2 - 15 * c3, b1 - 6 * b2 + 45 * c3, b2 - 15 * c3, c3)
    square = (k + 0.5 - mean) ** 2 / mean
    return px, py, -square / 2, _polynomial(hermite, square) / sqrt(2 * pi * mean)


def _is_under_binomial(v: float, k: int, mode: int, n: int, p: float) -> bool:
    """Step 5 of BTPE: whether v is at most the probability of k over that of the mode."""
    q = 1 - p
    variance = n * p * q
    distance = abs(k - mode)
    if distance <= 20 or distance >= variance / 2 - 1:
        ratio = 1.0
        for i in range(min(k, mode) + 1, max(k, mode) + 1):
            ratio *= p / q * (n + 1 - i) / i
        return v <= ratio if k >= mode else v * ratio <= 1
    margin = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
    normal = -distance * distance / (2 * variance)
    if abs(log(v) - normal) > margin:
        return log(v) < normal
    x1 = k + 1
    f1 = mode + 1
    z = n + 1 - mode
    w = n + 1 - k
    bound = (mode + 0.5) * log(f1 / x1) + (n - mode + 0.5) * log(z / w) + (k - mode) * log(w * p / (x1 * q))
    return log(v) <= bound + sum(map(_stirling_error, (f1, z, x1, w)))
