"""Prints the command line's messages. Messages go to stderr; only the output that was asked for goes to stdout."""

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
_MAX_NOTICES = 200


def _sanitized(text: str) -> str:
    """Replace control characters with `?`, so that text from data cannot control the terminal."""
    return _CONTROLS.sub("?", text)


def print_message(text: str) -> None:
    print(_sanitized(text), file=sys.stderr)


def _file_of(place: Place, spec: Path) -> str:
    """Return the path of a place's file from the working directory. A `Place` holds it relative to the spec."""
    return os.path.normpath(spec.parent / place.file)


def location_of(notice: Notice, spec: Path) -> str:
    return f"{_file_of(notice.place, spec)}:{notice.place.line}" if notice.place else str(spec)


def print_notices(kind: str, notices: Iterable[Notice], spec: Path) -> None:
    is_coloured = sys.stderr.isatty() and "NO_COLOR" not in os.environ
    label = f"\x1b[1;{_COLOURS[kind]}m{kind}\x1b[0m" if is_coloured else kind
    notices = list(notices)
    for notice in notices[:_MAX_NOTICES]:
        print(f"{_sanitized(location_of(notice, spec))}: {label}: {_sanitized(notice.message)}", file=sys.stderr)
    if len(notices) > _MAX_NOTICES:
        print_message(f"... and {len(notices) - _MAX_NOTICES:,} more")


def _contents(outcome: BuildOutcome) -> str:
    if outcome.entries:
        return listed((f"{name}/" for name, is_published in outcome.entries.items() if is_published), 6)
    folders = Counter(name.partition("/")[0] for name in outcome.files if "/" in name)
    documents = [name for name in outcome.files if "/" not in name and name != "manifest.json"]
    return listed(
        [*sorted(documents), *(f"{counted(count, 'file')} in {name}/" for name, count in folders.items())], 12
    )


def _print_summary(request: Request, outcome: BuildOutcome) -> None:
    folder = request.output.shown
    if outcome.changed or outcome.removed:
        summary = f"Built {folder}: {_contents(outcome) or 'manifest.json'}"
        if outcome.removed:
            summary += f"; removed {counted(len(outcome.removed), 'stale file')}"
        print_message(summary)
    elif outcome.files:
        print_message(f"{folder} is up to date")
    if outcome.run:
        print_message(f"Archived as run {outcome.run}")
    if not request.dry_run:
        for line in outcome.deliveries:
            print_message(line)


def print_outcome(request: Request, outcome: BuildOutcome, *, quiet: bool, explain: bool) -> None:
    print_notices("warning", outcome.warnings, request.spec)
    print_notices("error", outcome.faults, request.spec)
    if explain:
        for reason in outcome.reasons:
            print_message(f"rebuilt {reason}")
        if not outcome.reasons and not outcome.status:
            print_message("rebuilt nothing: every result came from the cache")
    withheld = [name for name, is_published in outcome.entries.items() if not is_published]
    if not outcome.files:
        print_message("Nothing was published.")
    elif withheld:
        print_message(f"Not published: {listed(withheld)}.")
    if not quiet:
        _print_summary(request, outcome)


def print_deliveries(outcome: BuildOutcome) -> None:
    """Print the emails that `--dry-run` would send."""
    print(_sanitized("\n".join(outcome.deliveries) or "Nothing would be sent"))


def _notice_record(notice: Notice, spec: Path) -> dict[str, Any]:
    return {
        "code": notice.code,
        "file": _file_of(notice.place, spec) if notice.place else None,
        "line": notice.place.line if notice.place else None,
        "message": notice.message,
    }


def json_record(request: Request, outcome: BuildOutcome) -> dict[str, Any]:
    """Return the outcome of a build as the record that `--json` prints."""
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
        "warnings": [_notice_record(notice, request.spec) for notice in outcome.warnings],
        "faults": [_notice_record(notice, request.spec) for notice in outcome.faults],
        "accepted": outcome.accepted,
        "run": outcome.run,
        "deliveries": outcome.deliveries,
    }
