"""Runs tasks on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from pkgutil import resolve_name
from typing import Any, TypeVar

from regpress.notices.faults import Fault
from regpress.version import VERSION

T = TypeVar("T")
_CONNECT_SECONDS = 15
_VERSION_NAME = "regpress.version:VERSION"


def _run_on_one_thread(work: Callable[[Any], T], task: Any, version: str) -> T:
    from threadpoolctl import threadpool_limits

    # For a worker that joined after the cluster was checked.
    _check_version("worker", VERSION, version)
    with threadpool_limits(1):
        return work(task)


def _unchanged(work: Callable[[Any], T]) -> Callable[[Any], T]:
    return work


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise Fault(
            "dask_missing",
            "--scheduler needs Dask; install the `dask` extra: pip install '.[dask]' in regpress's folder",
        ) from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise Fault(
            "no_scheduler",
            "no Dask scheduler answers at {address}; start one with `dask scheduler`, or check the address",
            address=address,
        ) from None


def _check_version(process: str, version: object, ours: str = VERSION) -> None:
    if version == ours:
        return
    if isinstance(version, str):
        raise Fault(
            "cluster_has_other_version",
            "the Dask {process} has regpress {theirs} and this is {ours}; install {ours} there and restart it",
            process=process,
            theirs=version,
            ours=ours,
        )
    raise Fault(
        "cluster_lacks_regpress",
        "the Dask {process} cannot import regpress; install regpress {ours} there and restart it",
        process=process,
        ours=ours,
    )


def _check_cluster(client: Any) -> None:
    """Raise a fault unless the scheduler and every worker have this version of regpress.

    The scheduler needs it because it unpickles each task too. The check calls a function of the standard library, so it
    also runs where regpress is missing.
    """
    try:
        on_scheduler = client.run_on_scheduler(resolve_name, _VERSION_NAME)
    except ImportError as error:
        on_scheduler = error
    _check_version("scheduler", on_scheduler)
    client.wait_for_workers(1, timeout=4 * _CONNECT_SECONDS)
    versions = client.run(resolve_name, _VERSION_NAME, on_error="return")
    # A worker that has just died gives an OSError, and the others take its share.
    alive = {address: version for address, version in versions.items() if not isinstance(version, OSError)}
    for address, version in alive.items():
        _check_version(f"worker at {address}", version)


def on_cluster(work: Callable[[Any], T], tasks: Sequence[Any], address: str) -> Iterator[T]:
    with _connect(address) as client:
        from distributed import KilledWorker

        try:
            _check_cluster(client)
            # As a task rather than scattered data, it can be made again if the worker that holds it dies.
            sent = client.submit(_unchanged, work, pure=False)
            futures = [client.submit(_run_on_one_thread, sent, task, VERSION, pure=False) for task in tasks]
            # A result is let go as soon as it has been used.
            futures.reverse()
            while futures:
                yield futures.pop().result()
        except (KilledWorker, TimeoutError):
            raise Fault(
                "no_workers",
                "the cluster at {address} has no workers, or they keep dying; check their logs",
                address=address,
            ) from None
