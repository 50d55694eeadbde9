"""A fit as text, after R's summary()."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from regpress.data.describe import aligned
from regpress.expressions.syntax import number_text
from regpress.models.formula.design import INTERCEPT
from regpress.models.registry import COVARIANCES
from regpress.models.results.fit import Coefficient, Errors, Fit
from regpress.models.results.statistics import LIKELIHOOD_STATISTICS
from regpress.models.results.terms import Labels
from regpress.text.catalogue import word
from regpress.text.machine_numbers import with_readers_mark
from regpress.text.number_formats import write_number

_EPSILON = 2.220446e-16
_CODES = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_ROLE_HEADINGS = {"threshold": "Thresholds:", "scale": "Scale:", "variance": "Variance components:"}
_WITHOUT_TEX = str.maketrans("", "", "$\\{}")
# Each line is printed if the fit has all of its numbers.
_MEASURES = (
    "Residual standard error: {sigma} on {df_residual} degrees of freedom",
    "Multiple R-squared: {r_squared},  Adjusted R-squared: {adj_r_squared}",
    "Within R-squared: {within_r_squared}",
    "Residual deviance: {deviance} on {df_residual} degrees of freedom,  AIC: {aic}",
    "F-statistic: {f_statistic} on {slopes} and {df} DF,  p-value: {f_p_value}",
    "Wald chi-squared: {chi_squared} on {slopes} DF,  p-value: {f_p_value}",
    "First-stage F: {first_stage_f}",
)


def confidence_levels(fits: Sequence[Fit]) -> str:
    percents = dict.fromkeys(with_readers_mark(number_text(100 * fit.confidence, 6)) for fit in fits)
    *others, last = (word("numbers.percent", number=percent) for percent in percents)
    return word("figures.either", items=", ".join(others), last=last) if others else last


def _all_of(names: Iterable[str]) -> str:
    *others, last = names
    return word("tables.and", first=", ".join(others), last=last) if others else last


def _count(number: int) -> str:
    return write_number(number, 0, grouped=True)


def describe_errors(errors: Errors, label: Callable[[str], str] = str, counts: str = "") -> str:
    """Return a phrase such as "standard errors clustered by state (51 clusters)".

    `label` gives a variable's name in a sentence, and `counts` may stand for the numbers of clusters.
    """
    if errors.wording:
        key, values, columns = errors.wording
        written = {name: _count(value) if isinstance(value, int) else value for name, value in values.items()}
        return word(key, **written, **{name: label(column) for name, column in columns.items()})
    if errors.clusters:
        return word(
            (errors.covariance and errors.covariance.clustered_wording) or "models.errors_clustered_named",
            kind=errors.kind,
            columns=_all_of(map(label, errors.clusters)),
            counts=counts or _all_of(map(_count, errors.clusters.values())),
            draws=_count(errors.draws or 0),
        )
    if errors.lags is not None:
        key = "models.errors_one_lag" if errors.lags == 1 else "models.errors_lags"
        return word(key, authors=COVARIANCES[errors.kind].authors, lags=errors.lags)
    if errors.kind.startswith("HC"):
        return word("models.errors_robust", kind=errors.kind)
    keys = {"iid": "models.errors_iid", "supplied": "models.errors_supplied", "": "models.errors_unnamed"}
    return word(keys.get(errors.kind, "models.errors_named"), kind=errors.kind)


def _aligned_digits(values: Sequence[float], digits: int) -> list[str]:
    """Format numbers as R's format() does.

    They get enough decimals to give each `digits` significant digits, or scientific notation if that is shorter.
    """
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
    decimals = max(1, 3 - math.floor(math.log10(smallest)))
    return _aligned_digits([round(value, decimals) for value in values], 4)


def _test_statistics(values: list[float]) -> list[str]:
    return _aligned_digits([round(value, 3) for value in values], 4)


def _p_values(values: list[float]) -> list[str]:
    large = iter(_aligned_digits([p for p in values if p >= 1e-4], 3))
    small = iter(_aligned_digits([p for p in values if _EPSILON <= p < 1e-4], 3))
    return ["< 2e-16" if p < _EPSILON else next(small if p < 1e-4 else large) for p in values]


def _stars(p_value: float | None) -> str:
    if p_value is None:
        return ""
    return next((mark for level, mark in _CODES if p_value < level), "")


def _estimate_columns(rows: Sequence[Coefficient]) -> list[list[str]]:
    """Return the columns of names, estimates and errors, each under its heading. The last two share their digits."""
    both = _column([row.estimate for row in rows] + [row.std_error for row in rows], _estimates)
    return [["", *(row.name for row in rows)], ["Estimate", *both[: len(rows)]], ["Std. Error", *both[len(rows) :]]]


def _coefficients(fit: Fit) -> list[str]:
    rows = [row for row in fit.coefficients if row.role == "coefficient"]
    letter = "z" if all(row.df is None for row in rows) else "t"
    columns = _estimate_columns(rows)
    if any(row.df not in (None, fit.errors.df) for row in rows):
        columns.append(["df", *("NA" if row.df is None else f"{row.df:.2f}" for row in rows)])
    columns.append([f"{letter} value", *_column([row.statistic for row in rows], _test_statistics)])
    columns.append([f"Pr(>|{letter}|)", *_column([row.p_value for row in rows], _p_values)])
    head, *lines = aligned([list(cells) for cells in zip(*columns)])
    return [
        f"Coefficients, with {describe_errors(fit.errors)}:",
        head,
        *(f"{line} {_stars(row.p_value)}".rstrip() for line, row in zip(lines, rows)),
        *([f"{word('models.errors_repaired')}."] if fit.errors.is_repaired else []),
        "---",
        "Signif. codes: 0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1",
    ]


def _other_parameters(fit: Fit, role: str) -> list[str]:
    rows = [row for row in fit.coefficients if row.role == role]
    if not rows:
        return []
    columns = _estimate_columns(rows)
    if all(row.std_error is None for row in rows):
        columns.pop()
    return [_ROLE_HEADINGS[role], *aligned([list(cells) for cells in zip(*columns)])]


def _number(name: str, value: float) -> str:
    """Format a statistic with four significant digits.

    A likelihood statistic gets at least one decimal, since models are compared by it.
    """
    decimals = 1 if name in LIKELIHOOD_STATISTICS else 0
    return number_text(value, max(4, len(f"{abs(value):.0f}") + decimals))


def _measures(fit: Fit) -> list[str]:
    """Return the lines of statistics that R prints, and then any other default statistics of the estimator."""
    known = {name: _number(name, value) for name, value in fit.statistics.items() if value is not None}
    default_names = [name for name in fit.estimator.default_statistics(fit) if name in known]
    numbers = {name: text for name, text in known.items() if name not in fit.estimator.own_statistics}
    slopes = [row for row in fit.coefficients if row.role == "coefficient" and row.term != INTERCEPT]
    numbers["slopes"] = str(sum(row.estimate is not None for row in slopes))
    if fit.errors.df is not None:
        numbers["df"] = number_text(fit.errors.df)
    elif (f := fit.statistics.get("f_statistic")) is not None:
        numbers["chi_squared"] = _number("chi_squared", f * int(numbers["slopes"]))
    p_value = fit.statistics.get("f_p_value")
    if p_value is not None and p_value < _EPSILON:
        numbers["f_p_value"] = "< 2.2e-16"

    lines = []
    printed = "{nobs}"
    for pattern in _MEASURES:
        with suppress(KeyError):
            lines.append(pattern.format_map(numbers))
            printed += pattern
    labels = Labels({}, fit.labels)
    for name in default_names:
        if f"{{{name}}}" not in printed:
            label = str(fit.estimator.statistic(name).label(labels))
            lines.append(f"{label.translate(_WITHOUT_TEX)}: {known[name]}")
    return lines


def _heading(fit: Fit) -> list[str]:
    lines = []
    if fit.formula:
        lines.append(f"Formula: {fit.formula}")
        if not fit.estimator.is_linear:
            lines.append(f"Estimator: {fit.estimator.describe(fit, Labels({}, fit.labels))}")
    if fit.weights:
        lines.append(f"Weights: {fit.weights}")
    if count := fit.statistics.get("imputations"):
        lines.append(f"Pooled by Rubin's rules over {count:,.0f} imputations")
    if fit.effects:
        lines.append("Fixed effects: " + ", ".join(f"{name} ({count:,})" for name, count in fit.effects.items()))
    if fit.trends:
        lines.append(
            "Trends: " + ", ".join(f"{name}[{', '.join(variables)}]" for name, variables in fit.trends.items())
        )
    if fit.sample:
        lines.append(", ".join(filter(None, [f"Observations: {fit.sample.rows_used:,}", fit.sample.report()])))
    return lines


def _residuals(fit: Fit) -> list[str]:
    if not fit.residual_quantiles:
        return []
    largest = max(map(abs, fit.residual_quantiles)) or 1
    decimals = max(0, int(5 - math.log10(largest) + 0.5))
    quantiles = _aligned_digits([round(value, decimals) for value in fit.residual_quantiles], 4)
    table = aligned([["Min", "1Q", "Median", "3Q", "Max"], quantiles], left=0)
    return ["Weighted residuals:" if fit.weights else "Residuals:", *table]


def summarise(fit: Fit) -> str:
    others = [_other_parameters(fit, role) for role in _ROLE_HEADINGS]
    sections = [_heading(fit), _residuals(fit), _coefficients(fit), *others, _measures(fit)]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)
