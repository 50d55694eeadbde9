"""The data behind an analysis of predictions, under the analysis's own column names."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.combining import concatenate
from regpress.expressions.parser import parse
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Vector, factor, number
from regpress.models.sample.preparation import ModelData


def _in_sample(data: ModelData, name: str, inputs: Inputs) -> Vector:
    is_column = match_column(name, data.workspace.frame.columns) is not None
    return data.workspace.variable(parse(f"`{name}`" if is_column else str(name)), inputs.warn).take(data.rows)


def _samples(analysis: Frame, inputs: Inputs) -> dict[str, ModelData]:
    """Return each model's data, by its name in the column `model`."""
    names = analysis.provenance.models
    headings = analysis["model"].used_levels() if "model" in analysis.columns else list(names)
    samples = {heading: inputs.model_data(names[heading])[0] for heading in headings if heading in names}
    if analysis.provenance.analysis != "forecast":
        return samples
    return {heading: _with_every_outcome(data) for heading, data in samples.items()}


def _with_every_outcome(data: ModelData) -> ModelData:
    """Return the data with every row whose outcome is known.

    A forecast follows all the actual values, though the model could not use a row whose lag is missing.
    """
    widened = replace(data, rows=data.rows_with_outcome)
    return replace(widened, y=widened.column(parse(data.outcome)).numbers())


def observed(analysis: Frame, inputs: Inputs, x: str, dividing: Sequence[str]) -> Frame:
    """Return the observed data to draw behind an analysis's predictions.

    The frame has the column `x`, the outcome as `estimate`, and those of `dividing` by which the data fall into the
    same groups. A sample that all the models share appears once. Otherwise, as with `split`, each model's sample
    appears under its name in `model`.
    """
    samples = _samples(analysis, inputs)
    first = next(iter(samples.values()))
    is_one_sample = all(
        data.workspace is first.workspace and np.array_equal(data.y, first.y) for data in samples.values()
    )
    parts = [first] if is_one_sample else list(samples.values())
    columns = {
        x: concatenate([_in_sample(data, x, inputs) for data in parts]),
        "estimate": number(np.concatenate([data.y for data in parts])),
    }
    if not is_one_sample:
        columns["model"] = factor(samples).take(np.repeat(np.arange(len(parts)), [len(data.y) for data in parts]))
    is_shown = np.ones(len(columns[x]), dtype=bool)
    for name in dividing:
        if name in analysis.provenance.varied and all(name in data.workspace.frame.columns for data in parts):
            values = concatenate([_in_sample(data, name, inputs) for data in parts])
            levels = analysis[name].used_levels()
            if values.is_categorical or set(values.used_levels()) <= set(levels):
                columns[name] = values.relevelled(levels)
                is_shown &= ~columns[name].missing
    return Frame(columns, analysis.labels, provenance=analysis.provenance).take(is_shown)
