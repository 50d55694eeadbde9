"""Finds the archived runs that may be each entry's `previous`."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from regpress.notices.faults import Faults, unknown
from regpress.pipeline.manifest import comparison_key, recorded
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.project import Project, mapping_under
from regpress.pipeline.publish.archive import ArchivedRun, output_of
from regpress.pipeline.publish.periods import PeriodOrder, as_date, follows, period_order
from regpress.pipeline.publish.records import EntryRecord
from regpress.spec.params import parameters_only
from regpress.spec.relative_dates import Unit, unit_of


class EarlierRun(NamedTuple):
    """One entry of one archived run. `day` is when it was built."""

    id: str
    day: date
    folder: Path
    record: EntryRecord
    # The parameter by which a reader knows this run, with the length of its period if the spec says.
    parameter: str | None = None
    unit: Unit | None = None
    # Whether it is known that no period lies between it and the present build.
    is_consecutive: bool = True


class History(NamedTuple):
    """The runs that may be an entry's `previous`.

    With a `period` there is at most one candidate. Without, the previous run is the first candidate whose inputs differ
    from this build's.
    """

    period: str | None = None
    candidates: Sequence[EarlierRun] = ()
    # Whether the entry has any archived run at all.
    has_runs: bool = False


def _unit(project: Project, parameter: str) -> Unit | None:
    return unit_of(mapping_under(project.tree, "params", Faults()).get(parameter))


def period_of(project: Project, entry: Entry) -> str | None:
    """Return the name of the parameter that orders an entry's runs, or None."""
    params = parameters_only(entry.params)
    named = project.tree.get("period")
    if isinstance(named, str):
        if named in params:
            return str(named)
        if named == "none":
            return None
        raise unknown("parameter", named, [*params, "none"])
    dates = [name for name, value in params.items() if isinstance(value, date)]
    dates = [name for name in dates if _unit(project, name)] or dates
    return dates[0] if len(dates) == 1 else None


def _latest_before(now: object, period: str, runs: Sequence[EarlierRun]) -> list[EarlierRun]:
    """Return a list of the run with the latest period before `now`, or an empty list.

    `runs` are newest first, so the last build of a period is the one that counts.
    """

    def order(run: EarlierRun) -> PeriodOrder:
        return period_order(run.record.parameters[period])

    earlier = [run for run in runs if period in run.record.parameters and order(run) < period_order(now)]
    return [max(earlier, key=order)] if earlier else []


def _two_newest_inputs(runs: Sequence[EarlierRun]) -> list[EarlierRun]:
    """Return the newest run, and the newest whose inputs differ from it. This build can equal only one."""

    def inputs(run: EarlierRun) -> object:
        return run.record.parameters, run.record.inputs, run.record.definitions

    return [*runs[:1], *[run for run in runs if inputs(run) != inputs(runs[0])][:1]]


def _with_period_details(
    earlier: EarlierRun, entry: Entry, period: str | None, project: Project, runs: Sequence[ArchivedRun]
) -> EarlierRun:
    """Return the run with its `parameter`, `unit` and `is_consecutive` filled in.

    The parameter is the period, or else the first date that differs from this build's. With neither, the run counts as
    consecutive unless a run has failed since.
    """
    then, now = earlier.record.parameters, recorded(entry.params)
    dates = (name for name, value in now.items() if as_date(value) and as_date(then.get(name)) and then[name] != value)
    parameter = period or next(dates, None)
    if parameter is None:
        since = takewhile(lambda run: run.id != earlier.id, reversed(runs))
        return earlier._replace(is_consecutive=all(run.status == "ok" or entry.folder in run.entries for run in since))
    unit = _unit(project, parameter)
    archived = (run.parameters[parameter] for run in runs if parameter in run.parameters)
    is_consecutive = follows(then[parameter], now[parameter], unit, archived)
    return earlier._replace(parameter=parameter, unit=unit, is_consecutive=is_consecutive)


def histories(project: Project, entries: Sequence[Entry], runs: Sequence[ArchivedRun]) -> list[History]:
    """Return the history of each entry. `runs` are the spec's archived runs, oldest first."""
    period = period_of(project, entries[0])
    loops = len(project.looped)

    def series(folder: str, parameters: Mapping[str, object]) -> tuple[str, ...]:
        """Return what identifies an entry across runs: its edition and values, since its folder can change."""
        steps = folder.split("/")
        edition = "/".join(steps[: len(steps) - loops])
        return (edition, *(comparison_key(parameters.get(name)) for name in project.looped if name != period))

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
        candidates = [_with_period_details(run, entry, period, project, runs) for run in candidates]
        found.append(History(period, candidates, has_runs=bool(newest_first)))
    return found
