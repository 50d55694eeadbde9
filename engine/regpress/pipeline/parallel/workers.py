"""Runs tasks in this process, on other cores or on a Dask cluster. Results always come in the order of the tasks."""

import gc
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from regpress.notices.faults import Fault
from regpress.registry import Extensions, current_extensions, extended_by

T = TypeVar("T")
Work = Callable[[Any], T]
# The seconds of remaining work that justify starting workers. A spawned worker must first import its libraries.
_MIN_SECONDS_FOR_FORK = 0.25
_MIN_SECONDS_FOR_SPAWN = 8.0
# The function that a worker runs. A forked worker inherits it, so it need not be copied for each task.
_worker_function: list[Work[Any]] = []


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def is_fork_safe() -> bool:
    """Return whether this is Linux and no other thread runs. A forked copy could wait for ever on a thread's lock."""
    # The system's list also has the threads that compiled libraries start.
    threads = Path("/proc/self/task")
    return sys.platform == "linux" and threads.is_dir() and len(list(threads.iterdir())) == 1


def scratch_folder() -> AbstractContextManager[str]:
    """Return a temporary folder for workers' files, since a worker exits without cleaning up."""
    import tempfile

    return tempfile.TemporaryDirectory(prefix="regpress-", ignore_cleanup_errors=True)


def set_up_worker_process(scratch: str) -> None:
    """Set up a worker process, so that it exits and removes its temporary files if the build is killed."""
    import multiprocessing
    import shutil
    import signal
    import tempfile
    import threading

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            shutil.rmtree(scratch, ignore_errors=True)
            os._exit(1)

    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _initialize_worker(work: Work[Any], scratch: str) -> None:
    set_up_worker_process(scratch)
    _worker_function[:] = [work]


def _run_in_worker(task: Any) -> Any:
    return _worker_function[0](task)


@contextmanager
def _without_main_module() -> Iterator[None]:
    """Hide the main script while workers are spawned, since each would run it again and start a second build."""
    script = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _on_cores(work: Work[T], tasks: Sequence[Any], jobs: int, *, fork: bool) -> Iterator[T]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if fork else "spawn")
    with scratch_folder() as scratch:
        if fork:
            # A worker then leaves the parent's objects alone, so their memory stays shared.
            gc.freeze()
        pool = ProcessPoolExecutor(min(jobs, len(tasks)), context, _initialize_worker, (work, scratch))
        try:
            with nullcontext() if fork else _without_main_module():
                results = pool.map(_run_in_worker, tasks)
            yield from results
        except BrokenProcessPool:
            raise Fault(
                "worker_killed", "a worker process was killed, perhaps for want of memory; try again with --jobs 1"
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)
            if fork:
                gc.unfreeze()


def _with_progress(results: Iterator[T], total: int, label: str) -> Iterator[T]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    # No refreshing thread, so that the process can still fork.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        bar = progress.add_task(escape(label), total=total)
        for result in results:
            progress.update(bar, advance=1, refresh=True)
            yield result


class _WithPlugins:
    """Runs work with a build's plug-ins, in whichever process it is sent to.

    That process loads them at its first task, and only then unpickles the work, which may hold their classes. A Dask
    scheduler runs no task, so it never loads them.
    """

    def __init__(self, work: Work[Any], plugins: Extensions) -> None:
        self._loaded: tuple[Work[Any], Extensions] | None = work, plugins
        self._pickled: tuple[bytes, bytes] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {"_loaded": None, "_pickled": self._pickled or tuple(map(pickle.dumps, self._loaded or ()))}

    def __call__(self, task: Any) -> Any:
        if self._loaded is None:
            assert self._pickled is not None
            plugins = pickle.loads(self._pickled[1])
            with extended_by(plugins):
                self._loaded = pickle.loads(self._pickled[0]), plugins
        work, plugins = self._loaded
        with extended_by(plugins):
            return work(task)


class Workers(NamedTuple):
    # None uses every core once the first task shows that this pays.
    jobs: int | None = 1
    scheduler: str | None = None
    progress: bool = False
    may_fork: bool = False
    # For work that cannot be sent to a new process. It is done here if forking turns unsafe meanwhile.
    forks_only: bool = False

    def can_fork(self) -> bool:
        return self.may_fork and is_fork_safe()

    def _results(self, work: Work[T], tasks: Sequence[Any]) -> Iterator[T]:
        if self.scheduler:
            from regpress.pipeline.parallel.cluster import on_cluster

            yield from on_cluster(work, tasks, self.scheduler)
            return
        jobs = self.jobs or cores()
        started = time.perf_counter()
        for done, task in enumerate(tasks):
            remaining = len(tasks) - done
            seconds_ahead = (time.perf_counter() - started) / max(done, 1) * remaining
            fork = jobs > 1 and self.can_fork()
            enough = _MIN_SECONDS_FOR_FORK if fork else _MIN_SECONDS_FOR_SPAWN
            is_worthwhile = self.jobs is not None or seconds_ahead > enough
            is_possible = jobs > 1 and (fork or not self.forks_only)
            if is_possible and done > 0 and remaining > 1 and is_worthwhile:
                yield from _on_cores(work, tasks[done:], jobs, fork=fork)
                return
            yield work(task)

    def map(self, work: Work[T], tasks: Sequence[Any], label: str) -> Iterator[T]:
        workers = self
        if (plugins := current_extensions()) and plugins.sources:
            work = _WithPlugins(work, plugins)
            if any(source.is_local for source in plugins.sources):
                workers = Workers()
        results = workers._results(work, tasks) if tasks else iter(())
        return _with_progress(results, len(tasks), label) if self.progress and len(tasks) > 2 else results
