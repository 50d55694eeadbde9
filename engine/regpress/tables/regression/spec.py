"""`kind: regression`: a table's models, as a spec names them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Annotated, Any

from pydantic import BeforeValidator

from regpress.analyses.inputs import Inputs
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.spec.parts import Prose, key
from regpress.tables.layout import TaggedValues
from regpress.tables.regression.model_list import TableModels
from regpress.tables.regression.options import PanelOptions, RegressionOptions
from regpress.tables.regression.shown_fits import Slot
from regpress.tables.regression.values import regression_values
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class PanelSpec(PanelOptions):
    """One panel of a `stack`. Its keys replace the table's."""

    shorthand = "models"
    models: TableModels = key(..., "The panel's columns: a list of models, or `heading: model`.")


def _with_models_key(raw: Any) -> Any:
    """Return a panel's keys. A mapping without `models` is one of headings."""
    return {"models": raw} if isinstance(raw, dict) and "models" not in raw else raw


class Regression(RegressionOptions):
    """Models side by side, or one under another."""

    models: TableModels | None = key(
        None, "The columns: a list of models, or `heading: model`. `null` is a blank, and `{merge: [a, b]}` joins fits."
    )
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

    def slots(self, inputs: Inputs) -> dict[Text, list[Slot]]:
        """Return the slots by the title of their panel."""
        models = {Text(): self.models} if self.models else {title: panel.models for title, panel in self.stack.items()}
        return {title: listed.slots(inputs) for title, listed in models.items()}

    def values(self, inputs: Inputs) -> TaggedValues:
        slots = self.slots(inputs)
        if not self.common_sample:
            for of_panel in slots.values():
                _warn_of_samples(of_panel, inputs.warn)
        values = regression_values(slots, self, inputs.labels, inputs.params, inputs.warn, self.stack)
        if self.common_sample and self.method_note:
            return replace(values, notes=(*values.notes, phrase("tables.common_sample")))
        return values


def _warn_of_samples(slots: Sequence[Slot], warn: Warn) -> None:
    """Warn of the first two fits of one outcome that were asked for the same rows and did not get them."""
    # First stages share their outcome even where their models do not.
    fits = {column.fit: slot for slot in slots for column in slot.columns if not column.model.endswith(".first_stage")}
    for first, second in combinations(fits, 2):
        # Models that are merged differ in their variables on purpose, and their column shows the range of N.
        if len(fits[first].models) > 1 or len(fits[second].models) > 1:
            continue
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
