"""A panel's unit and period as R expressions of its columns."""

import numpy as np

from regpress.data.frame import Frame
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk


def unit_of(frame: Frame) -> str:
    """Return R code for each row's unit, or "" for a single time series."""
    assert frame.panel is not None
    names = [r.name(name) for name in frame.panel.unit]
    return f"paste({', '.join(names)})" if len(names) > 1 else "".join(names)


def period_of(frame: Frame, chunk: Chunk) -> str:
    """Return the simplest R code for a number that grows by 1 from each of this panel's periods to the next."""
    assert frame.panel is not None and frame.panel_index is not None
    index = frame.panel_index
    time = frame.columns[frame.panel.time].as_codes().take(index.known)
    periods = index.periods[index.known]
    name = r.name(frame.panel.time)
    if not len(periods):
        return name
    candidates = {}
    if time.kind == "number":
        candidates[name] = time.values
    if time.kind == "date" and not (time.values % 1).any():
        months = time.values.astype("datetime64[D]").astype("datetime64[M]").astype(int)
        candidates[f"as.numeric({name})"] = time.values
        candidates[f"year({name})"] = months // 12
        candidates[f"4 * year({name}) + quarter({name})"] = months // 3
        candidates[f"12 * year({name}) + month({name})"] = months
    for formula, values in candidates.items():
        if np.array_equal(values - values.min(), periods):
            if "year(" in formula:
                chunk.uses("lubridate")
            return formula
    first_rows = np.unique(time.values, return_index=True)[1]
    if time.kind == "number" and len(first_rows) > 1:
        length = np.ptp(time.values) / np.ptp(periods)
        if np.array_equal((time.values - time.values.min()) / length, periods):
            return f"{name}/{r.number(length)}"
    times = r.vector(map(r.literal, _as_written(time.take(first_rows).tolist())))
    lookup = f"match({f'as.character({name})' if time.kind == 'date' else name}, {times})"
    if np.array_equal(periods[first_rows], np.arange(len(first_rows))):
        return lookup if time.is_categorical else f"match({name}, sort(unique({name})))"
    return f"{r.vector(map(str, periods[first_rows].tolist()))}[{lookup}]"


def _as_written(times: list[object]) -> list[object]:
    return [time if isinstance(time, float) else str(time) for time in times]
