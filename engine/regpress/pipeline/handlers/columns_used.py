"""Finds the columns of a large file that a spec uses. In any doubt a function returns None, meaning all columns."""

from __future__ import annotations

import re

from regpress.analyses.source import OfRows
from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.data.steps.columns import Mutate, Select
from regpress.data.steps.rows import Filter
from regpress.expressions.parser import Expression
from regpress.expressions.scope import BUILT_IN
from regpress.pipeline.plan.sections import FIGURES, MODELS, TABLES, AnyTarget, Target
from regpress.pipeline.plan.spec import Spec
from regpress.spec.params import Params, is_parameter
from regpress.spec.parts import Part

# The kinds of figure that read no column unless a key names it.
_PLAIN_FIGURES = ("layers", "scatter", "line", "bar", "histogram", "survival")
# For each kind of table, the keys that name columns. The table describes all columns if the first is left out.
_KEYS_OF_TABLES = {
    "summary": ("columns", "by"),
    "correlation": ("columns",),
    "covariance": ("columns",),
    "data": ("columns",),
    "balance": ("columns", "by", "controls"),
    "crosstab": ("rows", "by"),
}
_PLAIN_NAME = re.compile(r"[^\W\d][\w.]*")


def _column_names_of_table(table: Part, kind: str) -> list[str] | None:
    # The pattern of a table of data names more columns.
    if kind not in _KEYS_OF_TABLES or (kind == "data" and getattr(table, "cells")):  # noqa: B009
        return None
    values = [getattr(table, key) for key in _KEYS_OF_TABLES[kind]]
    if not values[0]:
        return None
    words: list[str] = []
    for value in filter(None, values):
        words += value if isinstance(value, tuple) else [value]
    return words


def _column_names_of_figure(figure: Part, kind: str) -> list[str] | None:
    from regpress.figures.rows import ColumnExpression

    layers = getattr(figure, "layers", ())
    if kind not in _PLAIN_FIGURES or any(layer.steps for layer in layers):
        return None
    return list(figure.find(ColumnExpression))


def _columns_of_exhibit(user: AnyTarget, dataset: Dataset, spec: Spec) -> set[str] | None:
    """Return the columns that a table or figure reads, or None unless all are given as plain names.

    Any other text may be a selector, an expression or an unusual column name.
    """
    part = spec.part(user)
    if not isinstance(part, OfRows) or part.steps:
        return None
    kind = str(spec.trees[user].get("kind", user.section.default_kind))
    words = _column_names_of_figure(part, kind) if user.section == FIGURES else _column_names_of_table(part, kind)
    if not words:
        return None
    for word in words:
        if not _PLAIN_NAME.fullmatch(word) or not _may_be_a_column(word, dataset, spec.params):
            return None
    return {*words, *(name for expression in part.find(Expression) for name in expression.tree.names())}


def columns_of_users(target: Target[Dataset, Frame], spec: Spec) -> set[str] | None:
    """Return the columns that the dataset's models, tables and figures name, or None if others may be read."""
    for table in spec.targets(TABLES):
        describes_a_sample = getattr(spec.parts.get(table), "model", None)
        if describes_a_sample and target in spec.with_needs([table]):
            return None
    columns: set[str] = set()
    for user in spec.users(target):
        used = None
        if user.section == MODELS:
            used = spec.part(Target(MODELS, user.name)).columns_used()
        elif user.section.is_exhibit:
            used = _columns_of_exhibit(user, spec.part(target), spec)
        if used is None:
            return None
        columns |= used
    return columns or None


def columns_before_steps(dataset: Dataset, wanted: set[str]) -> set[str] | None:
    """Return the columns that the steps need to make those wanted, or None if a step may read others."""
    for step in reversed(dataset.steps):
        if isinstance(step, Mutate):
            for made, expression in reversed(step.mutate.items()):
                wanted = (wanted - {made}) | set(expression.tree.names())
        elif isinstance(step, Filter):
            wanted = wanted | {name for condition in step.filter for name in condition.tree.names()}
        else:
            return None
        wanted = wanted | set(step.by)
    return wanted


def columns_selected(dataset: Dataset) -> set[str] | None:
    """Return the columns of a first `select` step that lists only plain names, or else None."""
    first = dataset.steps[0] if dataset.steps else None
    if isinstance(first, Select) and all(name.isidentifier() and name not in BUILT_IN for name in first.select):
        return set(first.select)
    return None


def columns_of_file(dataset: Dataset, for_steps: set[str] | None, params: Params) -> frozenset[str] | None:
    """Return the columns to read from the file: those for the steps, and those that other keys name."""
    if for_steps is None:
        return None
    names = for_steps | set(dataset.factors)
    if dataset.let:
        names |= {name for expression in dataset.find(Expression) for name in expression.tree.names()}
    if dataset.panel:
        names |= set(dataset.panel.columns)
    return frozenset(str(name) for name in names if _may_be_a_column(name, dataset, params))


def _may_be_a_column(name: str, dataset: Dataset, params: Params) -> bool:
    # Short built-in names, such as T and pi, are common names of columns too.
    is_constant = name in dataset.let or (name in BUILT_IN and len(name) > 2)
    return not is_constant and not is_parameter(name, params)
