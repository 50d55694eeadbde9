"""The outcome of a survival model."""

import numpy as np

from regpress.expressions.registry import Shape, register
from regpress.expressions.vector import Floats, Vector
from regpress.notices.faults import Fault
from regpress.notices.phrases import quoted


def _events(status: Vector) -> Floats:
    """1 for an event and 0 for censoring, from TRUE and FALSE, 1 and 0, or 2 and 1."""
    if status.is_categorical and not status.value_labels:
        raise Fault(
            "status_is_text",
            "Surv() cannot tell which level is the event; compare it, as in Surv(time, status == {example})",
            example=quoted(status.levels[-1] if status.levels else "dead"),
        )
    codes = status.numbers()
    events = codes - 1 if (codes == 2).any() else codes
    if not (np.isin(events, (0, 1)) | np.isnan(events)).all():
        raise Fault(
            "status_not_binary",
            "Surv()'s event must be 0 or 1, or 1 or 2; say which code is the event, as in Surv(time, status == 1)",
        )
    return events


@register(Shape.ELEMENTWISE, "Surv")
def survival(time: Vector, time2: Vector | None = None, event: Vector | None = None) -> Vector:
    """A matrix of times and events: Surv(time, event), or Surv(start, stop, event) for spells."""
    if time2 is not None and event is not None:
        columns = {"start": time.numbers(), "stop": time2.numbers(), "status": _events(event)}
        # A spell that does not last is missing, as in R.
        columns["start"] = np.where(columns["start"] < columns["stop"], columns["start"], np.nan)
    else:
        status = time2 if event is None else event
        columns = {"time": time.numbers(), "status": np.ones(1) if status is None else _events(status)}
    return Vector(np.column_stack(np.broadcast_arrays(*columns.values())), names=tuple(columns))
