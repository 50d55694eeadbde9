"""Stages each entry's files as it arrives, then the files that lie above the entries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from posixpath import dirname

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.pipeline.manifest import Manifest
from regpress.pipeline.outcome import BuildOutcome
from regpress.pipeline.output_folder import MANIFEST, under
from regpress.pipeline.plan.entries import Plan
from regpress.pipeline.plan.project import Project
from regpress.pipeline.publish.archive import Run
from regpress.pipeline.publish.built import Built
from regpress.pipeline.publish.history import period_of
from regpress.pipeline.publish.publication import Publication
from regpress.pipeline.publish.summary import in_common, summed_up

_MOST_NAMED = 100


@dataclass
class Staged:
    """`published` are those of the `builds` whose files are staged, with the files' names in their folders."""

    outcome: BuildOutcome
    builds: list[Built]
    published: list[Built]
    files: dict[str, list[str]]


def _refuse_to_lose_a_pdf(built: Built, publication: Publication) -> None:
    if built.pdf_absence is None:
        return
    folder = built.entry.folder
    for name in publication.published_under(folder):
        if name.endswith(".pdf") and dirname(name) == folder:
            lost = Notice(
                "output_not_remade",
                "{name} can no longer be made, so the last build stays as it is; cure that, or take pdf out of "
                "`document.formats`",
                name=name,
            )
            raise Fault.of([built.pdf_absence, lost])


def _carry_over(project: Project, plan: Plan, published: set[str], publication: Publication) -> list[str]:
    """Keeps the last reports of the entries that failed, were not asked for or have left the data."""
    candidates = [entry.folder for entry in plan.entries]
    if plan.is_partial and publication.last:
        candidates = [*publication.last.entries, *candidates]
    absent = set(plan.absent)
    candidates = [folder for folder in dict.fromkeys(candidates) if folder not in absent]
    if not project.request.prune:
        candidates += plan.absent
    return [folder for folder in candidates if folder not in published and publication.carry_over(folder)]


def _check_no_key_is_kept(project: Project, plan: Plan, staged: Staged, carried_over: Sequence[str]) -> None:
    """A report that was built with solutions must not stay among those that are now handed out without them."""
    if "solutions" in project.looped:
        return
    editions = {built.entry.edition.folder for built in staged.published if built.hides_solutions}
    beside = [folder for folder in carried_over if any(folder.startswith(under(edition, "")) for edition in editions)]
    if keys := [folder for folder in beside if plan.published.get(folder, {}).get("solutions") is True]:
        raise Fault(
            "key_among_sheets",
            "{entries} would keep the solutions of an earlier build, beside folders that hide them; "
            "delete each, or build into another folder",
            entries=listed(keys, _MOST_NAMED),
            at=project.tree.key("for_each"),
        )


def _add_numbers_sheets(
    project: Project, plan: Plan, staged: Staged, carried_over: Sequence[str], publication: Publication
) -> None:
    from regpress.pipeline.publish.numbers_sheet import NUMBERS_SHEET, numbers_sheet

    for edition in dict.fromkeys(built.entry.edition.folder for built in staged.published):
        builds = [built for built in staged.published if built.entry.edition.folder == edition]
        kept = [folder for folder in carried_over if folder.startswith(under(edition, ""))]
        keeps_a_students_folder = any(plan.published.get(folder, {}).get("solutions") is False for folder in kept)
        if keeps_a_students_folder or any(built.hides_solutions for built in builds):
            continue
        name = under(edition, NUMBERS_SHEET)
        numbers = list(map(str, project.tree["numbers"]))
        period = period_of(project, builds[0].entry)
        publication.add(name, numbers_sheet(plan, numbers, period, builds, kept, publication.output.out / name))
        staged.outcome.files.append(name)


def _warnings_of_turnover(
    project: Project, plan: Plan, runs: Sequence[Run], published: Sequence[str], carried_over: Sequence[str]
) -> list[Notice]:
    """Names the entries that have come and gone, since a renamed one is both."""
    warnings = []
    at = project.tree.key("for_each")
    known = {*plan.published, *(folder for run in runs for folder in run.entries if folder)}
    if known and (new := [folder for folder in published if folder not in known]):
        warnings.append(
            Notice(
                "new_entries",
                "new in this run, with no earlier report: {entries}; if one was renamed, restore its name to keep "
                "its history",
                entries=listed(new, _MOST_NAMED),
                at=at,
            )
        )
    if absent := sorted(set(plan.absent) & set(carried_over)):
        warnings.append(
            Notice(
                "absent_entries",
                "no longer in the data, so the last report is kept: {entries}; to remove it, build with --prune or "
                "delete its folder",
                entries=listed(absent, _MOST_NAMED),
                at=at,
            )
        )
    return warnings


def _add_top_level(project: Project, plan: Plan, runs: Sequence[Run], staged: Staged, publication: Publication) -> None:
    published = list(staged.files)
    carried_over = _carry_over(project, plan, set(published), publication)
    _check_no_key_is_kept(project, plan, staged, carried_over)
    if plan.loops:
        staged.outcome.warnings += _warnings_of_turnover(project, plan, runs, published, carried_over)
        if project.tree.get("numbers"):
            _add_numbers_sheets(project, plan, staged, carried_over, publication)
    held = {*published, *carried_over}
    earlier = publication.last.entries if publication.last and plan.is_partial else ()
    order = dict.fromkeys([*earlier, *(entry.folder for entry in plan.entries), *plan.absent])
    # It lies above the students' folders, so it lists no more than theirs do.
    kept = [plan.published[folder] for folder in carried_over if folder in plan.published]
    public = in_common([*(built.public_params for built in staged.published), *kept])
    manifest = Manifest(
        spec=project.name,
        files=dict(publication.hashes),
        parameters={name: value for name, value in public.items() if name in staged.outcome.params},
        entries=[folder for folder in order if folder in held],
    )
    publication.add(MANIFEST, manifest.to_bytes())
    staged.outcome.files.append(MANIFEST)


def stage(
    project: Project, plan: Plan, runs: Sequence[Run], results: Iterable[Built], publication: Publication
) -> Staged:
    """The editions of one entry are staged together or not at all. `runs` are the spec's archived runs."""
    builds: list[Built] = []
    published: list[Built] = []
    files: dict[str, list[str]] = {}
    for _, together in groupby(results, lambda built: built.entry.group):
        editions = list(together)
        builds += editions
        if all(built.status == 0 for built in editions):
            published += editions
            for built in editions:
                _refuse_to_lose_a_pdf(built, publication)
                files[built.entry.folder] = list(built.files)
                for name, data in built.files.items():
                    publication.add(under(built.entry.folder, name), data)
        for built in editions:
            built.files = {}  # So that memory does not grow with the number of entries.
    staged = Staged(summed_up(builds, files), builds, published, files)
    staged.outcome.files = list(publication.hashes)
    if published and published[0].entry.folder:
        _add_top_level(project, plan, runs, staged, publication)
    return staged
