"""The record of who has been sent which report, so that a retry sends only the rest."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path


class SentLog:
    """A file with a line of JSON for each report and recipient."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._sent: set[tuple[str, str]] = set()
        for line in path.read_bytes().splitlines() if path.exists() else ():
            # A kill can leave half a line.
            with suppress(ValueError):
                record = json.loads(line)
                self._sent.add((record["report"], record["to"].casefold()))

    def has(self, fingerprint: str, recipient: str) -> bool:
        return (fingerprint, recipient.casefold()) in self._sent

    def add(self, entry: str, fingerprint: str, recipients: Iterable[str]) -> None:
        time = datetime.now().astimezone().isoformat(timespec="seconds")
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a", encoding="utf-8") as file:
            for recipient in recipients:
                # The line break comes first, and so ends any half line.
                file.write("\n" + json.dumps({"time": time, "entry": entry, "to": recipient, "report": fingerprint}))
                self._sent.add((fingerprint, recipient.casefold()))
            file.flush()
            os.fsync(file.fileno())
