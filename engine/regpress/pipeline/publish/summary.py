"""Sums up the entries of a build as one outcome."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date

from regpress.notices.faults import FAULT, Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.pipeline.manifest import recorded
from regpress.pipeline.outcome import BuildOutcome, EntryOutcome
from regpress.pipeline.publish.built import Built
from regpress.spec.params import Value, entry_columns


def _merged(builds: Sequence[Built], notices_of: Callable[[Built], list[Notice]]) -> list[Notice]:
    """A message comes once; where only some entries gave it, it names them."""
    givers: dict[Notice, list[str]] = {}
    for built in builds:
        for notice in dict.fromkeys(notices_of(built)):
            givers.setdefault(notice, []).append(built.entry.folder)
    return [
        notice if len(folders) == len(builds) else notice.prefixed(f"[{listed(folders, 4)}] ")
        for notice, folders in givers.items()
    ]


def in_common(parameters: Sequence[Mapping[str, object]]) -> dict[str, object]:
    first, *others = parameters
    return {name: value for name, value in first.items() if all(other.get(name) == value for other in others)}


def _recorded_cell(value: Value) -> object:
    if isinstance(value, date):
        return str(value)
    return None if value != value else value


def _report(built: Built, *, is_published: bool) -> EntryOutcome:
    entry = built.entry
    return EntryOutcome(
        folder=entry.folder,
        edition=entry.edition.name,
        is_published=is_published,
        shows_solutions=built.shows_solutions,
        params=recorded(entry.params),
        columns={name: _recorded_cell(value) for name, value in entry_columns(entry.params).items()},
    )


def summed_up(builds: Sequence[Built], published: Collection[str] = ()) -> BuildOutcome:
    """`published` has the folders of those that are."""
    statuses = {built.status for built in builds}
    reasons = []
    for built in builds:
        prefix = f"[{built.entry.folder}] " if built.entry.folder else ""
        reasons += [f"{prefix}{part}: {why}" for part, why in built.reasons.items()]
    return BuildOutcome(
        status=FAULT if FAULT in statuses else max(statuses),
        faults=Fault.of(_merged(builds, lambda built: built.faults)).notices,
        warnings=_merged(builds, lambda built: built.warnings),
        reports=[_report(built, is_published=built.entry.folder in published) for built in builds],
        params=in_common([recorded(built.entry.params) for built in builds]),
        reasons=reasons,
        accepted=list(dict.fromkeys(name for b in builds if b.entry.folder in published for name in b.accepted)),
    )
