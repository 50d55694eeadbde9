"""A model's inputs in the periods after its sample."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np

from regpress.analyses.columns import Columns
from regpress.analyses.grid import like_sample
from regpress.analyses.inputs import Inputs
from regpress.analyses.marginal.rows import input_tree
from regpress.analyses.mutated import MutatedColumns
from regpress.data.panel import PanelIndex
from regpress.data.periods import Period, WeeksOfTheYear
from regpress.expressions.combining import concatenate
from regpress.expressions.evaluate import evaluate
from regpress.expressions.functions.windows import PANEL_FUNCTIONS
from regpress.expressions.parser import parse
from regpress.expressions.registry import bind
from regpress.expressions.syntax import Call, Name, Tree, call_to
from regpress.expressions.vector import Floats, Ints, Vector, factorize
from regpress.models.formula.design import Design
from regpress.models.formula.new_data import sample_inputs
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import ignore
from regpress.notices.phrases import counted
from regpress.spec.panel import PanelKeys

# Quarters, working days, days, months, weeks of a quarter, and half months or hours.
_CYCLES = (4, 5, 7, 12, 13, 24)
_WEEKS = 52


class Future:
    """`times` are the next periods, and `inputs` the values there of each input that is not `held` at one value.

    `outcome_lags` says how far back each lag of the outcome reaches. Such an input is missing in `inputs` once it
    reaches past the sample, where the forecast itself supplies it.
    """

    def __init__(
        self,
        design: Design,
        data: ModelData,
        inputs: Inputs,
        over: str,
        horizon: int,
        held: Collection[str],
        paths: Columns,
    ) -> None:
        self.design = design
        self.data = data
        self.frame = inputs.frame(str(data.model.data))
        self.mutated = MutatedColumns(str(data.model.data), inputs)
        self.over = self.frame.name_of(over)
        self.horizon = horizon
        with blame(over):
            self.periods, self.times, self.period = self._calendar()
        self.outcome_lags: dict[str, int] = {}
        self.inputs: Columns = dict(paths)
        for name, past in sample_inputs(data, design).items():
            if name in paths:
                continue
            self._check_is_no_outcome_lag(name, past, is_held=name in held)
            if name in held:
                continue
            if name.casefold() == self.over.casefold():
                self.inputs[name] = like_sample(name, self.times, design.inputs[name].span)
            elif call := call_to(input_tree(design, name), "lag"):
                self.inputs[name] = self._lagged(name, call)
            else:
                self.inputs[name] = self._recomputed(name, past)

    def _calendar(self) -> tuple[Ints, Vector, Period | None]:
        """Return each row's period, counted so that the last is 0, the times that follow, and a period's length."""
        rows = np.arange(self.frame.rows)[self.data.rows]
        index = self.frame.panel_index
        if index is None or index.panel.time != self.over:
            time = self.frame[self.over]
            distinct, codes = factorize(time.values)
            index = PanelIndex(PanelKeys.model_construct(time=self.over), {self.over: time.with_values(distinct)})
            rows = codes[rows]
        if (rows < 0).any() or not index.known[rows].all():
            raise Fault(
                "forecast_time_missing",
                "{over} is missing in some of the model's rows; leave them out with `where: '!is.na({over})'`",
                over=self.over,
            )
        periods = index.periods[rows]
        return periods - periods.max(), index.times_after(int(rows[periods.argmax()]), self.horizon), index.period

    def _check_is_no_outcome_lag(self, name: str, past: Vector, *, is_held: bool) -> None:
        """Refuse an earlier value of the outcome that the forecast cannot renew, since holding it would flatten it."""
        outcome = parse(self.data.outcome)
        call = call_to(input_tree(self.design, name), "lag")
        if past.is_categorical or (call and call.args[0].text == outcome.text and not is_held):
            return
        order = np.argsort(self.periods)
        for source in {node.text: node for node in (outcome, *map(Name, outcome.names()))}.values():
            values = self.data.column(source).values[order]
            lags = np.arange(1, min(self.horizon, len(order) // 2))
            for lag in lags[np.isclose(values[-1 - lags], past.values[order[-1]], rtol=1e-6, atol=0)].tolist():
                is_apart = self.periods[order][lag:] - self.periods[order][:-lag] == lag
                later, earlier = past.values[order][lag:][is_apart], values[:-lag][is_apart]
                if len(later) > 1 and np.ptp(earlier) and np.allclose(later, earlier, rtol=1e-6, atol=0):
                    raise Fault(
                        "forecast_of_held_lag",
                        "{name} is {source} {periods} earlier, so its future values are the forecast's own; write it "
                        "in the formula as lag({outcome}, {lag}), on a dataset with `panel: {{time: {over}}}`, and "
                        "give it no value under `at`",
                        name=name,
                        source=source.text,
                        periods=counted(lag, "period"),
                        outcome=outcome.text,
                        lag=lag,
                        over=self.over,
                    )

    def _recomputed(self, name: str, past: Vector) -> Vector:
        """Return a column that `mutate` made from the period alone, at the new periods; or else continue it."""
        times = concatenate([self.frame[self.over].take(self.data.rows), self.times])
        with suppress(Fault):
            values = self.mutated.computed(name, {self.over: times})
            if values.take(slice(len(past))).texts() == past.texts():
                return like_sample(name, values.take(slice(len(past), None)), self.design.inputs[name].span)
        return self._continued(name, past)

    def _lagged(self, name: str, call: Call) -> Vector:
        index = self.frame.panel_index
        assert index is not None
        last_rows = np.arange(self.frame.rows)[self.data.rows][self.periods == 0]
        if index.panel.time != self.over or len(np.unique(index.units.codes[self.data.rows])) > 1:
            raise Fault(
                "forecast_lags_of_units",
                "to forecast with {name}, the model must follow one unit and `over` be the panel's time, {time}; "
                "for each unit's forecast, `split` the model by unit",
                name=name,
                time=index.panel.time,
            )
        workspace = self.data.workspace
        arguments = dict(zip(bind(call.function, call.keywords), call.args))
        lag = evaluate(arguments["n"], workspace.scope).integer("the lag") if "n" in arguments else 1
        if arguments["x"].text == self.data.outcome:
            self.outcome_lags[name] = lag
        elif lag < self.horizon:
            raise Fault(
                "forecast_past_lag",
                "{name} is known for a horizon of {lag} only; shorten `horizon`, or give it a value under `at`",
                name=name,
                lag=lag,
            )
        known = [index.earlier(lag - step)[last_rows[0]] for step in range(1, min(lag, self.horizon) + 1)]
        rows = np.array(known + [-1] * (self.horizon - len(known)))
        return workspace.variable(arguments["x"], ignore).take_or_missing(rows)

    def _continued(self, name: str, past: Vector) -> Vector:
        """A column that counts the periods, or that has gone through a cycle at least twice, goes on doing so."""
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
        """Holding a column at its last value is advised only if it follows from no other input or period."""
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


def _reads_periods(tree: Tree) -> bool:
    return any(call_to(node, *PANEL_FUNCTIONS) for node in tree.walk())


def _trend(periods: Ints, values: Floats, ahead: Ints) -> Floats | None:
    first, last = periods.argmin(), periods.argmax()
    if periods[first] > -2:
        return None
    rate = (values[first] - values[last]) / periods[first]
    if not (np.abs(values[last] + rate * periods - values) <= 1e-9 * np.ptp(values)).all():
        return None
    return values[last] + rate * ahead


def _cycle(periods: Ints, values: Floats, ahead: Ints, length: int) -> Floats | None:
    if np.bincount(np.unique(periods) % length, minlength=length).min() < 2:
        return None
    by_phase = np.empty(length)
    by_phase[periods % length] = values
    return by_phase[ahead % length] if (by_phase[periods % length] == values).all() else None
