"""Draws and fits a study's replications, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regpress.analyses.columns import Columns
from regpress.analyses.monte_carlo.simulator import Draw, Simulator
from regpress.analyses.monte_carlo.stacked import ReplicationBatch, StackedFits, can_stack
from regpress.analyses.monte_carlo.truth import Truth, true_values
from regpress.expressions.scope import Scope
from regpress.models.fitting import coefficient_tests, covariance_of, estimated
from regpress.models.results.terms import term_key
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import ModelData, Variant, prepare, reuse_model_data
from regpress.models.schema import Model
from regpress.notices.faults import Fault, unknown
from regpress.notices.notice import ignore

# What is kept of each replication, model and term. The test is kept only where it comes from resampling.
RECORD = np.dtype(
    [(name, float) for name in ("estimate", "std_error", "df", "p_value", "conf_low", "conf_high", "truth")]
)


class Batch(NamedTuple):
    setting: int
    varied: Columns
    replications: range


class BatchResults(NamedTuple):
    # Of type `RECORD`, by replication, model and term. The estimate is missing where a fit failed.
    records: np.ndarray
    # The first fault of each model and term.
    faults: dict[tuple[int, int], Fault]

    def fail(self, model: int, fault: Fault) -> None:
        if fault.is_plugin_failure:
            raise fault
        for term in range(self.records.shape[2]):
            self.faults.setdefault((model, term), fault)


@dataclass(frozen=True)
class Replicator:
    """Draws and fits one batch of replications. It can be pickled and sent to another process."""

    simulator: Simulator
    models: Sequence[Model]
    terms: Sequence[str]
    truth: Truth
    # For each model, the datasets whose `let` values `truth` reads, with the nearest last.
    truth_sources: Sequence[Sequence[str]]

    @np.errstate(all="ignore")
    def __call__(self, batch: Batch) -> BatchResults:
        results = BatchResults(
            np.full((len(batch.replications), len(self.models), len(self.terms)), np.nan, RECORD), {}
        )
        stacks: list[list[ReplicationBatch]] = [[] for _ in self.models]
        previous: dict[int, ModelData] = {}
        for row, draw in enumerate(self.simulator.draws(*batch)):
            self._record_truth(draw, batch.varied, row, results)
            workspaces: dict[str, Workspace] = {}
            for column, model in enumerate(self.models):
                dataset = str(model.data)
                try:
                    if stacks[column] and stacks[column][-1].add(draw.frames[dataset], row):
                        continue
                    if dataset not in workspaces:
                        workspaces[dataset] = Workspace(draw.frames[dataset], self.simulator.params)
                    data = previous[column] = _prepared(model, workspaces[dataset], previous.get(column))
                    if can_stack(data):
                        stacks[column].append(ReplicationBatch(data, row))
                    else:
                        self._fit_one(data, row, column, results)
                except Fault as fault:
                    results.fail(column, fault)
        shared: dict[object, StackedFits] = {}
        for column, model_stacks in enumerate(stacks):
            for stack in model_stacks:
                self._fit_stack(stack, shared, column, results)
        return results

    def _record_truth(self, draw: Draw, varied: Columns, row: int, results: BatchResults) -> None:
        for column, sources in enumerate(self.truth_sources):
            if sources or row == 0:
                constants = {name: value for source in sources for name, value in draw.constants[source].items()}
                scope = Scope(constants=constants | varied, params=self.simulator.params)
                results.records["truth"][row:, column] = true_values(self.truth, self.terms, scope)

    def _positions(self, names: list[str], column: int, results: BatchResults) -> dict[int, int]:
        """Return the position in `names` of each of the study's terms, and record a fault for any that is absent."""
        keys = [term_key(name) for name in names]
        found = {}
        for index, term in enumerate(self.terms):
            if term in names:
                found[index] = names.index(term)
            elif term_key(term) in keys:
                found[index] = keys.index(term_key(term))
            elif (column, index) not in results.faults:
                results.faults[column, index] = unknown("estimated term", term, names)
        return found

    def _fit_one(self, data: ModelData, row: int, column: int, results: BatchResults) -> None:
        estimate = estimated(data)
        covariance = covariance_of(data, estimate)
        names = [estimate.parameters[index].name for index in estimate.kept.tolist()]
        for index, position in self._positions(names, column, results).items():
            variance = covariance.variances[position]
            if not variance > 0:
                fault = Fault(
                    "variance_not_positive",
                    "{term} has no standard error; use more clusters, or give the outcome some noise",
                    term=self.terms[index],
                )
                results.faults.setdefault((column, index), fault)
                continue
            record = results.records[row, column, index]
            record["estimate"] = estimate.coefficients[position]
            record["std_error"] = np.sqrt(variance)
            record["df"] = covariance.df if covariance.term_df is None else covariance.term_df[position]
            if covariance.tests is not None:
                test = coefficient_tests(data, estimate, covariance, [position])[0]
                record["p_value"], record["conf_low"], record["conf_high"] = test[-3:]

    def _fit_stack(
        self, stack: ReplicationBatch, shared: dict[object, StackedFits], column: int, results: BatchResults
    ) -> None:
        """Fit a stack of replications and record the results. Models that differ only in `se` share their fits."""
        first = stack.first
        rows = np.array(list(stack.frames))
        key = (first.model.data, first.formula, *stack.frames)
        if key not in shared:
            shared[key] = stack.fitted()
        positions = self._positions([term.name for term in first.terms], column, results)
        std_errors, df = shared[key].std_errors(first, list(positions.values()))
        is_regular = shared[key].is_regular & ~np.isnan(std_errors).any(axis=1)
        records = results.records[:, column]
        cells = np.ix_(rows[is_regular], np.array(list(positions), dtype=int))
        records["estimate"][cells] = shared[key].coefficients[is_regular][:, list(positions.values())]
        records["std_error"][cells] = std_errors[is_regular]
        records["df"][cells] = df
        for row in rows[~is_regular].tolist():
            try:
                workspace = Workspace(stack.frames[row], self.simulator.params)
                self._fit_one(_prepared(first.model, workspace, None), row, column, results)
            except Fault as fault:
                results.fail(column, fault)


def _prepared(model: Model, workspace: Workspace, previous: ModelData | None) -> ModelData:
    reused = reuse_model_data(previous, workspace) if previous else None
    return reused or prepare(model, Variant("", str(model.formula)), workspace, ignore)
