"""Runs whole processes, and says what they cost. Needs Linux or macOS."""

import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

REGPRESS = [sys.executable, "-m", "regpress"]


class Cost(NamedTuple):
    seconds: float
    # The peak memory of the largest process.
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def timed(*command: str) -> Cost:
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = status
        if status:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()[-1000:]}")
    return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def build(spec: str, *options: str, afresh: bool = True) -> Cost:
    if afresh:
        shutil.rmtree("output", ignore_errors=True)
    return timed(*REGPRESS, "build", spec, *options)


def alone(spec: str, *options: str, runs: int = 3) -> Cost:
    """The run that took the median time."""
    return sorted(build(spec, *options) for _ in range(runs))[runs // 2]


def beside_r(name: str, *, afresh: bool = True, runs: int = 5) -> str:
    """NAME.yaml and NAME.R in turns. The first pair only warms the disk's cache."""
    if not shutil.which("Rscript"):
        return f"{alone(f'{name}.yaml')} (no Rscript to compare with)"
    pairs = []
    for _ in range(runs + 1):
        pairs.append((build(f"{name}.yaml", afresh=afresh).seconds, timed("Rscript", f"{name}.R").seconds))
    ours, theirs = zip(*pairs[1:])
    ratio = statistics.median(a / b for a, b in pairs[1:])
    return f"{statistics.median(ours):.2f} s, R {statistics.median(theirs):.2f} s, ratio {ratio:.2f}"


def _write_here(function: str, *arguments: object) -> None:
    import inputs

    getattr(inputs, function)(*arguments)


def write(function: str, *arguments: object) -> None:
    """Calls a function of inputs.py in a process of its own, because a child's peak memory starts from its parent's."""
    process = multiprocessing.Process(target=_write_here, args=(function, *arguments))
    process.start()
    process.join()
    if process.exitcode:
        sys.exit(f"{function} failed")
