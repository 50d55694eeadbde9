"""The rows at which, or over which, predictions and slopes are taken."""

from collections.abc import Callable, Iterator

import numpy as np

from regpress.analyses.columns import Columns, each_row, row_count, take
from regpress.analyses.grid import as_inputs
from regpress.analyses.marginal.estimation import Estimation
from regpress.analyses.marginal.new_data import NewData
from regpress.analyses.marginal.rows import InputRows
from regpress.analyses.marginal.targets import EstimandRows
from regpress.expressions.vector import Floats
from regpress.models.effect_predictions import deviations
from regpress.models.sample.inputs import sample_inputs
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size


def averages(estimation: Estimation, grid: Columns, new_data: NewData | None) -> list[EstimandRows]:
    """Return, for each point of the grid, the rows to average over: those of the new data, or else the sample's."""
    design = estimation.fit.design
    cells = each_row(grid)
    first = as_inputs(cells[0], design)
    in_sample: Callable[[Floats], Floats] | None
    if new_data is None:
        data = estimation.sample
        has_effects = bool(estimation.fit.centre)
        effects = deviations(data, estimation.fit) if has_effects else 0.0
        rows = InputRows(design, sample_inputs(data, design), len(data.y), effects)
        weights = data.case_weights
        # In least squares, the sample's average effect is one of the predictor's own parameters.
        in_sample = np.asarray if has_effects and not data.estimator.is_linear else None
    else:
        new_effects = new_data.effects(estimation)
        inputs = new_data.inputs(design, given=first) | first
        rows = InputRows(design, inputs, new_data.frame.rows, new_effects.deviations if new_effects else 0.0)
        weights = np.ones(rows.count)
        in_sample = new_effects.in_sample if new_effects else None
        if not rows.is_complete.all():
            raise Fault(
                "incomplete_new_data",
                "{name} has missing values in the model's columns, so there is no average; add a `drop_na` step",
                name=new_data.name,
                at=new_data.name,
            )
    return [EstimandRows(rows, as_inputs(cell, design), weights, cell, in_sample) for cell in cells]


def points(estimation: Estimation, grid: Columns, new_data: NewData | None, at_once: int) -> Iterator[EstimandRows]:
    """Yield, in batches, the rows at which to predict.

    Each point of the grid is combined with each row of the new data, or else with the other inputs at their mean or
    mode.
    """
    design = estimation.fit.design
    if new_data is None:
        others = {name: described.typical for name, described in design.inputs.items()}
        shown: Columns = {}
        effects = None
    else:
        others = new_data.inputs(design, given=as_inputs(grid, design))
        shown = new_data.frame.columns
        effects = new_data.effects(estimation)
    height = row_count(shown)
    count = row_count(grid) * height
    check_size(count, len(shown) + len(grid) + 1, "the result")
    for start in range(0, count, at_once):
        point, row = np.divmod(np.arange(start, min(start + at_once, count)), height)
        cells = take(grid, point)
        batch_effects = effects.take(row) if effects else None
        rows = InputRows(
            design,
            take(others, row) | as_inputs(cells, design),
            len(row),
            batch_effects.deviations if batch_effects else 0.0,
        )
        yield EstimandRows(rows, {}, None, take(shown, row) | cells, batch_effects.in_sample if batch_effects else None)
