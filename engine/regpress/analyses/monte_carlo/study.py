"""`kind: monte_carlo`: its keys, and the rows that it gives."""

import numpy as np

from regpress.analyses.base import OfModels
from regpress.analyses.columns import Columns, check_names, each_row, inference, numbers, stack, take
from regpress.analyses.grid import crossed
from regpress.analyses.inputs import Inputs
from regpress.analyses.monte_carlo.replications import Batch, BatchResults, Replicator
from regpress.analyses.monte_carlo.simulator import Simulator, StudyDatasets
from regpress.analyses.monte_carlo.truth import Truth
from regpress.analyses.repetition import replication_count
from regpress.data.constants import Let
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.expressions.parser import Expression
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Floats, factor, logical, number
from regpress.models.schema import Model
from regpress.notices import limits
from regpress.notices.faults import Fault, unknown
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted
from regpress.spec.parts import DataName, Many, Word, key

_BATCH = 100
_SUMMARY = ("mean_estimate", "bias", "sd", "rmse", "mean_se", "se_ratio", "coverage", "rejection", "failed")
_DRAW = ("estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high", "truth", "covered", "rejected")


class MonteCarlo(OfModels):
    """Redraws the models' simulated data many times, and summarises how some coefficients behave."""

    term: Many[Word] = key(..., "The coefficients to follow.", min_length=1)
    truth: Truth = key((), "Their true values: in order, or as `term: value`. May read the datasets' `let` values.")
    replications: Expression = key(Expression("1000"), "Draws for each setting. May use parameters.")
    vary: Let = key({}, "Values for constants of the datasets' `let`; all combinations are run.")
    redraw: Many[DataName] = key((), "The seeded datasets to draw afresh, where the models depend on several.")
    each_draw: bool = key(False, "A row for each replication, model and term, in place of the summary.")

    def check(self) -> None:
        super().check()
        results = ("replication", *_DRAW) if self.each_draw else _SUMMARY
        check_names(self.vary, ("model", "term", *results), cure="give the constant another name in `let` and here")

    def rows(self, inputs: Inputs) -> Frame:
        replicator = self.replicator(inputs)
        models = replicator.models
        scope = Scope(params=inputs.params)
        settings = each_row(crossed({name: values.value(scope) for name, values in self.vary.items()}))
        replications = replication_count(self.replications, inputs, settings=len(settings))
        limits.check_size(replications * len(settings) * len(models) * len(self.term), len(_DRAW), "the study")
        batches = [
            Batch(index, varied, range(replications)[start : start + _BATCH])
            for index, varied in enumerate(settings)
            for start in range(0, replications, _BATCH)
        ]
        done = list(inputs.map(replicator, batches, "Monte Carlo"))
        records = np.concatenate([results.records for results in done])
        records = records.reshape(len(settings), replications, len(models), len(self.term))
        reported = self._reported_pairs(records, done, inputs)
        parts = []
        for varied, setting_records in zip(settings, records):
            draws = [_draws(setting_records[:, model, term], models[model].confidence) for model, term in reported]
            columns = self._each_draw(draws, reported) if self.each_draw else self._summaries(draws, reported)
            parts.append(take(varied, np.zeros(len(columns["model"]), dtype=int)) | columns)
        return Frame(stack(parts), provenance=Provenance(confidence=models[0].confidence))

    def _models(self, inputs: Inputs) -> list[Model]:
        models = []
        for _, name in self.chosen:
            model = inputs.model(name)
            if model.results or model.has_several_fits or "." in name:
                raise Fault(
                    "study_of_several_fits",
                    "a Monte Carlo study refits one formula, and {name} has `results` or several fits; "
                    "declare a model for each fit to follow",
                    name=name,
                    at=name,
                )
            models.append(model)
        return models

    def replicator(self, inputs: Inputs) -> Replicator:
        """Return the object that draws the study's datasets and fits its models."""
        models = self._models(inputs)
        study_datasets = StudyDatasets([str(model.data) for model in models], inputs)
        redrawn = study_datasets.redrawn(self.redraw)
        for name in self.vary:
            if name not in study_datasets.constants:
                raise unknown("constant in the dataset's `let` named", name, study_datasets.constants)
        read = {name for _, expression in self.truth for name in expression.tree.names()} - set(self.vary)
        truth_sources = [
            [name for name in study_datasets.ancestors[str(model.data)] if read & set(study_datasets.specs[name].let)]
            for model in models
        ]
        simulator = Simulator.of(study_datasets, redrawn, varied=self.vary, read=read, inputs=inputs)
        return Replicator(simulator, models, self.term, self.truth, truth_sources)

    def _reported_pairs(self, records: np.ndarray, done: list[BatchResults], inputs: Inputs) -> list[tuple[int, int]]:
        """Return the pairs of a model and a term to report, by position.

        A model may lack some of the terms, as a short regression does.
        """
        has_failed = np.isnan(records["estimate"])
        is_absent = has_failed.all(axis=(0, 1))
        reported = []
        for model, term in np.ndindex(is_absent.shape):
            fault = next((results.faults[model, term] for results in done if (model, term) in results.faults), None)
            if is_absent[model, term] and not is_absent[model].all() and not is_absent[:, term].all():
                continue
            reported.append((model, term))
            if fault is None:
                continue
            failures = has_failed[:, :, model, term]
            if (~failures).sum(axis=1).min() < 2:
                raise fault
            if not inputs.is_check_only:
                inputs.warn(
                    Notice(
                        "failed_replications",
                        "{name} failed in {replications}, which the results leave out; the first time: {message}",
                        name=self.chosen[model][1],
                        replications=counted(int(failures.sum()), "replication"),
                        message=fault.notices[0].message,
                    )
                )
        return reported

    def _names(self, reported: list[tuple[int, int]]) -> Columns:
        headings = [str(heading or name) for heading, name in self.chosen]
        return {
            "model": factor(headings[model] for model, _ in reported),
            "term": factor(self.term[term] for _, term in reported),
        }

    def _summaries(self, draws: list[dict[str, Floats]], reported: list[tuple[int, int]]) -> Columns:
        summaries = [_summary(columns) for columns in draws]
        return self._names(reported) | numbers({name: [row[name] for row in summaries] for name in _SUMMARY})

    def _each_draw(self, draws: list[dict[str, Floats]], reported: list[tuple[int, int]]) -> Columns:
        replication, pair = np.indices((len(draws[0]["estimate"]), len(reported))).reshape(2, -1)
        columns = {"replication": number(replication + 1)} | take(self._names(reported), pair)
        for name in _DRAW:
            values = np.column_stack([term_draws[name] for term_draws in draws]).ravel()
            columns[name] = logical(values, np.isnan(values)) if name in ("covered", "rejected") else number(values)
        return columns


def _draws(records: np.ndarray, confidence: float) -> dict[str, Floats]:
    """Return the columns of `_DRAW` for one setting, model and term."""
    draws = inference(records["estimate"], records["std_error"], records["df"], confidence)
    is_resampled = ~np.isnan(records["p_value"])
    for name in ("p_value", "conf_low", "conf_high"):
        draws[name] = np.where(is_resampled, records[name], draws[name])
    truth = records["truth"]
    # A bootstrap that can reject no value on one side leaves that end missing, and covers the truth there.
    is_missed = (truth < draws["conf_low"]) | (truth > draws["conf_high"])
    draws["truth"] = truth
    draws["covered"] = np.where(np.isnan(truth + draws["estimate"]), np.nan, ~is_missed)
    draws["rejected"] = np.where(np.isnan(draws["estimate"]), np.nan, draws["p_value"] <= round(1 - confidence, 12))
    return draws


def _summary(draws: dict[str, Floats]) -> dict[str, float]:
    has_failed = np.isnan(draws["estimate"])
    estimates = draws["estimate"][~has_failed]
    truth = draws["truth"][~has_failed]
    errors = estimates - truth
    # A truth that is itself drawn afresh is no part of the estimator's spread.
    sd = float((errors if np.ptp(truth) > 0 else estimates).std(ddof=1))
    mean_se = float(draws["std_error"][~has_failed].mean())
    return {
        "mean_estimate": estimates.mean(),
        "bias": errors.mean(),
        "sd": sd,
        "rmse": np.sqrt((errors**2).mean()),
        "mean_se": mean_se,
        "se_ratio": mean_se / sd if sd else np.nan,
        "coverage": draws["covered"][~has_failed].mean(),
        "rejection": draws["rejected"][~has_failed].mean(),
        "failed": has_failed.sum(),
    }
