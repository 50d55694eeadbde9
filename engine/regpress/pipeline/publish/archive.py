"""The run archive: a folder for each run, with a record of how it went and a copy of what it published."""

import json
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from regpress.notices.faults import ASSERTION_FAILED, Fault
from regpress.pipeline.publish.site import MANIFEST, Site
from regpress.pipeline.request import Outcome

FORMAT = 1
_RECORD, _OUTPUT = "run.json", "output"
_ID = re.compile(r"\d{8}T\d{6}Z(-\d+)?")


@dataclass(frozen=True)
class Run:
    id: str
    spec: str
    started: str
    status: str
    parameters: dict[str, object] = field(default_factory=dict)
    faults: Sequence[str] = ()
    warnings: Sequence[str] = ()
    files: Sequence[str] = ()

    def has(self, entry: str) -> bool:
        return f"{entry}/{MANIFEST}".lstrip("/") in self.files


def output_of(site: Site, run: Run) -> Path:
    return site.archive / run.id / _OUTPUT


def archived_runs(site: Site) -> list[Run]:
    """Oldest first. A folder that regpress did not archive, or that its user renamed, is not among them."""
    runs = []
    for path in site.archive.glob(f"*/{_RECORD}"):
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            record = json.loads(path.read_bytes())
            if record.pop("format") <= FORMAT and record["id"] == path.parent.name and _ID.fullmatch(record["id"]):
                runs.append(Run(**record))
    return sorted(runs, key=lambda run: (run.id[:16], int(run.id[17:] or 1)))


def find_run(runs: Sequence[Run], name: str) -> Run:
    """By its number in the history, or by the start of its id."""
    found = (
        [run for number, run in enumerate(runs, start=1) if name == str(number)]
        or [run for run in runs if run.id == name]
        or [run for run in runs if run.id.startswith(name.replace("-", "") if len(name) == 10 else name)]
    )
    if len(found) != 1:
        subject = "several archived runs match" if found else "no archived run matches"
        raise Fault("unknown_run", "{subject} '{name}'; `regpress history` lists them", subject=subject, name=name)
    return found[0]


def keep_run(site: Site, outcome: Outcome, started: datetime) -> str:
    stamp = started.astimezone(UTC).strftime("%Y%m%dT%H%M%SZ")
    same_second = [int(path.name[17:] or 1) for path in site.archive.glob(f"{stamp}*") if _ID.fullmatch(path.name)]
    name = f"{stamp}-{max(same_second) + 1}" if same_second else stamp
    status = {0: "ok", ASSERTION_FAILED: "assertion failed"}.get(outcome.status, "failed")
    faults, warnings = ([str(notice) for notice in own] for own in (outcome.faults, outcome.warnings))
    run = Run(
        name,
        site.spec.name,
        started.isoformat(timespec="seconds"),
        status,
        outcome.params,
        faults,
        warnings,
        outcome.files,
    )
    shutil.rmtree(draft := site.state / "archiving", ignore_errors=True)
    draft.mkdir()
    for file in run.files:
        (draft / _OUTPUT / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(site.out / file, draft / _OUTPUT / file)
    (draft / _RECORD).write_text(json.dumps({"format": FORMAT, **asdict(run)}, indent=1) + "\n", "utf-8")
    site.archive.mkdir(exist_ok=True)
    draft.replace(site.archive / name)
    return name


def _remove(site: Site, run: Run) -> None:
    """Only the files that the run's record lists: a note that someone left there stays."""
    folder = site.archive / run.id
    inside = [
        path for file in run.files if (path := folder / _OUTPUT / file).resolve().is_relative_to(folder.resolve())
    ]
    for path in (folder / _RECORD, *inside):
        path.unlink(missing_ok=True)
    for path in sorted([folder, *folder.rglob("*")], reverse=True):
        with suppress(OSError):
            path.rmdir()


def prune(site: Site, keep: int) -> None:
    """A string of failures never pushes out the last good run, which the next one is compared with."""
    runs = [run for run in archived_runs(site) if run.spec == site.spec.name]
    last_good = {file: run.id for run in runs for file in run.files if file.endswith(MANIFEST)}
    current = {file for run in [run for run in runs if run.status == "ok"][-1:] + runs[-keep:] for file in run.files}
    needed = {name for file, name in last_good.items() if file in current}
    for run in runs[:-keep]:
        if run.id not in needed:
            _remove(site, run)
