"""A model's inputs in the periods after its sample."""

from collections.abc import Collection

import numpy as np

from regpress.analyses.columns import Columns
from regpress.analyses.grid import like_sample
from regpress.analyses.marginal.rows import input_tree
from regpress.data.frame import Frame
from regpress.data.panel import PanelIndex
from regpress.expressions.evaluate import evaluate
from regpress.expressions.registry import bind
from regpress.expressions.syntax import Call, call_to
from regpress.expressions.vector import Floats, Ints, Vector, factorize
from regpress.models.formula.design import Design
from regpress.models.formula.new_data import sample_inputs
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import ignore
from regpress.spec.panel import PanelKeys

# Quarters, working days, days, months, fortnights or hours, and weeks.
_CYCLES = (4, 5, 7, 12, 13, 24, 52)


class Future:
    """`times` are the next periods, and `inputs` the values there of each input that is not `given`.

    `outcome_lags` says how far back each lag of the outcome reaches. Such an input is missing in `inputs` once it
    reaches past the sample, where the forecast itself supplies it.
    """

    def __init__(
        self, design: Design, data: ModelData, frame: Frame, over: str, horizon: int, given: Collection[str]
    ) -> None:
        self.data = data
        self.frame = frame
        self.over = frame.name_of(over)
        self.horizon = horizon
        with blame(over):
            self.periods, self.times = self._calendar()
        self.outcome_lags: dict[str, int] = {}
        self.inputs: Columns = {}
        for name, past in sample_inputs(data, design).items():
            if name in given:
                continue
            if name.casefold() == self.over.casefold():
                self.inputs[name] = like_sample(name, self.times, design.inputs[name].span)
            elif call := call_to(input_tree(design, name), "lag"):
                self.inputs[name] = self._lagged(name, call)
            else:
                self.inputs[name] = self._continued(name, past)

    def _calendar(self) -> tuple[Ints, Vector]:
        """The period of each row of the sample, counted so that the last is 0; and the times that follow."""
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
        return periods - periods.max(), index.times_after(int(rows[periods.argmax()]), self.horizon)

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
        if values is None:
            raise Fault(
                "forecast_needs_values",
                "the future values of {name} are unknown; give them, as `at: {{{name}: {example}}}`, "
                "or compute it from {over} in the formula",
                name=name,
                example="[LEVEL, ...]" if past.is_categorical else f"last({name})",
                over=self.over,
            )
        return past.with_values(values)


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
