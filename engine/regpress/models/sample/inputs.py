"""The columns from which a fitted design's variables are computed."""

import numpy as np

from regpress.expressions.scope import BUILT_IN
from regpress.expressions.syntax import Tree
from regpress.expressions.vector import Vector, factorize
from regpress.models.formula.design import Design, Input
from regpress.models.formula.new_data import input_nodes
from regpress.models.sample.preparation import ModelData
from regpress.spec.params import is_parameter


def sample_inputs(data: ModelData, design: Design) -> dict[str, Vector]:
    """Return the sample's values of the columns that the design's variables are computed from."""
    nodes = input_nodes(design)
    return {name: data.column(node) for name, (node, _) in nodes.items() if not _is_constant(name, data)}


def _is_constant(name: str, data: ModelData) -> bool:
    if name in data.workspace.frame.columns:
        return False
    return name in BUILT_IN or is_parameter(name, data.workspace.scope.params)


def learned_constants(data: ModelData, design: Design) -> dict[str, Vector]:
    """Return the constants that this model's variables learnt from the data, and the parameters that they read."""
    scope = data.workspace.scope
    variables = design.variables()
    memory = {}
    for key, value in (scope.memory or {}).items():
        # A key is a call's text, alone or as in "constants of poly(x, 2)".
        call = key.split(" of ", 1)[-1]
        if any(call in variable for variable in variables):
            memory[key] = value
    parameters = [name for name in input_nodes(design) if is_parameter(name, scope.params)]
    return memory | {name: scope.lookup(name) for name in parameters}


def _summarize_input(value: Vector, *, as_factor: bool) -> Input:
    if not as_factor:
        value = value.as_codes()
    values = value.values
    if value.kind in ("number", "date") and not as_factor:
        if not np.isfinite(mean := values.mean()):
            values = values[np.isfinite(values)] if np.isfinite(values).any() else np.array([np.nan])
            mean = values.mean()
        low = values.min()
        high = values.max()
        is_binary = bool(low == 0 and high == 1 and ((values == 0) | (values == 1)).all())
        return Input(value.with_values(np.array([mean])), value.with_values(np.array([low, high])), is_binary)
    distinct, codes = factorize(values)
    mode = distinct[[np.bincount(codes[codes >= 0]).argmax()]] if len(distinct) else np.array([np.nan])
    return Input(value.with_values(mode), value.with_values(distinct), True)


def described_inputs(data: ModelData, design: Design) -> dict[str, Input]:
    """Return the typical value and the range of each input in the sample."""

    def described(node: Tree, as_factor: bool) -> Input:
        key = (node.text, as_factor, data.rows_key[0])
        return data.workspace.shared(
            "input", key, lambda: _summarize_input(data.column(node), as_factor=as_factor), keep=100
        )

    return {
        name: described(node, as_factor)
        for name, (node, as_factor) in input_nodes(design).items()
        if not _is_constant(name, data)
    }
