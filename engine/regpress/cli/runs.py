"""The `regpress history` and `regpress diff` commands."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from regpress.data.describe import aligned
from regpress.formats.templates import Templates
from regpress.formats.text_tables import as_text
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.phrases import counted, quoted
from regpress.pipeline.manifest import read_manifest
from regpress.pipeline.output_folder import MANIFEST, OutputFolder
from regpress.pipeline.publish.archive import ArchivedRun, archived_runs, find_run, output_of
from regpress.pipeline.publish.changes import Snapshot, coefficient_changes, differences, sizes
from regpress.pipeline.publish.changes_table import FitDisplay, changes_table, model_rows


def _notes(run: ArchivedRun) -> str:
    notes = [f"accepted {quoted(name)}" for name in run.accepted]
    if run.faults:
        notes.append(run.faults[0])
    elif run.warnings:
        notes.append(counted(len(run.warnings), "warning"))
    return "; ".join(notes)


def history_text(output: OutputFolder, *, as_json: bool) -> str:
    runs = archived_runs(output)
    if as_json:
        return json.dumps([asdict(run) | {"entries": list(run.entries)} for run in runs])
    if not runs:
        return f"No runs are archived in {output.archive}; build with --archive, and give the same --out here."
    rows = [["#", "Run", "Started", "Status", "Parameters", "Notes"]]
    for number, run in enumerate(runs, start=1):
        params = " ".join(f"{name}={value}" for name, value in run.parameters.items())
        rows.append([str(number), run.id, run.started[:16].replace("T", " "), run.status, params, _notes(run)])
    return "\n".join(aligned(rows, left=6, gap="  "))


def _folders(output: OutputFolder, old: str | None, new: str | None) -> list[tuple[str, Path]]:
    runs = archived_runs(output)

    def folder(name: str) -> tuple[str, Path]:
        if (Path(name) / MANIFEST).is_file():
            return name, Path(name)
        if not (run := find_run(runs, name)).files:
            raise Fault(
                "run_published_nothing",
                "the run {id} published nothing; choose another from `regpress history`",
                id=run.id,
            )
        return run.id, output_of(output, run)

    published = [run.id for run in runs if run.files]
    if len(published) < (old is None) + (new is None):
        raise Fault(
            "too_few_runs",
            "{archive} holds {published_runs}; build with --archive until there are two",
            archive=output.archive,
            published_runs=counted(len(published), "published run"),
        )
    return [folder(old or published[-2]), folder(new or published[-1])]


def _snapshots(folder: Path) -> dict[str, Snapshot]:
    manifest = read_manifest(folder)
    entries = manifest.entries if manifest else ()
    return {entry: Snapshot.read(folder / entry) for entry in entries or [""] if (folder / entry / MANIFEST).exists()}


def _record(before: Snapshot, after: Snapshot) -> dict[str, Any]:
    return {
        "inputs": list(differences(before.inputs, after.inputs)),
        "parameters": differences(before.parameters, after.parameters),
        "nobs": {name: sizes(name, before.fits, after.fits) for name in {**after.fits, **before.fits}},
        "estimates": [
            {
                "model": change.model,
                "term": change.term,
                "before": change.before and change.before.estimate,
                "after": change.after and change.after.estimate,
                "shift": change.in_standard_errors,
                "sign_changed": change.changed_sign,
                "significance_changed": change.changed_significance,
            }
            for change in coefficient_changes(before.fits, after.fits)
        ],
    }


def _lines(before: Snapshot, after: Snapshot) -> list[str]:
    lines = []
    for name, (was, now) in differences(before.inputs, after.inputs).items():
        if was is None:
            lines.append(f"Input {name}: new")
        elif now is None:
            lines.append(f"Input {name}: no longer read")
        else:
            lines.append(f"Input {name}: changed")
    for name, (was, now) in differences(before.parameters, after.parameters).items():
        lines.append(f"Parameter {name}: {was} -> {now}")
    moved = dict.fromkeys(
        change.model for change in coefficient_changes(before.fits, after.fits) if change.before != change.after
    )
    if not moved:
        return [*lines, "No estimate changed."]
    labels = Labels({})
    models = [model_rows(name, before.fits, after.fits, FitDisplay(labels.column(name), labels)) for name in moved]
    return [*lines, as_text(changes_table([], models), Templates()).rstrip()]


def diff_text(output: OutputFolder, old: str | None, new: str | None, *, as_json: bool) -> str:
    (old_name, old_folder), (new_name, new_folder) = _folders(output, old, new)
    before = _snapshots(old_folder)
    after = _snapshots(new_folder)
    both = [entry for entry in after if entry in before]
    alone = {entry: new_name if entry in after else old_name for entry in {**after, **before} if entry not in both}
    if as_json:
        entries = {entry: _record(before[entry], after[entry]) for entry in both}
        return json.dumps({"old": old_name, "new": new_name, "entries": entries, "only_in": alone})
    lines = [f"From {old_name} to {new_name}"]
    for entry in both:
        lines.append("")
        if entry:
            lines.append(f"[{entry}]")
        lines += _lines(before[entry], after[entry])
    lines += [f"\n[{entry}] is only in {run}" for entry, run in alone.items()]
    return "\n".join(lines)
