"""Computes, caches and writes the targets of the `models` section."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from regpress.models.fitting import fit_model
from regpress.models.pooling import fit_pooled
from regpress.models.results import saved
from regpress.models.results.fit import Fit
from regpress.models.results.summary import summarise
from regpress.models.sample.imputations import imputations_of
from regpress.models.sample.preparation import ModelData
from regpress.models.schema import Model
from regpress.notices.faults import InsufficientDataError
from regpress.pipeline.file_names import safe_names
from regpress.pipeline.graph.graph import Columns, Computed, Graph
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.graph.rebuild_reasons import CacheKeyInputs
from regpress.pipeline.handlers.base import File, Handler, WriteContext
from regpress.pipeline.plan.sections import Target


def file_stems(name: str, fits: Sequence[Fit]) -> list[str]:
    """Return the name of each of a model's fits in `models/`, and in an export's `estimates.csv`."""
    levels = safe_names([fit.level for fit in fits])
    return [f"{name}.{level}" if fit.level else name for fit, level in zip(fits, levels)]


def model_files(name: str, fits: Sequence[Fit]) -> Iterator[File]:
    for stem, fit in zip(file_stems(name, fits), fits):
        yield f"models/{stem}.json", saved.to_json(fit)


def _check_rows(data: ModelData, min_rows: int) -> None:
    rows = len(data.y)
    if rows < min_rows:
        raise InsufficientDataError(
            "below_min_rows", "`min_rows` is {min_rows:,} and it has {rows:,}", rows=rows, min_rows=min_rows
        )


def _pooled_fits(model: Model, min_rows: int, inputs: TargetInputs) -> list[Fit]:
    """Return the model's fits pooled over its imputations, or none if it has no imputations."""
    frame = inputs.graph.workspace(inputs.graph.spec.rows(str(model.data))).frame
    if (imputations := imputations_of(model, frame, inputs.params)) is None:
        return []
    return fit_pooled(
        inputs.target.name, model, imputations, inputs.params, inputs.warn, lambda data: _check_rows(data, min_rows)
    )


def _fit_if_possible(model: Model, min_rows: int, inputs: TargetInputs) -> list[Fit]:
    """Return an optional model's fits, or none and a warning if its data are insufficient.

    A mistake in the spec still raises a fault.
    """
    name = inputs.target.name
    # Outside the `try`, because `optional` does not cover a fault in the dataset.
    inputs.graph.workspace(inputs.graph.spec.rows(str(model.data)))
    try:
        if pooled := _pooled_fits(model, min_rows, inputs):
            return pooled
        samples = list(inputs.prepared(name, inputs.warn))
        for _, data in samples:
            _check_rows(data, min_rows)
        return [fit_model(name, data, inputs.warn, level) for level, data in samples]
    except InsufficientDataError as fault:
        inputs.leave_out(fault)
        return []


def _with_code_hashes(fit: Fit, graph: Graph) -> Fit:
    """Return a fit that records the plug-ins' code, so that it never predicts with other code."""
    hashes = graph.spec.plugins.code_hashes(fit.estimator.name, fit.formula)
    if not hashes:
        return fit
    stages = tuple(_with_code_hashes(stage, graph) for stage in fit.first_stages)
    return replace(fit, details=fit.details | {"plugin_code": hashes}, first_stages=stages)


class ModelHandler(Handler[Model, list[Fit]]):
    def is_left_out(self, value: list[Fit]) -> bool:
        return not value

    def key_inputs(self, target: Target[Model, list[Fit]], graph: Graph) -> CacheKeyInputs:
        # A saved model may have the estimator or the functions of any plug-in.
        return graph.spec.plugins.all_key_inputs() if graph.part(target).results else {}

    def evaluate(self, target: Target[Model, list[Fit]], graph: Graph, columns: Columns) -> Computed[list[Fit]]:
        computed = super().evaluate(target, graph, columns)
        if graph.part(target).results:
            return computed
        return replace(computed, value=[_with_code_hashes(fit, graph) for fit in computed.value])

    def compute(self, part: Model, inputs: TargetInputs) -> list[Fit]:
        if part.results:
            from regpress.models.results.outside import read_results

            return [read_results(inputs.target.name, part, inputs.file, inputs.warn)]
        if part.se.permute:
            from regpress.analyses.mutated import check_treatment_has_no_products

            check_treatment_has_no_products(part, inputs)
        if part.optional is not None:
            return _fit_if_possible(part, part.optional.min_rows, inputs)
        if pooled := _pooled_fits(part, 0, inputs):
            return pooled
        name = inputs.target.name
        return [fit_model(name, data, inputs.warn, level) for level, data in inputs.prepared(name, inputs.warn)]

    def to_bytes(self, value: list[Fit]) -> bytes:
        return json.dumps([saved.to_record(fit) for fit in value]).encode()

    def from_bytes(self, data: bytes) -> list[Fit]:
        return [saved.from_record(record) for record in json.loads(data)]

    def files(self, target: Target[Model, list[Fit]], context: WriteContext) -> Iterator[File]:
        return model_files(target.name, context.graph.value(target))

    def names_in(self, value: list[Fit]) -> list[str]:
        names = []
        for fit in value:
            names += [fit.name, fit.outcome, *fit.statistics, *(row.term for row in fit.coefficients)]
        return names

    def describe(self, name: str, inputs: TargetInputs) -> list[str]:
        return [f"Model {fit.name}\n{summarise(fit)}" for fit in inputs.fits(name)]
