"""Replaces a folder's outputs all at once, and touches nothing else in it."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.pipeline.file_names import folded
from regpress.pipeline.hashing import digest, path_digest
from regpress.pipeline.manifest import Manifest, read_manifest
from regpress.pipeline.output_folder import MANIFEST, OutputFolder, write_whole
from regpress.pipeline.publish.renames import JournaledRenames
from regpress.pipeline.publish.swap import SCRATCH, swap_in


class Publication:
    """Stages files beside the output folder with `add`, and replaces the last build's files in `commit`."""

    def __init__(self, output: OutputFolder, *, force: bool) -> None:
        self.output = output
        self.force = force
        # The hash of every file that the folder will hold.
        self.hashes: dict[str, str] = {}
        self.changed: list[str] = []
        self.removed: list[str] = []
        self._staged = output.state / "staged"
        # Holds the path of the spec that last built the folder.
        self._owner = output.state / "spec"
        self._renames = JournaledRenames(output, self._staged)
        self._renames.finish()
        self.discard()
        self.last = self._last_manifest()
        self.last_files = self.last.files if self.last else {}
        self._last_spellings = {folded(name): name for name in self.last_files}

    def discard(self) -> None:
        """Clear the working folders, unless a journal still needs them."""
        if not self._renames.journal.exists():
            for folder in (self._staged, *(self.output.state / name for name in SCRATCH)):
                shutil.rmtree(folder, ignore_errors=True)

    def _other_spec(self, manifest: Manifest) -> str | None:
        if manifest.spec != self.output.spec.name:
            return manifest.spec
        if self._owner.exists():
            known = self.output.state / os.fsdecode(self._owner.read_bytes())
            if known.is_file() and not known.samefile(self.output.spec):
                return str(known.resolve())
        return None

    def _last_manifest(self) -> Manifest | None:
        try:
            manifest = read_manifest(self.output.out)
        except Fault:
            if self.force:
                return None
            raise
        if manifest and not self.force and (other := self._other_spec(manifest)):
            raise Fault(
                "folder_of_other_spec",
                "{folder} was built by another spec, {other}; use another --out, or add --force to replace it",
                folder=self.output.shown,
                other=other,
            )
        return manifest

    def _is_respelled(self, name: str) -> bool:
        """Return whether the disk takes this name for a published file whose name differs in letter case."""
        earlier = self._last_spellings.get(folded(name), name)
        with suppress(OSError):
            return earlier != name and (self.output.out / earlier).samefile(self.output.out / name)
        return False

    def add(self, name: str, data: bytes) -> None:
        self.hashes[name] = digest(data)
        if path_digest(self.output.out / name) != self.hashes[name] or self._is_respelled(name):
            self.changed.append(name)
            (self._staged / name).parent.mkdir(parents=True, exist_ok=True)
            (self._staged / name).write_bytes(data)

    @cached_property
    def _last_by_folder(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.last_files:
            folders = [parent.as_posix() for parent in Path(name).parents[:-1]]
            for folder in ("", *folders):
                names.setdefault(folder, []).append(name)
        return names

    def published_under(self, folder: str) -> list[str]:
        """Return the last build's files that still exist under a folder, at any depth."""
        return [name for name in self._last_by_folder.get(folder, []) if os.path.lexists(self.output.out / name)]

    def carry_over(self, folder: str) -> bool:
        """Keep an entry's last published files as they are, and return whether it has any."""
        names = self.published_under(folder)
        self.hashes |= {name: self.last_files[name] for name in names}
        return bool(names)

    def _check_inputs(self, present: list[str], inputs: Iterable[Path]) -> None:
        sources = {path.resolve() for path in inputs}
        if read := [name for name in present if (self.output.out / name).resolve() in sources]:
            raise Fault(
                "output_over_input",
                "{files} in {folder} is an input and would be replaced; use another --out",
                files=listed(read),
                folder=self.output.shown,
            )

    def _check_paths_are_free(self, present: list[str]) -> None:
        out = self.output.out
        folders = sorted({parent.as_posix() for name in self.changed for parent in Path(name).parents[:-1]})
        blocked = [name for name in folders if (out / name).is_file() and name not in self.removed]
        blocked += [name for name in present if (out / name).is_dir()]
        if blocked:
            raise Fault(
                "output_blocked",
                "{files} in {folder} is in the way of an output; move it",
                files=listed(blocked),
                folder=self.output.shown,
            )

    def _check_ownership(self, present: list[str]) -> None:
        known = self.last_files
        if edited := [name for name in present if name in known and path_digest(self.output.out / name) != known[name]]:
            raise Fault(
                "edited_output",
                "in {folder}, {files} was edited after it was built; move it away to keep it, or add --force to "
                "replace it",
                folder=self.output.shown,
                files=listed(edited),
            )
        if foreign := [name for name in present if name not in known and not self._is_respelled(name)]:
            raise Fault(
                "foreign_file",
                "in {folder}, {files} was not written by this spec; move it away to keep it, or add --force to "
                "replace it",
                folder=self.output.shown,
                files=listed(foreign),
            )

    def commit(self, inputs: Iterable[Path]) -> None:
        """Replace the last build's files with the staged ones.

        Raise a fault if that would replace one of `inputs`, the files that the build read.
        """
        output = self.output
        stale = [name for name in self.last_files if name not in self.hashes]
        self.removed = [name for name in stale if os.path.lexists(output.out / name)]
        touched = [name for name in (*self.changed, *self.removed) if name != MANIFEST]
        present = [name for name in touched if os.path.lexists(output.out / name)]
        self._check_inputs(present, inputs)
        self._check_paths_are_free(present)
        if not self.force:
            self._check_ownership(present)
        with suppress(ValueError):  # On Windows, paths on two drives have no relation.
            write_whole(self._owner, os.fsencode(os.path.relpath(output.spec.resolve(), output.state)))
        if not output.out.exists():
            self._staged.replace(output.out)
        elif (self.changed or self.removed) and not swap_in(output, self._staged, self.changed, self.removed):
            self._renames.apply(self.changed, self.removed)
        self.discard()
