"""`kind: bootstrap`: refits a model to resamples of its data (Efron 1979)."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from regpress.analyses.base import NamedFit, OfModels, provenance_of
from regpress.analyses.bootstrap.first_steps import FirstStepResampler
from regpress.analyses.bootstrap.functions import BootstrapFunctions, Functions, joint_fit
from regpress.analyses.bootstrap.one_step import SampleResampler, estimates_by_parameter
from regpress.analyses.bootstrap.schemes import SchemeChooser
from regpress.analyses.columns import Columns, by_model, inference, numbers, parameter_names, take
from regpress.analyses.dependencies import DatasetDependencies
from regpress.analyses.derived import ModelEstimates, derived_fit
from regpress.analyses.inputs import Inputs
from regpress.analyses.repetition import replication_count
from regpress.data.frame import Frame
from regpress.expressions.groups import Groups
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Floats, Mask, factor, number
from regpress.models.results.fit import COEFFICIENT_NUMBERS, DeferredPhrase, Errors, Fit, coefficient_of
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.supplied_fit import term_named
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import ModelData
from regpress.models.standard_errors import GroupExpression
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice, Warn, ignore
from regpress.notices.phrases import listed
from regpress.spec.parts import Word, key

Resampler = SampleResampler | FirstStepResampler
_DIFFERENT_ROWS = "analyses.bootstrap_different_rows"


class Bootstrap(OfModels):
    """Standard errors and percentile intervals from resampling the rows that a model used."""

    of: dict[Word, Word] = key(
        {}, "Expressions in the coefficients, by name, in place of the terms. With `models`, write `model.term`."
    )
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

    def resampler(self, fit: Fit, data: ModelData, inputs: Inputs) -> Resampler:
        """Return the object that draws resamples for one fit and prepares the model's data from each."""
        dependencies = DatasetDependencies(inputs)
        dataset = str(data.model.data)
        if dependencies.models(dataset):
            return FirstStepResampler(fit, data, dependencies, self.cluster, self.block)
        frame = inputs.frame(dataset)
        chooser = SchemeChooser([data], Workspace(frame, inputs.params), data.rows)
        return SampleResampler(data, frame, chooser.scheme(self.cluster, self.block))

    def joint_resamplers(self, fits: Sequence[Fit], samples: Sequence[ModelData], inputs: Inputs) -> list[Resampler]:
        """Return a resampler for each fit. They have the same units, so that one seed gives them the same draws."""
        datasets = list(dict.fromkeys(str(data.model.data) for data in samples))
        if len(datasets) > 1:
            raise Fault(
                "bootstrap_of_separate_datasets",
                "the models use the separate datasets {datasets}, and `of` needs resamples of one; give them the same "
                "`data`, and choose each model's rows with `where`",
                datasets=listed(datasets),
            )
        dependencies = DatasetDependencies(inputs)
        if dependencies.models(datasets[0]):
            return [
                FirstStepResampler(fit, data, dependencies, self.cluster, self.block, beside=samples)
                for fit, data in zip(fits, samples)
            ]
        frame = inputs.frame(datasets[0])
        is_used = _rows_used(samples)
        is_drawn = np.logical_or.reduce(is_used)
        scheme = SchemeChooser(samples, Workspace(frame, inputs.params), is_drawn).scheme(self.cluster, self.block)
        units = [Groups(scheme.units.codes[rows[is_drawn]], scheme.units.count) for rows in is_used]
        return [SampleResampler(data, frame, replace(scheme, units=codes)) for data, codes in zip(samples, units)]

    @property
    def is_joint(self) -> bool:
        """Whether the expressions read all the fits together."""
        return bool(self.of and self.models)

    def rows(self, inputs: Inputs) -> Frame:
        replications = replication_count(self.replications, inputs)
        fits = self.chosen.fits(inputs)
        samples = self.chosen.model_data(inputs)
        if self.is_joint:
            resamplers = self.joint_resamplers([fit for _, fit in fits], samples, inputs)
            joint = joint_fit(fits)
            sources = [NamedFit(joint.name, fits[-1].fit)]
            parts = [(joint.name, self._columns(joint, [*zip(fits, resamplers)], replications, inputs))]
        else:
            resamplers = [self.resampler(fit, data, inputs) for (_, fit), data in zip(fits, samples)]
            sources = fits
            parts = [
                (named.heading, self._columns(named.fit, [(named, resampler)], replications, inputs))
                for named, resampler in zip(fits, resamplers)
            ]
        notes = _notes_on_rows(samples, inputs.warn) if self.is_joint else []
        if self.each_draw:
            return by_model(parts)
        resampling = {
            fit.name: list(resampler.scheme.wording(replications)) for (_, fit), resampler in zip(sources, resamplers)
        }
        return by_model(parts, replace(provenance_of(sources), resampling=resampling, notes=notes))

    def _columns(
        self, whole: Fit, refitted: Sequence[tuple[NamedFit, Resampler]], replications: int, inputs: Inputs
    ) -> Columns:
        """Return the rows for `whole`, whose coefficients are those of the refitted models, one after another."""
        check_size(replications * len(whole.coefficients), 4, "the bootstrap")
        functions = Functions(self.of, whole, inputs.params)
        warn = ignore if inputs.is_check_only else inputs.warn
        drawn = np.hstack(
            [_bootstrap_estimates(fit, resampler, replications, self.seed, warn) for (_, fit), resampler in refitted]
        )
        names, estimates = parameter_names(whole), whole.estimates
        if self.of:
            names, estimates = {"term": factor(self.of)}, functions.estimates
            has_all_terms = ~np.isnan(drawn[:, ~np.isnan(whole.estimates)]).any(axis=1)
            drawn = np.array([functions.at(coefficients) for coefficients in drawn])
            if undefined := [name for name, column in zip(self.of, drawn[has_all_terms].T) if np.isnan(column).any()]:
                wording = "{names} had no finite value in some resamples, which `failed` counts and the results omit"
                warn(Notice("undefined_in_resamples", wording, names=listed(undefined)))
        return _each_draw(names, drawn) if self.each_draw else names | _summary(estimates, drawn, whole.confidence)

    def as_fit(self, rows: Frame, source: Fit) -> Fit:
        """Return the summary as a fit. It keeps the percentile intervals, and tests by the normal distribution."""
        given = {name: rows[name].numbers() for name in ("estimate", "std_error", "conf_low", "conf_high")}
        columns = inference(given["estimate"], given["std_error"], np.inf, source.confidence) | given
        table = np.column_stack([columns.get(name, np.full(rows.rows, np.inf)) for name in COEFFICIENT_NUMBERS])
        parameters = coefficients_of(term_named(str(name)) for name in self.of) if self.of else source.parameters
        coefficients = list(map(coefficient_of, parameters, table.tolist()))
        errors = Errors("bootstrap", wording=DeferredPhrase(*rows.provenance.resampling[source.name]))
        if not self.of:
            return derived_fit(ModelEstimates.model_construct(source=source), parameters, coefficients, errors)
        estimator = BootstrapFunctions.model_construct(source=source, is_joint=self.is_joint)
        fit = derived_fit(estimator, parameters, coefficients, errors)
        if not self.is_joint:
            return fit
        return replace(fit, level="", statistics={} if _DIFFERENT_ROWS in rows.provenance.notes else fit.statistics)


def _rows_used(samples: Sequence[ModelData]) -> Mask:
    """Return which rows of their one dataset the models use, with a row for each model."""
    is_used = np.zeros((len(samples), samples[0].workspace.frame.rows), dtype=bool)
    for row, data in zip(is_used, samples):
        row[data.rows] = True
    return is_used


def _notes_on_rows(samples: Sequence[ModelData], warn: Warn) -> list[str]:
    """Return the note that the models use different rows, if they do. Warn if missing values may be the cause."""
    is_used = _rows_used(samples)
    if (is_used == is_used[0]).all():
        return []
    for (first, one), (second, other) in combinations(zip(samples, is_used), 2):
        if (one & other).any() and (one != other).any() and first.model.where == second.model.where:
            wording = (
                "the models use different rows ({one:,} and {other:,}); for an indirect effect they should use the "
                "same, so add a `drop_na` step to their dataset"
            )
            warn(Notice("bootstrap_rows_differ", wording, one=int(one.sum()), other=int(other.sum())))
            break
    return [_DIFFERENT_ROWS]


def _bootstrap_estimates(fit: Fit, resampler: Resampler, replications: int, seed: int, warn: Warn) -> Floats:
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


def _summary(estimates: Floats, drawn: Floats, confidence: float) -> Columns:
    tails = [(1 - confidence) / 2, (1 + confidence) / 2]
    results = np.full((3, drawn.shape[1]), np.nan)
    for index, column in enumerate(drawn.T):
        values = column[~np.isnan(column)]
        if len(values) > 1:
            results[:, index] = [values.std(ddof=1), *np.quantile(values, tails)]
    columns = {"estimate": estimates} | dict(zip(("std_error", "conf_low", "conf_high"), results))
    return numbers(columns | {"failed": np.isnan(drawn).sum(axis=0)})


def _each_draw(names: Columns, drawn: Floats) -> Columns:
    replication, parameter = np.indices(drawn.shape).reshape(2, -1)
    return {"replication": number(replication + 1)} | take(names, parameter) | {"estimate": number(drawn.ravel())}
