"""What the command line says. Messages go to stderr; only what was asked for goes to stdout."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from regpress.notices.notice import Notice
from regpress.notices.phrases import counted, listed
from regpress.pipeline.request import Outcome, Request

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_COLOURS = {"error": 31, "warning": 33}
_MOST_SHOWN = 200


def say(text: str) -> None:
    """Text from data must not steer the terminal."""
    print(_CONTROLS.sub("?", text), file=sys.stderr)


def where(notice: Notice, spec: Path) -> str:
    """A place in the spec is known relative to it; the user needs it relative to where they are."""
    return f"{os.path.normpath(spec.parent / notice.place.file)}:{notice.place.line}" if notice.place else str(spec)


def tell(kind: str, notices: Iterable[Notice], spec: Path) -> None:
    is_coloured = sys.stderr.isatty() and "NO_COLOR" not in os.environ
    label, notices = f"\x1b[1;{_COLOURS[kind]}m{kind}\x1b[0m" if is_coloured else kind, list(notices)
    for notice in notices[:_MOST_SHOWN]:
        place, message = (_CONTROLS.sub("?", text) for text in (where(notice, spec), notice.message))
        print(f"{place}: {label}: {message}", file=sys.stderr)
    if len(notices) > _MOST_SHOWN:
        say(f"... and {len(notices) - _MOST_SHOWN:,} more")


def _contents(outcome: Outcome) -> str:
    if outcome.entries:
        return listed((f"{name}/" for name, is_published in outcome.entries.items() if is_published), 6)
    folders = Counter(name.partition("/")[0] for name in outcome.files if "/" in name)
    documents = [name for name in outcome.files if "/" not in name and name != "manifest.json"]
    return listed(
        [*sorted(documents), *(f"{counted(count, 'file')} in {name}/" for name, count in folders.items())], 12
    )


def report(request: Request, outcome: Outcome, quiet: bool, explain: bool) -> None:
    tell("warning", outcome.warnings, request.spec)
    tell("error", outcome.faults, request.spec)
    for reason in outcome.reasons if explain else ():
        say(f"rebuilt {reason}")
    if explain and not outcome.reasons and not outcome.status:
        say("rebuilt nothing: every result came from the cache")
    folder, withheld = request.site.shown, [name for name, is_published in outcome.entries.items() if not is_published]
    if not outcome.files:
        say("Nothing was published.")
    elif withheld:
        say(f"Not published: {listed(withheld)}.")
    if quiet:
        return
    if outcome.changed or outcome.removed:
        removed = f"; removed {counted(len(outcome.removed), 'stale file')}" * bool(outcome.removed)
        say(f"Built {folder}: {_contents(outcome) or 'manifest.json'}{removed}")
    elif outcome.files:
        say(f"{folder} is up to date")
    if outcome.run:
        say(f"Archived as run {outcome.run}")


def for_machines(request: Request, outcome: Outcome) -> dict[str, Any]:
    def described(notices: list[Notice]) -> list[dict[str, Any]]:
        places = [where(own, request.spec).rpartition(":")[0] if own.place else None for own in notices]
        return [
            {"file": file, "line": own.place and own.place.line, "message": own.message}
            for own, file in zip(notices, places)
        ]

    return {
        "spec": str(request.spec),
        "out": str(request.site.shown),
        "status": outcome.status,
        "parameters": outcome.params,
        "entries": outcome.entries,
        "files": outcome.files,
        "changed": outcome.changed,
        "removed": outcome.removed,
        "rebuilt": outcome.reasons,
        "warnings": described(outcome.warnings),
        "faults": described(outcome.faults),
        "run": outcome.run,
    }
