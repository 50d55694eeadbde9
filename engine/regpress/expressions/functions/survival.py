"""The outcome of a survival model, and which of its times are tied."""

import numpy as np

from regpress.expressions.registry import Shape, register
from regpress.expressions.vector import Floats, Ints, Vector, factorize
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed, quoted

# Times this close, absolutely or against their mean, differ only by rounding and are tied, as in R's survival.
_TIED = 1.5e-8


def time_ranks(times: Floats) -> Ints:
    """Return each time's place among the distinct times, from 0. Times that differ only by rounding share a place."""
    distinct, codes = factorize(times.ravel())
    is_later = np.diff(distinct) > _TIED * max(1.0, float(np.abs(distinct).mean()))
    return np.concatenate([[0], np.cumsum(is_later)])[codes].reshape(times.shape)


def _events(status: Vector) -> Floats:
    """Return 1 for an event and 0 for censoring, from TRUE and FALSE, 1 and 0, or 2 and 1."""
    if status.is_categorical and not status.value_labels:
        raise Fault(
            "status_is_text",
            "Surv() cannot tell which of {levels} is the event; name it, as in Surv(time, status == LEVEL)",
            levels=listed(map(quoted, status.levels), 6) or "its levels",
        )
    codes = status.numbers()
    events = codes - 1 if (codes == 2).any() else codes
    if not (np.isin(events, (0, 1)) | np.isnan(events)).all():
        raise Fault(
            "status_not_binary",
            "Surv()'s event must be 0 or 1, or 1 or 2; say which code is the event, as in Surv(time, status == CODE)",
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
