"""Resamples for a model whose data hold the results of other models, such as estimated weights.

The dataset that all the models start from is resampled, and everything between it and the last model is made again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from regpress.analyses.base import Analysis
from regpress.analyses.bootstrap.one_step import estimates_by_parameter, without_errors
from regpress.analyses.bootstrap.schemes import Resample, Scheme, SchemeChooser, lies_within
from regpress.analyses.columns import take
from regpress.analyses.dependencies import DatasetDependencies
from regpress.analyses.inputs import Inputs
from regpress.data.dataset import make_dataset
from regpress.data.frame import Frame
from regpress.data.steps import frames_named
from regpress.data.steps.combine import Join
from regpress.expressions.functions.windows import PANEL_FUNCTIONS
from regpress.expressions.parser import Expression, parse
from regpress.expressions.scope import match_column
from regpress.expressions.syntax import call_to
from regpress.expressions.vector import Vector, number
from regpress.models.estimators.base import estimator_of
from regpress.models.fitting import fit_model
from regpress.models.results.fit import Fit
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import ModelData, prepare, variants
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice, ignore
from regpress.notices.phrases import listed

# Estimates are the same if they differ by less than this share of their size plus their standard error.
_TOLERANCE = 1e-4
# A column that numbers the drawn units, under a name that no data file's column has.
_COPY = "bootstrap.copy"


def starting_dataset(name: str, dependencies: DatasetDependencies) -> str:
    """Return the latest dataset from which both this one's rows and those of its first steps come."""
    inputs = dependencies.inputs
    chains = []
    for frame in filter(dependencies.models, dependencies.frames(name)):
        lookups = {str(join.join.data) for join in inputs.definition(frame).find(Join)}
        for source in dependencies.frames_read(frame):
            dataset = inputs.dataset(frame)
            is_lookup = source in lookups and not (dataset and dataset.from_ == source)
            if not is_lookup and not dependencies.models(source):
                chains.append(_source_chain(source, inputs))
    for candidate in chains[0]:
        if all(candidate in chain for chain in chains):
            return candidate
    raise Fault(
        "bootstrap_of_separate_datasets",
        "the model and its first steps use the separate datasets {datasets}, and a bootstrap resamples one; put their "
        "rows together with `bind_rows`, and choose each model's rows with `where`",
        datasets=listed(dict.fromkeys(chain[-1] for chain in chains)),
    )


def _source_chain(name: str, inputs: Inputs) -> list[str]:
    """Return the dataset, the one that it is made `from`, and so on."""
    dataset = inputs.dataset(name)
    return [name, *_source_chain(str(dataset.from_), inputs)] if dataset and dataset.from_ else [name]


class FirstStepResampler:
    """Prepares a model's data for each draw from the starting dataset, after refitting its first steps."""

    def __init__(
        self,
        fit: Fit,
        data: ModelData,
        dependencies: DatasetDependencies,
        cluster: Expression | None,
        block: int | None,
        beside: Sequence[ModelData] = (),
    ) -> None:
        """`beside` are all the models that are refitted to the same resamples, whose groups a draw must keep whole."""
        self.fit = fit
        self.data = data
        self.inputs = inputs = dependencies.inputs
        self.last = str(data.model.data)
        self.start = starting_dataset(self.last, dependencies)
        self.dependent_frames = [
            name for name in dependencies.frames(self.last) if self.start in dependencies.frames(name)
        ]
        self.first_steps = dependencies.models(self.last)
        self.frame = inputs.frame(self.start)
        earlier = [sample for name in self.first_steps for sample in inputs.model_data(name)]
        models = [data, *earlier]
        with blame(None, f"the bootstrap resamples {self.start}, to refit {listed(self.first_steps)}: "):
            chooser = SchemeChooser([*(beside or [data]), *earlier], Workspace(self.frame, inputs.params), slice(None))
            self.scheme = chooser.scheme(cluster, block)
        self.identifiers = self._identifiers(models)
        self.lags = self._lags(models)
        panel = self.frame.panel
        is_panel = panel and panel.unit and lies_within(self.frame.groups(panel.unit), self.scheme.units)
        self.panel = panel if is_panel else None
        self._check_repeatable()

    def _identifiers(self, models: Sequence[ModelData]) -> list[str]:
        """Return the columns that group rows within a drawn unit, and so must tell two copies of it apart."""
        names = [name for data in models[1:] if data.model.split for name in data.model.split.tree.names()]
        for data in models:
            names += [
                name for grouping in estimator_of(data).groupings(data) for node in grouping for name in node.names()
            ]
        for dataset in filter(None, map(self.inputs.dataset, self.dependent_frames[1:])):
            names += [name for step in dataset.steps for name in step.key_columns()]
            names += dataset.panel.unit if dataset.panel else ()
        found = dict.fromkeys(filter(None, (match_column(name, self.frame.columns) for name in names)))
        return [name for name in found if lies_within(self.frame.groups([name]), self.scheme.units)]

    def _lags(self, models: Sequence[ModelData]) -> dict[str, Vector]:
        """Return the lags and changes of the starting dataset's columns in the formulas, which keep their values."""
        nodes = [node for data in models for variable in data.values for node in parse(variable).walk()]
        workspace = Workspace(self.frame, self.inputs.params)
        return {
            node.text: workspace.variable(node, ignore)
            for node in nodes
            if self.frame.panel and call_to(node, *PANEL_FUNCTIONS) and set(node.names()) <= self.frame.columns.keys()
        }

    def _check_repeatable(self) -> None:
        """Raise a fault if the steps read the rows' order or the identifiers' values, or merge or multiply the rows."""
        units = np.flatnonzero(self.scheme.units.sizes)
        try:
            # The weights stay as they are, since every unit is there once.
            reordered = self._resampled_inputs(self.scheme.draw_of(units[::-1]), Scheme(self.scheme.units)).last_model()
            estimates = estimates_by_parameter(self.fit, reordered)
            doubled = self._resampled_inputs(self.scheme.draw_of(np.tile(units, 2)), self.scheme).frame(self.last)
        except Fault as fault:
            raise self._unrepeatable(fault.notices[0].message) from None
        sizes = np.abs(self.fit.estimates) + [row.std_error or 0 for row in self.fit.coefficients]
        if not np.allclose(estimates / sizes, self.fit.estimates / sizes, rtol=0, atol=_TOLERANCE, equal_nan=True):
            raise self._unrepeatable("they depend on the order of its rows, or on the values that identify them")
        if round(doubled.rows / self.inputs.frame(self.last).rows) != 2:
            raise self._unrepeatable(f"a row of {self.last} is made from several that are drawn apart")

    def _unrepeatable(self, why: str) -> Fault:
        return Fault(
            "bootstrap_steps_unrepeatable",
            "to refit {first_steps}, the bootstrap must repeat the steps from {start} to {last} on resamples, and "
            "cannot ({why}); make lags, random draws and joins with other data in {start} itself, and if a later step "
            "summarises rows, name as `cluster` the column of {start} whose rows belong together",
            first_steps=listed(self.first_steps),
            start=self.start,
            last=self.last,
            why=why,
        )

    def _resampled_inputs(self, draw: Resample, scheme: Scheme) -> "_ResampledInputs":
        frame = self.frame.take(draw.rows)
        columns = frame.columns | take(self.lags, draw.rows)
        for name in self.identifiers:
            codes = draw.copies.crossed(frame.groups([name])).codes
            columns[name] = number(np.where(frame[name].missing, np.nan, codes))
        panel = self.panel
        if panel:
            columns[_COPY] = number(draw.copies.codes)
            panel = panel.model_copy(update={"unit": (*panel.unit, _COPY)})
        return _ResampledInputs(self, replace(frame.with_columns(columns), panel=panel), scheme)

    def resampled(self, draw: Resample) -> ModelData:
        return self._resampled_inputs(draw, self.scheme).last_model()


class _ResampledInputs:
    """Replaces a build's `Inputs`, with one resample in place of the starting dataset."""

    def __init__(self, steps: FirstStepResampler, resample: Frame, scheme: Scheme) -> None:
        self._steps = steps
        self._scheme = scheme
        self._frames = {steps.start: resample}
        self._samples: dict[str, list[tuple[str, ModelData]]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._steps.inputs, name)

    def warn(self, warning: Notice) -> None:
        """Ignore the warning, which the build has already given for the original data."""

    def frame(self, name: str) -> Frame:
        if name not in self._steps.dependent_frames:
            return self._steps.inputs.frame(name)
        if name not in self._frames:
            definition = self.definition(name)
            if isinstance(definition, Analysis):
                self._frames[name] = definition.rows(cast(Inputs, self))
            else:
                source = self.frame(definition.from_) if definition.from_ else self.source(name)
                others = frames_named(definition.steps, self.frame)
                self._frames[name] = make_dataset(definition, source, others, self.params, ignore)
        return self._frames[name]

    def fits(self, name: str) -> list[Fit]:
        if name not in self._steps.first_steps:
            return self._steps.inputs.fits(name)
        return [fit_model(name.partition(".")[0], data, ignore, level) for level, data in self._prepared(name)]

    def model_data(self, name: str) -> list[ModelData]:
        return [data for _, data in self._prepared(name)]

    def _prepared(self, name: str, memory: Mapping[str, Vector] | None = None) -> list[tuple[str, ModelData]]:
        """Return the level and the data of each fit that a name stands for, as `m` or as `m.female`."""
        if name not in self._samples:
            model = self.model(name.partition(".")[0])
            model = without_errors(model) if model.se.covariance.is_serial else model
            frame = self.frame(str(model.data))
            lags = {text: frame.columns[text] for text in self._steps.lags if text in frame.columns}
            workspace = Workspace(frame, self.params, {**(memory or {}), **lags})
            chosen = [fit for fit in variants(model, workspace, ignore) if name.partition(".")[2] in ("", fit.level)]
            if not chosen:
                raise Fault("level_not_drawn", "a resample has no rows for {name}", name=name)
            samples = [self._scheme.reweighted(prepare(model, variant, workspace, ignore)) for variant in chosen]
            self._samples[name] = [(fit.level, _with_quick_errors(data)) for fit, data in zip(chosen, samples)]
        return self._samples[name]

    def last_model(self) -> ModelData:
        """Return the data of the model to bootstrap. Its polynomials and splines keep the bases of its sample."""
        ((_, data),) = self._prepared(self._steps.fit.name, self._steps.fit.design.memory)
        return data


def _with_quick_errors(data: ModelData) -> ModelData:
    """Return a first step's data, with classical errors in place of any that resample or need a survey's whole design.

    Other errors are kept, since a later step may read them.
    """
    errors = data.model.se
    return (
        replace(data, model=without_errors(data.model)) if errors.strata or errors.bootstrap or errors.permute else data
    )
