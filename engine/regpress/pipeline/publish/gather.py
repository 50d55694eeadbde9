"""Stages each entry's files as it arrives, and sums up what happened."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from regpress.notices.faults import FAULT, Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.pipeline.entry_build import Built
from regpress.pipeline.plan.project import Project
from regpress.pipeline.publish.manifest import Manifest, recorded
from regpress.pipeline.publish.publication import Publication
from regpress.pipeline.publish.site import MANIFEST
from regpress.pipeline.request import Outcome


def _merged(builds: Sequence[Built], kind: str) -> list[Notice]:
    """A message comes once; where only some entries gave it, it names them."""
    givers: dict[Notice, list[str]] = {}
    for built in builds:
        for notice in getattr(built, kind):
            givers.setdefault(notice, []).append(built.entry.folder)
    return [
        notice if len(folders) == len(builds) else notice.prefixed(f"[{listed(folders, 4)}] ")
        for notice, folders in givers.items()
    ]


def _is_common(name: str, value: object, builds: Sequence[Built]) -> bool:
    return all(recorded(built.entry.params)[name] == value for built in builds)


def summed_up(project: Project, builds: Sequence[Built]) -> Outcome:
    statuses = {built.status for built in builds}
    return Outcome(
        status=FAULT if FAULT in statuses else max(statuses),
        faults=Fault.of(_merged(builds, "faults")).notices,
        warnings=_merged(builds, "warnings"),
        params={name: value for name, value in recorded(project.params).items() if _is_common(name, value, builds)},
        reasons=[
            f"{f'[{b.entry.folder}] ' * bool(b.entry.folder)}{name}: {why}"
            for b in builds
            for name, why in b.reasons.items()
        ],
    )


def stage(project: Project, results: Iterable[Built], publication: Publication) -> tuple[Outcome, list[Built]]:
    builds, published = [], {}
    for _, together in groupby(results, lambda built: built.entry.group):
        builds += (group := list(together))
        for built in group:
            published[folder := built.entry.folder] = built.status == 0 and all(own.status != FAULT for own in group)
            for name, data in built.files.items() if published[folder] else ():
                publication.add(f"{folder}/{name}".lstrip("/"), data)
            built.files = {}
    outcome = summed_up(project, builds)
    outcome.files, outcome.entries = list(publication.hashes), {name: done for name, done in published.items() if name}
    if outcome.entries and outcome.files:
        is_partial = any(name in project.request.params for name in project.tree.get("for_each") or ())
        earlier = publication.last.entries if publication.last and is_partial else ()
        folders = [
            name
            for name in dict.fromkeys([*earlier, *published])
            if published.get(name) or publication.carry_over(name)
        ]
        publication.add(
            MANIFEST, Manifest(project.name, dict(publication.hashes), outcome.params, entries=folders).to_bytes()
        )
        outcome.files.append(MANIFEST)
    return outcome, builds
