"""Runs tasks here, on other cores or on a Dask cluster. Results come in the order of the tasks wherever they ran."""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from regpress.notices.faults import Fault

T = TypeVar("T")
Work = Callable[[Any], T]
# Forking is safe only on Linux; elsewhere a worker starts afresh, and takes seconds to import its libraries.
CAN_FORK = sys.platform == "linux"
_WORTH_STARTING_WORKERS = 0.25 if CAN_FORK else 8.0
_CONNECT_SECONDS = 15
# What a worker process was started to do. A forked one inherits it, so it need not be copied for each task.
_adopted: list[Work[Any]] = []


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def end_with_parent() -> None:
    """A worker must not outlive a build that is killed."""
    import multiprocessing
    import signal
    import threading

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _adopt(work: Work[Any]) -> None:
    end_with_parent()
    _adopted[:] = [work]


def _run_adopted(task: Any) -> Any:
    return _adopted[0](task)


def _run_remotely(work: Work[T], task: Any, version: str) -> T:
    from threadpoolctl import threadpool_limits

    from regpress.version import VERSION

    if version != VERSION:
        raise Fault(
            "worker_version",
            "a worker has regpress {version} and this is {other_version}; install the same version on every worker",
            version=VERSION,
            other_version=version,
        )
    with threadpool_limits(1):
        return work(task)


def _unchanged(work: Work[T]) -> Work[T]:
    return work


def _on_cores(work: Work[T], tasks: Sequence[Any], jobs: int) -> Iterator[T]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    # A forked worker then leaves the parent's objects alone, so their memory stays shared.
    gc.freeze()
    pool = ProcessPoolExecutor(min(jobs, len(tasks)), context, _adopt, (work,))
    try:
        yield from pool.map(_run_adopted, tasks)
    except BrokenProcessPool:
        raise Fault(
            "worker_killed", "a worker process was killed, perhaps for want of memory; try again with --jobs 1"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()


def _on_cluster(work: Work[T], tasks: Sequence[Any], address: str) -> Iterator[T]:
    from regpress.version import VERSION

    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise Fault(
            "dask_missing",
            "--scheduler needs Dask; install the `dask` extra: pip install '.[dask]' in regpress's folder",
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise Fault(
            "no_scheduler",
            "no Dask scheduler answers at {address}; start one with `dask scheduler`, or check the address",
            address=address,
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=4 * _CONNECT_SECONDS)
            # As a task rather than scattered data, it can be made again if the worker that holds it dies.
            sent = client.submit(_unchanged, work, pure=False)
            futures = [client.submit(_run_remotely, sent, task, VERSION, pure=False) for task in tasks][::-1]
            while futures:
                yield futures.pop().result()
        except (KilledWorker, TimeoutError):
            raise Fault(
                "no_workers",
                "the cluster at {address} has no workers, or they keep dying; check their logs",
                address=address,
            ) from None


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


@dataclass(frozen=True)
class Workers:
    # None uses every core once the first task shows that this pays.
    jobs: int | None = 1
    scheduler: str | None = None
    progress: bool = False

    def _results(self, work: Work[T], tasks: Sequence[Any]) -> Iterator[T]:
        if self.scheduler:
            yield from _on_cluster(work, tasks, self.scheduler)
            return
        jobs, started = self.jobs or cores(), time.perf_counter()
        for done, task in enumerate(tasks):
            ahead = (time.perf_counter() - started) / max(done, 1) * (len(tasks) - done)
            if jobs > 1 and done and len(tasks) - done > 1 and (self.jobs or ahead > _WORTH_STARTING_WORKERS):
                yield from _on_cores(work, tasks[done:], jobs)
                return
            yield work(task)

    def map(self, work: Work[T], tasks: Sequence[Any], label: str) -> Iterator[T]:
        results = self._results(work, tasks) if tasks else iter(())
        return _with_progress(results, len(tasks), label) if self.progress and len(tasks) > 2 else results
