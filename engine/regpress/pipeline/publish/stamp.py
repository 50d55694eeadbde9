"""Decides that there is nothing to do, from content hashes and before any heavy import."""

import json
from collections.abc import Mapping
from dataclasses import asdict

from regpress.notices.notice import Notice
from regpress.pipeline.hashing import digest_of, engine_digest, path_digest
from regpress.pipeline.publish.site import write_whole
from regpress.pipeline.request import Outcome, Request

_FILE = "stamp.json"


def _asked(request: Request, reads_today: bool) -> str:
    return digest_of([str(request.site.spec), dict(request.params), reads_today and request.today, engine_digest()])


def forget(request: Request) -> None:
    (request.site.state / _FILE).unlink(missing_ok=True)


def remember(
    request: Request, outcome: Outcome, inputs: Mapping[str, str], outputs: Mapping[str, str], reads_today: bool
) -> None:
    stamp = {"asked": _asked(request, reads_today), "today": reads_today, "inputs": inputs, "outputs": outputs}
    warnings = [warning.to_record() for warning in outcome.warnings]
    stamp["outcome"] = asdict(outcome) | {
        "warnings": warnings,
        "changed": [],
        "removed": [],
        "reasons": [],
        "run": None,
    }
    write_whole(request.site.state / _FILE, json.dumps([digest_of(stamp), stamp]).encode())


def unchanged(request: Request) -> Outcome | None:
    site = request.site
    try:
        check, stamp = json.loads((site.state / _FILE).read_bytes())
    except (OSError, ValueError, TypeError):
        return None
    if request.archive or check != digest_of(stamp) or stamp["asked"] != _asked(request, stamp["today"]):
        return None
    for folder, hashes in ((site.spec.parent, stamp["inputs"]), (site.out, stamp["outputs"])):
        if any(path_digest(folder / name) != known for name, known in hashes.items()):
            return None
    outcome = Outcome(**stamp["outcome"])
    outcome.warnings = [Notice.from_record(record) for record in stamp["outcome"]["warnings"]]
    return outcome
