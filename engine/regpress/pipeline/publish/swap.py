"""Brings a folder up to date in one step, on systems that can exchange two folders.

A copy of the finished folder, made of hard links, is swapped into its place. The real folder is then updated out of
sight and swapped back, so that it keeps its identity for a shell or a viewer that has it open.
"""

import ctypes
import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from regpress.pipeline.output_folder import OutputFolder
from regpress.pipeline.publish.renames import move, remove_empty_folders

# From <fcntl.h> and <linux/fs.h>; macOS gives RENAME_SWAP the same value.
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2
# Working folders, beside the cache.
SCRATCH = ("twin", "spare")


def exchange(first: Path, second: Path) -> bool:
    """Swap two folders atomically. Return False, with nothing changed, if the system or file system cannot."""
    if sys.platform not in ("linux", "darwin"):
        return False
    library = ctypes.CDLL(None)
    paths = os.fsencode(first), os.fsencode(second)
    if hasattr(library, "renameat2"):
        return library.renameat2(_AT_FDCWD, paths[0], _AT_FDCWD, paths[1], _RENAME_EXCHANGE) == 0
    return hasattr(library, "renamex_np") and library.renamex_np(*paths, _RENAME_EXCHANGE) == 0


def _update(folder: Path, staged: Path, changed: Sequence[str], removed: Sequence[str]) -> None:
    for name in removed:
        (folder / name).unlink(missing_ok=True)
    remove_empty_folders(folder, removed)
    for name in changed:
        move(staged / name, folder / name)


def _link_tree(source: Path, target: Path) -> None:
    shutil.copytree(source, target, symlinks=True, copy_function=os.link)


def swap_in(output: OutputFolder, staged: Path, changed: Sequence[str], removed: Sequence[str]) -> bool:
    """Publish the staged files in one step. Return False, with nothing changed, if that cannot be done."""
    out = output.out
    linked_copy, linked_staged = (output.state / name for name in SCRATCH)
    folders = {parent for name in (*changed, *removed) for parent in Path(name).parents}
    if sys.platform == "win32" or output.is_fixed or any((out / folder).is_symlink() for folder in folders):
        return False
    staged.mkdir(exist_ok=True)
    try:
        _link_tree(out, linked_copy)
        _link_tree(staged, linked_staged)
    except OSError:
        return False
    _update(linked_copy, linked_staged, changed, removed)
    before = set(linked_copy.rglob("*"))
    if not exchange(linked_copy, out):
        return False
    # From here the new build is published, whatever happens.
    with suppress(OSError):
        _update(linked_copy, staged, changed, removed)
        if exchange(linked_copy, out):
            # Files that someone saved into the copy while it was in the folder's place.
            for path in sorted(set(linked_copy.rglob("*")) - before):
                with suppress(OSError):  # It moved with its folder.
                    path.replace(out / path.relative_to(linked_copy))
    return True
