"""`history` and `diff`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from regpress.data.describe import aligned
from regpress.formats.templates import Templates
from regpress.formats.text_tables import as_text
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.phrases import counted
from regpress.pipeline.publish.archive import archived_runs, find_run, output_of
from regpress.pipeline.publish.changes import Snapshot, changes_table, differences, shifts, sizes
from regpress.pipeline.publish.manifest import read_manifest
from regpress.pipeline.publish.site import MANIFEST, Site


def history_text(site: Site, as_json: bool) -> str:
    runs = archived_runs(site)
    if as_json:
        return json.dumps([asdict(run) for run in runs])
    if not runs:
        return f"No runs are archived in {site.archive}; build with --archive, and give the same --out here."
    rows = [["#", "Run", "Started", "Status", "Parameters", "Notes"]]
    for number, run in enumerate(runs, start=1):
        notes = run.faults[0] if run.faults else counted(len(run.warnings), "warning") * bool(run.warnings)
        params = " ".join(f"{name}={value}" for name, value in run.parameters.items())
        rows.append([str(number), run.id, run.started[:16].replace("T", " "), run.status, params, notes])
    return "\n".join(aligned(rows, left=6, gap="  "))


def _folders(site: Site, old: str | None, new: str | None) -> list[tuple[str, Path]]:
    runs = archived_runs(site)

    def folder(name: str) -> tuple[str, Path]:
        if (Path(name) / MANIFEST).is_file():
            return name, Path(name)
        if not (run := find_run(runs, name)).files:
            raise Fault(
                "run_published_nothing",
                "the run {id} published nothing; choose another from `regpress history`",
                id=run.id,
            )
        return run.id, output_of(site, run)

    published = [run.id for run in runs if run.files]
    if len(published) < (old is None) + (new is None):
        raise Fault(
            "too_few_runs",
            "{archive} holds {published_runs}; build with --archive until there are two",
            archive=site.archive,
            published_runs=counted(len(published), "published run"),
        )
    return [folder(old or published[-2]), folder(new or published[-1])]


def _snapshots(folder: Path) -> dict[str, Snapshot]:
    entries = manifest.entries if (manifest := read_manifest(folder)) else ()
    return {entry: Snapshot.read(folder / entry) for entry in entries or [""] if (folder / entry / MANIFEST).exists()}


def _record(before: Snapshot, after: Snapshot) -> dict[str, Any]:
    return {
        "inputs": list(differences(before.inputs, after.inputs)),
        "parameters": differences(before.parameters, after.parameters),
        "nobs": {name: sizes(name, before.fits, after.fits) for name in {**after.fits, **before.fits}},
        "estimates": [
            {
                "model": shift.model,
                "term": shift.term,
                "before": shift.before and shift.before.estimate,
                "after": shift.after and shift.after.estimate,
                "shift": shift.in_errors,
                "sign_changed": shift.changed_sign,
                "significance_changed": bool(shift.significance),
            }
            for shift in shifts(before.fits, after.fits)
        ],
    }


def _lines(before: Snapshot, after: Snapshot) -> list[str]:
    lines = [
        f"Input {name}: {'new' if was is None else 'no longer read' if now is None else 'changed'}"
        for name, (was, now) in differences(before.inputs, after.inputs).items()
    ]
    lines += [
        f"Parameter {name}: {was} -> {now}"
        for name, (was, now) in differences(before.parameters, after.parameters).items()
    ]
    moved = dict.fromkeys(shift.model for shift in shifts(before.fits, after.fits) if shift.before != shift.after)
    if not moved:
        return [*lines, "No estimate changed."]
    return [*lines, as_text(changes_table(before.fits, after.fits, Labels({}), list(moved)), Templates()).rstrip()]


def diff_text(site: Site, old: str | None, new: str | None, as_json: bool) -> str:
    (first, old_folder), (second, new_folder) = _folders(site, old, new)
    before, after = _snapshots(old_folder), _snapshots(new_folder)
    both = [entry for entry in after if entry in before]
    alone = {entry: second if entry in after else first for entry in {**after, **before} if entry not in both}
    if as_json:
        entries = {entry: _record(before[entry], after[entry]) for entry in both}
        return json.dumps({"old": first, "new": second, "entries": entries, "only_in": alone})
    lines = [f"From {first} to {second}"]
    for entry in both:
        lines += ["", *[f"[{entry}]"] * bool(entry), *_lines(before[entry], after[entry])]
    return "\n".join([*lines, *(f"\n[{entry}] is only in {run}" for entry, run in alone.items())])
