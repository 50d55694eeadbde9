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
from pathlib import Path

from growth import GROWTH
from in_process import notebook
from timing import REGPRESS, alone, beside_r, timed, write

ROOT = Path(__file__).resolve().parent.parent


def with_input(name: str, writer: str, file: str, *arguments: object, runs: int = 1) -> str:
    write(writer, Path(file), *arguments)
    return beside_r(name, runs=runs)


def scale() -> str:
    write("write_panel", Path("panel.csv"), 1_000_000)
    small = alone("panel.yaml")
    write("write_panel", Path("panel.csv"), 10_000_000)
    large = alone("panel.yaml")
    # Eleven columns of ten million eight-byte numbers.
    share = large.megabytes / (11 * 10 * 8)
    return f"{large}; {large.seconds / small.seconds:.1f} times a million rows' time, {share:.1f} times the columns"


def movers() -> str:
    compared = with_input("movers", "write_movers", "movers.csv")
    return f"{compared}; pyfixest {timed(sys.executable, 'movers.py').seconds:.1f} s"


def preview() -> str:
    command = [*REGPRESS, "preview", "specs/regression_lab.yaml", "--no-browser"]
    body = Path("reports/lab/bias.md")
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    delays = []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        address = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
        for edit in range(5):
            version = fetch(f"{address}version").read().decode()
            started = time.perf_counter()
            body.write_text(f"{body.read_text('utf-8')}\nEdit {edit}.\n", "utf-8")
            fetch(f"{address}version?{version}")
            assert f"Edit {edit}.".encode() in fetch(address).read()
            delays.append(time.perf_counter() - started)
        server.kill()
    return f"{statistics.median(delays):.2f} s"


BENCHMARKS: dict[str, Callable[[], object]] = {
    "report": partial(beside_r, "report"),
    "unchanged": partial(beside_r, "report", afresh=False),
    "tables": partial(beside_r, "tables"),
    "panel": partial(with_input, "panel", "write_panel", "panel.csv", 1_000_000, runs=5),
    "study": partial(beside_r, "study"),
    "movers": movers,
    "grades": partial(with_input, "grades", "write_ratings", "ratings.csv"),
    "mixed": partial(with_input, "mixed", "write_ratings", "ratings.csv"),
    "adoption": partial(with_input, "adoption", "write_adoption", "adoption.csv"),
    "lab": partial(alone, "specs/regression_lab.yaml"),
    "preview": preview,
    "scale": scale,
    "bootstrap": partial(alone, "bootstrap.yaml"),
    "long_table": partial(alone, "long_table.yaml"),
    "batch": partial(alone, "batch.yaml", runs=1),
    **GROWTH,
    # Last, since it enlarges this process, and on Linux a child's peak memory is at least its parent's size.
    "notebook": notebook,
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
