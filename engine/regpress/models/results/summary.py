"""A fit as text, after R's summary()."""

import math
from collections.abc import Callable, Sequence

from regpress.data.describe import aligned
from regpress.expressions.syntax import number_text
from regpress.models.formula.design import INTERCEPT
from regpress.models.results.fit import Errors, Fit
from regpress.notices.phrases import listed

_EPSILON = 2.220446e-16
_CODES = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


def confidence_levels(fits: Sequence[Fit]) -> str:
    return listed(dict.fromkeys(number_text(100 * fit.confidence, 6) + "%" for fit in fits), last="or")


def describe_errors(errors: Errors, label: Callable[[str], str] = str) -> str:
    """Such as "standard errors clustered by state (51 clusters)"."""
    if errors.clusters:
        counts = listed(f"{count:,}" for count in errors.clusters.values())
        text = f"standard errors clustered by {listed(map(label, errors.clusters))} ({counts} clusters)"
        if errors.kind == "wild":
            return f"{text} with p-values and intervals from the wild cluster bootstrap ({errors.draws:,} draws)"
        if errors.kind == "CR2":
            return f"CR2 {text} with Satterthwaite degrees of freedom"
        return text if errors.kind == "cluster" else f"{errors.kind} {text}"
    if errors.lags is not None:
        authors = "Newey–West" if errors.kind == "newey_west" else "Driscoll–Kraay"
        return f"{authors} standard errors ({errors.lags} lag{'s' * (errors.lags != 1)})"
    if errors.kind.startswith("HC"):
        return f"heteroskedasticity-robust ({errors.kind}) standard errors"
    named = {"iid": "classical standard errors", "supplied": "standard errors as supplied"}
    return named.get(errors.kind, f"{errors.kind} standard errors".strip())


def _aligned_digits(values: Sequence[float], digits: int) -> list[str]:
    """R's format(): enough decimals to give every value so many significant digits, or scientific if shorter."""
    parts = [f"{value:.{digits - 1}e}".split("e") for value in values]
    needed = [len(mantissa.rstrip("0").partition(".")[2]) for mantissa, _ in parts]
    decimals = max([0, *(places - int(exponent) for places, (_, exponent) in zip(needed, parts))])
    fixed = [f"{value:.{decimals}f}" for value in values]
    scientific = [f"{value:.{max(needed, default=0)}e}" for value in values]
    return fixed if max(map(len, fixed), default=0) <= max(map(len, scientific), default=0) else scientific


def _column(values: Sequence[float | None], write: Callable[[list[float]], list[str]]) -> list[str]:
    written = iter(write([value for value in values if value is not None]))
    return ["NA" if value is None else next(written) for value in values]


def _estimates(values: list[float]) -> list[str]:
    smallest = min((abs(value) for value in values if value), default=1)
    return _aligned_digits([round(value, max(1, 3 - math.floor(math.log10(smallest)))) for value in values], 4)


def _p_values(values: list[float]) -> list[str]:
    large = iter(_aligned_digits([p for p in values if p >= 1e-4], 3))
    small = iter(_aligned_digits([p for p in values if _EPSILON <= p < 1e-4], 3))
    return ["< 2e-16" if p < _EPSILON else next(small if p < 1e-4 else large) for p in values]


def _coefficients(fit: Fit) -> list[str]:
    rows, letter = fit.coefficients, "z" if fit.errors.df is None else "t"
    both = _column([row.estimate for row in rows] + [row.std_error for row in rows], _estimates)
    statistics = _column([row.statistic and round(row.statistic, 3) for row in rows], lambda v: _aligned_digits(v, 4))
    cells = zip(
        (row.term for row in rows), both, both[len(rows) :], statistics, _column([r.p_value for r in rows], _p_values)
    )
    head, *lines = aligned([["", "Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"], *map(list, cells)])
    marks = [
        next((mark for level, mark in _CODES if row.p_value is not None and row.p_value < level), "") for row in rows
    ]
    return [head, *(f"{line} {mark}".rstrip() for line, mark in zip(lines, marks))]


def _measures(fit: Fit) -> list[str]:
    known = {name: number_text(v, max(4, len(f"{v:.0f}"))) for name, v in fit.statistics.items() if v is not None}
    slopes = sum(row.estimate is not None and row.term != INTERCEPT for row in fit.coefficients)
    p = fit.statistics.get("f_p_value")
    known |= {"slopes": str(slopes), "df": "Inf" if fit.errors.df is None else number_text(fit.errors.df)}
    known |= {} if p is None else {"p": "< 2.2e-16" if p < _EPSILON else number_text(p, 4)}
    lines = []
    for pattern in (
        "Residual standard error: {sigma} on {df_residual} degrees of freedom",
        "Multiple R-squared: {r_squared},  Adjusted R-squared: {adj_r_squared}",
        "Within R-squared: {within_r_squared}",
        "Residual deviance: {deviance} on {df_residual} degrees of freedom,  AIC: {aic}",
        "F-statistic: {f_statistic} on {slopes} and {df} DF,  p-value: {p}",
        "First-stage F: {first_stage_f}",
    ):
        try:
            lines.append(pattern.format_map(known))
        except KeyError:
            continue
    return lines


def summarise(fit: Fit) -> str:
    lines = [f"Formula: {fit.formula}"] * bool(fit.formula) + [f"Family: {fit.family}"] * (fit.family != "gaussian")
    lines += [f"Weights: {fit.weights}"] * bool(fit.weights)
    if fit.effects:
        lines.append("Fixed effects: " + ", ".join(f"{name} ({count:,})" for name, count in fit.effects.items()))
    if fit.sample:
        lines.append(f"Observations: {fit.sample.rows_used:,}" + f", {fit.sample.report()}" * bool(fit.sample.report()))
    if fit.residual_quantiles:
        largest = max(map(abs, fit.residual_quantiles)) or 1
        rounded = [round(value, max(0, int(5 - math.log10(largest) + 0.5))) for value in fit.residual_quantiles]
        table = aligned([["Min", "1Q", "Median", "3Q", "Max"], _aligned_digits(rounded, 4)], left=0)
        lines += ["", "Weighted residuals:" if fit.weights else "Residuals:", *table]
    lines += ["", f"Coefficients, with {describe_errors(fit.errors)}:", *_coefficients(fit), "---"]
    lines += ["Signif. codes: 0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1", "", *_measures(fit)]
    return "\n".join(lines).strip()
