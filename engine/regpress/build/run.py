"""The whole sequence of a build."""

from contextlib import closing, suppress
from datetime import datetime

from regpress.build import stamp
from regpress.build.printer import Printer
from regpress.build.project import Project, open_project
from regpress.build.request import Outcome, Request
from regpress.build.workers import CAN_FORK, Workers, cores
from regpress.spec.faults import FAULT, Fault, Problem


def failure(error: Fault | OSError | MemoryError) -> Outcome:
    if isinstance(error, Fault):
        return Outcome(error.status, error.problems)
    if isinstance(error, MemoryError):
        return Outcome(
            FAULT, [Problem("the build ran out of memory; `select` fewer columns, or absorb large factors with `|`")]
        )
    where = f" {error.filename}" if error.filename else ""
    return Outcome(
        FAULT, [Problem(f"cannot write{where}: {error.strerror or error}; check the disk's space and permissions")]
    )


def _publish(project: Project, printer: Printer) -> Outcome:
    from regpress.build.batch import build_entries, list_entries
    from regpress.build.cache import Cache
    from regpress.build.gather import stage
    from regpress.build.graph import Shared
    from regpress.build.publish import Publication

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
    from regpress.build.archive import keep_run, prune

    try:
        outcome.run = keep_run(request.site, outcome, started)
        if request.keep:
            prune(request.site, request.keep)
    except OSError as error:
        outcome.status = outcome.status or FAULT
        outcome.faults += [Problem(f"the run was not archived: {problem.message}") for problem in failure(error).faults]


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
    from regpress.build.batch import build_entries, list_entries
    from regpress.build.gather import summed_up
    from regpress.build.graph import Shared

    try:
        project, shared = open_project(request), Shared()
        return summed_up(
            project, list(build_entries(project, list_entries(project, shared), shared, "check", Printer()))
        )
    except (Fault, MemoryError) as error:
        return failure(error)
