"""A model's inputs in the periods after its sample."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from regpress.analyses.columns import Columns
from regpress.analyses.grid import conform_to_sample
from regpress.analyses.inputs import Inputs
from regpress.analyses.marginal.rows import input_tree
from regpress.analyses.mutated import MutatedColumns
from regpress.data.panel import PanelIndex
from regpress.data.periods import WeeksOfTheYear
from regpress.expressions.combining import concatenate
from regpress.expressions.evaluate import evaluate
from regpress.expressions.functions.windows import PANEL_FUNCTIONS
from regpress.expressions.parser import parse
from regpress.expressions.registry import bind
from regpress.expressions.syntax import Name, Tree, call_to
from regpress.expressions.vector import Floats, Ints, Vector, factorize
from regpress.models.formula.design import Design
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import ignore
from regpress.spec.panel import PanelKeys

# The lengths of cycles to look for: quarters, working days, days, months, weeks of a quarter, and half months or hours.
_CYCLES = (4, 5, 7, 12, 13, 24)
_WEEKS = 52
# The functions whose future values follow from those of their argument.
_SHIFTS = ("lag", "diff")


def future_variables(design: Design) -> dict[str, Tree]:
    """Return what a forecast can be given values of: the model's inputs, and what it takes lags and changes of."""
    variables = {name: input_tree(design, name) for name in design.inputs}
    for tree in [tree for tree in variables.values() if call_to(tree, *_SHIFTS)]:
        for node in tree.walk():
            if node.names():
                variables.setdefault(node.name if isinstance(node, Name) else node.text, node)
    return variables


class Future:
    """The periods after the last known outcome, as `times`, and a model's inputs in them.

    `outcome_lags` says how far back each lag of the outcome reaches. Such an input is missing once it reaches past
    the known outcomes, where the forecast itself supplies it.
    """

    def __init__(self, design: Design, data: ModelData, inputs: Inputs, over: str, horizon: int) -> None:
        self.design = design
        self.data = data
        self.variables = future_variables(design)
        self.frame = inputs.frame(str(data.model.data))
        self.mutated = MutatedColumns(str(data.model.data), inputs)
        self.over = self.frame.name_of(over)
        self.horizon = horizon
        with blame(over):
            self._read_calendar()
        self.outcome_lags = {name: lag for name in design.inputs if (lag := self._outcome_lag(name))}
        self._without_values: Columns = {}

    def _read_calendar(self) -> None:
        """Set the `times` that follow, a `period`'s length, and the sample's `periods`, with the last known as 0."""
        index = self.frame.panel_index
        positions = np.arange(self.frame.rows)
        if index is None or index.panel.time != self.over:
            time = self.frame[self.over]
            distinct, positions = factorize(time.values)
            index = PanelIndex(PanelKeys.model_construct(time=self.over), {self.over: time.with_values(distinct)})
        has_time = (positions >= 0) & index.known[positions]
        if not has_time[self.data.rows].all():
            raise Fault(
                "forecast_time_missing",
                "{over} is missing in some of the model's rows; leave them out with `where: '!is.na({over})'`",
                over=self.over,
            )
        known = positions[self.data.rows_with_outcome & has_time]
        last = int(known[index.periods[known].argmax()])
        self._dataset_periods = np.where(has_time, index.periods[positions] - index.periods[last], 1)
        self.periods = self._dataset_periods[self.data.rows]
        self.times = index.times_after(last, self.horizon)
        self.period = index.period

    def _outcome_lag(self, name: str) -> int:
        """Return how many periods back this input reads the outcome, or 0 if it is no lag of the outcome."""
        call = call_to(self.variables[name], "lag")
        arguments = dict(zip(bind(call.function, call.keywords), call.args)) if call else {}
        if not call or arguments["x"].text != self.data.outcome:
            return 0
        return evaluate(arguments["n"], self.data.workspace.scope).integer("the lag") if "n" in arguments else 1

    def inputs(self, given: Columns) -> Columns:
        """Return each of the model's inputs in each period. `given` has a value for each period of some `variables`."""
        inputs = {}
        for name, described in self.design.inputs.items():
            if self.outcome_lags.get(name, self.horizon) < self.horizon and name in given:
                raise self._held_lag_fault(name, self.data.outcome, self.outcome_lags[name])
            if call_to(self.variables[name], *_SHIFTS):
                inputs[name] = conform_to_sample(name, self._shifted(name, given), described.span)
                continue
            self._check_is_no_outcome_lag(name, given.get(name))
            inputs[name] = conform_to_sample(name, given[name] if name in given else self._column(name), described.span)
        return inputs

    def _column(self, name: str) -> Vector:
        """Return the future values of a variable that is given none."""
        if name.casefold() == self.over.casefold():
            return self.times
        if name not in self._without_values:
            self._without_values[name] = self._recomputed(name, self.data.column(self.variables[name]))
        return self._without_values[name]

    def _shifted(self, name: str, given: Columns) -> Vector:
        """Return a lag or a change, from the known rows and then the future values of what it reads."""
        tree = self.variables[name]
        history = self._history(name)
        past = {
            part: self.data.workspace.variable(node, ignore).take(history)
            for part, node in self.variables.items()
            if part != name
            and node.text in {inner.text for inner in tree.walk()}
            and (part in given or isinstance(node, Name))
        }
        future = {part: given[part] for part in past.keys() & given.keys()}
        faults = []
        for part in sorted(past.keys() - future.keys()):
            try:
                if part in parse(self.data.outcome).names():
                    raise self._held_lag_fault(name, part, 1)
                future[part] = self._column(part)
            except Fault as fault:
                faults.append(fault)
                future[part] = past[part].take_or_missing(np.full(self.horizon, -1))
        series = {part: concatenate([past[part], future[part]]) for part in past}
        periods = np.append(self._dataset_periods[history], np.arange(1, self.horizon + 1))
        scope = replace(
            self.data.workspace.scope, columns=series, rows=len(periods), memory=dict(series), rows_used=None
        )
        values = evaluate(tree, replace(scope, earlier=partial(_earlier, periods))).take(slice(len(history), None))
        if name in given:
            # What the data already decide is not replaced.
            return concatenate([values, given[name]]).take(np.arange(self.horizon) + self.horizon * values.missing)
        if values.missing.any() and faults and name not in self.outcome_lags:
            raise faults[0]
        return values

    def _history(self, name: str) -> Ints:
        """Return the dataset's rows of the model's unit, in order, up to the last known outcome."""
        index = self.frame.panel_index
        assert index is not None
        units = np.unique(index.units.codes[self.data.rows])
        if index.panel.time != self.over or len(units) > 1:
            raise Fault(
                "forecast_lags_of_units",
                "to forecast with {name}, the model must follow one unit and `over` be the panel's time, {time}; "
                "for each unit's forecast, `split` the model by unit",
                name=name,
                time=index.panel.time,
            )
        rows = np.flatnonzero((index.units.codes == units[0]) & (self._dataset_periods <= 0))
        return rows[np.argsort(self._dataset_periods[rows])]

    def _held_lag_fault(self, name: str, source: str, lag: int) -> Fault:
        if source == self.data.outcome:
            cure = f"write it in the formula as lag({source}, {lag}), on a dataset with a `panel`, and give it no value"
        else:
            cure = (
                f"write the model in lags of its outcome, as {source} ~ lag({source}) or with lag({self.data.outcome})"
            )
        return Fault(
            "forecast_of_held_lag",
            "{name} reads earlier values of {source}, which the forecast of {outcome} cannot renew; {cure}",
            name=name,
            source=source,
            outcome=self.data.outcome,
            cure=cure,
        )

    def _check_is_no_outcome_lag(self, name: str, given: Vector | None) -> None:
        """Raise a fault if a column holds the outcome's earlier values.

        Keeping such a column fixed would flatten the forecast.
        """
        past = self.data.column(self.variables[name])
        if past.is_categorical or (given is not None and np.ptp(given.values)):
            return
        outcome = parse(self.data.outcome)
        order = np.argsort(self.periods)
        for source in {node.text: node for node in (outcome, *map(Name, outcome.names()))}.values():
            values = self.data.column(source).values[order]
            lags = np.arange(1, min(self.horizon, len(order) // 2))
            for lag in lags[np.isclose(values[-1 - lags], past.values[order[-1]], rtol=1e-6, atol=0)].tolist():
                is_apart = self.periods[order][lag:] - self.periods[order][:-lag] == lag
                later, earlier = past.values[order][lag:][is_apart], values[:-lag][is_apart]
                if len(later) > 1 and np.ptp(earlier) and np.allclose(later, earlier, rtol=1e-6, atol=0):
                    raise self._held_lag_fault(name, source.text, lag)

    def _recomputed(self, name: str, past: Vector) -> Vector:
        """Return a column that `mutate` made from the period alone, at the new periods; or else continue it."""
        times = concatenate([self.frame[self.over].take(self.data.rows), self.times])
        with suppress(Fault):
            values = self.mutated.computed(name, {self.over: times})
            if values.take(slice(len(past))).texts() == past.texts():
                return values.take(slice(len(past), None))
        return self._continued(name, past)

    def _continued(self, name: str, past: Vector) -> Vector:
        """Return the future values of a column that is a linear trend or has gone through a cycle at least twice.

        Raise a fault for any other column.
        """
        ahead = np.arange(1, self.horizon + 1)
        values = None if past.is_categorical else _trend(self.periods, past.values, ahead)
        for length in _CYCLES:
            if values is None:
                values = _cycle(self.periods, past.values, ahead, length)
        if values is None and (yearly := _cycle(self.periods, past.values, ahead, _WEEKS)) is not None:
            if self.times.kind == "date" and not isinstance(self.period, WeeksOfTheYear):
                raise Fault(
                    "forecast_of_calendar_weeks",
                    "{name} has repeated every 52 weeks, but a year is longer, so that will not last; compute it from "
                    "{over} in a `mutate` step or in the formula, as with isoweek({over}), or give its path, as "
                    "`at: {{{name}: 'c(0, 0, 1)'}}`",
                    name=name,
                    over=self.over,
                )
            values = yearly
        if values is None:
            raise self._unknown_future(name, past)
        return past.with_values(values)

    def _unknown_future(self, name: str, past: Vector) -> Fault:
        """Return the fault for a column whose future values are unknown.

        It advises holding the column at its last value only if the column is not derived from another input or period.
        """
        definition = self.mutated.definition(name)
        if definition and (set(definition.names()) & set(self.design.inputs) - {name} or _reads_periods(definition)):
            return Fault(
                "forecast_of_derived_column",
                "a `mutate` step makes {name}, so the forecast cannot renew it; in the formula, write {term} in its "
                "place",
                name=name,
                term=definition.text if call_to(definition, *PANEL_FUNCTIONS) else f"I({definition.text})",
            )
        return Fault(
            "forecast_needs_values",
            "the future values of {name} are unknown; hold it, as `at: {{{name}: {example}}}`, give a value for each "
            "period with c(...), or compute it from {over} in the formula",
            name=name,
            example="LEVEL" if past.is_categorical else f"last({name})",
            over=self.over,
        )


def _earlier(periods: Ints, lag: int) -> Ints:
    """Return, for each of these ascending periods, the position of the one so many before it, or -1."""
    positions = np.minimum(np.searchsorted(periods, periods - lag), len(periods) - 1)
    return np.where(periods[positions] == periods - lag, positions, -1)


def _reads_periods(tree: Tree) -> bool:
    return any(call_to(node, *PANEL_FUNCTIONS) for node in tree.walk())


def _trend(periods: Ints, values: Floats, ahead: Ints) -> Floats | None:
    first, last = periods.argmin(), periods.argmax()
    if periods[last] - periods[first] < 2:
        return None
    rate = (values[last] - values[first]) / (periods[last] - periods[first])
    if not (np.abs(values[last] + rate * (periods - periods[last]) - values) <= 1e-9 * np.ptp(values)).all():
        return None
    return values[last] + rate * (ahead - periods[last])


def _cycle(periods: Ints, values: Floats, ahead: Ints, length: int) -> Floats | None:
    if np.bincount(np.unique(periods) % length, minlength=length).min() < 2:
        return None
    by_phase = np.empty(length)
    by_phase[periods % length] = values
    return by_phase[ahead % length] if (by_phase[periods % length] == values).all() else None
