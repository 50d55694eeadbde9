"""An exported script treats clock times, lengths of time and periods as regpress does."""

import csv
import json
import subprocess

import pytest

from regpress.cli.export import export_spec
from regpress.pipeline.request import Request
from support import REFERENCE, answers, r_with_packages

# The script names these as left out, and reads regpress's copy of a dataset that has one.
NOT_TRANSLATED = ("length(seq(",)
OF_PERIODS = [
    'q >= "2018Q3"',
    'q < "2031-02"',
    "q == 2018",
    'between(q, "Q4 2017", "2018-06-30")',
    'q %in% c("2018Q1", "Q2 2019")',
    'q != "never"',
    "q > lag(q)",
    "q == max(q)",
    "min(q)",
    "min_rank(q)",
    "year(q) + quarter(q) / 10",
    "ifelse(treated == 1, q, NA)",
    "nchar(q)",
]
PERIODS = """
  means: {from: d, steps: [{summarize: {y: mean(y)}, by: q}, panel: {time: q}, mutate: {t: row_number()}], save: csv}
  months:
    simulate: {month: 'c(201911, 201912, 202001, 202002)', y: 'c(1, 3, 2, 5)'}
    panel: {time: month}
    steps: [filter: month > "Nov-2019"]
    save: csv
models:
  levels: {data: d, formula: y ~ q, where: q > "2017Q4"}
  event: {data: d, formula: 'y ~ i(q, treated, ref = "2018Q3") | firm + q'}
  lagged: {data: means, formula: y ~ lag(y)}
  trend: {data: means, formula: y ~ t}
analyses:
  ahead: {kind: forecast, model: trend, over: q, horizon: 2}
defaults: {figures: {formats: png, dpi: 50}}
figures:
  line: {kind: line, data: means, x: q, y: y, vline: 2018Q3, y_breaks: []}
  future: {kind: curve, data: ahead}
  packed: {kind: line, data: months, x: month, y: y}
  study: {kind: coefficients, model: event}
  stack:
    kind: bar
    data: d
    steps: [{summarize: {n: n()}, by: [treated, firm]}, mutate: {month: 'month.abb[firm]'}]
    x: treated
    y: n
    color: month
    stacked: true
    layers: [{geom: text, label: n}]
"""


def mutation(expressions):
    return "{mutate: " + json.dumps({f"v{number}": source for number, source in enumerate(expressions)}) + "}"


def cells(path):
    def read(cell):
        try:
            return pytest.approx(float(cell), rel=1e-9)
        except ValueError:
            return cell

    return [{name: read(cell) for name, cell in row.items()} for row in csv.DictReader(path.read_text().splitlines())]


def export_and_run(project, datasets, more=""):
    """Runs the script, which must leave nothing out, and compares these datasets with regpress's."""
    folder = project.folder / "exported"
    export_spec(Request(project.spec), None, folder)
    script = (folder / "replicate.R").read_text("utf-8")
    assert "as regpress made it" not in script and "left out" not in script
    saving = "".join(f'write.csv({name}, "{name}.csv", na = "", row.names = FALSE)\n' for name in datasets)
    (folder / "run.R").write_text(script + saving + more, "utf-8")
    done = subprocess.run([r_with_packages(), "run.R"], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-2000:]
    for name in datasets:
        theirs = cells(folder / f"{name}.csv")
        for ours, row in zip(cells(project.out / "data" / f"{name}.csv"), theirs, strict=True):
            assert {column: getattr(value, "expected", value) for column, value in ours.items()} == row
    return folder


def test_clock_times_and_lengths_of_time(project):
    project.write("shifts.csv", (REFERENCE / "shifts.csv").read_bytes())
    sources = [source for source in answers("times")["expressions"] if not source.startswith(NOT_TRANSLATED)]
    sources += ["end - start", "minutes(90)", "diff(start) > hours(12)"]
    summaries = "{summarize: {a: min(start), b: max(start), long: b - a > days(2)}, by: worker}"
    panel = "{unit: worker, time: start, every: consecutive}"
    project.build(
        f"""
        data:
          raw: {{file: shifts.csv, panel: {panel}}}
          d: {{from: raw, steps: [{mutation(sources)}, select: starts_with("v")], save: csv}}
          spans: {{from: raw, steps: [{summaries}, select: long], save: csv}}
        models: {{m: {{data: raw, formula: 'I((end - start) / hours(1)) ~ 1', where: end - start > minutes(10)}}}}
        """
    )
    folder = export_and_run(project, ["d", "spans"])
    assert cells(folder / "estimates.csv")[0]["estimate"] == project.model()["coefficients"][0]["estimate"]


def test_periods(project):
    project.write("quarters.csv", (REFERENCE / "quarters.csv").read_bytes())
    steps = f"[{mutation(OF_PERIODS)}, arrange: [q, firm]]"
    project.build(
        f"data:\n  d: {{file: quarters.csv, panel: {{unit: firm, time: q}}, steps: {steps}, save: csv}}", "#" + PERIODS
    )
    checks = """
    stopifnot(
      ggplot2::layer_data(line)$x[1:2] == as.Date(c("2017-07-01", "2017-10-01")),
      ggplot2::layer_data(packed)$x[1] == as.Date("2019-12-01"),
      sort(ggplot2::layer_data(stack, 2)$y) == c(5, 5, 15, 15, 25, 25),
      ggplot2::get_guide_data(stack, "fill")$.label == month.abb[1:6]
    )
    """
    folder = export_and_run(project, ["d", "means", "months"], checks)
    theirs = {(row["model"], row["term"]): row["estimate"] for row in cells(folder / "estimates.csv")}
    ours = {
        (name, term): row["estimate"]
        for name in ("levels", "event", "lagged", "trend")
        for term, row in project.model(name)["terms"].items()
    }
    assert ours == theirs
