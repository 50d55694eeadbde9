"""The whole sequence of a build: plan the entries, build each, publish them, then archive and deliver."""

from __future__ import annotations

from contextlib import closing, suppress
from datetime import datetime
from typing import TYPE_CHECKING

from regpress.notices.faults import FAULT, Fault
from regpress.notices.notice import Notice
from regpress.pipeline.outcome import BuildOutcome
from regpress.pipeline.parallel.printer import Printer
from regpress.pipeline.parallel.workers import Workers, cores, is_fork_safe
from regpress.pipeline.plan.project import Project, open_project
from regpress.pipeline.publish import stamp
from regpress.pipeline.request import Request

# The stages are imported where they are used, so that the printer's process starts before they load.
if TYPE_CHECKING:
    from regpress.pipeline.deliver.courier import Courier
    from regpress.pipeline.publish.gather import Staged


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


def _would_show_students_the_cache(request: Request, staged: Staged) -> bool:
    """On a mounted volume the working files lie inside the output folder, which may be handed out whole."""
    output = request.output
    is_inside = output.is_fixed and not output.holds_the_spec
    return is_inside and all(built.hides_solutions for built in staged.builds)


def _publish(project: Project, printer: Printer) -> Staged:
    with project.files.reading_ahead(project.data_files()):
        from regpress.pipeline.batch import build_entries, make_plan
        from regpress.pipeline.graph.cache import Cache
        from regpress.pipeline.graph.graph import Shared
        from regpress.pipeline.publish.archive import runs_of_the_spec
        from regpress.pipeline.publish.gather import stage
        from regpress.pipeline.publish.publication import Publication

    request = project.request
    stamp.forget(request)
    publication = Publication(request.output, force=request.force)
    workers = Workers(
        jobs=request.jobs, scheduler=request.scheduler, progress=request.progress, may_fork=request.may_fork
    )
    shared = Shared(Cache(request.output.cache), workers)
    try:
        plan = make_plan(project, shared)
        is_plan_live = bool(shared.fetched)
        runs = runs_of_the_spec(request.output)
        results = build_entries(project, plan.entries, runs, shared, "build", printer)
        staged = stage(project, plan, runs, results, publication)
        outcome = staged.outcome
        inputs = {name: digest for built in staged.builds for name, digest in built.inputs.items()}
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
        shared.cache.keep_only({key for built in staged.builds for key in built.cache_keys})
        if not is_plan_live and not any(built.is_volatile for built in staged.builds):
            with suppress(OSError):  # Without it the next build takes the long way.
                stamp.remember(request, outcome, inputs, publication.hashes, reads_today=project.reads_today)
    return staged


def _archive(request: Request, outcome: BuildOutcome, staged: Staged | None, started: datetime) -> None:
    from regpress.pipeline.publish.archive import keep_run, remove_old_runs

    records = {built.entry.folder: built.record for built in (staged.published if staged else ()) if built.record}
    try:
        outcome.run = keep_run(request.output, outcome, records, started)
        if request.keep:
            remove_old_runs(request.output, request.keep)
    except OSError as error:
        outcome.status = outcome.status or FAULT
        outcome.faults += [notice.prefixed("the run was not archived: ") for notice in failure(error).faults]


def _deliver(courier: Courier, request: Request, outcome: BuildOutcome, staged: Staged | None) -> None:
    from regpress.pipeline.deliver.delivery import Report

    reports = []
    if staged is not None:
        reports = [
            Report(
                entry=built.entry.folder,
                edition=built.entry.edition.name,
                folder=request.output.out / built.entry.folder,
                params=built.entry.params,
                files=staged.files[built.entry.folder],
                title=built.title,
                shows_solutions=built.shows_solutions,
                summary=built.summary,
                language=built.language,
            )
            for built in staged.published
        ]
    try:
        delivery = courier.deliver(reports, outcome.faults, request.output.archive)
        outcome.deliveries = delivery.lines(is_dry_run=request.dry_run)
        faults = delivery.faults
    except (Fault, OSError) as error:
        faults = failure(error).faults
    if faults:
        outcome.status = outcome.status or FAULT
        outcome.faults += faults


def _courier(project: Project) -> Courier | None:
    request = project.request
    if not (request.deliver or request.dry_run):
        return None
    from regpress.pipeline.deliver.courier import Courier

    return Courier(project, is_dry_run=request.dry_run)


def build(request: Request) -> BuildOutcome:
    """Faults are in the outcome, and are never raised."""
    started = datetime.now().astimezone()
    project = None
    courier = None
    staged = None
    outcome = BuildOutcome()
    try:
        project = open_project(request)
        courier = _courier(project)
    except Fault as fault:
        outcome = failure(fault)
        if not request.archive or not request.spec.is_file():
            return outcome
        project = None
    has_spare_core = request.may_fork and is_fork_safe() and (request.jobs or cores()) > 1
    # The printer starts before the lock is taken, so that it does not inherit it.
    printer = Printer(ahead=has_spare_core and project is not None and project.wants_pdf())
    try:
        with closing(printer), request.output.locked():
            if project is not None:
                try:
                    staged = _publish(project, printer)
                    outcome = staged.outcome
                except (Fault, OSError, MemoryError) as error:
                    outcome = failure(error)
            if request.archive:
                _archive(request, outcome, staged, started)
            if courier is not None:
                _deliver(courier, request, outcome, staged)
    except (Fault, OSError) as error:
        return failure(error)
    return outcome


def check(request: Request) -> BuildOutcome:
    """A rehearsal of the build that writes nothing."""
    from regpress.pipeline.batch import build_entries, make_plan
    from regpress.pipeline.graph.graph import Shared
    from regpress.pipeline.publish.archive import runs_of_the_spec
    from regpress.pipeline.publish.summary import summed_up

    try:
        project = open_project(request)
        shared = Shared()
        entries = make_plan(project, shared).entries
        runs = runs_of_the_spec(request.output)
        return summed_up(list(build_entries(project, entries, runs, shared, "check", Printer())))
    except (Fault, MemoryError) as error:
        return failure(error)
