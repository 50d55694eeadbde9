"""Decides that there is nothing to do, from content hashes and before any heavy import."""

import json
from collections.abc import Mapping
from pathlib import Path

from regpress.installation import engine_digest
from regpress.notices.notice import Notice
from regpress.pipeline.hashing import digest_of, path_digest
from regpress.pipeline.outcome import BuildOutcome, EntryOutcome
from regpress.pipeline.output_folder import write_whole
from regpress.pipeline.request import Request

_FILE = "stamp.json"


def _request_digest(request: Request, *, reads_today: bool) -> str:
    """Return a hash of the spec's path, the parameters, the plug-ins' paths, the installation and perhaps the date."""
    day = request.today if reads_today else None
    plugins = [str(Path(path).resolve()) for path in request.plugins]
    return digest_of([str(request.output.spec), dict(request.params), plugins, day, engine_digest()])


def remove(request: Request) -> None:
    (request.output.state / _FILE).unlink(missing_ok=True)


def write(
    request: Request, outcome: BuildOutcome, inputs: Mapping[str, str], outputs: Mapping[str, str], *, reads_today: bool
) -> None:
    """Write the stamp. `inputs` and `outputs` are the hashes of the files that the build read and published."""
    stamp = {
        "asked": _request_digest(request, reads_today=reads_today),
        "reads_today": reads_today,
        "inputs": inputs,
        "outputs": outputs,
        "files": outcome.files,
        "params": outcome.params,
        "reports": [report._asdict() for report in outcome.reports],
        # An entry is new only once.
        "warnings": [warning.to_record() for warning in outcome.warnings if warning.code != "new_entries"],
    }
    write_whole(request.output.state / _FILE, json.dumps([digest_of(stamp), stamp]).encode())


def unchanged(request: Request) -> BuildOutcome | None:
    """Return the last build's outcome if this build would repeat it exactly, or else None.

    It would if it reads and publishes the same bytes, and has nothing else to do.
    """
    if request.archive or request.prune or request.accept or request.deliver or request.dry_run:
        return None
    if not request.plugins_are_files:
        return None
    output = request.output
    try:
        checksum, stamp = json.loads((output.state / _FILE).read_bytes())
    except (OSError, ValueError, TypeError):
        return None
    if checksum != digest_of(stamp) or stamp["asked"] != _request_digest(
        request, reads_today=bool(stamp.get("reads_today"))
    ):
        return None
    for folder, hashes in ((output.spec.parent, stamp["inputs"]), (output.out, stamp["outputs"])):
        if any(path_digest(folder / name) != known for name, known in hashes.items()):
            return None
    return BuildOutcome(
        warnings=[Notice.from_record(record) for record in stamp["warnings"]],
        files=stamp["files"],
        reports=[EntryOutcome(**report) for report in stamp["reports"]],
        params=stamp["params"],
    )
