"""Monte Carlo studies: draw a dataset many times and see how estimates and their standard errors behave."""

from dataclasses import dataclass

import numpy as np

from regpress.analyses.base import Analysis, Columns, Headed
from regpress.analyses.grid import crossed
from regpress.analyses.inputs import Inputs, Simulator
from regpress.data.constants import Let
from regpress.data.frame import Frame
from regpress.expressions.evaluate import evaluate
from regpress.expressions.parser import Expression
from regpress.expressions.scope import Scope, Settled
from regpress.expressions.stream import Stream
from regpress.expressions.vector import Floats, factor, number
from regpress.models.fitting import covariance_of, estimated, tested
from regpress.models.results.fit import term_key
from regpress.models.results.inference import critical_value
from regpress.models.sample.preparation import ModelData, Variant, prepare, refreshed
from regpress.models.sample.workspace import Workspace
from regpress.models.schema import Model
from regpress.notices import limits
from regpress.notices.faults import Fault, blame, unknown
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted
from regpress.spec.params import Params
from regpress.spec.parts import Word, key

_BATCH = 50


@dataclass(frozen=True)
class _Batch:
    simulators: dict[str, Simulator]
    models: tuple[Model, ...]
    term: Word
    params: Params
    setting: int
    constants: Columns
    replications: range


def _one_fit(data: ModelData, term: Word) -> tuple[float, ...]:
    """The estimate, its standard error, its degrees of freedom and, if bootstrapped, its interval."""
    estimate = estimated(data)
    names = [data.terms[index].name for index in estimate.kept.tolist()]
    found = (
        [names.index(term)]
        if term in names
        else [i for i, name in enumerate(names) if term_key(name) == term_key(term)]
    )
    if not found:
        raise unknown("estimated term", term, names)
    covariance, place = covariance_of(data, estimate), found[0]
    if not (variance := covariance.matrix[place, place]) > 0:
        raise Fault("variance_not_positive", "the variance of {term} is not positive", term=term)
    df = covariance.df if covariance.term_df is None else covariance.term_df[place]
    interval = (np.nan, np.nan)
    if data.model.se.bootstrap:
        low, high = tested(data, estimate, covariance, found)[0, -2:]
        interval = (-np.inf if np.isnan(low) else low, np.inf if np.isnan(high) else high)
    return estimate.coefficients[place], variance**0.5, df, *interval


def _run(batch: _Batch) -> tuple[Floats, dict[int, Fault]]:
    """Results by replication and model, with the first fault of each model."""
    results = np.full((len(batch.replications), len(batch.models), 5), np.nan)
    faults: dict[int, Fault] = {}
    settled: Settled = {}
    last: dict[int, ModelData] = {}
    streams = {
        name: Stream.independent(draw.seed, batch.setting).jumps(batch.replications)
        for name, draw in batch.simulators.items()
    }
    for row in range(len(batch.replications)):
        workspaces = {
            name: Workspace(draw(next(streams[name]), batch.constants, settled), batch.params)
            for name, draw in batch.simulators.items()
        }
        for column, model in enumerate(batch.models):
            try:
                workspace = workspaces[str(model.data)]
                data = refreshed(last[column], workspace) if column in last else None
                last[column] = data or prepare(model, Variant("", str(model.formula)), workspace, lambda _: None)
                results[row, column] = _one_fit(last[column], batch.term)
            except Fault as fault:
                faults.setdefault(column, fault)
    return results, faults


def _summary(results: Floats, truth: float, confidence: float) -> dict[str, float]:
    estimates, errors, df, low, high = results[~np.isnan(results[:, 0])].T
    distinct, position = np.unique(df, return_inverse=True)
    margin = critical_value(distinct, confidence)[position] * errors
    covered = np.where(np.isnan(low), np.abs(estimates - truth) <= margin, (low <= truth) & (truth <= high))
    sd = float(estimates.std(ddof=1))
    return {
        "mean_estimate": estimates.mean(),
        "bias": estimates.mean() - truth,
        "sd": sd,
        "rmse": np.sqrt(((estimates - truth) ** 2).mean()),
        "mean_se": errors.mean(),
        "se_ratio": errors.mean() / sd if sd else np.nan,
        "coverage": covered.mean(),
        "failed": len(results) - len(estimates),
    }


class MonteCarlo(Analysis):
    """Redraws the models' simulated dataset many times and summarises one coefficient."""

    models: Headed = key(..., "The models to fit to every draw.")
    term: Word = key(..., "The coefficient to follow.")
    truth: Expression = key(..., "Its true value. May use the columns of `vary`.")
    replications: Expression = key(Expression("1000"), "Draws for each setting. May use parameters.")
    vary: Let = key({}, "Values for constants of the dataset's `let`; all combinations are run.")

    def _models(self, inputs: Inputs) -> tuple[Model, ...]:
        models = tuple(inputs.model(name) for _, name in self.models)
        for (_, name), model in zip(self.models, models):
            if model.results or model.split or model.outcomes or "." in name:
                raise Fault(
                    "study_of_several_fits",
                    "a Monte Carlo study refits one formula, so {name} cannot have `results`, `split` or `outcomes`",
                    name=name,
                    at=name,
                )
        return models

    def rows(self, inputs: Inputs) -> Frame:
        models, scope = self._models(inputs), Scope(params=inputs.params)
        simulators = {str(model.data): inputs.simulator(str(model.data)) for model in models}
        constants = dict.fromkeys(name for simulator in simulators.values() for name in simulator.constants)
        for name in self.vary:
            if name not in constants:
                raise unknown("constant in the dataset's `let` named", name, constants)
        grid = crossed({name: values.value(scope) for name, values in self.vary.items()})
        count = len(next(iter(grid.values()))) if grid else 1
        settings = [{name: values.take(slice(row, row + 1)) for name, values in grid.items()} for row in range(count)]
        with blame(self.truth):
            truths = [evaluate(self.truth.tree, Scope(s, params=inputs.params)).scalar("`truth`") for s in settings]
        with blame(self.replications):
            replications = evaluate(self.replications.tree, scope).integer("`replications`", 2)
            if replications * count > limits.REPLICATIONS:
                raise Fault(
                    "too_many_replications",
                    "the study has {replications:,} replications and the limit is {limit:,}",
                    replications=replications * count,
                    limit=limits.REPLICATIONS,
                )
        replications = min(replications, 10) if inputs.rehearsal else replications
        batches = [
            _Batch(
                simulators,
                models,
                self.term,
                inputs.params,
                index,
                setting,
                range(replications)[start : start + _BATCH],
            )
            for index, setting in enumerate(settings)
            for start in range(0, replications, _BATCH)
        ]
        done = list(inputs.map(_run, batches, "Monte Carlo"))
        results = np.concatenate([values for values, _ in done]).reshape(count, replications, len(models), 5)
        self._report_failures(results, [faults for _, faults in done], inputs)
        summaries = [
            _summary(results[setting, :, column], truths[setting], model.confidence)
            for setting in range(count)
            for column, model in enumerate(models)
        ]
        columns = {name: values.take(np.repeat(np.arange(count), len(models))) for name, values in grid.items()}
        columns["model"] = factor([str(heading or name) for heading, name in self.models] * count)
        return Frame(columns | {name: number([row[name] for row in summaries]) for name in summaries[0]})

    def _report_failures(self, results: Floats, faults: list[dict[int, Fault]], inputs: Inputs) -> None:
        for column, (_, name) in enumerate(self.models):
            if first := next((found[column] for found in faults if column in found), None):
                failed = np.isnan(results[:, :, column, 0])
                if (~failed).sum(axis=1).min() < 2:
                    raise first
                inputs.warn(
                    Notice(
                        "failed_replications",
                        "{name} failed in {replications}, first: {message}",
                        name=name,
                        replications=counted(int(failed.sum()), "replication"),
                        message=first.notices[0].message,
                    )
                )
