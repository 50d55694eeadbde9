"""The run archive: a folder for each run, with a record of how it went and a copy of what it published."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from regpress.notices.faults import ASSERTION_FAILED, Fault
from regpress.pipeline.manifest import entry_manifests
from regpress.pipeline.outcome import BuildOutcome
from regpress.pipeline.output_folder import MANIFEST, OutputFolder, under
from regpress.pipeline.publish.periods import period_order
from regpress.pipeline.publish.records import EntryRecord

# Format 2 added `accepted` and `entries`.
FORMAT = 2
_RECORD = "run.json"
_OUTPUT = "output"
# The second in which the run started, then a count from 2 if another started in the same one.
_ID = re.compile(r"(?P<second>\d{8}T\d{6}Z)(-(?P<count>\d+))?")
_STATUSES = {0: "ok", ASSERTION_FAILED: "assertion failed"}


@dataclass(frozen=True)
class ArchivedRun:
    """The record of one archived run, as its `run.json` holds it."""

    id: str
    spec: str
    started: str
    status: str
    parameters: dict[str, object] = field(default_factory=dict)
    faults: Sequence[str] = ()
    warnings: Sequence[str] = ()
    files: Sequence[str] = ()
    accepted: Sequence[str] = ()
    # The entries that it published, by folder.
    entries: Mapping[str, EntryRecord] = field(default_factory=dict)


def output_of(output: OutputFolder, run: ArchivedRun) -> Path:
    return output.archive / run.id / _OUTPUT


def _position(run_id: str) -> tuple[str, int]:
    match = _ID.fullmatch(run_id)
    if match is None:
        raise ValueError(run_id)
    return match["second"], int(match["count"] or 1)


def _read_run(folder: Path) -> ArchivedRun | None:
    record = json.loads((folder / _RECORD).read_bytes())
    version = record.pop("format")
    if version > FORMAT or record["id"] != folder.name:
        return None
    if version == 1:
        record["entries"] = {
            entry: EntryRecord.from_format_1(folder / _OUTPUT / entry, manifest)
            for entry, manifest in entry_manifests(folder / _OUTPUT).items()
            if under(entry, MANIFEST) in record["files"]
        }
    else:
        record["entries"] = {entry: EntryRecord.from_json(inner) for entry, inner in record["entries"].items()}
    return ArchivedRun(**record)


def archived_runs(output: OutputFolder) -> list[ArchivedRun]:
    """Return the archived runs, oldest first.

    A folder that regpress did not archive, or that its user renamed, is ignored.
    """
    runs = []
    for path in output.archive.glob(f"*/{_RECORD}"):
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            if _ID.fullmatch(path.parent.name) and (run := _read_run(path.parent)):
                runs.append(run)
    return sorted(runs, key=lambda run: _position(run.id))


def runs_of_the_spec(output: OutputFolder) -> list[ArchivedRun]:
    """Return this spec's archived runs, without those of another spec that once built the same folder."""
    return [run for run in archived_runs(output) if run.spec == output.spec.name]


def find_run(runs: Sequence[ArchivedRun], name: str) -> ArchivedRun:
    """Return the run that has this number in the history, this date, or an id that starts with this text."""
    start = name.replace("-", "") if re.fullmatch(r"\d{4}-\d\d-\d\d", name) else name
    found = (
        [run for number, run in enumerate(runs, start=1) if name == str(number)]
        or [run for run in runs if run.id == name]
        or [run for run in runs if run.id.startswith(start)]
    )
    if not found:
        raise Fault("unknown_run", "no archived run matches {name:quoted}; `regpress history` lists them", name=name)
    if len(found) > 1:
        raise Fault(
            "ambiguous_run", "several archived runs match {name:quoted}; `regpress history` lists them", name=name
        )
    return found[0]


def _new_id(output: OutputFolder, started: datetime) -> str:
    second = started.astimezone(UTC).strftime("%Y%m%dT%H%M%SZ")
    counts = [_position(path.name)[1] for path in output.archive.glob(f"{second}*") if _ID.fullmatch(path.name)]
    return f"{second}-{max(counts) + 1}" if counts else second


def archive_run(
    output: OutputFolder, outcome: BuildOutcome, entries: Mapping[str, EntryRecord], started: datetime
) -> str:
    """Archive the run, and return its id."""
    run = ArchivedRun(
        id=_new_id(output, started),
        spec=output.spec.name,
        started=started.isoformat(timespec="seconds"),
        status=_STATUSES.get(outcome.status, "failed"),
        parameters=outcome.params,
        faults=[str(notice) for notice in outcome.faults],
        warnings=[str(notice) for notice in outcome.warnings],
        files=outcome.files,
        accepted=outcome.accepted,
        entries=entries,
    )
    draft = output.state / "archiving"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    for file in run.files:
        (draft / _OUTPUT / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(output.out / file, draft / _OUTPUT / file)
    (draft / _RECORD).write_text(json.dumps({"format": FORMAT, **asdict(run)}, indent=1) + "\n", "utf-8")
    output.archive.mkdir(exist_ok=True)
    draft.replace(output.archive / run.id)
    return run.id


def _remove(output: OutputFolder, run: ArchivedRun) -> None:
    """Delete a run's record and the files that it lists. Any other file, such as a user's note, stays."""
    folder = output.archive / run.id
    (folder / _RECORD).unlink(missing_ok=True)
    for file in run.files:
        path = folder / _OUTPUT / file
        if path.resolve().is_relative_to(folder.resolve()):
            path.unlink(missing_ok=True)
    for path in sorted([folder, *folder.rglob("*")], reverse=True):
        with suppress(OSError):  # It is a file, or still holds one.
            path.rmdir()


def _still_needed(runs: Sequence[ArchivedRun]) -> set[str | None]:
    """Return the ids of the runs that must be kept.

    For each entry these are its last good run, the run of its latest period, and the runs that those were compared
    with.
    """
    by_entry: dict[str, list[tuple[str, EntryRecord]]] = {}
    for run in reversed(runs):
        for folder, record in run.entries.items():
            by_entry.setdefault(folder, []).append((run.id, record))
    needed: set[str | None] = set()
    for newest_first in by_entry.values():
        kept = [newest_first[0]]
        period = newest_first[0][1].period
        if period is not None:
            dated = [(run_id, record) for run_id, record in newest_first if period in record.parameters]
            kept.append(max(dated, key=lambda pair: period_order(pair[1].parameters[period])))
        for run_id, record in kept:
            needed |= {run_id, record.compared_with}
    return needed


def remove_old_runs(output: OutputFolder, keep: int) -> None:
    """Delete all but the newest `keep` runs and those that an entry's next build may be compared with."""
    runs = runs_of_the_spec(output)
    needed = _still_needed(runs)
    for run in runs[:-keep]:
        if run.id not in needed:
            _remove(output, run)
