"""Reads and writes `manifest.json`, which lists what a build read and wrote.

Its format number changes only with a migration.
"""

import json
import platform
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from functools import cache
from importlib.metadata import distribution
from pathlib import Path, PurePosixPath

from regpress.notices.faults import Fault
from regpress.pipeline.output_folder import MANIFEST
from regpress.spec.params import Params, parameters_only
from regpress.version import VERSION

FORMAT = 1
_PACKAGES = ("numpy", "scipy", "pandas", "matplotlib", "weasyprint")


def _version(package: str) -> str:
    """Return a package's version.

    `importlib.metadata.version` would parse the package's whole description and licences, which is slow.
    """
    installed = distribution(package)
    line = re.search(r"^Version: *(\S+)", installed.read_text("METADATA") or "", re.MULTILINE)
    return line[1] if line else installed.version


@cache
def _versions() -> dict[str, str]:
    return {"regpress": VERSION, "python": platform.python_version(), **{name: _version(name) for name in _PACKAGES}}


def recorded(params: Params) -> dict[str, object]:
    """Return the parameters as JSON values, with dates as text."""
    return {name: str(value) if isinstance(value, date) else value for name, value in parameters_only(params).items()}


def comparison_key(value: object) -> str:
    """Return text that is equal for a parameter's value and for that value read back from JSON."""
    return repr(float(value)) if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Manifest:
    """The record in each published folder, which tells the next build which files regpress wrote."""

    spec: str
    # Each file's SHA-256, by its path from the manifest's folder.
    files: Mapping[str, str]
    parameters: Mapping[str, object] = field(default_factory=dict)
    # Each input's SHA-256, by its path from the spec.
    inputs: Mapping[str, str] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    # The folders of editions and `for_each` values, each with a manifest of its own.
    entries: Sequence[str] = ()
    versions: Mapping[str, str] = field(default_factory=_versions)

    def with_versions(self, versions: Mapping[str, str]) -> "Manifest":
        """Return the manifest with the versions of more code, such as plug-ins."""
        return replace(self, versions={**self.versions, **versions})

    def to_bytes(self) -> bytes:
        record = {"format": FORMAT, **asdict(self), "files": dict(sorted(self.files.items()))}
        return (json.dumps(record, indent=1, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def _is_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts and "\\" not in name and not name[1:].startswith(":")


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    if not path.exists():
        return None
    try:
        record = json.loads(path.read_bytes())
        if record.pop("format") > FORMAT:
            raise Fault("manifest_from_newer_version", "{path} is from a newer regpress; upgrade to read it", path=path)
        manifest = Manifest(**record)
        if not all(map(_is_inside, [*manifest.files.keys(), *manifest.entries])):
            raise ValueError
    except Fault:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Fault(
            "damaged_manifest",
            "{path} is damaged or is not regpress's; move it away, or add --force to replace it",
            path=path,
        ) from None
    return manifest


def entry_manifests(folder: Path) -> dict[str, Manifest]:
    """Return the manifest of each entry in a published folder. A damaged one counts as missing."""
    found = {}
    with suppress(Fault, OSError):
        top = read_manifest(folder)
        if top and not top.entries:
            return {"": top}
        for entry in top.entries if top else ():
            with suppress(Fault, OSError):
                if manifest := read_manifest(folder / entry):
                    found[entry] = manifest
    return found
