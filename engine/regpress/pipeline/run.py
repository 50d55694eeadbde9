"""The whole sequence of a build."""

from contextlib import closing, suppress
from datetime import datetime

from regpress.notices.faults import FAULT, Fault
from regpress.notices.notice import Notice
from regpress.pipeline.parallel.printer import Printer
from regpress.pipeline.parallel.workers import CAN_FORK, Workers, cores
from regpress.pipeline.plan.project import Project, open_project
from regpress.pipeline.publish import stamp
from regpress.pipeline.request import Outcome, Request


def failure(error: Fault | OSError | MemoryError) -> Outcome:
    if isinstance(error, Fault):
        return Outcome(error.status, error.notices)
    if isinstance(error, MemoryError):
        return Outcome(
            FAULT,
            [
                Notice(
                    "out_of_memory",
                    "the build ran out of memory; `select` fewer columns, or absorb large factors with `|`",
                )
            ],
        )
    where = f" {error.filename}" if error.filename else ""
    return Outcome(
        FAULT,
        [
            Notice(
                "cannot_write",
                "cannot write{where}: {strerror}; check the disk's space and permissions",
                where=where,
                strerror=error.strerror or error,
            )
        ],
    )


def _publish(project: Project, printer: Printer) -> Outcome:
    from regpress.pipeline.batch import build_entries, list_entries
    from regpress.pipeline.graph.cache import Cache
    from regpress.pipeline.graph.graph import Shared
    from regpress.pipeline.publish.gather import stage
    from regpress.pipeline.publish.publication import Publication

    request = project.request
    stamp.forget(request)
    publication = Publication(request.site, request.force)
    shared = Shared(Cache(request.site.state / "cache"), Workers(request.jobs, request.scheduler, request.progress))
    try:
        entries = list_entries(project, shared)
        is_live = bool(shared.fetched)
        outcome, builds = stage(project, build_entries(project, entries, shared, "build", printer), publication)
        inputs = {name: known for built in builds for name, known in built.inputs.items()}
        if outcome.files:
            publication.commit(project.files.folder / name for name in inputs)
            outcome.changed, outcome.removed = publication.changed, publication.removed
    finally:
        publication.discard()
    if outcome.status == 0:
        shared.cache.keep_only({key for built in builds for key in built.keys})
        if not is_live and not any(built.is_volatile for built in builds):
            with suppress(OSError):  # Without it the next build takes the long way.
                stamp.remember(request, outcome, inputs, publication.hashes, project.reads_today)
    return outcome


def _archive(request: Request, outcome: Outcome, started: datetime) -> None:
    from regpress.pipeline.publish.archive import keep_run, prune

    try:
        outcome.run = keep_run(request.site, outcome, started)
        if request.keep:
            prune(request.site, request.keep)
    except OSError as error:
        outcome.status = outcome.status or FAULT
        outcome.faults += [notice.prefixed("the run was not archived: ") for notice in failure(error).faults]


def build(request: Request) -> Outcome:
    started, project, outcome = datetime.now().astimezone(), None, Outcome()
    try:
        project = open_project(request)
    except Fault as fault:
        if not request.archive or not request.spec.is_file():
            return failure(fault)
        outcome = failure(fault)
    has_spare_core = CAN_FORK and (request.jobs or cores()) > 1
    # The printer starts before the lock is taken, so that it does not inherit it.
    with closing(Printer(ahead=has_spare_core and project is not None and project.wants_pdf())) as printer:
        try:
            with request.site.locked():
                try:
                    outcome = _publish(project, printer) if project else outcome
                except (Fault, OSError, MemoryError) as error:
                    outcome = failure(error)
                if request.archive:
                    _archive(request, outcome, started)
        except (Fault, OSError) as error:
            return failure(error)
    return outcome


def check(request: Request) -> Outcome:
    """A rehearsal of the build that writes nothing."""
    from regpress.pipeline.batch import build_entries, list_entries
    from regpress.pipeline.graph.graph import Shared
    from regpress.pipeline.publish.gather import summed_up

    try:
        project, shared = open_project(request), Shared()
        return summed_up(
            project, list(build_entries(project, list_entries(project, shared), shared, "check", Printer()))
        )
    except (Fault, MemoryError) as error:
        return failure(error)
