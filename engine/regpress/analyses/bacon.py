"""`kind: bacon`: a two-way fixed effects estimate as an average of simple comparisons (Goodman-Bacon 2021)."""

from typing import NamedTuple

import numpy as np

from regpress.analyses.base import OfModels
from regpress.analyses.columns import Columns, by_model, numbers
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints, Vector, factor
from regpress.models.formula.structure import structure_of
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.text.catalogue import word

# Every cohort is compared with every other, so the work grows with the square of their number.
MAX_COHORTS = 1000
_COMPARISONS = ("never", "earlier", "later", "always")


class BalancedPanel(NamedTuple):
    """A balanced panel whose treatment stays on."""

    # Positions in the sample, with a row for each period and a column for each unit.
    rows: Ints
    # For each unit, how many periods pass before it is treated: 0 for always, and all of them for never.
    starts: Ints
    # Each period as its column writes it.
    times: Vector


class Bacon(OfModels):
    """Splits a two-way fixed effects estimate into its comparisons of two cohorts, each with its weight."""

    def rows(self, inputs: Inputs) -> Frame:
        fits = zip(self.chosen.fits(inputs), self.chosen.model_data(inputs))
        return by_model([(heading, decomposition(fit.name, data)) for (heading, fit), data in fits])


def _unsuitable_model(name: str, needs: str, cure: str) -> Fault:
    return Fault(
        "bacon_unsuitable", "to decompose {fit}, bacon needs {needs}; {cure}", fit=name, needs=needs, cure=cure
    )


def _balanced_panel(name: str, data: ModelData) -> BalancedPanel:
    effects = list(structure_of(data.formula, tuple(data.workspace.frame.columns)).effects.values())
    if not data.estimator.is_least_squares or len(data.terms) != 1 or len(effects) != 2 or data.trends:
        raise _unsuitable_model(name, "one treatment and two fixed effects", "fit outcome ~ treated | unit + period")
    (treatment,) = data.columns(data.terms)
    if not np.isin(treatment, (0, 1)).all():
        raise _unsuitable_model(name, "a treatment that is 0 or 1", f"use I({data.terms[0].name} > 0)")
    first, second = data.effects.values()
    if not len(data.y) == first.count * second.count == first.crossed(second).count:
        raise _unsuitable_model(name, "one row for each unit in each period", "keep the units that have every period")
    rows = np.empty((second.count, first.count), dtype=np.intp)
    rows[second.codes, first.codes] = np.arange(len(data.y))

    # The periods are the panel's or, without one, the effect along which the treatment stays on.
    readings = [(effects[1], rows), (effects[0], rows.T)]
    if panel := data.workspace.frame.panel:
        readings = [reading for reading in readings if reading[0].name == panel.time] or readings
    for period, table in readings:
        # Periods that are text need not sort in their order, but they do by how many units they have treated.
        if data.column(period.variables[0]).kind == "text":
            table = table[np.argsort(treatment[table].sum(axis=1), kind="stable")]
        if (np.diff(treatment[table], axis=0) >= 0).all():
            starts = (treatment[table] == 0).sum(axis=0)
            return BalancedPanel(table, starts, data.column(period.variables[0]).take(table[:, 0]))
    raise _unsuitable_model(name, "a treatment that never switches off", "leave out the units in which it does")


def _cohort_paths(name: str, data: ModelData, layout: BalancedPanel, cohorts: Groups) -> tuple[Floats, Floats]:
    """Return each cohort's total weight, and the cumulative sums of its mean outcome, starting at 0."""
    weights = data.case_weights[layout.rows]
    if (weights != weights[0]).any():
        raise _unsuitable_model(name, "weights that are constant within a unit", "use each unit's mean weight")
    if cohorts.count > MAX_COHORTS:
        raise _unsuitable_model(name, f"at most {MAX_COHORTS:,} cohorts", "group the periods into longer ones")
    sizes = cohorts.sum(weights[0])
    outcome = data.y_less_offset
    means = np.array([cohorts.sum(weights[0] * period) / sizes for period in (outcome - outcome.mean())[layout.rows]])
    return sizes, np.vstack([np.zeros(cohorts.count), means.cumsum(axis=0)])


def decomposition(name: str, data: ModelData) -> Columns:
    """Return a row for each comparison of a treated cohort with another cohort.

    Each uses the periods in which the other cohort's treatment does not change.
    """
    layout = _balanced_panel(name, data)
    periods = len(layout.rows)
    cohorts = Groups.of_values(1.0 * layout.starts)
    starts = layout.starts[cohorts.first_rows]
    sizes, sums = _cohort_paths(name, data, layout, cohorts)

    switches = (starts > 0) & (starts < periods)
    treated, control = np.nonzero(switches[:, None] & (starts[:, None] != starts))
    start = starts[treated]
    other = starts[control]
    first = np.where(other > start, 0, other)
    end = np.where(other > start, other, periods)

    def change(cohort: Ints) -> Floats:
        before = (sums[start, cohort] - sums[first, cohort]) / (start - first)
        return (sums[end, cohort] - sums[start, cohort]) / (end - start) - before

    # The paper's theorem 1, with the factors that every weight shares left out.
    weights = sizes[treated] * sizes[control] * (start - first) * (end - start)
    kinds = np.select([other == periods, other > start, other > 0], [0, 1, 2], 3)
    order = np.argsort(kinds, kind="stable")
    names = factor(word(f"designs.bacon_{kind}") for kind in _COMPARISONS)
    columns = {
        "comparison": names.take(kinds),
        "treated": layout.times.take(start),
        "control": layout.times.take_or_missing(np.where(switches[control], other, -1)),
    }
    columns |= numbers({"weight": weights / weights.sum(), "estimate": change(treated) - change(control)})
    return {heading: column.take(order) for heading, column in columns.items()}
