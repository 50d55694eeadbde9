"""`kind: bootstrap`: refits a model to resamples of its data (Efron 1979)."""

from dataclasses import replace

import numpy as np

from regpress.analyses.base import OfModels, provenance_of
from regpress.analyses.bootstrap.first_steps import FirstStepResampler
from regpress.analyses.bootstrap.one_step import SampleResampler, estimates_by_parameter
from regpress.analyses.bootstrap.schemes import SchemeChooser
from regpress.analyses.columns import Columns, by_model, inference, numbers, parameter_names, take
from regpress.analyses.dependencies import DatasetDependencies
from regpress.analyses.derived import ModelEstimates, derived_fit
from regpress.analyses.inputs import Inputs
from regpress.analyses.repetition import replication_count
from regpress.data.frame import Frame
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Floats, number
from regpress.models.results.fit import COEFFICIENT_NUMBERS, DeferredPhrase, Errors, Fit, coefficient_of
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import ModelData
from regpress.models.standard_errors import GroupExpression
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice, Warn, ignore
from regpress.notices.phrases import listed
from regpress.spec.parts import key


class Bootstrap(OfModels):
    """Standard errors and percentile intervals from resampling the rows that a model used."""

    replications: Expression = key(Expression("1000"), "How many resamples. May use parameters.")
    seed: int = key(1, "Starts the random stream, as R's set.seed does.", gt=-(2**31), lt=2**31)
    cluster: GroupExpression | None = key(
        None, "Resample whole clusters of this column; by default, the model's clusters or groups."
    )
    block: int | None = key(
        None, "Resample blocks of this many periods, for errors that are correlated over time.", ge=1
    )
    each_draw: bool = key(False, "A row for each replication, model and term, in place of the summary.")

    def check(self) -> None:
        super().check()
        if self.cluster and self.block:
            raise Fault("cluster_and_block", "a bootstrap draws either clusters or blocks; remove `cluster` or `block`")

    def resampler(self, fit: Fit, data: ModelData, inputs: Inputs) -> SampleResampler | FirstStepResampler:
        """Return the object that draws resamples for one fit and prepares the model's data from each."""
        dependencies = DatasetDependencies(inputs)
        dataset = str(data.model.data)
        if dependencies.models(dataset):
            return FirstStepResampler(fit, data, dependencies, self.cluster, self.block)
        frame = inputs.frame(dataset)
        chooser = SchemeChooser([data], Workspace(frame, inputs.params), data.rows)
        return SampleResampler(data, frame, chooser.scheme(self.cluster, self.block))

    def rows(self, inputs: Inputs) -> Frame:
        replications = replication_count(self.replications, inputs)
        fits = self.chosen.fits(inputs)
        parts = []
        resampling = {}
        for (heading, fit), data in zip(fits, self.chosen.model_data(inputs)):
            check_size(replications * len(fit.coefficients), 4, "the bootstrap")
            resampler = self.resampler(fit, data, inputs)
            drawn = _bootstrap_estimates(
                fit, resampler, replications, self.seed, ignore if inputs.is_check_only else inputs.warn
            )
            parts.append((heading, _each_draw(fit, drawn) if self.each_draw else _summary(fit, drawn)))
            resampling[fit.name] = list(resampler.scheme.wording(replications))
        if self.each_draw:
            return by_model(parts)
        return by_model(parts, replace(provenance_of(fits), resampling=resampling))

    def as_fit(self, rows: Frame, source: Fit) -> Fit:
        """Return the summary as a fit. It keeps the percentile intervals, and tests by the normal distribution."""
        given = {name: rows[name].numbers() for name in ("estimate", "std_error", "conf_low", "conf_high")}
        columns = inference(given["estimate"], given["std_error"], np.inf, source.confidence) | given
        table = np.column_stack([columns.get(name, np.full(rows.rows, np.inf)) for name in COEFFICIENT_NUMBERS])
        coefficients = list(map(coefficient_of, source.parameters, table.tolist()))
        errors = Errors("bootstrap", wording=DeferredPhrase(*rows.provenance.resampling[source.name]))
        return derived_fit(ModelEstimates.model_construct(source=source), source.parameters, coefficients, errors)


def _bootstrap_estimates(
    fit: Fit, resampler: SampleResampler | FirstStepResampler, replications: int, seed: int, warn: Warn
) -> Floats:
    """Return the bootstrap estimates, with a row for each replication and a column for each parameter.

    An entry is NaN where the resample has no estimate of that parameter.
    """
    positions = {row.name: index for index, row in enumerate(fit.coefficients) if row.estimate is not None}
    drawn = np.full((replications, len(fit.coefficients)), np.nan)
    first_fault = None
    for row, draw in zip(drawn, resampler.scheme.draws(replications, seed)):
        try:
            data = resampler.resampled(draw)
            row[:] = estimates_by_parameter(fit, data)
        except Fault as fault:
            if fault.is_plugin_failure:
                raise
            first_fault = first_fault or fault
            continue
        row[_with_changed_reference(fit, resampler.data, data)] = np.nan
    is_missing = np.isnan(drawn[:, list(positions.values())])
    reason = first_fault.notices[0].message if first_fault else "a level was not drawn, or a term was collinear"
    if (~is_missing).sum(axis=0).max() < 2:
        raise InsufficientDataError(
            "bootstrap_failed",
            "{fit} cannot be refitted to its resamples ({why}); choose another `cluster`, or a smaller model",
            fit=fit.name,
            why=reason,
        )
    if is_missing.any():
        warn(
            Notice(
                "failed_resamples",
                "{terms} had no estimate in some of the {replications:,} resamples of {fit}, which `failed` counts "
                "and the results leave out: {why}",
                terms=listed(name for name, is_hit in zip(positions, is_missing.any(axis=0)) if is_hit),
                replications=replications,
                fit=fit.name,
                why=reason,
            )
        )
    return drawn


def _with_changed_reference(fit: Fit, original: ModelData, resampled: ModelData) -> list[int]:
    """Return the positions of the parameters whose reference level is missing from the resample."""
    if resampled.outcome_levels != original.outcome_levels:
        return list(range(len(fit.terms)))
    shifted = {name for name, levels in original.levels.items() if resampled.levels.get(name, levels)[0] != levels[0]}
    if not shifted:
        return []
    variables = [{piece.variable for piece in term.pieces} for term in fit.terms]
    affected = [names for names in variables if names & shifted]
    return [index for index, names in enumerate(variables) if any(names <= other for other in affected)]


def _summary(fit: Fit, drawn: Floats) -> Columns:
    tails = [(1 - fit.confidence) / 2, (1 + fit.confidence) / 2]
    results = np.full((3, drawn.shape[1]), np.nan)
    for index, column in enumerate(drawn.T):
        values = column[~np.isnan(column)]
        if len(values) > 1:
            results[:, index] = [values.std(ddof=1), *np.quantile(values, tails)]
    columns = {"estimate": fit.estimates} | dict(zip(("std_error", "conf_low", "conf_high"), results))
    return parameter_names(fit) | numbers(columns | {"failed": np.isnan(drawn).sum(axis=0)})


def _each_draw(fit: Fit, drawn: Floats) -> Columns:
    replication, parameter = np.indices(drawn.shape).reshape(2, -1)
    names = take(parameter_names(fit), parameter)
    return {"replication": number(replication + 1)} | names | {"estimate": number(drawn.ravel())}
