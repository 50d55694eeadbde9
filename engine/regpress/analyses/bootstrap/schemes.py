"""What a bootstrap draws: rows, whole groups, a survey's units within its strata, or blocks of periods."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.parser import Expression
from regpress.expressions.stream import Stream
from regpress.expressions.syntax import Tree
from regpress.expressions.vector import Ints, Mask
from regpress.models.covariances.survey import survey_design
from regpress.models.estimators.base import estimator_of
from regpress.models.results.fit import DeferredPhrase
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import ModelData
from regpress.models.schema import Model
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import ignore
from regpress.notices.phrases import counted, listed

Variables = tuple[Tree, ...]


class Resample(NamedTuple):
    """One resample, as positions among the rows that it is drawn from."""

    rows: Ints
    # Numbers the drawn units, so that a unit which is drawn twice counts as two.
    copies: Groups


@dataclass(frozen=True, eq=False)
class Scheme:
    """Draws as many `units` as there are, as R's sample(n, replace = TRUE) does. A unit may be a single row."""

    units: Groups
    # The variables whose groups are the units; none for rows or periods.
    grouping: Variables = ()

    def chosen_units(self, stream: Stream) -> Ints:
        return stream.with_replacement(self.units.count, self.units.count)

    def wording(self, replications: int) -> DeferredPhrase:
        """Return the words in which a table's note describes the standard errors."""
        if not self.grouping:
            return DeferredPhrase("analyses.bootstrap_rows", {"draws": replications}, {})
        counts: dict[str, str | int] = {"draws": replications, "count": int(self.units.count)}
        return DeferredPhrase("analyses.bootstrap_clusters", counts, {"column": _name_of(self.grouping)})

    def draws(self, count: int, seed: int) -> Iterator[Resample]:
        stream = Stream.seeded(seed)
        for _ in range(count):
            yield self.draw_of(self.chosen_units(stream))

    def draw_of(self, chosen: Ints) -> Resample:
        """Return the rows of these units, one unit after another."""
        copies = Groups(np.repeat(np.arange(len(chosen)), self.units.sizes[chosen]), len(chosen))
        within_unit = np.arange(len(copies.codes)) - copies.starts[copies.codes]
        return Resample(self.units.order[self.units.starts[chosen][copies.codes] + within_unit], copies)

    def reweighted(self, data: ModelData) -> ModelData:
        """Return a resample's data with the weights that it is to be fitted with."""
        return data


@dataclass(frozen=True, eq=False, kw_only=True)
class BlockScheme(Scheme):
    """The circular block bootstrap (Politis and Romano 1992). The units are the periods, in their order."""

    length: int

    def wording(self, replications: int) -> DeferredPhrase:
        return DeferredPhrase("analyses.bootstrap_blocks", {"draws": replications, "length": self.length}, {})

    def chosen_units(self, stream: Stream) -> Ints:
        periods = self.units.count
        starts = stream.with_replacement(periods, math.ceil(periods / self.length))
        return (starts[:, None] + np.arange(self.length)).ravel()[:periods] % periods


@dataclass(frozen=True, eq=False, kw_only=True)
class SurveyScheme(Scheme):
    """Rao and Wu's (1988) bootstrap: one unit fewer than a stratum has, with the weights scaled up to match."""

    strata: Tree
    # The units of each stratum, by its name. A unit may have no rows here, when the sample is a subpopulation.
    members: dict[str, Ints]

    def wording(self, replications: int) -> DeferredPhrase:
        return DeferredPhrase("analyses.bootstrap_survey", {"draws": replications}, {"column": self.strata.text})

    def chosen_units(self, stream: Stream) -> Ints:
        return np.concatenate(
            [units[stream.with_replacement(len(units), len(units) - 1)] for units in self.members.values()]
        )

    def reweighted(self, data: ModelData) -> ModelData:
        stratum = data.column(self.strata).as_factor()
        sizes = np.array([len(self.members.get(level, ())) for level in stratum.levels])[stratum.codes]
        if not np.ptp(sizes):
            return data
        if not data.estimator.takes_weights:
            raise Fault(
                "survey_bootstrap_without_weights",
                "a survey's bootstrap reweights strata of different sizes, and {estimator} takes no weights; use the "
                "model's own survey errors",
                estimator=data.estimator.written,
            )
        weights = data.case_weights * sizes / (sizes - 1)
        return replace(data, weights=weights, rows_key=(*data.rows_key, "rescaled"))


class SchemeChooser:
    """Chooses a resampling scheme that keeps together the rows that the models treat as dependent.

    `models` are those to bootstrap and then any first steps. The draws are from `rows` of the workspace's dataset.
    """

    def __init__(self, models: Sequence[ModelData], workspace: Workspace, rows: Mask | slice) -> None:
        self.models = models
        self.workspace = workspace
        self.rows = rows
        self.estimators_groupings = _distinct(
            grouping for data in models for grouping in estimator_of(data).groupings(data)
        )
        self.clusters = _distinct((cluster.tree,) for data in models for cluster in data.model.se.cluster)

    def scheme(self, cluster: Expression | None, block: int | None) -> Scheme:
        """Return the resampling scheme for the models and for the analysis's keys `cluster` and `block`."""
        if survey := next((data.model for data in self.models if data.model.se.strata), None):
            if cluster or block:
                raise Fault(
                    "bootstrap_of_survey",
                    "a survey's bootstrap draws its sampling units within their strata; remove `{key}`",
                    key="cluster" if cluster else "block",
                )
            return self._of_survey(survey)
        if block:
            return self._of_blocks(block)
        scheme = self._of_named_clusters(cluster) if cluster else self._of_outermost_groups()
        self._check_serial_errors(scheme)
        return scheme

    def _groups(self, grouping: Variables) -> Groups:
        return Groups.by([self.workspace.variable(node, ignore).take(self.rows) for node in grouping])

    def _of_outermost_groups(self) -> Scheme:
        groupings = {
            grouping: self._groups(grouping) for grouping in _distinct(self.clusters + self.estimators_groupings)
        }
        for grouping, groups in groupings.items():
            if all(other.is_nested_in(groups) for other in groupings.values()):
                return Scheme(groups, grouping)
        if groupings:
            raise Fault(
                "bootstrap_two_way",
                "the model's rows are grouped by {groupings}, which cross, and a bootstrap resamples one; name it as "
                "`cluster`",
                groupings=listed(map(_name_of, groupings)),
            )
        count = len(np.arange(self.workspace.frame.rows)[self.rows])
        return Scheme(Groups(np.arange(count), count))

    def _of_named_clusters(self, cluster: Expression) -> Scheme:
        with blame(cluster):
            column = self.workspace.variable(cluster.tree, ignore).take(self.rows)
            if column.is_matrix or column.missing.any() or not np.ptp(column.values):
                raise Fault(
                    "bootstrap_clusters",
                    "{cluster} must give each of the model's rows a cluster, and have more than one; choose another "
                    "column, or leave out the rows that lack it",
                    cluster=cluster,
                )
            clusters = Groups.by([column])
            groupings = {grouping: self._groups(grouping) for grouping in self.estimators_groupings}
            parted = [grouping for grouping, groups in groupings.items() if not groups.is_nested_in(clusters)]
            # Of crossed groupings, only one can be kept whole.
            is_finer = any(clusters.is_nested_in(groupings[grouping]) for grouping in parted)
            if parted and (is_finer or len(parted) == len(groupings)):
                raise Fault(
                    "bootstrap_parts_groups",
                    "the model takes the rows of each {grouping} together, and {cluster} parts them; remove `cluster`, "
                    "or name a column whose groups hold them whole",
                    grouping=_name_of(parted[-1]),
                    cluster=cluster,
                )
        return Scheme(clusters, (cluster.tree,))

    def _check_serial_errors(self, scheme: Scheme) -> None:
        """Raise a fault if the errors are serially correlated and the scheme ignores that.

        Newey-West errors are independent between units, so whole units may be drawn in place of blocks.
        """
        serial = [data for data in self.models if data.model.se.covariance.is_serial]
        if not serial:
            return
        unit = serial[0].panel_unit
        are_units_independent = not any(data.model.se.covariance.is_correlated_across_units for data in serial)
        if not (unit and are_units_independent and self._groups(unit).is_nested_in(scheme.units)):
            raise Fault(
                "bootstrap_needs_block",
                "the model's errors are correlated over time, so the bootstrap must draw blocks of periods; add "
                "`block: {length}`, or another number of periods{no_cluster}",
                length=max(data.model.se.lags for data in serial) + 1,
                no_cluster=", and remove any `cluster`" if scheme.grouping else "",
            )

    def _of_blocks(self, length: int) -> Scheme:
        if groupings := self.clusters + self.estimators_groupings:
            raise Fault(
                "blocks_part_groups",
                "the model takes the rows of each {grouping} together, and blocks of periods would part them; remove "
                "`block`",
                grouping=_name_of(groupings[0]),
            )
        panel = self.workspace.frame.panel_index
        if panel is None or not panel.known[self.rows].all():
            raise Fault(
                "blocks_need_periods",
                "`block` needs each row's period; give the dataset `panel: {{time: ...}}`, and leave out any row "
                "whose time is missing",
            )
        periods = Groups.of_values(1.0 * panel.periods[self.rows])
        if 2 * length > periods.count:
            raise Fault(
                "block_too_long",
                "the sample has {periods}, so `block` can be at most {most}",
                periods=counted(periods.count, "period"),
                most=periods.count // 2,
            )
        return BlockScheme(periods, length=length)

    def _of_survey(self, model: Model) -> Scheme:
        assert model.se.strata is not None
        strata = model.se.strata.tree
        # The weights may come from a first step, and then the dataset that is drawn from does not have them.
        has_own_rows = all(data.model.data == model.data for data in self.models)
        design = survey_design(model if has_own_rows else model.model_copy(update={"weights": None}), self.workspace)
        units = np.unique(design.units.codes[design.in_design])
        rows_of_units = design.units.first_rows[units]
        names = design.stratum.as_factor().take(rows_of_units)
        members = {name: units[names.codes == names.levels.index(name)] for name in names.used_levels()}
        grouping = (strata, *(cluster.tree for cluster in model.se.cluster))
        return SurveyScheme(
            Groups(design.units.codes[self.rows], design.units.count), grouping, strata=strata, members=members
        )


def _name_of(grouping: Variables) -> str:
    return ":".join(node.text for node in grouping)


def _distinct(groupings: Iterable[Variables]) -> list[Variables]:
    return list({_name_of(grouping): grouping for grouping in groupings}.values())


def lies_within(groups: Groups, units: Groups) -> bool:
    """Return whether each group lies in one unit. Unlike `is_nested_in`, it allows for units that have no rows."""
    return bool((units.codes[groups.first_rows][groups.codes] == units.codes).all())
