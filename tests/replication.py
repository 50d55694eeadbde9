"""Exports a spec, runs the script in R, and lists where R's results are not regpress's."""

import csv
import math
import re
import subprocess
from collections import defaultdict
from decimal import Decimal

from regpress.cli.export import export_spec
from regpress.pipeline.graph.graph import Shared
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.handlers.models import file_stems
from regpress.pipeline.handlers.tables import refits_for
from regpress.pipeline.plan.project import open_project
from regpress.pipeline.plan.sections import ANALYSES, MODELS, TABLES
from regpress.pipeline.request import Request
from regpress.pipeline.session import choose_entry, open_graph
from support import r_with_packages

# Relative, or for an estimate in standard errors. Iterated fits stop at different places.
TOLERANCE = 2e-3
# Runs each statement by itself, so that one that stops hides no other, and keeps what it prints.
RUNNER = r"""
.statements <- parse("replicate.R", keep.source = TRUE, encoding = "UTF-8")
.log <- list()
.run <- function(statement, line) {
  printed <- warned <- character()
  note <- function(warning) {
    warned <<- c(warned, conditionMessage(warning))
    invokeRestart("muffleWarning")
  }
  error <- tryCatch({
    printed <- capture.output({
      result <- withVisible(withCallingHandlers(suppressMessages(eval(statement, globalenv())), warning = note))
      if (result$visible) print(result$value)
    })
    ""
  }, error = conditionMessage)
  .log[[length(.log) + 1]] <<- data.frame(
    line, error, printed = paste(printed, collapse = "\n"), warned = paste(unique(warned), collapse = " ")
  )
}
options(width = 10000, scipen = 100)
for (.at in seq_along(.statements)) {
  .statement <- .statements[[.at]]
  if (identical(.statement[[2]], quote(estimates))) {
    .works <- function(rows) !inherits(try(eval(rows, globalenv()), silent = TRUE), "try-error")
    .statement[[3]] <- .statement[[3]][c(TRUE, vapply(as.list(.statement[[3]])[-1], .works, TRUE))]
  }
  .run(.statement, attr(.statements, "srcref")[[.at]][1])
}
write.csv(do.call(rbind, .log), "log.csv", row.names = FALSE)
"""
_TITLE = re.compile(
    r"# ((?:Dataset|Model|Analysis|Table|Figure) \S+|Every estimate|The versions)(?:, under .*| that this .*)?"
)
_NUMBER = re.compile(r"(?<![\w.:^])(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)(%?)(?![\w.]) ?(\**)")
_INTERVAL = ("p_value", "conf_low", "conf_high")
# What each note in the script excuses: some columns, or one of these. Any other note excuses nothing.
EVERYTHING, NUMBERS, FAILED_ROWS = "everything", "every number", "the rows that regpress could not estimate"
EXCUSED = {
    "not from resampling": _INTERVAL,
    "not by simulation": ("std_error", "statistic", *_INTERVAL),
    "anew in each resample": ("estimate", "std_error", "failed", *_INTERVAL),
    "where regpress has none": (FAILED_ROWS,),
    "other resamples as failed": (FAILED_ROWS,),
    "R draws other random numbers": (NUMBERS,),
    "leaves nearly empty": (NUMBERS,),
    "rq may find another": (NUMBERS,),
    "glmer stops short": (NUMBERS,),
    "lme4 may choose others": (NUMBERS,),
    "may average over other effects": (EVERYTHING,),
}
# texreg's names for the statistics of a fit.
_STATISTICS = {
    "R^2": "r_squared",
    "Adj. R^2": "adj_r_squared",
    "Num. obs.": "nobs",
    "AIC": "aic",
    "BIC": "bic",
    "Log Likelihood": "log_likelihood",
    "Deviance": "deviance",
}


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def graph_of(spec):
    project = open_project(Request(spec))
    shared = Shared()
    return open_graph(project, shared, choose_entry(project, shared, None))


def _title(target):
    return f"{target.section.noun.capitalize()} {target.name}"


def _as_number(cell):
    return float({"NA": "nan", "": "nan", "TRUE": "1", "FALSE": "0"}.get(cell, cell))


def _is_close(column, ours, theirs, std_error):
    if not math.isfinite(ours) or not math.isfinite(theirs):
        # regpress leaves blank the degrees of freedom that R gives as Inf.
        return not math.isfinite(ours) and not math.isfinite(theirs)
    if column == "p_value":
        ours, theirs = (math.log(max(value, 1e-14)) for value in (ours, theirs))
        return math.isclose(ours, theirs, rel_tol=5 * TOLERANCE, abs_tol=5 * TOLERANCE)
    if column in ("residual", "cooks_distance"):
        return math.isclose(ours, theirs, rel_tol=5 * TOLERANCE, abs_tol=1e-4 if column == "residual" else 1e-6)
    if column == "estimate" and not std_error > 0:
        return math.isclose(ours, theirs, rel_tol=5 * TOLERANCE, abs_tol=1e-12)
    if column == "statistic":
        return math.isclose(ours, theirs, rel_tol=3 * TOLERANCE, abs_tol=TOLERANCE)
    if column in ("estimate", "bias") and std_error > 0:
        return math.isclose(ours, theirs, rel_tol=1e-7, abs_tol=TOLERANCE * std_error)
    if column in ("conf_low", "conf_high") and std_error > 0:
        return math.isclose(ours, theirs, rel_tol=TOLERANCE, abs_tol=5 * TOLERANCE * std_error)
    return math.isclose(ours, theirs, rel_tol=TOLERANCE, abs_tol=1e-9)


def _numbers_in(text):
    """Return each number in the text, with its stars and half a unit of its last digit."""
    found = []
    for digits, percent, stars in _NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text).replace("−", "-")):
        unit = 0.01 if percent else 1
        found.append((float(digits) * unit, stars, 0.5 * unit * 10.0 ** Decimal(digits).as_tuple().exponent))
    return found


def _numbers_of(table):
    cells = [cell for block in table.body for row in block.rows for cell in row if cell.number]
    return [number for cell in cells for number in _numbers_in(f"{cell.number}{cell.stars} {cell.beside}")]


def _unmatched(wanted, available, *, with_stars, once=True):
    """Return the wanted numbers that are not available, and the available ones that were not wanted."""
    absent = []
    left = list(available)
    for value, stars, rounding in sorted(wanted, key=lambda number: number[2]):
        matches = [
            other
            for other in left
            if abs(other[0] - value) <= rounding + (other[2] if other[2] < 0.5 else 0) + TOLERANCE * abs(value) + 1e-12
            and (other[1] == stars or not with_stars)
        ]
        if not matches:
            absent.append(f"{value}{stars}")
        elif once:
            left.remove(min(matches, key=lambda other: abs(other[0] - value)))
    return absent, [f"{value}{stars}" for value, stars, _ in left]


class Replication:
    """A spec's export in `folder`, after its script has run. Parts are known by their titles, such as `Model m`."""

    def __init__(self, spec, folder):
        self.folder = folder
        self.exported = export_spec(Request(spec), None, folder)
        self.graph = graph_of(spec)
        self.script = self.exported.files["replicate.R"].decode()
        (folder / "run.R").write_text(RUNNER, "utf-8")
        done = subprocess.run([r_with_packages(), "run.R"], cwd=folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr[-2000:]
        self.estimates = rows_of(folder / "estimates.csv")
        self.notes = defaultdict(list)
        self.errors = defaultdict(list)
        self.printed = defaultdict(str)
        self.warned = defaultdict(str)
        titles = self._read_script()
        for row in rows_of(folder / "log.csv"):
            title = titles[int(row["line"]) - 1]
            self.printed[title] += row["printed"] + "\n"
            self.warned[title] += row["warned"]
            if row["error"]:
                self.errors[title].append(" ".join(row["error"].split()))

    def _read_script(self):
        """Gather the notes under each title, and return the title of each line."""
        titles = []
        title = "Preamble"
        is_in_note = False
        for line in self.script.splitlines():
            if match := _TITLE.fullmatch(line):
                title = match[1]
            if line.startswith("# Note: "):
                self.notes[title].append(line.removeprefix("# Note: "))
                is_in_note = True
            elif is_in_note and line.startswith("# ") and not self.notes[title][-1].endswith("."):
                self.notes[title][-1] += line.removeprefix("#")
            else:
                is_in_note = False
            titles.append(title)
        return titles

    @property
    def left_out(self):
        """Return the reason for each part that the script leaves out, by its title."""
        reasons = ((title, note.partition(" is left out, because ")[2]) for title, note in self._every_note())
        return {title: reason.removesuffix(".") for title, reason in reasons if reason}

    def _every_note(self):
        return [(title, note) for title, notes in self.notes.items() for note in notes]

    def differences(self):
        """Return, by title, whatever stopped in R, differs without a note that says so, or is noted only in the script.

        A part is not listed if one that it needs is.
        """
        found = {title: [f"R stops: {errors[0]}"] for title, errors in self.errors.items()}
        readme = re.sub(r"[\\`\s]", "", self.exported.files["README.md"].decode())
        for title, note in self._every_note():
            if re.sub(r"[\\`\s]", "", note) not in readme:
                found[title] = [f"the README lacks the note: {note}"]
        for package in set(re.findall(r"^library\((\w+)\)", self.script, re.MULTILINE)) - {"splines"}:
            if not re.search(rf"\|{package}\|\d", readme):
                found[package] = ["the README lacks its tested version"]
        left_out = self.left_out
        for section, compare in ((MODELS, self._model), (ANALYSES, self._analysis), (TABLES, self._table)):
            for target in self.graph.spec.targets(section):
                title = _title(target)
                if any(_title(need) in found for need in self.graph.spec.with_needs([target]) if need != target):
                    found.pop(title, None)
                elif title not in found and title not in left_out and (problems := list(compare(target))):
                    found[title] = problems
        return found

    def _excused(self, target):
        """Return what the notes of this part, and of those that it needs, allow to differ."""
        titles = [_title(need) for need in self.graph.spec.with_needs([target])]
        notes = " ".join(note for title in titles for note in self.notes[title])
        excused = {column for words, columns in EXCUSED.items() if words in notes for column in columns}
        if "If glmer warns" in notes and any("failed to converge" in self.warned[title] for title in titles):
            excused.add(NUMBERS)
        return excused

    def _model(self, target):
        if {EVERYTHING, NUMBERS} & self._excused(target):
            return
        fits = self.graph.value(target)
        for stem, fit in zip(file_stems(target.name, fits), fits):
            theirs = {(row["equation"], row["term"]): row for row in self.estimates if row["model"] == stem}
            if not theirs and "only where the package" in " ".join(self.notes[_title(target)]):
                continue
            for ours in (row for row in fit.coefficients if row.role != "variance"):
                row = theirs.pop((ours.equation, ours.term), {"estimate": "NA", "std_error": "NA"})
                for column in ("estimate", "std_error") if ours.std_error else ("estimate",):
                    value = math.nan if getattr(ours, column) is None else getattr(ours, column)
                    if not _is_close(column, value, _as_number(row[column]), ours.std_error or 0):
                        yield f"{stem}: the {column} of {ours.name} is {value}, and in R {row[column]}"
            for row in theirs.values():
                if not math.isnan(_as_number(row["estimate"])):
                    yield f"{stem}: only R has {row['term']}"

    def _terms_without_rows(self, target):
        """Return the variances, which have no row in R, and the collinear terms, which have one in some packages."""
        fits = [
            fit for need in self.graph.spec.needs[target] if need.section == MODELS for fit in self.graph.value(need)
        ]
        rows = [(fit.name, row) for fit in fits for row in fit.coefficients]
        return {(name, row.term) for name, row in rows if row.estimate is None or row.role == "variance"}

    def _analysis(self, target):
        frame = self.graph.value(target)
        theirs = rows_of(self.folder / "results" / f"{target.name}.csv")
        excused = self._excused(target)
        if EVERYTHING in excused:
            return
        if absent := [name for name in frame.columns if not theirs or name not in theirs[0]]:
            yield f"R lacks the columns {absent}"
            return
        numeric = [name for name, column in frame.columns.items() if column.kind in ("number", "logical")]
        columns = {name: column.values if name in numeric else column.texts() for name, column in frame.columns.items()}
        ours = [dict(zip(columns, values)) for values in zip(*columns.values())]
        if len(ours) != len(theirs) and {"model", "term"} <= set(columns):
            skipped = self._terms_without_rows(target)
            ours = [row for row in ours if (row["model"], row["term"]) not in skipped]
            theirs = [row for row in theirs if (row["model"], row["term"]) not in skipped]
        if len(ours) != len(theirs):
            yield f"it has {len(ours)} rows, and in R {len(theirs)}"
            return
        if any("R leaves out the p-values and intervals" in note for note in self.notes[_title(target)]):
            # Those that R does give, for the analysis's other models, must still agree.
            for row, other in zip(ours, theirs):
                row.update({name: math.nan for name in _INTERVAL if other[name] == "NA"})
        has_some_draws = "replication" in columns and any(other["estimate"] != "NA" for other in theirs)
        for position, (row, other) in enumerate(zip(ours, theirs), start=1):
            has_failed = row.get("failed", 0) > 0 or math.isnan(row.get("estimate", 0))
            # More failures than one in R alone would be a mistake in the script.
            has_failed |= other.get("failed") == "1"
            has_failed |= has_some_draws and other["estimate"] == "NA"
            has_other_numbers = NUMBERS in excused or (has_failed and FAILED_ROWS in excused)
            # A variance that is zero but for rounding may come out on either side of zero.
            errors = (row.get("std_error", math.inf), _as_number(other.get("std_error", "Inf")))
            has_no_error = not any(error > 1e-6 * abs(row.get("estimate", 0)) for error in errors)
            for name in columns:
                if has_no_error and name in ("std_error", "statistic", *_INTERVAL):
                    continue
                if name not in numeric:
                    is_same = other[name] == row[name] or (not row[name] and other[name] in ("", "NA"))
                elif has_other_numbers or name in excused:
                    continue
                else:
                    is_same = _is_close(name, row[name], _as_number(other[name]), row.get("std_error", 0))
                if not is_same:
                    yield f"row {position} has the {name} {row[name]}, and in R {other[name]}"

    def _table(self, target):
        part = self.graph.part(target)
        printed = self.printed[_title(target)]
        notes = " ".join(self.notes[_title(target)])
        if {EVERYTHING, NUMBERS} & self._excused(target):
            return
        if part.kind == "regression":
            yield from self._regression_table(target, part, printed, notes)
        elif not any(words in notes for words in ("the means alone", "no weighted quantiles")):
            shown = part.model_copy(update={"joint_test": False}) if "the joint tests" in notes else part
            wanted = _numbers_of(shown.content(TargetInputs(self.graph, target)))
            if absent := _unmatched(wanted, _numbers_in(printed), with_stars=False, once=False)[0]:
                yield f"R does not print {absent}"

    def _regression_table(self, target, part, printed, notes):
        """Yield each estimate, error or star that is not the table's, and each printed statistic that is no fit's."""
        inputs = TargetInputs(self.graph, target)
        refits_for(part, inputs)
        bare = {"statistics": (), "tests": {}, "extra_rows": {}}
        stack = {title: panel.model_copy(update=bare) for title, panel in part.stack.items()}
        plain = {
            "cells": None,
            "term_tests": False,
            "adjust": (),
            "uncertainty": ("se",),
            "extra_columns": {},
            "symbols": (),
            "thousands": "",
        }
        if "leaves out the variances" in notes:
            plain["omit"] = (*part.omit, "variances")
        table = part.model_copy(update={**bare, **plain, "stack": stack}).content(inputs)
        fits = [column.fit for slots in part.slots(inputs).values() for slot in slots for column in slot.columns]
        estimates = []
        for text in re.findall(r"^=+\n(.*?)^=+$", printed, re.DOTALL | re.MULTILINE):
            _, body, *statistics = re.split(r"^-+\n", text, flags=re.MULTILINE)
            for line in body.splitlines():
                estimates += _numbers_in(re.sub(r"^\S.*?(  |$)", "", line))
            for line in "".join(statistics).splitlines():
                label, _, cells = line.partition("  ")
                known = [fit.statistics.get(_STATISTICS[label]) for fit in fits]
                known = [(value, "", 0) for value in known if value is not None]
                if absent := _unmatched(_numbers_in(cells), known, with_stars=False, once=False)[0]:
                    yield f"R prints the {label} {absent}, and the fits have {[value for value, _, _ in known]}"
        absent, extra = _unmatched(_numbers_of(table), estimates, with_stars="the stars of" not in notes)
        if extra or (absent and "for which the script has no fit" not in notes):
            yield f"R lacks {absent}, and has {extra}"
