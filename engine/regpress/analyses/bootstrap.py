"""`kind: bootstrap`: refits a model to resamples of its rows, or of its clusters (Efron 1979)."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from regpress.analyses.base import OfModels, intervals_of
from regpress.analyses.columns import Columns, by_model, numbers, parameter_names, take
from regpress.analyses.inputs import Inputs
from regpress.analyses.repetition import replication_count
from regpress.data.frame import Frame
from regpress.expressions.groups import Groups
from regpress.expressions.parser import Expression
from regpress.expressions.stream import Stream
from regpress.expressions.syntax import Tree
from regpress.expressions.vector import Floats, Ints, Mask, Vector, number
from regpress.models.fitting import estimated
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData, Variant, prepare
from regpress.models.sample.workspace import Workspace
from regpress.models.schema import StandardErrors
from regpress.notices.faults import Fault, blame
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice, Warn, ignore
from regpress.notices.phrases import listed
from regpress.spec.parts import key

# The kinds of model that follow a panel's units, which must therefore be drawn whole.
_OF_PANELS = ("random_effects", "did")


class Bootstrap(OfModels):
    """Standard errors and percentile intervals from resampling the rows that a model used."""

    replications: Expression = key(Expression("1000"), "How many resamples. May use parameters.")
    seed: int = key(1, "Starts the random stream, as R's set.seed does.", gt=-(2**31), lt=2**31)
    cluster: Expression | None = key(None, "Resample whole clusters of this column; by default, the model's own.")
    each_draw: bool = key(False, "A row for each replication, model and term, in place of the summary.")

    def rows(self, inputs: Inputs) -> Frame:
        replications = replication_count(self.replications, inputs)
        fits = self.chosen.fits(inputs)
        parts = []
        for (heading, fit), data in zip(fits, self.chosen.model_data(inputs)):
            check_size(replications * len(fit.coefficients), 4, "the bootstrap")
            frame = inputs.frame(str(data.model.data))
            sample = _Sample(data, frame, self._clusters(data, frame, inputs))
            drawn = _drawn(fit, sample, replications, self.seed, ignore if inputs.rehearsal else inputs.warn)
            parts.append((heading, _each_draw(fit, drawn) if self.each_draw else _summary(fit, drawn)))
        return by_model(parts, intervals_of(fits))

    def _clusters(self, data: ModelData, frame: Frame, inputs: Inputs) -> Groups | None:
        if self.cluster is None:
            if len(data.clusters) > 1:
                raise Fault(
                    "bootstrap_two_way",
                    "the model is clustered by {clusters}, and a bootstrap resamples one; name it as `cluster`",
                    clusters=listed(data.clusters),
                )
            if not data.clusters and frame.panel and data.model.kind in _OF_PANELS:
                return frame.take(data.rows).groups(frame.panel.unit)
            return next(iter(data.clusters.values()), None)
        with blame(self.cluster):
            column = Workspace(frame, inputs.params).variable(self.cluster.tree, inputs.warn).take(data.rows)
            if column.is_matrix or column.missing.any() or not np.ptp(column.values):
                raise Fault(
                    "bootstrap_clusters",
                    "{cluster} must give each of the model's rows a cluster, and have more than one; choose another "
                    "column, or leave out the rows that lack it",
                    cluster=self.cluster,
                )
        return Groups.by([column])


class _Sample:
    """A model's rows, to draw from."""

    def __init__(self, data: ModelData, frame: Frame, clusters: Groups | None) -> None:
        self.data = data
        self.clusters = clusters
        used = data.model.columns_used()
        wanted = {name.casefold() for name in (*(used or frame.columns), *(frame.panel.columns if frame.panel else ()))}
        columns = {name: column for name, column in frame.columns.items() if name.casefold() in wanted}
        self.frame = frame.with_columns(columns).take(data.rows)
        # Resampled clusters are still a panel if each unit lies within one of them.
        is_panel = frame.panel and clusters and self.frame.groups(frame.panel.unit).is_nested_in(clusters)
        self.panel = frame.panel if is_panel else None
        self._variables: dict[str, Vector] = {}

    def variable(self, node: Tree) -> Vector:
        if node.text not in self._variables:
            self._variables[node.text] = self.data.column(node)
        return self._variables[node.text]

    def resamples(self, count: int, seed: int) -> Iterator["_Resample"]:
        """As R's sample(n, replace = TRUE) draws rows, or clusters in their sorted order."""
        stream = Stream.seeded(seed)
        members = self.clusters.rows() if self.clusters else []
        for _ in range(count):
            if self.clusters is None:
                yield _Resample(self, stream.with_replacement(self.frame.rows, self.frame.rows), None)
                continue
            chosen = stream.with_replacement(len(members), len(members))
            copies = Groups(np.repeat(np.arange(len(members)), self.clusters.sizes[chosen]), len(members))
            yield _Resample(self, np.concatenate([members[cluster] for cluster in chosen.tolist()]), copies)


class _Resample(Workspace):
    """Some of a sample's rows. A variable keeps the value that it had there, so lags and knots stay as they were.

    `copies` numbers the drawn clusters. A group within a cluster that is drawn twice becomes two groups.
    """

    def __init__(self, sample: _Sample, rows: Ints, copies: Groups | None) -> None:
        frame = replace(sample.frame.take(rows), panel=sample.panel)
        if sample.panel and copies:
            units = frame.groups(sample.panel.unit).crossed(copies)
            frame = frame.with_columns(frame.columns | {sample.panel.unit[0]: number(units.codes)})
        super().__init__(frame, sample.data.workspace.scope.params)
        self.sample = sample
        self.rows = rows
        self.copies = copies

    def variable(self, node: Tree, warn: Warn) -> Vector:
        return self.sample.variable(node).take(self.rows)

    def groups(self, nodes: Sequence[Tree], rows: Mask | slice = slice(None), fingerprint: Hashable = "all") -> Groups:
        groups = super().groups(nodes, rows, fingerprint)
        clusters = self.sample.clusters
        if self.copies is None or clusters is None or not self.sample.data.groups(nodes).is_nested_in(clusters):
            return groups
        return groups.crossed(Groups(self.copies.codes[rows], self.copies.count))


def _drawn(fit: Fit, sample: _Sample, replications: int, seed: int, warn: Warn) -> Floats:
    """By replication and parameter; missing where a resample has no estimate of it."""
    original = sample.data
    model = original.model.model_copy(update={"where": None, "se": StandardErrors.model_construct()})
    variant = Variant("", original.formula, estimator=original.estimator)
    positions = {row.name: index for index, row in enumerate(fit.coefficients) if row.estimate is not None}
    drawn = np.full((replications, len(fit.coefficients)), np.nan)
    first_fault = None
    for row, resample in zip(drawn, sample.resamples(replications, seed)):
        try:
            data = prepare(model, variant, resample, ignore)
            estimate = estimated(data)
        except Fault as fault:
            first_fault = first_fault or fault
            continue
        for index, value in zip(estimate.kept.tolist(), estimate.coefficients.tolist()):
            if (position := positions.get(estimate.parameters[index].name)) is not None:
                row[position] = value
        row[_with_another_meaning(fit, original, data)] = np.nan
    is_missing = np.isnan(drawn[:, list(positions.values())])
    why = first_fault.notices[0].message if first_fault else "a level was not drawn, or a term was collinear"
    if (~is_missing).sum(axis=0).max() < 2:
        raise Fault(
            "bootstrap_failed",
            "{fit} cannot be refitted to its resamples ({why}); choose another `cluster`, or a smaller model",
            fit=fit.name,
            why=why,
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
                why=why,
            )
        )
    return drawn


def _with_another_meaning(fit: Fit, original: ModelData, resampled: ModelData) -> list[int]:
    """The parameters that are measured from a reference level which the resample lacks."""
    if resampled.outcome_levels != original.outcome_levels:
        return list(range(len(fit.terms)))
    shifted = {name for name, levels in original.levels.items() if resampled.levels.get(name, levels)[0] != levels[0]}
    if not shifted:
        return []
    variables = [{piece.variable for piece in term.pieces} for term in fit.terms]
    affected = [own for own in variables if own & shifted]
    return [index for index, own in enumerate(variables) if any(own <= other for other in affected)]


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
