"""Times regpress as whole processes, beside R where Rscript is on the PATH. Needs Linux or macOS.

python benchmarks/run.py [NAME ...]
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from functools import partial
from multiprocessing import Process
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REGPRESS = [sys.executable, "-m", "regpress"]


def timed(*command: str) -> tuple[float, float]:
    """Seconds, and the peak memory of the largest process in megabytes."""
    with tempfile.TemporaryFile() as log:
        started, process = time.perf_counter(), subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        if status:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()[-1000:]}")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def build(spec: str, afresh: bool = True) -> tuple[float, float]:
    if afresh:
        shutil.rmtree("output", ignore_errors=True)
    return timed(*REGPRESS, "build", spec)


def write(function: str, *arguments: object) -> None:
    """In a process of its own, because a child's peak memory starts from its parent's."""
    (process := Process(target=_write, args=(function, *arguments))).start()
    process.join()


def _write(function: str, *arguments: object) -> None:
    import inputs

    getattr(inputs, function)(*arguments)


def beside_r(name: str, afresh: bool = True, runs: int = 5) -> str:
    if not shutil.which("Rscript"):
        return alone(f"{name}.yaml") + " (no Rscript to compare with)"
    pairs = [(build(f"{name}.yaml", afresh)[0], timed("Rscript", f"{name}.R")[0]) for _ in range(runs + 1)][1:]
    ours, theirs = map(statistics.median, zip(*pairs))
    return f"{ours:.2f} s, R {theirs:.2f} s, ratio {statistics.median(a / b for a, b in pairs):.2f}"


def alone(spec: str, runs: int = 3) -> str:
    return f"{statistics.median(build(spec)[0] for _ in range(runs)):.1f} s"


def panel() -> str:
    write("write_panel", Path("panel.csv"), 1_000_000)
    return beside_r("panel")


def scale() -> str:
    results = []
    for rows in (1_000_000, 10_000_000):
        write("write_panel", Path("panel.csv"), rows)
        results.append(sorted(build("panel.yaml") for _ in range(3))[1])
    (small, _), (large, memory) = results
    share = memory / (11 * 8 * 10)
    return f"{large:.1f} s, {large / small:.1f} times a million rows; {memory:,.0f} MB, {share:.1f} times the columns"


def movers() -> str:
    write("write_movers", Path("movers.csv"))
    return f"{beside_r('movers', runs=1)}; pyfixest {timed(sys.executable, 'movers.py')[0]:.1f} s"


def preview() -> str:
    command, body = [*REGPRESS, "preview", "specs/regression_lab.yaml", "--no-browser"], Path("reports/lab/bias.md")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        address = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
        fetch, delays = urllib.request.build_opener(urllib.request.ProxyHandler({})).open, []
        for edit in range(5):
            version, started = fetch(f"{address}version").read().decode(), time.perf_counter()
            body.write_text(f"{body.read_text('utf-8')}\nEdit {edit}.\n", "utf-8")
            fetch(f"{address}version?{version}")
            assert f"Edit {edit}.".encode() in fetch(address).read()
            delays.append(time.perf_counter() - started)
        server.kill()
    return f"{statistics.median(delays):.2f} s"


BENCHMARKS: dict[str, Callable[[], str]] = {
    "report": partial(beside_r, "report"),
    "unchanged": partial(beside_r, "report", afresh=False),
    "tables": partial(beside_r, "tables"),
    "panel": panel,
    "study": partial(beside_r, "study"),
    "movers": movers,
    "lab": partial(alone, "specs/regression_lab.yaml"),
    "preview": preview,
    "scale": scale,
    "bootstrap": partial(alone, "bootstrap.yaml"),
    "long_table": partial(alone, "long_table.yaml"),
    "batch": partial(alone, "batch.yaml", runs=1),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        shutil.copytree(ROOT / "benchmarks" / "work", ".", dirs_exist_ok=True)
        shutil.copy(ROOT / "data" / "cps1985.csv", ".")
        for folder in ("specs", "reports"):
            shutil.copytree(ROOT / folder, folder)
        for name in sys.argv[1:] or BENCHMARKS:
            print(f"{name}: {BENCHMARKS[name]()}", flush=True)
