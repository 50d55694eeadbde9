"""Stages each entry's files as it arrives, and sums up what happened."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from regpress.build.entry import Built
from regpress.build.manifest import Manifest, recorded
from regpress.build.project import Project
from regpress.build.publish import Publication
from regpress.build.request import Outcome
from regpress.build.site import MANIFEST
from regpress.spec.faults import FAULT, Fault, Problem, listed


def _merged(builds: Sequence[Built], kind: str) -> list[Problem]:
    """A message comes once; where only some entries gave it, it names them."""
    givers: dict[Problem, list[str]] = {}
    for built in builds:
        for problem in getattr(built, kind):
            givers.setdefault(problem, []).append(built.entry.folder)
    return [
        problem
        if len(folders) == len(builds)
        else problem._replace(message=f"[{listed(folders, 4)}] {problem.message}")
        for problem, folders in givers.items()
    ]


def _is_common(name: str, value: object, builds: Sequence[Built]) -> bool:
    return all(recorded(built.entry.params)[name] == value for built in builds)


def summed_up(project: Project, builds: Sequence[Built]) -> Outcome:
    statuses = {built.status for built in builds}
    return Outcome(
        status=FAULT if FAULT in statuses else max(statuses),
        faults=Fault.of(_merged(builds, "faults")).problems,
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
