"""The columns that analyses give: estimates with their inference, stacked by model."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.data.steps.combine import stacked
from regpress.expressions.vector import Floats, Vector, factor, logical, number
from regpress.models.results.fit import Fit
from regpress.models.results.inference import infer
from regpress.notices.faults import Fault

Columns = dict[str, Vector]
INFERENCE = ("estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high")


def row_count(columns: Mapping[str, Vector]) -> int:
    """Return the number of rows. No columns count as one row, as a grid in which nothing varies has one point."""
    return len(next(iter(columns.values()))) if columns else 1


def take(columns: Mapping[str, Vector], rows: Any) -> Columns:
    return {name: column.take(rows) for name, column in columns.items()}


def each_row(columns: Mapping[str, Vector]) -> list[Columns]:
    return [take(columns, slice(row, row + 1)) for row in range(row_count(columns))]


def numbers(values: Mapping[str, Any]) -> Columns:
    return {name: number(value) for name, value in values.items()}


def parameter_names(fit: Fit) -> Columns:
    """Return the column `term` for a fit's parameters, after the column `equation` if the fit has several."""
    terms = {"term": factor(row.term for row in fit.coefficients)}
    if not any(row.equation for row in fit.coefficients):
        return terms
    return {"equation": factor(row.equation or None for row in fit.coefficients)} | terms


def inference(
    estimates: Floats, std_errors: Floats, df: Floats | float, confidence: float, null: Floats | float = 0.0
) -> dict[str, Floats]:
    """Return the columns of `INFERENCE`, with tests against `null`. Where that is NaN there is no test."""
    return {
        "estimate": estimates,
        "std_error": std_errors,
        **infer(estimates, std_errors, df, confidence, null)._asdict(),
    }


def recorded_df(df: Iterable[float]) -> list[float | None]:
    """Return the rows' degrees of freedom as `Provenance.test_df` holds them."""
    recorded = [None if np.isnan(value) else 0.0 if np.isinf(value) else float(value) for value in df]
    return recorded[:1] if len(set(recorded)) == 1 else recorded


def check_names(names: Iterable[str], results: Iterable[str], cure: str = "rename it with a `rename` step") -> None:
    """Raise a fault if one of the user's columns has the name of a column of the results."""
    taken = set(results)
    for name in names:
        if name in taken:
            raise Fault(
                "named_like_a_result",
                "{name} is also the name of a column of the results; {cure}",
                name=name,
                cure=cure,
                at=name,
            )


def stack(parts: Sequence[Mapping[str, Vector]]) -> Columns:
    """Concatenate the parts' rows. A column that a part lacks is filled with missing values."""
    if len(parts) == 1:
        return {str(name): column for name, column in parts[0].items()}
    absent = [logical(np.zeros(row_count(part)), missing=True) for part in parts]
    return {
        name: stacked(name, [part.get(name, blank) for part, blank in zip(parts, absent)])
        for name in _merged_names(parts)
    }


def _merged_names(parts: Sequence[Mapping[str, Vector]]) -> list[str]:
    """Return the names of all the parts' columns.

    One that only some parts have comes after the column that precedes it there.
    """
    merged: list[str] = []
    for names in dict.fromkeys(tuple(part) for part in parts):
        place = 0
        for name in names:
            if name not in merged:
                merged.insert(place, str(name))
            place = merged.index(name) + 1
    return merged


def by_model(parts: Sequence[tuple[str, Mapping[str, Vector]]], provenance: Provenance | None = None) -> Frame:
    """Concatenate the models' rows into one frame, whose first column is `model`."""
    owners = np.repeat(np.arange(len(parts)), [row_count(columns) for _, columns in parts])
    models = factor(heading for heading, _ in parts).take(owners)
    return Frame({"model": models} | stack([columns for _, columns in parts]), provenance=provenance or Provenance())
