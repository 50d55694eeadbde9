"""Translates an analysis into an R data frame with regpress's column names. A kind not in `_KINDS` is left out."""

from collections.abc import Callable
from typing import Any

from regpress.analyses.base import Analysis
from regpress.r_export.analyses import (
    bootstrap,
    checks,
    coefficients,
    descriptive,
    factorial,
    forecast,
    marginal,
    monte_carlo,
)
from regpress.r_export.analyses.subgroups import subgroups
from regpress.r_export.analyses.survival import survival
from regpress.r_export.analyses.writer import Writer
from regpress.r_export.chunk import Chunk
from regpress.r_export.translation import Translation
from regpress.r_export.unrepeatable import Unrepeatable

# Each gives the R expression for the rows of one kind.
_KINDS: dict[str, Callable[[Any, Writer], str]] = {
    "predictions": marginal.predictions_or_slopes,
    "slopes": marginal.predictions_or_slopes,
    "marginal_means": factorial.marginal_means,
    "forecast": forecast.forecast,
    "test": coefficients.wald_test,
    "delta_method": coefficients.delta_method,
    "estimates": coefficients.estimates,
    "omitted_variable_bias": coefficients.omitted_variable_bias,
    "compute": coefficients.compute,
    "comparison": descriptive.comparison,
    "cronbach_alpha": descriptive.cronbach_alpha,
    "anova": checks.anova,
    "diagnostics": checks.diagnostics,
    "fitted": checks.fitted_values,
    "survival": survival,
    "subgroups": subgroups,
    "bootstrap": bootstrap.bootstrap,
    "monte_carlo": monte_carlo.monte_carlo,
}


def analysis_chunk(name: str, part: Analysis, translation: Translation) -> Chunk:
    """Return the code that assigns the analysis's rows to its variable, or raise `Unrepeatable`."""
    if part.kind not in _KINDS:
        raise Unrepeatable("regpress knows no R counterpart of it")
    writer = Writer(name, translation, Chunk())
    rows = _KINDS[part.kind](part, writer)
    writer.chunk.uses("dplyr")
    writer.chunk.statements.append(f"{translation.variable('data', name)} <- {rows}")
    translation.frames[name] = tuple(writer.chunk.statements)
    return writer.chunk
