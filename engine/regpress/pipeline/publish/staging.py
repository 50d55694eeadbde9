"""Stages each entry's files as they arrive, and then the manifest and sheets above the entries' folders."""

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
from regpress.pipeline.publish.archive import ArchivedRun
from regpress.pipeline.publish.entry_result import EntryResult
from regpress.pipeline.publish.history import period_of
from regpress.pipeline.publish.publication import Publication
from regpress.pipeline.publish.summary import build_outcome, in_common

_MAX_NAMES_LISTED = 100


@dataclass
class StagedBuild:
    """A build whose files are staged.

    `published` has those of the `results` that were staged, and `files` has their file names by entry folder.
    """

    outcome: BuildOutcome
    results: list[EntryResult]
    published: list[EntryResult]
    files: dict[str, list[str]]


def _check_pdf_is_not_lost(result: EntryResult, publication: Publication) -> None:
    if result.missing_pdf_warning is None:
        return
    folder = result.entry.folder
    for name in publication.published_under(folder):
        if name.endswith(".pdf") and dirname(name) == folder:
            lost = Notice(
                "output_not_remade",
                "{name} can no longer be made, so the last build stays as it is; cure that, or take pdf out of "
                "`document.formats`",
                name=name,
            )
            raise Fault.of([result.missing_pdf_warning, lost])


def _carry_over(project: Project, plan: Plan, published: set[str], publication: Publication) -> list[str]:
    """Keep the last reports of entries that failed, were not asked for or left the data. Return their folders."""
    candidates = [entry.folder for entry in plan.entries]
    if plan.is_partial and publication.last:
        candidates = [*publication.last.entries, *candidates]
    absent = set(plan.absent)
    candidates = [folder for folder in dict.fromkeys(candidates) if folder not in absent]
    if not project.request.prune:
        candidates += plan.absent
    return [folder for folder in candidates if folder not in published and publication.carry_over(folder)]


def _check_no_key_is_kept(project: Project, plan: Plan, staged: StagedBuild, carried_over: Sequence[str]) -> None:
    """Raise a fault if an earlier report with solutions would stay beside reports that now hide them."""
    if "solutions" in project.looped:
        return
    editions = {result.entry.edition.folder for result in staged.published if result.hides_solutions}
    beside = [folder for folder in carried_over if any(folder.startswith(under(edition, "")) for edition in editions)]
    if keys := [folder for folder in beside if plan.published.get(folder, {}).get("solutions") is True]:
        raise Fault(
            "key_among_sheets",
            "{entries} would keep the solutions of an earlier build, beside folders that hide them; "
            "delete each, or build into another folder",
            entries=listed(keys, _MAX_NAMES_LISTED),
            at=project.tree.key("for_each"),
        )


def _add_numbers_sheets(
    project: Project, plan: Plan, staged: StagedBuild, carried_over: Sequence[str], publication: Publication
) -> None:
    from regpress.pipeline.publish.numbers_sheet import NUMBERS_SHEET, numbers_sheet

    for edition in dict.fromkeys(result.entry.edition.folder for result in staged.published):
        results = [result for result in staged.published if result.entry.edition.folder == edition]
        kept = [folder for folder in carried_over if folder.startswith(under(edition, ""))]
        keeps_a_students_folder = any(plan.published.get(folder, {}).get("solutions") is False for folder in kept)
        if keeps_a_students_folder or any(result.hides_solutions for result in results):
            continue
        name = under(edition, NUMBERS_SHEET)
        numbers = list(map(str, project.tree["numbers"]))
        period = period_of(project, results[0].entry)
        publication.add(name, numbers_sheet(plan, numbers, period, results, kept, publication.output.out / name))
        staged.outcome.files.append(name)


def _new_and_absent_warnings(
    project: Project, plan: Plan, runs: Sequence[ArchivedRun], published: Sequence[str], carried_over: Sequence[str]
) -> list[Notice]:
    """Return warnings that name the new entries and the missing ones. A renamed entry is in both."""
    warnings = []
    at = project.tree.key("for_each")
    known = {*plan.published, *(folder for run in runs for folder in run.entries if folder)}
    if known and (new := [folder for folder in published if folder not in known]):
        warnings.append(
            Notice(
                "new_entries",
                "new in this run, with no earlier report: {entries}; if one was renamed, restore its name to keep "
                "its history",
                entries=listed(new, _MAX_NAMES_LISTED),
                at=at,
            )
        )
    if absent := sorted(set(plan.absent) & set(carried_over)):
        warnings.append(
            Notice(
                "absent_entries",
                "no longer in the data, so the last report is kept: {entries}; to remove it, build with --prune or "
                "delete its folder",
                entries=listed(absent, _MAX_NAMES_LISTED),
                at=at,
            )
        )
    return warnings


def _add_top_level(
    project: Project, plan: Plan, runs: Sequence[ArchivedRun], staged: StagedBuild, publication: Publication
) -> None:
    published = list(staged.files)
    carried_over = _carry_over(project, plan, set(published), publication)
    _check_no_key_is_kept(project, plan, staged, carried_over)
    if plan.loops:
        staged.outcome.warnings += _new_and_absent_warnings(project, plan, runs, published, carried_over)
        if project.tree.get("numbers"):
            _add_numbers_sheets(project, plan, staged, carried_over, publication)
    held = {*published, *carried_over}
    earlier = publication.last.entries if publication.last and plan.is_partial else ()
    order = dict.fromkeys([*earlier, *(entry.folder for entry in plan.entries), *plan.absent])
    # It lies above the students' folders, so it lists no more than theirs do.
    kept = [plan.published[folder] for folder in carried_over if folder in plan.published]
    public = in_common([*(result.public_params for result in staged.published), *kept])
    manifest = Manifest(
        spec=project.name,
        files=dict(publication.hashes),
        parameters={name: value for name, value in public.items() if name in staged.outcome.params},
        entries=[folder for folder in order if folder in held],
    )
    publication.add(MANIFEST, manifest.with_versions({}).to_bytes())
    staged.outcome.files.append(MANIFEST)


def stage(
    project: Project, plan: Plan, runs: Sequence[ArchivedRun], pending: Iterable[EntryResult], publication: Publication
) -> StagedBuild:
    """Stage the entries' files. The editions of one group are staged together or not at all.

    `runs` are the spec's archived runs.
    """
    results: list[EntryResult] = []
    published: list[EntryResult] = []
    files: dict[str, list[str]] = {}
    for _, together in groupby(pending, lambda result: result.entry.group):
        editions = list(together)
        results += editions
        if all(result.status == 0 for result in editions):
            published += editions
            for result in editions:
                _check_pdf_is_not_lost(result, publication)
                files[result.entry.folder] = list(result.files)
                for name, data in result.files.items():
                    publication.add(under(result.entry.folder, name), data)
        for result in editions:
            result.files = {}  # So that memory does not grow with the number of entries.
    staged = StagedBuild(build_outcome(results, files), results, published, files)
    staged.outcome.files = list(publication.hashes)
    if published and published[0].entry.folder:
        _add_top_level(project, plan, runs, staged, publication)
    return staged
