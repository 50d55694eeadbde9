"""Brings a folder up to date by renaming files, where it cannot be swapped whole.

First every file that changes or goes is moved aside, then the new ones move in. If the system refuses a step, as
Windows does for a file that is open, all are undone. If the process is killed, a journal lets the next run go on.
"""

import errno
import json
import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from regpress.notices.faults import Fault
from regpress.pipeline.output_folder import MANIFEST, OutputFolder, write_whole


def move(source: Path, target: Path) -> None:
    """Move a file, and never write into an existing one, as `shutil.move` would when a rename is refused."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        write_whole(target, source.read_bytes())
        source.unlink()


def remove_empty_folders(root: Path, names: Iterable[str]) -> None:
    """Remove the folders that held these files, if they are now empty."""
    for name in names:
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # It still holds files.
                (root / parent).rmdir()


class JournaledRenames:
    """Replaces files by journaled renames. `staged` holds each changed file's new content until it is moved in."""

    def __init__(self, output: OutputFolder, staged: Path) -> None:
        self.output = output
        self.staged = staged
        self.aside = output.state / "replaced"
        self.journal = output.state / "journal.json"

    def apply(self, changed: Sequence[str], removed: Sequence[str]) -> None:
        shutil.rmtree(self.aside, ignore_errors=True)
        write_whole(self.journal, json.dumps([changed, removed]).encode())
        self.finish()

    def finish(self) -> None:
        """Carry out the journal, if there is one, from wherever it stopped."""
        if not self.journal.exists():
            return
        try:
            changed, removed = json.loads(self.journal.read_bytes())
        except ValueError:
            changed, removed = [], []
        try:
            self._roll_forward(changed, removed)
        except OSError as error:
            self._roll_back(changed, removed)
            self._close()
            raise self._explain_error(error) from None
        self._close()

    def _roll_forward(self, changed: Sequence[str], removed: Sequence[str]) -> None:
        out = self.output.out
        waiting = [name for name in changed if (self.staged / name).exists()]
        for name in (*removed, *waiting):
            # On a disk that ignores case, a removed name may by now be that of a new file.
            if os.path.lexists(out / name) and not os.path.lexists(self.aside / name):
                move(out / name, self.aside / name)
        remove_empty_folders(out, removed)
        # The manifest goes last, so that it never lists a file that is not there yet.
        for name in sorted(waiting, key=lambda name: name == MANIFEST):
            move(self.staged / name, out / name)

    def _roll_back(self, changed: Sequence[str], removed: Sequence[str]) -> None:
        out = self.output.out
        for name in changed:
            if not (self.staged / name).exists() and (out / name).exists():
                move(out / name, self.staged / name)
        remove_empty_folders(out, changed)
        for name in (*removed, *changed):
            if os.path.lexists(self.aside / name):
                move(self.aside / name, out / name)

    def _close(self) -> None:
        self.journal.unlink()
        shutil.rmtree(self.aside, ignore_errors=True)

    def _explain_error(self, error: OSError) -> Exception:
        if not isinstance(error, PermissionError):
            return error
        paths = [Path(path) for path in (error.filename, error.filename2) if path]
        published = [path.relative_to(self.output.out) for path in paths if not path.is_relative_to(self.output.state)]
        return Fault(
            "file_in_use",
            "cannot replace {path}; close it in the program that has it open, or check its folder's permissions, "
            "and build again",
            path=self.output.shown / published[0] if published else self.output.state,
        )
