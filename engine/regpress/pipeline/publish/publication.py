"""Replaces a folder's outputs all at once, and touches nothing else in it.

New files are staged beside the folder. A twin of the finished folder, made of hard links, is swapped into its place
in one step; the real folder is brought up to date out of sight and swapped back, so that it keeps its identity for a
shell or a viewer that has it open. Where folders cannot be swapped, a journal lets the next run finish the renames.
"""

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.pipeline.hashing import digest, path_digest
from regpress.pipeline.publish.manifest import Manifest, read_manifest
from regpress.pipeline.publish.site import MANIFEST, Site, write_whole
from regpress.pipeline.publish.swap import exchange


def _apply(staged: Path, folder: Path, changed: Iterable[str], removed: Iterable[str]) -> None:
    """Safe to repeat. The manifest goes last, so that it never lists a file that is not there yet."""
    for name in removed:
        (folder / name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):  # It still holds files.
                (folder / parent).rmdir()
    for name in sorted(changed, key=lambda name: name == MANIFEST):
        if (staged / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staged / name, folder / name, shutil.copyfile)


def _link_tree(source: Path, target: Path) -> None:
    shutil.copytree(source, target, symlinks=True, copy_function=os.link)


class Publication:
    def __init__(self, site: Site, force: bool) -> None:
        self.site, self.force = site, force
        self.staged, self.twin, self.journal = (site.state / name for name in ("staged", "twin", "journal.json"))
        self.hashes: dict[str, str] = {}
        self.changed: list[str] = []
        self.removed: list[str] = []
        self._recover()
        self.last = self._last_manifest()

    def _recover(self) -> None:
        if self.journal.exists():
            with suppress(ValueError):
                _apply(self.staged, self.site.out, *json.loads(self.journal.read_bytes()))
            self.journal.unlink()
        self.discard()

    def discard(self) -> None:
        for folder in () if self.journal.exists() else (self.staged, self.twin, self.twin.with_name("spare")):
            shutil.rmtree(folder, ignore_errors=True)

    def _last_manifest(self) -> Manifest | None:
        site, owner = self.site, self.site.state / "spec"
        try:
            manifest = read_manifest(site.out)
        except Fault:
            if self.force:
                return None
            raise
        other = manifest.spec if manifest and manifest.spec != site.spec.name else None
        if manifest and owner.exists() and (known := site.state / os.fsdecode(owner.read_bytes())).is_file():
            other = other or (None if known.samefile(site.spec) else str(known.resolve()))
        if other and not self.force:
            raise Fault(
                "folder_of_other_spec",
                "{shown} was built by another spec, {other}; use another --out, or add --force to replace it",
                shown=site.shown,
                other=other,
            )
        return manifest

    def add(self, name: str, data: bytes) -> None:
        self.hashes[name] = digest(data)
        if path_digest(self.site.out / name) != self.hashes[name]:
            self.changed.append(name)
            (self.staged / name).parent.mkdir(parents=True, exist_ok=True)
            (self.staged / name).write_bytes(data)

    def carry_over(self, folder: str) -> bool:
        """Leave an entry's last good files as they are."""
        own = {
            name: known
            for name, known in (self.last.files if self.last else {}).items()
            if name.startswith(f"{folder}/")
        }
        self.hashes |= own
        return bool(own)

    def _check_ownership(self, inputs: Iterable[Path]) -> None:
        out, known = self.site.out, self.last.files if self.last else {}
        present = [name for name in (*self.changed, *self.removed) if name != MANIFEST and os.path.lexists(out / name)]
        sources = {path.resolve() for path in inputs}
        if read := [name for name in present if (out / name).resolve() in sources]:
            raise Fault(
                "output_over_input",
                "{read} in {shown} is an input and would be replaced; use another --out",
                read=listed(read),
                shown=self.site.shown,
            )
        places = {own for name in self.changed for own in Path(name).parents[:-1]}
        blocked = [str(own) for own in sorted(places) if (out / own).is_file() and own.as_posix() not in self.removed]
        if blocked := blocked + [name for name in present if (out / name).is_dir()]:
            raise Fault(
                "output_blocked",
                "{blocked} in {shown} is in the way of an output; move it",
                blocked=listed(blocked),
                shown=self.site.shown,
            )
        edited = [name for name in present if name in known and path_digest(out / name) != known[name]]
        foreign = [name for name in present if name not in known]
        if not self.force and (edited or foreign):
            what = (
                f"{listed(edited)} was edited after it was built"
                if edited
                else f"{listed(foreign)} was not written by this spec"
            )
            raise Fault(
                "foreign_file",
                "in {shown}, {what}; move it away to keep it, or add --force to replace it",
                shown=self.site.shown,
                what=what,
            )

    def _swap(self) -> bool:
        out, spare = self.site.out, self.twin.with_name("spare")
        folders = {parent for name in (*self.changed, *self.removed) for parent in Path(name).parents}
        if self.site.is_fixed or any((out / folder).is_symlink() for folder in folders):
            return False
        self.staged.mkdir(exist_ok=True)
        try:
            _link_tree(out, self.twin)
            _link_tree(self.staged, spare)
        except OSError:
            return False
        _apply(spare, self.twin, self.changed, self.removed)
        before = set(self.twin.rglob("*"))
        if not exchange(self.twin, out):
            return False
        # From here the new build is published, whatever happens.
        with suppress(OSError):
            _apply(self.staged, self.twin, self.changed, self.removed)
            if exchange(self.twin, out):
                for path in sorted(set(self.twin.rglob("*")) - before):
                    with suppress(OSError):  # It moved with its folder.
                        path.replace(out / path.relative_to(self.twin))
        return True

    def commit(self, inputs: Iterable[Path]) -> None:
        site = self.site
        self.removed = [name for name in (self.last.files if self.last else ()) if name not in self.hashes]
        self.removed = [name for name in self.removed if os.path.lexists(site.out / name)]
        self._check_ownership(inputs)
        with suppress(ValueError):  # On Windows, paths on two drives have no relation.
            write_whole(site.state / "spec", os.fsencode(os.path.relpath(site.spec.resolve(), site.state)))
        if not site.out.exists():
            self.staged.replace(site.out)
        elif (self.changed or self.removed) and not self._swap():
            self._check_writable()
            write_whole(self.journal, json.dumps([self.changed, self.removed]).encode())
            _apply(self.staged, site.out, self.changed, self.removed)
            self.journal.unlink()
        self.discard()

    def _check_writable(self) -> None:
        """Renames cannot be taken back, so make sure first that none will be refused."""
        for folder in {(self.site.out / name).parent for name in (*self.changed, *self.removed)}:
            if folder.exists() and not os.access(folder, os.W_OK):
                raise Fault("folder_not_writable", "cannot write to {folder}; check its permissions", folder=folder)
