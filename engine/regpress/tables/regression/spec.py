"""`kind: regression`: a table's models, as a spec names them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from typing import Annotated, Any

from pydantic import BeforeValidator

from regpress.analyses.base import ModelList
from regpress.analyses.inputs import Inputs
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.spec.parts import Prose, key
from regpress.tables.regression.columns import Column
from regpress.tables.regression.layout import regression_table
from regpress.tables.regression.options import PanelOptions, RegressionOptions
from regpress.tables.table import Table
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class PanelSpec(PanelOptions):
    """One panel of a `stack`. Its keys replace the table's."""

    shorthand = "models"
    models: ModelList = key(..., "The panel's columns: a list of models, or `heading: model`.")


def _with_models_key(raw: Any) -> Any:
    """A mapping without `models` is one of headings."""
    return {"models": raw} if isinstance(raw, dict) and "models" not in raw else raw


class Regression(RegressionOptions):
    """Models side by side, or their outcomes one under another."""

    models: ModelList | None = key(None, "The columns: a list of models, or `heading: model`.")
    stack: dict[Prose, Annotated[PanelSpec, BeforeValidator(_with_models_key)]] = key(
        {}, "In place of `models`: panels, one under another, as `title: [models]` or `title: {models, terms, ...}`."
    )
    common_sample: bool = key(False, "Refit every column on the rows that all of them share.")

    def check(self) -> None:
        super().check()
        if bool(self.models) == bool(self.stack):
            raise Fault(
                "models_or_stack", "a regression table takes either `models` or `stack`; give one, as `models: [a, b]`"
            )

    def columns(self, inputs: Inputs) -> dict[Text, list[Column]]:
        """By the title of their panel."""
        models = {Text(): self.models} if self.models else {title: own.models for title, own in self.stack.items()}
        return {title: _columns(own, inputs) for title, own in models.items()}

    def content(self, inputs: Inputs) -> Table:
        columns = self.columns(inputs)
        if not self.common_sample:
            for own in columns.values():
                _warn_of_samples(own, inputs.warn)
        table = regression_table(columns, self, inputs.labels, inputs.params, inputs.warn, self.stack)
        if self.common_sample and self.method_note:
            return replace(table, notes=(*table.notes, phrase("tables.common_sample")))
        return table


def _columns(models: ModelList, inputs: Inputs) -> list[Column]:
    model_data = cache(inputs.model_data)

    def data_of(name: str, index: int) -> ModelData:
        return model_data(name)[index]

    return [
        Column(fit, name, heading, str(inputs.model(name).split or ""), partial(data_of, name, index))
        for heading, name in models
        for index, fit in enumerate(inputs.fits(name))
    ]


def _warn_of_samples(columns: Sequence[Column], warn: Warn) -> None:
    """Of the first two fits of one outcome that were asked for the same rows and did not get them."""
    # First stages share their outcome even where their models do not.
    fits = dict.fromkeys(column.fit for column in columns if not column.model.endswith(".first_stage"))
    for first, second in combinations(fits, 2):
        if not first.sample or not second.sample or (first.data, first.outcome) != (second.data, second.outcome):
            continue
        if first.sample.subset == second.sample.subset and first.sample.complete != second.sample.complete:
            warn(
                Notice(
                    "samples_differ",
                    "{first} and {second} lost different rows to missing values ({rows_used:,} and "
                    "{other_rows_used:,} are left); to compare them on the same rows, add `common_sample: true`, "
                    "or give both models one `where`",
                    first=first.name,
                    second=second.name,
                    rows_used=first.sample.rows_used,
                    other_rows_used=second.sample.rows_used,
                )
            )
            return
