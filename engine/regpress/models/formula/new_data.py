"""A model's inputs, and its columns at new values of them."""

from collections.abc import Mapping

import numpy as np

from regpress.expressions.evaluate import as_column, evaluate
from regpress.expressions.functions.factors import FACTOR_FUNCTIONS
from regpress.expressions.functions.windows import PANEL_FUNCTIONS
from regpress.expressions.parser import parse
from regpress.expressions.registry import FUNCTIONS, Shape
from regpress.expressions.scope import BUILT_IN, Scope, match_column
from regpress.expressions.syntax import Call, Name, Node
from regpress.expressions.vector import Floats, Vector, factorize
from regpress.models.estimators.estimate import Estimate, weighted_mean
from regpress.models.formula.design import Design, Input, columns_of
from regpress.models.numerics.least_squares import combination
from regpress.models.sample.preparation import ModelData


def _is_opaque(node: Call) -> bool:
    """A lag or a rank cannot be recomputed from one row, so it is an input in its own right."""
    return node.function in PANEL_FUNCTIONS or (
        FUNCTIONS[node.function].shape is Shape.WINDOW and node.function != "scale"
    )


def _input_nodes(design: Design) -> dict[str, tuple[Node, bool]]:
    """Each input, and whether the model uses it as a factor."""
    found: dict[str, tuple[Node, bool]] = {}
    pending = [(parse(text), text in design.levels) for text in reversed(design.variables())]
    while pending:
        node, discrete = pending.pop()
        if isinstance(node, Name) or (isinstance(node, Call) and _is_opaque(node)):
            name = node.name if isinstance(node, Name) else node.text
            found[name] = node, discrete or found.get(name, (node, False))[1]
        elif isinstance(node, Call):
            pending += [(arg, node.function in FACTOR_FUNCTIONS) for arg in reversed(node.args)]
    return found


def _is_constant(name: str, data: ModelData) -> bool:
    return name not in data.workspace.frame.columns and (name in BUILT_IN or name.startswith("params."))


def sample_inputs(data: ModelData, design: Design) -> dict[str, Vector]:
    return {
        name: data.workspace.variable(node, lambda message: None).take(data.rows)
        for name, (node, _) in _input_nodes(design).items()
        if not _is_constant(name, data)
    }


def remembered(data: ModelData, design: Design) -> dict[str, Vector]:
    """The constants that this model's variables learnt from the data, and the parameters that they read."""
    scope, texts = data.workspace.scope, design.variables()
    memory = {
        key: value for key, value in (scope.memory or {}).items() if any(key.split(" of ", 1)[-1] in t for t in texts)
    }
    return memory | {name: scope.lookup(name) for name in _input_nodes(design) if name.startswith("params.")}


def _described(value: Vector, as_factor: bool) -> Input:
    values = value.values
    if value.kind in ("number", "date") and not as_factor:
        if not np.isfinite(mean := values.mean()):
            values = values[np.isfinite(values)] if np.isfinite(values).any() else np.array([np.nan])
            mean = values.mean()
        low, high = values.min(), values.max()
        is_binary = bool(low == 0 and high == 1 and ((values == 0) | (values == 1)).all())
        return Input(value.with_values(np.array([mean])), value.with_values(np.array([low, high])), is_binary)
    distinct, codes = factorize(values)
    mode = distinct[[np.bincount(codes[codes >= 0]).argmax()]] if len(distinct) else np.array([np.nan])
    return Input(value.with_values(mode), value.with_values(distinct), True)


def described_inputs(data: ModelData, design: Design) -> dict[str, Input]:
    nodes = _input_nodes(design)
    return {name: _described(value, nodes[name][1]) for name, value in sample_inputs(data, design).items()}


def absorbed_part(data: ModelData, estimate: Estimate) -> Floats:
    """Each row's fixed effects, summed."""
    from regpress.models.estimators.families import FAMILIES

    columns = data.columns([data.terms[index] for index in estimate.kept])
    eta = FAMILIES[data.model.family].link(data.y - estimate.residuals)
    return eta - combination(columns, estimate.coefficients) - data.offset


def centre_of(data: ModelData, estimate: Estimate) -> tuple[float, ...]:
    if not data.effects:
        return ()
    means = np.array([weighted_mean(column, estimate.weights) for column in data.columns(data.terms)])
    explained = float(means[estimate.kept] @ estimate.coefficients)
    if data.model.family == "gaussian":
        return (*means.tolist(), weighted_mean(data.y - data.offset, data.weights))
    return (
        *means.tolist(),
        explained + float(np.log(weighted_mean(np.exp(absorbed_part(data, estimate)), data.weights))),
    )


def input_named(design: Design, name: str) -> str | None:
    spelled = {"".join(known.split()): known for known in design.inputs}
    return spelled.get(match_column("".join(name.split()).strip("`"), spelled) or "")


def variables_at(design: Design, inputs: Mapping[str, Vector], rows: int) -> dict[str, Vector]:
    scope = Scope(inputs, rows, constants=design.memory, memory={**design.memory, **inputs})
    values = {text: evaluate(parse(text), scope) for text in design.variables()}
    return {
        text: v if v.is_matrix and v.values.shape[1] > 1 else as_column(v, scope, text) for text, v in values.items()
    }


def matrix_at(design: Design, values: Mapping[str, Vector], rows: int) -> Floats:
    """The model's columns, then its offset."""
    design.check_levels(values)
    offset = sum((values[text].values for text in design.offsets), np.zeros(rows))
    matrix = np.array([*columns_of(design.terms, values, rows), offset]).T
    for text in design.levels.keys() & values.keys():
        matrix[values[text].missing] = np.nan
    return matrix
