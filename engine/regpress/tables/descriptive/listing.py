"""A dataset or an analysis, row by row."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from regpress.analyses.inputs import Inputs
from regpress.expressions.vector import Vector
from regpress.models.results.terms import Labels
from regpress.spec.parts import Word, key
from regpress.tables.base import check_cells
from regpress.tables.descriptive.variables import OfColumns
from regpress.tables.table import Block, Cell, Table, heading, stub
from regpress.text.inline import Text

# Headings for the columns that analyses make.
_HEADINGS = {
    "model": "Model",
    "term": "Term",
    "contrast": "Contrast",
    "estimate": "Estimate",
    "std_error": "Std. error",
    "statistic": "Statistic",
    "p_value": "$p$",
    "conf_low": "CI low",
    "conf_high": "CI high",
    "truth": "Truth",
    "bias": "Bias",
    "coefficient": "Coefficient",
    "delta": "Delta",
    "mean_estimate": "Mean estimate",
    "sd": "SD",
    "rmse": "RMSE",
    "mean_se": "Mean SE",
    "se_ratio": "SE ratio",
    "coverage": "Coverage",
    "failed": "Failed",
}


class Listing(OfColumns):
    """The rows as they are."""

    column_digits: dict[Word, Annotated[int, Field(ge=0, le=15)]] = key({}, "Decimals by column, over `digits`.")

    def _cells(self, name: str, column: Vector, labels: Labels, decimals: int | None) -> list[Cell]:
        if column.kind != "number":
            own = labels.term_named if name == "term" else lambda level: labels.level(name, level)
            cells = {level: stub(own(level)) for level in column.used_levels()}
            return [cells.get(text or "", Cell()) for text in column.texts()]
        notation, finite = self.notation, column.values[np.isfinite(column.values)]
        if name == "p_value" and decimals is None:
            return [Cell() if p is None else Cell(number=notation.p_value(p), align="decimal") for p in column.tolist()]
        if decimals is not None or (finite % 1 == 0).all():
            is_years = bool(((finite >= 1500) & (finite <= 2200)).all()) and not decimals
            notation = replace(notation, significant=None, thousands="" if is_years else notation.thousands)
            return [notation.cell(value, decimals or 0) for value in column.tolist()]
        largest = np.abs(finite).max(initial=0)
        decimals = notation.enough_for(finite if name == "std_error" else [largest * (largest > 1e-9)])
        return [notation.cell(value, decimals) for value in column.tolist()]

    def content(self, inputs: Inputs) -> Table:
        frame = self.frame(inputs)
        columns, labels = self.chosen(frame, inputs, list(frame.columns)), self.labelling(inputs, frame.labels)
        check_cells(frame.rows, len(columns))
        digits = {frame.name_of(name): places for name, places in self.column_digits.items()}
        if frame.about.get("analysis") and "contrast" in columns:
            pairs = columns["contrast"]
            columns["contrast"] = replace(pairs, levels=tuple(level.replace(" - ", " − ") for level in pairs.levels))
        usual = _HEADINGS if frame.about.get("analysis") else {}
        titles = {n: Text(usual[n]) if n in usual and not labels.get(n) else labels.expression(n) for n in columns}
        head = tuple((heading if own.kind == "number" else stub)(titles[name]) for name, own in columns.items())
        cells = [self._cells(name, own, labels, digits.get(name)) for name, own in columns.items()]
        return Table((head,), tuple(Block((row,)) for row in zip(*cells)))
