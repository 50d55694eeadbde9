"""Finds the frames that hold an observation more than once, and refuses to count those as one sample.

Overlapping subsets and stacked imputations are such frames. Each subset or imputation is called a version.
"""

import re
from collections.abc import Sequence

import numpy as np

from regpress.data.frame import Frame
from regpress.data.provenance import Stack
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Mask, Vector
from regpress.notices.faults import Fault
from regpress.notices.phrases import quoted

# What mice, Stata, SPSS and SAS call the column that numbers the imputations.
IMPUTATION_COLUMNS = (".imp", "_mi_m", "Imputation_", "_Imputation_")
# The columns that show whether Stata wrote whole imputations.
STATA_COLUMNS = ("_mi_id", "_mi_miss")
# These are read from a large file although the spec does not name them.
ALWAYS_READ = (*IMPUTATION_COLUMNS, *STATA_COLUMNS)
# The number of the rows that are the data before imputation.
ORIGINALS = "0"

Version = tuple[str | None, ...]


def stacks_of(frame: Frame) -> list[Stack]:
    """Return the stacks that steps made, and those that a column's name shows. Their rows may since have gone."""
    known = frame.provenance.stacks
    named = [name for name in IMPUTATION_COLUMNS if name in frame.columns]
    return known + [Stack("imputations", [name]) for name in named if all(stack.columns != [name] for stack in known)]


def versions(columns: Sequence[Vector]) -> tuple[Groups, list[Version]]:
    """Return the groups that a stack's columns form, and each group's values in those columns."""
    groups = Groups.by(columns)
    return groups, list(zip(*(column.take(groups.first_rows).texts() for column in columns)))


def repeats(stack: Stack, frame: Frame, apart: Sequence[Vector] = (), rows: Mask | slice = slice(None)) -> bool:
    """Return whether, among these rows, some group of the columns `apart` has two versions that overlap."""
    kept = [position for position, name in enumerate(stack.columns) if name in frame.columns]
    if not kept:
        return stack.kind == "imputations" or bool(stack.overlaps)
    groups, names = versions([frame.columns[stack.columns[position]].take(rows) for position in kept])
    parts = Groups.by([column.take(rows) for column in apart]) if apart else Groups.single(len(groups.codes))
    cells = parts.crossed(groups).first_rows
    part_of_cell, version_of_cell = parts.codes[cells], groups.codes[cells]
    if stack.kind == "imputations":
        return len(np.unique(part_of_cell)) < len(cells)
    parts_with = {name: set(part_of_cell[version_of_cell == code].tolist()) for code, name in enumerate(names)}
    for pair in stack.overlaps:
        first, second = (parts_with.get(tuple(version[position] for position in kept), set()) for version in pair)
        if first & second:
            return True
    return False


def as_written(name: str) -> str:
    """Return a column's name as an expression spells it."""
    return name if re.fullmatch(r"[\w.]+", name) else f"`{name}`"


def separating_column(stack: Stack, frame: Frame) -> str:
    """Return the column, or else the expression, whose groups keep a stack's versions apart."""
    last = stack.columns[-1]
    if repeats(stack, frame, [frame.columns[last]]):
        return f"paste({', '.join(map(as_written, stack.columns))})"
    return last


def equal_to(name: str, column: Vector, value: str) -> str:
    """Return the condition that a column has this value."""
    return f"{as_written(name)} == {quoted(value) if column.is_categorical else value}"


def check_whole_imputations(frame: Frame) -> None:
    """Raise a fault for Stata's style mlong, whose imputations lack the rows that were complete."""
    if not all(name in frame.columns for name in ("_mi_m", *STATA_COLUMNS)):
        return
    number, row, is_incomplete = (frame.columns[name].values for name in ("_mi_m", *STATA_COLUMNS))
    complete = row[(number == 0) & (is_incomplete == 0)]
    if len(complete) and (number > 0).any() and not np.isin(complete, row[number > 0]).any():
        raise Fault(
            "partial_imputations",
            "these imputations have only the rows that were incomplete, as in Stata's style mlong; in Stata, run "
            "`mi convert flong` and save the file again",
        )


def _imputations_cure(name: str, column: Vector) -> str:
    values = column.used_levels()
    first = next(value for value in values if value != ORIGINALS)
    one = f"`filter: {equal_to(name, column, first)}` for one imputation"
    if ORIGINALS in values:
        return f"add the step `filter: {equal_to(name, column, ORIGINALS)}` for the observed data, or {one}"
    return f"use the data from before they were imputed, or add the step {one}"


def stack_fault(stack: Stack, frame: Frame, what: str, subsets_cure: str, imputations_cure: str = "") -> Fault:
    """Return the fault that `what`, such as "this table", would count rows twice. NAME in a cure is the column."""
    name = stack.columns[-1]
    if name not in frame.columns:
        return Fault(
            "stack_without_column",
            "the rows are stacked {kind}, and a step dropped {name}, which tells those apart, so {what} would count "
            "some rows more than once; keep {name}, or `filter` to one of its values before that step",
            kind=stack.kind,
            name=name,
            what=what,
        )
    if stack.kind == "subsets":
        return Fault(
            "overlapping_subsets",
            "the subsets in {name} overlap, so {what} would count some rows twice; {cure}",
            name=name,
            what=what,
            cure=subsets_cure.replace("NAME", separating_column(stack, frame)),
        )
    check_whole_imputations(frame)
    return Fault(
        "stacked_imputations",
        "{name} numbers stacked imputations, so {what} would count each row once for each of them; {cure}",
        name=name,
        what=what,
        cure=imputations_cure.replace("NAME", name) or _imputations_cure(name, frame.columns[name]),
    )


def check_counted_once(
    frame: Frame,
    what: str,
    apart: Sequence[Vector] = (),
    subsets_cure: str = "`filter` to one subset",
    imputations_cure: str = "",
) -> None:
    """Raise a fault if a group of the columns `apart`, or else the whole frame, holds an observation twice."""
    for stack in stacks_of(frame):
        if repeats(stack, frame, apart):
            raise stack_fault(stack, frame, what, subsets_cure, imputations_cure)


def check_originals_apart(name: str, frame: Frame, what: str, apart: Sequence[str] = ()) -> None:
    """Raise a fault if a summary over the imputations would take the data before imputation for one of them."""
    if name not in frame.columns or ORIGINALS not in frame[name].as_codes().as_factor().used_levels():
        return
    if repeats(Stack("imputations", [name]), frame, [frame[key] for key in apart]):
        raise Fault(
            "originals_among_imputations",
            "the rows where {name} is 0 are the data before imputation, and {what} would take them for an "
            "imputation; add the step `filter: {name} != 0` before it",
            name=as_written(name),
            what=what,
        )


def check_quotable(frame: Frame, what: str) -> None:
    """Raise a fault if prose could count an observation twice. Rows that summarise each version may be quoted."""
    for stack in stacks_of(frame):
        if not stack.is_summarized and repeats(stack, frame):
            raise stack_fault(stack, frame, what, "quote a dataset that has `summarize` with `by: NAME`")
        if stack.kind == "imputations":
            check_originals_apart(stack.columns[-1], frame, what)
