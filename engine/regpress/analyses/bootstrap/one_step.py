"""Resamples of the rows that one model used."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from regpress.analyses.bootstrap.schemes import Resample, Scheme, lies_within
from regpress.data.frame import Frame
from regpress.expressions.groups import Groups
from regpress.expressions.syntax import Tree
from regpress.expressions.vector import Floats, Mask, Vector, number
from regpress.models.fitting import estimated
from regpress.models.results.fit import Fit
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import ModelData, Variant, prepare
from regpress.models.schema import Model
from regpress.models.standard_errors import StandardErrors
from regpress.notices.notice import Warn, ignore


def without_errors(model: Model) -> Model:
    """Return the model with classical errors if it can have them, for a refit whose estimates alone are wanted."""
    if not model.estimator.supports("iid"):
        return model
    return model.model_copy(update={"se": StandardErrors.model_construct()})


class SampleResampler:
    """Prepares a model's data for each draw from its own sample."""

    def __init__(self, data: ModelData, frame: Frame, scheme: Scheme) -> None:
        self.data = data
        self.scheme = scheme
        used = data.model.columns_used()
        wanted = {name.casefold() for name in (*(used or frame.columns), *(frame.panel.columns if frame.panel else ()))}
        columns = {name: column for name, column in frame.columns.items() if name.casefold() in wanted}
        self.frame = frame.with_columns(columns).take(data.rows)
        # A resample is still a panel if each of the panel's units lies within one that is drawn.
        is_panel = frame.panel and frame.panel.unit and lies_within(self.frame.groups(frame.panel.unit), scheme.units)
        self.panel = frame.panel if is_panel else None
        self._model = without_errors(data.model).model_copy(update={"where": None})
        self._variables: dict[str, Vector] = {}

    def variable(self, node: Tree) -> Vector:
        if node.text not in self._variables:
            self._variables[node.text] = self.data.column(node)
        return self._variables[node.text]

    def resampled(self, draw: Resample) -> ModelData:
        variant = Variant("", self.data.formula, estimator=self.data.estimator)
        return self.scheme.reweighted(prepare(self._model, variant, _ResampledWorkspace(self, draw), ignore))


class _ResampledWorkspace(Workspace):
    """The workspace of one resample.

    A variable keeps the value that it had there, so lags and knots stay as they were.
    """

    def __init__(self, sample: SampleResampler, draw: Resample) -> None:
        frame = replace(sample.frame.take(draw.rows), panel=sample.panel)
        if sample.panel:
            units = frame.groups(sample.panel.unit).crossed(draw.copies)
            frame = frame.with_columns(frame.columns | {sample.panel.unit[0]: number(units.codes)})
        super().__init__(frame, sample.data.workspace.scope.params)
        self.sample = sample
        self.draw = draw

    def variable(self, node: Tree, warn: Warn) -> Vector:
        return self.sample.variable(node).take(self.draw.rows)

    def groups(self, nodes: Sequence[Tree], rows: Mask | slice = slice(None), fingerprint: Hashable = "all") -> Groups:
        """Return the groups in the resample. A group within a unit that is drawn twice becomes two groups."""
        groups = super().groups(nodes, rows, fingerprint)
        if not lies_within(self.sample.data.groups(nodes), self.sample.scheme.units):
            return groups
        return groups.crossed(Groups(self.draw.copies.codes[rows], self.draw.copies.count))


def estimates_by_parameter(fit: Fit, data: ModelData) -> Floats:
    """Fit a resample, and return its estimate of each parameter that `fit` has an estimate of; NaN for any other."""
    estimate = estimated(data)
    by_name = {estimate.parameters[index].name: value for index, value in zip(estimate.kept, estimate.coefficients)}
    return np.array([np.nan if row.estimate is None else by_name.get(row.name, np.nan) for row in fit.coefficients])
