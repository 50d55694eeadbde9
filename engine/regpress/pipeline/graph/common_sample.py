"""Refits a table's models on the rows that all of them can use, for `common_sample`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from regpress.expressions.vector import Mask
from regpress.models.fitting import fit_model
from regpress.models.pooled import check_not_pooled
from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, ignore
from regpress.notices.phrases import listed
from regpress.pipeline.graph.inputs import TargetInputs


def _rows_used(model: str, within: Mask | None, inputs: TargetInputs) -> list[Mask]:
    """Return a mask for each of a model's formulas, of the rows that any of its `split` fits uses."""
    masks: dict[tuple[str, str], Mask] = {}
    for _, data in inputs.prepared(model, ignore, within):
        empty = np.zeros(data.workspace.frame.rows, dtype=bool)
        masks.setdefault((data.outcome, data.formula), empty)[data.rows] = True
    return list(masks.values())


def _common_rows(models: Sequence[str], inputs: TargetInputs) -> Mask:
    within: Mask | None = None
    # Dropping rows can leave new fixed-effect singletons, so go on until nothing more is lost.
    while True:
        common = np.all([rows for model in models for rows in _rows_used(model, within, inputs)], axis=0)
        if not common.any():
            raise Fault("no_common_rows", "these models share no rows; remove `common_sample`, or widen their `where`")
        if within is not None and (common == within).all():
            return within
        within = common


def _refit(model: str, rows: Mask, inputs: TargetInputs) -> list[Fit]:
    known = set(inputs.graph.warnings(inputs.graph.spec.model(model)))

    def warn(warning: Notice) -> None:
        if warning not in known and warning.code != "rows_dropped":
            inputs.warn(warning.prefixed(f"on the common sample, {model}: "))

    return [fit_model(model, data, warn, level) for level, data in inputs.prepared(model, ignore, rows)]


def refit_on_common_sample(names: Sequence[str], inputs: TargetInputs) -> None:
    """Refit these models on their common rows, and make `inputs` return the refits and those rows."""
    for name in names:
        if target := inputs.graph.spec.rows_as_model(name):
            raise Fault(
                "common_sample_of_rows",
                "`common_sample` refits models, and the {rows} has only rows; remove the key, and give the models one "
                "`where` instead",
                rows=target,
                at=name,
            )
    models = list(dict.fromkeys(inputs.graph.spec.model(name).name for name in names))
    for name in names:
        check_not_pooled(inputs.fits(name)[0], "`common_sample`")  # Also raises if it fails on its own rows.
    datasets = {str(inputs.model(model).data) for model in models if not inputs.model(model).results}
    if len(datasets) > 1:
        raise Fault(
            "common_sample_datasets",
            "`common_sample` needs one dataset, and these models use {datasets}; join them first",
            datasets=listed(sorted(datasets)),
        )
    rows = _common_rows(models, inputs)
    inputs.refits = {model: _refit(model, rows, inputs) for model in models}
    inputs.common_rows = rows
