"""What the tests share: a scratch project, R's answers, and the programs that some tests need."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from functools import cache
from pathlib import Path

import pytest

from regpress.data.reading.files import read_file
from regpress.data.reading.options import Reading, ReadOptions
from regpress.pipeline import run
from regpress.pipeline.publish import stamp
from regpress.pipeline.request import Request
from regpress.spec.validation import validate

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "reference"
R = json.loads((REFERENCE / "answers.json").read_text("utf-8"))
COMMAND = [sys.executable, "-m", "regpress"]
PANEL = "data:\n  d: {file: panel.csv, panel: {unit: firm, time: year}}\n"


def answers(topic):
    """R's answers, as `tests/reference/TOPIC.R` wrote them."""
    return json.loads((REFERENCE / f"{topic}.json").read_text("utf-8"))


def program(name, *folders):
    """A program's path. Without it the test is skipped, except in CI, which must have every one."""
    path = shutil.which(
        name, path=os.pathsep.join([os.environ["PATH"], str(Path(sys.executable).parent), *map(str, folders)])
    )
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


@cache
def r_with_packages():
    """An Rscript that has the packages which exported scripts use."""
    path = program("Rscript")
    wanted = "c('fixest', 'marginaleffects', 'dplyr', 'haven', 'lme4', 'did', 'texreg', 'ggplot2')"
    check = f"quit(status = sum(!{wanted} %in% .packages(all.available = TRUE)))"
    if subprocess.run([path, "-e", check]).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("R lacks the packages that .ci/run lists")
    return path


def read(data, warnings=None, **options):
    content = data.encode() if isinstance(data, str) else data
    warn = (warnings if warnings is not None else []).append
    return read_file(lambda: content, Reading("file", validate(ReadOptions, options, {}), warn))


def as_lists(frame):
    return {name: column.tolist() for name, column in frame.columns.items()}


def close_to(values, rel=1e-10):
    """Like pytest.approx, for lists that may also hold text and missing values."""
    return [pytest.approx(value, rel=rel) if type(value) in (int, float) else value for value in values]


def squeezed(text):
    return " ".join(text.replace("−", "-").split())


def pdf_text(path):
    return subprocess.run(
        [program("pdftotext"), "-layout", path, "-"], capture_output=True, encoding="utf-8", check=True
    ).stdout


def compile_latex(path, engine="pdflatex"):
    """Compiles twice, fails on anything that would spoil the page, and returns the text."""
    command = [program(engine), "-interaction=nonstopmode", "-halt-on-error", "-jobname=compiled", path.name]
    for _ in range(2):
        done = subprocess.run(command, cwd=path.parent, capture_output=True, encoding="utf-8", errors="replace")
    trouble = re.search(
        r"^! .*|Float too large.*|Overfull \\[hv]box \(\d{2,}.*|Reference .* undefined", done.stdout, re.M
    )
    assert not trouble and done.returncode == 0, trouble[0] if trouble else done.stdout[-2000:]
    return pdf_text(path.parent / "compiled.pdf")


class Project:
    def __init__(self, folder):
        self.folder, self.spec, self.out = folder, folder / "spec.yaml", folder / "out"
        shutil.copy(REFERENCE / "panel.csv", folder)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def attempt(self, *pieces, body=None, **settings):
        if pieces:
            self.write("spec.yaml", "\n".join(textwrap.dedent(piece).strip("\n") for piece in pieces) + "\n")
        if body is not None:
            self.write("body.md", textwrap.dedent(body).lstrip("\n"))
        request = Request(self.spec, self.out, **{"jobs": 1, **settings})
        self.outcome = stamp.unchanged(request) or run.build(request)
        return self.outcome

    def build(self, *pieces, **settings):
        outcome = self.attempt(*pieces, **settings)
        assert outcome.status == 0, "\n".join(map(str, outcome.faults))
        return self

    def refuse(self, *pieces, status=1, **settings):
        """The messages of a build that must fail."""
        outcome = self.attempt(*pieces, **settings)
        assert outcome.status == status, outcome
        return "\n".join(map(str, outcome.faults))

    def command(self, *arguments, **settings):
        return subprocess.run(
            [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **{"cwd": self.folder, **settings}
        )

    @property
    def warnings(self):
        return "\n".join(map(str, self.outcome.warnings))

    @property
    def rebuilt(self):
        return {reason.partition(":")[0] for reason in self.outcome.reasons}

    def text(self, name):
        return (self.out / name).read_text("utf-8-sig")

    def lines(self, table="t"):
        return [squeezed(line) for line in self.text(f"tables/{table}.txt").splitlines()]

    def model(self, name="m"):
        record = json.loads(self.text(f"models/{name}.json"))
        return record | {"terms": {row["term"]: row for row in record["coefficients"]}}

    def column(self, name, column):
        cells = [row[column] for row in csv.DictReader(self.text(f"data/{name}.csv").splitlines())]
        return [float(cell) if re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", cell) else cell or None for cell in cells]

    def snapshot(self, folder=None):
        folder = folder or self.out
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
