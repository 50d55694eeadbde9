"""What the command line says. Messages go to stderr; only what was asked for goes to stdout."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from regpress.notices.notice import Notice, Place
from regpress.notices.phrases import counted, listed
from regpress.pipeline.outcome import BuildOutcome
from regpress.pipeline.request import Request

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_COLOURS = {"error": 31, "warning": 33}
_MOST_SHOWN = 200


def _harmless(text: str) -> str:
    """Text from data must not steer the terminal."""
    return _CONTROLS.sub("?", text)


def say(text: str) -> None:
    print(_harmless(text), file=sys.stderr)


def _file_of(place: Place, spec: Path) -> str:
    """A place is known relative to the spec; the user needs it relative to where they are."""
    return os.path.normpath(spec.parent / place.file)


def where(notice: Notice, spec: Path) -> str:
    return f"{_file_of(notice.place, spec)}:{notice.place.line}" if notice.place else str(spec)


def tell(kind: str, notices: Iterable[Notice], spec: Path) -> None:
    is_coloured = sys.stderr.isatty() and "NO_COLOR" not in os.environ
    label = f"\x1b[1;{_COLOURS[kind]}m{kind}\x1b[0m" if is_coloured else kind
    notices = list(notices)
    for notice in notices[:_MOST_SHOWN]:
        print(f"{_harmless(where(notice, spec))}: {label}: {_harmless(notice.message)}", file=sys.stderr)
    if len(notices) > _MOST_SHOWN:
        say(f"... and {len(notices) - _MOST_SHOWN:,} more")


def _contents(outcome: BuildOutcome) -> str:
    if outcome.entries:
        return listed((f"{name}/" for name, is_published in outcome.entries.items() if is_published), 6)
    folders = Counter(name.partition("/")[0] for name in outcome.files if "/" in name)
    documents = [name for name in outcome.files if "/" not in name and name != "manifest.json"]
    return listed(
        [*sorted(documents), *(f"{counted(count, 'file')} in {name}/" for name, count in folders.items())], 12
    )


def _say_what_was_done(request: Request, outcome: BuildOutcome) -> None:
    folder = request.output.shown
    if outcome.changed or outcome.removed:
        summary = f"Built {folder}: {_contents(outcome) or 'manifest.json'}"
        if outcome.removed:
            summary += f"; removed {counted(len(outcome.removed), 'stale file')}"
        say(summary)
    elif outcome.files:
        say(f"{folder} is up to date")
    if outcome.run:
        say(f"Archived as run {outcome.run}")
    if not request.dry_run:
        for line in outcome.deliveries:
            say(line)


def report(request: Request, outcome: BuildOutcome, *, quiet: bool, explain: bool) -> None:
    tell("warning", outcome.warnings, request.spec)
    tell("error", outcome.faults, request.spec)
    if explain:
        for reason in outcome.reasons:
            say(f"rebuilt {reason}")
        if not outcome.reasons and not outcome.status:
            say("rebuilt nothing: every result came from the cache")
    withheld = [name for name, is_published in outcome.entries.items() if not is_published]
    if not outcome.files:
        say("Nothing was published.")
    elif withheld:
        say(f"Not published: {listed(withheld)}.")
    if not quiet:
        _say_what_was_done(request, outcome)


def list_letters(outcome: BuildOutcome) -> None:
    """What a dry run would send."""
    print(_harmless("\n".join(outcome.deliveries) or "Nothing would be sent"))


def _notice_for_machines(notice: Notice, spec: Path) -> dict[str, Any]:
    return {
        "code": notice.code,
        "file": _file_of(notice.place, spec) if notice.place else None,
        "line": notice.place.line if notice.place else None,
        "message": notice.message,
    }


def for_machines(request: Request, outcome: BuildOutcome) -> dict[str, Any]:
    reports = [
        {
            "folder": entry.folder,
            "edition": entry.edition,
            "published": entry.is_published,
            "shows_solutions": entry.shows_solutions,
            "parameters": entry.params,
            "entry": entry.columns,
        }
        for entry in outcome.reports
    ]
    return {
        "spec": str(request.spec),
        "out": str(request.output.shown),
        "status": outcome.status,
        "parameters": outcome.params,
        "entries": outcome.entries,
        "reports": reports,
        "files": outcome.files,
        "changed": outcome.changed,
        "removed": outcome.removed,
        "rebuilt": outcome.reasons,
        "warnings": [_notice_for_machines(notice, request.spec) for notice in outcome.warnings],
        "faults": [_notice_for_machines(notice, request.spec) for notice in outcome.faults],
        "accepted": outcome.accepted,
        "run": outcome.run,
        "deliveries": outcome.deliveries,
    }
