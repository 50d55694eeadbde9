"""The whole sequence of a build: plan the entries, build each, publish them, then archive and deliver."""

from __future__ import annotations

from contextlib import closing, suppress
from datetime import datetime
from typing import TYPE_CHECKING

from regpress.notices.faults import FAULT, Fault
from regpress.notices.notice import Notice
from regpress.pipeline.outcome import BuildOutcome
from regpress.pipeline.parallel.pdf_worker import PdfWorker
from regpress.pipeline.parallel.workers import Workers, cores, is_fork_safe
from regpress.pipeline.plan.project import Project, open_project
from regpress.pipeline.publish import stamp
from regpress.pipeline.request import Request

# The stages are imported where they are used, so that the PDF worker's process starts before they load.
if TYPE_CHECKING:
    from regpress.pipeline.deliver.mailer import Mailer
    from regpress.pipeline.publish.staging import StagedBuild


def failure(error: Fault | OSError | MemoryError) -> BuildOutcome:
    if isinstance(error, Fault):
        return BuildOutcome(error.status, error.notices)
    if isinstance(error, MemoryError):
        notice = Notice(
            "out_of_memory", "the build ran out of memory; `select` fewer columns, or absorb large factors with `|`"
        )
    else:
        notice = Notice(
            "cannot_write",
            "cannot write {path}: {reason}; check the disk's space and permissions",
            path=error.filename or "a file",
            reason=error.strerror or error,
        )
    return BuildOutcome(FAULT, [notice])


def _would_show_students_the_cache(request: Request, staged: StagedBuild) -> bool:
    """Return whether the cache lies inside an output folder that is only for students.

    That happens on a mounted volume, which may be handed out whole.
    """
    output = request.output
    is_inside = output.is_fixed and not output.holds_the_spec
    return is_inside and all(result.hides_solutions for result in staged.results)


def _publish(project: Project, pdf_worker: PdfWorker) -> StagedBuild:
    with project.files.prefetching(project.data_files()):
        from regpress.pipeline.batch import build_entries, make_plan
        from regpress.pipeline.graph.cache import Cache
        from regpress.pipeline.graph.graph import Shared
        from regpress.pipeline.publish.archive import runs_of_the_spec
        from regpress.pipeline.publish.publication import Publication
        from regpress.pipeline.publish.staging import stage

    request = project.request
    stamp.remove(request)
    publication = Publication(request.output, force=request.force)
    workers = Workers(
        jobs=request.jobs, scheduler=request.scheduler, progress=request.progress, may_fork=request.may_fork
    )
    shared = Shared(Cache(request.output.cache), workers)
    try:
        plan = make_plan(project, shared)
        is_plan_live = bool(shared.fetched)
        runs = runs_of_the_spec(request.output)
        pending = build_entries(project, plan.entries, runs, shared, "build", pdf_worker)
        staged = stage(project, plan, runs, pending, publication)
        outcome = staged.outcome
        inputs = {name: digest for result in staged.results for name, digest in result.inputs.items()}
        if staged.published:
            publication.commit(project.files.folder / name for name in inputs)
            outcome.changed = publication.changed
            outcome.removed = publication.removed
    finally:
        publication.discard()
    if _would_show_students_the_cache(request, staged):
        shared.cache.keep_only(set())
        if request.archive:
            outcome.warnings.append(
                Notice(
                    "archive_among_sheets",
                    "the archive holds every parameter and lies inside {folder}; hand out only the published files, "
                    "or give --out a folder inside it",
                    folder=request.output.shown,
                )
            )
    elif outcome.status == 0:
        shared.cache.keep_only({key for result in staged.results for key in result.cache_keys})
        if request.plugins_are_files and not is_plan_live and not any(result.is_volatile for result in staged.results):
            with suppress(OSError):  # Without the stamp, the next build is only slower.
                stamp.write(request, outcome, inputs, publication.hashes, reads_today=project.reads_today)
    return staged


def _archive(request: Request, outcome: BuildOutcome, staged: StagedBuild | None, started: datetime) -> None:
    from regpress.pipeline.publish.archive import archive_run, remove_old_runs

    records = {result.entry.folder: result.record for result in (staged.published if staged else ()) if result.record}
    try:
        outcome.run = archive_run(request.output, outcome, records, started)
        if request.keep:
            remove_old_runs(request.output, request.keep)
    except OSError as error:
        outcome.status = outcome.status or FAULT
        outcome.faults += [notice.prefixed("the run was not archived: ") for notice in failure(error).faults]


def _deliver(mailer: Mailer, request: Request, outcome: BuildOutcome, staged: StagedBuild | None) -> None:
    from regpress.pipeline.deliver.delivery import Report

    reports = []
    if staged is not None:
        reports = [
            Report(
                entry=result.entry.folder,
                edition=result.entry.edition.name,
                folder=request.output.out / result.entry.folder,
                params=result.entry.params,
                files=staged.files[result.entry.folder],
                title=result.title,
                shows_solutions=result.shows_solutions,
                summary=result.summary,
                language=result.language,
            )
            for result in staged.published
        ]
    try:
        delivery = mailer.deliver(reports, outcome.faults, request.output.archive)
        outcome.deliveries = delivery.lines(is_dry_run=request.dry_run)
        faults = delivery.faults
    except (Fault, OSError) as error:
        faults = failure(error).faults
    if faults:
        outcome.status = outcome.status or FAULT
        outcome.faults += faults


def _create_mailer(project: Project) -> Mailer | None:
    request = project.request
    if not (request.deliver or request.dry_run):
        return None
    from regpress.pipeline.deliver.mailer import Mailer

    return Mailer(project, is_dry_run=request.dry_run)


def build(request: Request) -> BuildOutcome:
    """Run a build and return its outcome. Faults are reported in the outcome, and never raised."""
    started = datetime.now().astimezone()
    project = None
    mailer = None
    staged = None
    outcome = BuildOutcome()
    try:
        project = open_project(request)
        mailer = _create_mailer(project)
    except Fault as fault:
        outcome = failure(fault)
        if not request.archive or not request.spec.is_file():
            return outcome
        project = None
    has_spare_core = request.may_fork and is_fork_safe() and (request.jobs or cores()) > 1
    # The PDF worker starts before the lock is taken, so that it does not inherit it.
    pdf_worker = PdfWorker(in_subprocess=has_spare_core and project is not None and project.wants_pdf())
    try:
        with closing(pdf_worker), request.output.locked():
            if project is not None:
                try:
                    staged = _publish(project, pdf_worker)
                    outcome = staged.outcome
                except (Fault, OSError, MemoryError) as error:
                    outcome = failure(error)
            if request.archive:
                _archive(request, outcome, staged, started)
            if mailer is not None:
                _deliver(mailer, request, outcome, staged)
    except (Fault, OSError) as error:
        return failure(error)
    return outcome


def check(request: Request) -> BuildOutcome:
    """Look for faults in a build that writes nothing, and return the outcome."""
    from regpress.pipeline.batch import build_entries, make_plan
    from regpress.pipeline.graph.graph import Shared
    from regpress.pipeline.publish.archive import runs_of_the_spec
    from regpress.pipeline.publish.summary import build_outcome

    try:
        project = open_project(request)
        shared = Shared()
        entries = make_plan(project, shared).entries
        runs = runs_of_the_spec(request.output)
        return build_outcome(list(build_entries(project, entries, runs, shared, "check", PdfWorker())))
    except (Fault, MemoryError) as error:
        return failure(error)
