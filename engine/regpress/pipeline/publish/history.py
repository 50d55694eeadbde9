"""Finds the archived runs that may be each entry's `previous`."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from regpress.notices.faults import unknown
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.project import Project
from regpress.pipeline.publish.archive import PeriodOrder, Run, output_of, period_order
from regpress.pipeline.publish.manifest import identity, recorded
from regpress.pipeline.publish.records import EntryRecord
from regpress.spec.params import parameters_only


class EarlierRun(NamedTuple):
    """One entry of one archived run. `day` is when it was built."""

    id: str
    day: date
    folder: Path
    record: EntryRecord


class History(NamedTuple):
    """With a `period`, the one candidate is the entry's previous run. Without, the first with other inputs is."""

    period: str | None = None
    candidates: Sequence[EarlierRun] = ()
    # Whether the entry has any archived run at all.
    has_runs: bool = False


def period_of(project: Project, entry: Entry) -> str | None:
    """The parameter that orders an entry's runs."""
    params = parameters_only(entry.params)
    named = project.tree.get("period")
    if isinstance(named, str):
        if named in params:
            return str(named)
        if named == "none":
            return None
        raise unknown("parameter", named, [*params, "none"])
    dates = [name for name, value in params.items() if isinstance(value, date)]
    return dates[0] if len(dates) == 1 else None


def _latest_before(now: object, period: str, runs: Sequence[EarlierRun]) -> list[EarlierRun]:
    """`runs` are newest first, so a period that was built twice counts as it was last built."""

    def order(run: EarlierRun) -> PeriodOrder:
        return period_order(run.record.parameters[period])

    earlier = [run for run in runs if period in run.record.parameters and order(run) < period_order(now)]
    return [max(earlier, key=order)] if earlier else []


def _two_newest_inputs(runs: Sequence[EarlierRun]) -> list[EarlierRun]:
    """The newest run, and the newest with other inputs than that. This build can equal only one of them."""

    def inputs(run: EarlierRun) -> object:
        return run.record.parameters, run.record.inputs, run.record.definitions

    return [*runs[:1], *[run for run in runs if inputs(run) != inputs(runs[0])][:1]]


def histories(project: Project, entries: Sequence[Entry], runs: Iterable[Run]) -> list[History]:
    """The history of each entry, from the spec's archived runs, oldest first."""
    period = period_of(project, entries[0])
    loops = len(project.looped)

    def series(folder: str, parameters: Mapping[str, object]) -> tuple[str, ...]:
        """An entry is known by its edition and its values, since a value's folder can change."""
        steps = folder.split("/")
        edition = "/".join(steps[: len(steps) - loops])
        return (edition, *(identity(parameters.get(name)) for name in project.looped if name != period))

    by_series: dict[tuple[str, ...], list[EarlierRun]] = {}
    for run in runs:
        day = datetime.fromisoformat(run.started).date()
        for folder, record in run.entries.items():
            if bool(folder) == bool(entries[0].folder):
                earlier = EarlierRun(run.id, day, output_of(project.request.output, run) / folder, record)
                by_series.setdefault(series(folder, record.parameters), []).append(earlier)
    found = []
    for entry in entries:
        parameters = recorded(entry.params)
        newest_first = by_series.get(series(entry.folder, parameters), [])[::-1]
        if period:
            candidates = _latest_before(parameters[period], period, newest_first)
        else:
            candidates = _two_newest_inputs(newest_first)
        found.append(History(period, candidates, has_runs=bool(newest_first)))
    return found
