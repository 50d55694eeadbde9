"""Reads `for_each`: the values that each parameter takes, and the folder of each."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from regpress.data.frame import Frame
from regpress.expressions.vector import Vector
from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed, quoted
from regpress.pipeline.file_names import folded, plain_name, safe_names, unique_name
from regpress.pipeline.manifest import comparison_key
from regpress.pipeline.plan.project import Project, check_solutions
from regpress.spec.loader import Located
from regpress.spec.params import Value, shown
from regpress.spec.parts import DataName, Part, Word, key
from regpress.spec.validation import validate

FrameLookup = Callable[[str], Frame]


class RosterSpec(Part):
    """A dataset with one row for each entry."""

    data: DataName = key(..., "The dataset.")
    key_: Word = key(..., "The column whose values the parameter takes; no two rows may share one.", alias="key")


@dataclass(frozen=True)
class LoopValue:
    """One value of a parameter, with its folder and, from a roster, its row."""

    value: Value
    folder: str
    row: Mapping[str, Value] = field(default_factory=dict)
    # The value as its dataset writes it; None for one that the spec lists.
    key: str | None = None


class Loop(NamedTuple):
    parameter: str
    choices: Sequence[LoopValue]
    # A value that leaves the data may come back, where one that leaves a list in the spec was taken out on purpose.
    is_from_data: bool
    # The roster's column that holds the values.
    key: str | None = None


def too_many_entries(at: object) -> Fault:
    return Fault(
        "too_many_entries",
        "this makes more reports than the limit of {limit:,}; use fewer values",
        limit=limits.ENTRIES,
        at=at,
    )


def _as_written(texts: Sequence[str | None], column: Vector, dataset: str, written: Located) -> list[Located]:
    """Return a column's values as if the spec had listed them. Raise a fault if any is missing."""
    if column.missing.any():
        raise Fault(
            "for_each_missing_values",
            "{column} has missing values, which name no report; add a `drop_na` step to {dataset}",
            column=written,
            dataset=dataset,
            at=written,
        )
    if len(texts) > limits.ENTRIES:
        raise too_many_entries(written)
    return [Located(str(text), written.place, bare=not column.is_categorical) for text in texts]


def _distinct_values(parameter: str, written: object, get_frame: FrameLookup) -> list[Located]:
    if not isinstance(written, Located) or "." not in written:
        raise Fault(
            "for_each_shape",
            "`for_each` takes a list, as {name}: [a, b], a column, as {name}: dataset.column, or a roster, as "
            "{name}: {{data: dataset, key: column}}",
            name=parameter,
        )
    dataset, _, name = written.partition(".")
    column = get_frame(Located(dataset, written.place))[Located(name, written.place)]
    return _as_written(column.used_levels(), column, dataset, written)


def _cells(column: Vector) -> list[Value]:
    cells: list[Value] = []
    for value in column.tolist():
        if value is None:
            cells.append("" if column.is_categorical else math.nan)
        elif isinstance(value, float) and value.is_integer():
            cells.append(int(value))
        else:
            cells.append(value)
    return cells


def _roster_keys(roster: RosterSpec, frame: Frame) -> list[Located]:
    column = frame[roster.key_]
    keys = _as_written(column.texts(), column, roster.data, roster.key_)
    repeated = [quoted(value) for value, count in Counter(keys).items() if count > 1]
    if repeated:
        raise Fault(
            "roster_key_repeated",
            "{key} repeats {values} in {dataset}, and each row needs a report of its own; choose a `key` that "
            "differs in every row, such as a login, or remove the repeated rows",
            key=roster.key_,
            values=listed(repeated),
            dataset=roster.data,
            at=roster.key_,
        )
    return keys


def _folders(values: Sequence[Value], owners: Mapping[str, str]) -> list[str]:
    """Return a folder name for each value.

    A value keeps the folder that it already has, and never takes one that holds another value's report. `owners` maps
    each published folder to the `comparison_key` of its value.
    """
    taken = {folded(folder) for folder in owners}
    texts = [shown(value) for value in values]
    folders = []
    for value, text, fresh in zip(values, texts, safe_names(texts)):
        held = [
            folder for folder in (plain_name(text), unique_name(text)) if owners.get(folder) == comparison_key(value)
        ]
        if held:
            folders.append(held[0])
        else:
            folders.append(unique_name(text) if folded(fresh) in taken else fresh)
    return folders


def read_loop(
    parameter: str, written: object, project: Project, get_frame: FrameLookup, owners: Mapping[str, str]
) -> Loop:
    """Return the loop that one key of `for_each` describes."""
    columns: dict[str, list[Value]] = {}
    key_column = None
    if isinstance(written, list):
        texts = written
    elif isinstance(written, dict):
        roster = validate(RosterSpec, written, {}, parameter)
        frame = get_frame(roster.data)
        texts = _roster_keys(roster, frame)
        key_column = frame.name_of(roster.key_)
        columns = {str(name): _cells(column) for name, column in frame.columns.items()}
    else:
        texts = _distinct_values(parameter, written, get_frame)
    values = [project.typed(parameter, text) for text in texts]
    if not values or len(set(values)) < len(values):
        raise Fault(
            "for_each_values",
            "`for_each` needs values for {name}, each listed once; check the list or the dataset",
            name=parameter,
        )
    if parameter == "solutions":
        for value, text in zip(values, texts):
            check_solutions(value, text)
    is_from_data = not isinstance(written, list)
    if not is_from_data:
        listed_values = {comparison_key(value) for value in values}
        owners = {folder: owner for folder, owner in owners.items() if owner in listed_values}
    choices = [
        LoopValue(
            value,
            folder,
            row={name: cells[index] for name, cells in columns.items()},
            key=str(texts[index]) if is_from_data else None,
        )
        for index, (value, folder) in enumerate(zip(values, _folders(values, owners)))
    ]
    return Loop(str(parameter), choices, is_from_data, key_column)
