"""A plug-in's function for expressions: NumPy arrays in, and an array out."""

import inspect
from typing import Any

import numpy as np

from regpress.expressions.registry import Function, Shape, bind
from regpress.expressions.syntax import Call
from regpress.expressions.vector import SECONDS_A_DAY, Vector, text
from regpress.notices.phrases import counted
from regpress.plugin_support.definition import Definition, described

_MILLISECONDS_A_DAY = 1000 * SECONDS_A_DAY


def _as_array(value: Vector) -> Any:
    """Return a copy of the values, so that the function cannot change a column."""
    if value.is_categorical:
        return np.array(value.texts(), dtype=object)
    if value.kind == "date":
        return np.round(value.values * _MILLISECONDS_A_DAY).astype("datetime64[ms]")
    if value.kind == "logical" and not value.missing.any():
        return value.values.astype(bool)
    return np.array(value.numbers())


def _as_scalar(array: Any) -> Any:
    value = array.flat[0] if array.dtype.kind == "M" else array.item()
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _as_vector(result: Any, definition: Definition) -> Vector:
    if getattr(getattr(result, "dtype", None), "name", "") == "category":
        import pandas

        from regpress.data.reading.packages.data_frames import from_series

        return from_series(definition.name, pandas.Series(result))
    refusal = definition.wrong_result(described(result), "return an array of numbers, of text or of dates")
    if result is None:
        raise refusal
    if np.ma.isMaskedArray(result):
        result = np.ma.filled(result.astype(float), np.nan)
    try:
        # NumPy would write the numbers and the NaN of a list that also has text as text.
        array = np.atleast_1d(np.array(result, dtype=object if isinstance(result, list | tuple) else None))
    except ValueError:
        raise refusal from None
    kind = array.dtype.kind
    if kind in "biuf":
        return Vector(array.astype(float), "logical" if kind == "b" else "number")
    if kind == "M":
        instants = array.astype("datetime64[ms]")
        return Vector(np.where(np.isnat(instants), np.nan, instants.astype(float) / _MILLISECONDS_A_DAY), "date")
    items = [None if isinstance(item, float) and item != item else item for item in array.ravel().tolist()]
    present = [item for item in items if item is not None]
    if all(isinstance(item, int | float | np.integer | np.floating | np.bool_) for item in present):
        is_logical = present and all(isinstance(item, bool | np.bool_) for item in present)
        return Vector(np.array(items, dtype=float).reshape(array.shape), "logical" if is_logical else "number")
    if array.ndim == 1 and all(isinstance(item, str) for item in present):
        return text(items)
    raise refusal


def _check_length(result: Vector, rows: int, definition: Definition) -> None:
    if result.values.ndim > 2:
        raise definition.wrong_result(f"an array of {result.values.ndim} dimensions", "return one value for each row")
    if len(result) != rows and (definition.is_elementwise or len(result) != 1):
        problem = f"{counted(len(result), 'value')} for {counted(rows, 'row')}"
        raise definition.wrong_result(problem, "return one value for each row, with NaN for a missing one")


def function_entry(definition: Definition) -> Function:
    def run(call: Call, /, *args: Vector, **named: Vector) -> Vector:
        rows = max(map(len, [*args, *named.values()]), default=1)
        unnamed = iter(args)
        positional: list[Any] = []
        keywords = {}
        for parameter, tree in zip(bind(call.function, call.keywords), call.args):
            array = _as_array(named[parameter] if parameter else next(unnamed))
            # A column stays an array even in a group of one row.
            is_first = parameter == names[0] if parameter and names else not positional
            is_setting = array.size == 1 and not is_first and (rows > 1 or not tree.names())
            value = _as_scalar(array) if is_setting else array
            if parameter:
                keywords[parameter] = value
            else:
                positional.append(value)
        with definition.running():
            returned = definition.implementation(*positional, **keywords)
        result = _as_vector(returned, definition)
        _check_length(result, rows, definition)
        return result

    parameters = inspect.signature(definition.implementation).parameters.values()
    kinds = {parameter.kind for parameter in parameters}
    if kinds & {inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.VAR_KEYWORD}:
        raise definition.invalid("has `/` or `**` among its parameters", "give each parameter a name")
    ordinary = [parameter for parameter in parameters if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]
    names = tuple(parameter.name for parameter in ordinary)
    return Function(
        run,
        Shape.ELEMENTWISE if definition.is_elementwise else Shape.WHOLE,
        context=("call",),
        positional=names,
        keyword_only=tuple(parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY),
        required=sum(parameter.default is parameter.empty for parameter in ordinary),
        variadic=inspect.Parameter.VAR_POSITIONAL in kinds,
        any_keyword=False,
        may_read_other_rows=not definition.is_elementwise,
    )
