"""A model's columns averaged over a reference grid (Searle, Speed and Milliken 1980)."""

from dataclasses import replace

import numpy as np

from regpress.analyses.columns import Columns, row_count, take
from regpress.analyses.grid import crossed
from regpress.analyses.marginal.rows import InputRows, variables_reading
from regpress.expressions.vector import Floats
from regpress.models.formula.design import Design
from regpress.models.sample.inputs import sample_inputs
from regpress.models.sample.preparation import ModelData
from regpress.notices.limits import check_size


def grid_values(design: Design, sample: ModelData | None) -> Columns:
    """Return each input's values in the grid: a factor's levels, both values of a number that has two, or a mean."""
    values = {name: summary.span if summary.is_discrete else summary.typical for name, summary in design.inputs.items()}
    for name, column in (sample_inputs(sample, design) if sample else {}).items():
        span = design.inputs[name].span
        if np.ptp(span.values) and not design.inputs[name].is_discrete and np.isin(column.values, span.values).all():
            values[name] = span
    return values


def averaged_matrix(design: Design, cells: Columns, others: Columns) -> Floats:
    """Return the model's columns and offset in each cell, averaged over all combinations of the other inputs' values.

    Each term is averaged only over the inputs that it reads, so the whole grid is never made.
    """
    readers = {name: set(variables_reading(design, name)) for name in others}
    # The last column is the offset.
    variables = [*({piece.variable for piece in term.pieces} for term in design.terms), set(design.offsets)]
    columns_reading: dict[tuple[str, ...], list[int]] = {}
    for index, used in enumerate(variables):
        columns_reading.setdefault(tuple(name for name in others if readers[name] & used), []).append(index)

    count = row_count(cells)
    check_size(count, len(variables), "the reference grid")
    matrix = np.zeros((count, len(variables)))
    for names, columns in columns_reading.items():
        terms = tuple(design.terms[index] for index in columns if index < len(design.terms))
        part = replace(design, terms=terms, offsets=design.offsets if len(terms) < len(columns) else ())
        combinations = crossed({name: others[name] for name in names})
        check_size(count * row_count(combinations), len(columns), "the reference grid")
        cell, combination = np.indices((count, row_count(combinations))).reshape(2, -1)
        rows = InputRows(part, take(cells, cell) | take(combinations, combination), len(cell))
        matrix[:, columns] = rows.matrix({})[:, : len(columns)].reshape(count, -1, len(columns)).mean(axis=1)
    return matrix
