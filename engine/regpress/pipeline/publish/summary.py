"""Sums up the entries of a build as one outcome."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date

from regpress.notices.faults import FAULT, Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.pipeline.manifest import recorded
from regpress.pipeline.outcome import BuildOutcome, EntryOutcome
from regpress.pipeline.publish.entry_result import EntryResult
from regpress.spec.params import Value, entry_columns


def _merged(results: Sequence[EntryResult], notices_of: Callable[[EntryResult], list[Notice]]) -> list[Notice]:
    """Return each distinct notice once. One that only some entries gave is prefixed with their folders."""
    folders_by_notice: dict[Notice, list[str]] = {}
    for result in results:
        for notice in dict.fromkeys(notices_of(result)):
            folders_by_notice.setdefault(notice, []).append(result.entry.folder)
    return [
        notice if len(folders) == len(results) else notice.prefixed(f"[{listed(folders, 4)}] ")
        for notice, folders in folders_by_notice.items()
    ]


def in_common(parameters: Sequence[Mapping[str, object]]) -> dict[str, object]:
    first, *others = parameters
    return {name: value for name, value in first.items() if all(other.get(name) == value for other in others)}


def _recorded_cell(value: Value) -> object:
    if isinstance(value, date):
        return str(value)
    return None if value != value else value


def _report(result: EntryResult, *, is_published: bool) -> EntryOutcome:
    entry = result.entry
    return EntryOutcome(
        folder=entry.folder,
        edition=entry.edition.name,
        is_published=is_published,
        shows_solutions=result.shows_solutions,
        params=recorded(entry.params),
        columns={name: _recorded_cell(value) for name, value in entry_columns(entry.params).items()},
    )


def build_outcome(results: Sequence[EntryResult], published: Collection[str] = ()) -> BuildOutcome:
    """Return the outcome of the whole build. `published` has the folders of the entries that were published."""
    statuses = {result.status for result in results}
    reasons = []
    for result in results:
        prefix = f"[{result.entry.folder}] " if result.entry.folder else ""
        reasons += [f"{prefix}{part}: {why}" for part, why in result.reasons.items()]
    accepted = [name for result in results if result.entry.folder in published for name in result.accepted]
    return BuildOutcome(
        status=FAULT if FAULT in statuses else max(statuses),
        faults=Fault.of(_merged(results, lambda result: result.faults)).notices,
        warnings=_merged(results, lambda result: result.warnings),
        reports=[_report(result, is_published=result.entry.folder in published) for result in results],
        params=in_common([recorded(result.entry.params) for result in results]),
        reasons=reasons,
        accepted=list(dict.fromkeys(accepted)),
    )
