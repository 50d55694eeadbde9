"""Where a plug-in's code comes from: a file, an installed package, or an object of the calling program."""

import inspect
import os
import sys
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.pipeline.hashing import digest, digest_of, path_digest
from regpress.plugin_support.definition import Definition, definitions_in, described
from regpress.plugin_support.errors import reporting_errors

ENTRY_POINTS = "regpress.plugins"
# The hashes of each installed package's files when this process first loaded it. Python does not import it again.
_imported_files: dict[str, dict[str, str]] = {}


@dataclass(frozen=True, kw_only=True)
class PluginSource:
    """One plug-in. Unless it `is_local`, it can be pickled and loaded again in another process."""

    # Its name and version, for messages and the manifest.
    name: str
    version: str
    # What the cache keys of its users hold.
    cache_key: str
    # The hash of each file that its code was read from, by absolute path.
    files: dict[str, str] = field(default_factory=dict)
    # Whether it exists only in this process.
    is_local: bool = False

    def definitions(self) -> list[Definition]:
        """Load the code, and return what it defines."""
        raise NotImplementedError

    def code_hash(self, definition: Definition) -> str:
        """Return a hash that is the same in any later build in which this definition has the same code."""
        return self.cache_key if self.files else _object_hash(definition.implementation)


@dataclass(frozen=True, kw_only=True)
class _File(PluginSource):
    path: str
    # The code travels with a task, since a cluster's workers may not see the file.
    code: bytes
    # A process runs the file once for each request, so that its variables do not carry over to the next.
    request: str = field(default_factory=lambda: uuid.uuid4().hex, compare=False)

    def definitions(self) -> list[Definition]:
        # pickle and pydantic find a class through `sys.modules`. An edited file is another module.
        name = f"_regpress_plugin_{digest_of(self.files)[:16]}"
        if getattr(sys.modules.get(name), "_regpress_request", None) != self.request:
            module = sys.modules[name] = ModuleType(name)
            vars(module).update(__file__=self.path, _regpress_request=self.request)
            try:
                with reporting_errors(f"loading the plug-in {self.name}", name):
                    exec(compile(self.code, self.path, "exec", dont_inherit=True), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return definitions_in(sys.modules[name])


@dataclass(frozen=True, kw_only=True)
class _Imported(PluginSource):
    # As `package.module` or `package.module:attribute`.
    path: str
    # If this is given, only the definitions of this name and the extractors count.
    declared: str = ""

    def definitions(self) -> list[Definition]:
        found = definitions_in(_imported(self.name, self.path))
        if not self.declared:
            return found
        if self.declared not in (definition.name for definition in found):
            raise Fault(
                "plugin_lacks_name",
                "the plug-in {plugin} declares {name:quoted}, which {path} does not define; correct its entry point",
                plugin=self.name,
                name=self.declared,
                path=self.path,
            )
        return [
            definition for definition in found if definition.name == self.declared or definition.role == "extractor"
        ]


@dataclass(frozen=True, kw_only=True)
class _Local(PluginSource):
    holder: object

    def definitions(self) -> list[Definition]:
        return definitions_in(self.holder)


def _object_hash(implementation: Any) -> str:
    """Return the hash of a function's or a class's code, and of the numbers and texts that a function reads outside."""
    try:
        parts = [inspect.getsource(implementation)]
    except (OSError, TypeError):  # What was typed at a prompt has no source.
        code = getattr(implementation, "__code__", None)
        parts = [repr([code.co_code, code.co_consts, code.co_names]) if code else str(id(implementation))]
    if inspect.isfunction(implementation):
        outside = inspect.getclosurevars(implementation)
        values = sorted({**outside.globals, **outside.nonlocals}.items())
        parts += [f"{name} = {value!r}" for name, value in values if isinstance(value, int | float | str)]
    return digest_of(parts)


def _imported(name: str, path: str) -> object:
    with reporting_errors(f"loading the plug-in {name}", path.partition(":")[0]):
        return resolve_name(path)


def _from_file(path: Path) -> PluginSource:
    try:
        code = path.read_bytes()
    except OSError as error:
        raise Fault(
            "unreadable_plugin",
            "cannot read the plug-in {path}: {reason}; give the path of a Python file, from the working folder",
            path=path,
            reason=error.strerror,
        ) from None
    found = digest(code)
    whole = str(path.resolve())
    return _File(
        name=path.name, version=f"sha256:{found}", cache_key=found, files={whole: found}, path=whole, code=code
    )


def _import_path(given: Any) -> str | None:
    """Return the path by which another process can import a module, a function or a class; None if it has none."""
    name = given.__name__ if inspect.ismodule(given) else given.__module__
    module = sys.modules.get(name)
    if module is None or module.__spec__ is None or name == "__main__":
        return None
    attribute = given.__name__
    if given is module:
        return name
    return f"{name}:{attribute}" if vars(module).get(attribute) is given else None


def _from_object(given: object) -> PluginSource:
    """Return the source of a module, a function or a class.

    Its results are never reused, since it may read variables of the program that have changed since.
    """
    if not (inspect.ismodule(given) or inspect.isfunction(given) or inspect.isclass(given)):
        raise Fault(
            "not_a_plugin",
            "`plugins` holds {given}; give paths, modules, or functions and classes that regpress.plugin decorated",
            given=described(given),
        )
    version = "unknown"
    with suppress(OSError, TypeError):
        version = f"sha256:{digest(inspect.getsource(given).encode())}"
    cache_key = uuid.uuid4().hex
    if path := _import_path(given):
        return _Imported(name=given.__name__, version=version, cache_key=cache_key, path=path)
    return _Local(name=given.__name__, version=version, cache_key=cache_key, is_local=True, holder=given)


def given_source(given: object) -> PluginSource:
    """Return the source for an item of `--plugin` or `plugins=`."""
    return _from_file(Path(given)) if isinstance(given, str | os.PathLike) else _from_object(given)


def _package_files(entry: EntryPoint) -> dict[str, str]:
    """Return the hashes of an imported package's Python files and metadata. An editable one keeps its version."""
    top = sys.modules[entry.module.partition(".")[0]]
    paths = [path for folder in getattr(top, "__path__", ()) for path in sorted(Path(folder).rglob("*.py"))]
    paths = paths or [Path(str(top.__file__))]
    recorded = (entry.dist.files if entry.dist else None) or ()
    paths += [Path(file.locate()) for file in recorded if file.name in ("METADATA", "entry_points.txt")]
    return {str(path.absolute()): found for path in paths if (found := path_digest(path))}


def declared_entry_points() -> list[EntryPoint]:
    return list(entry_points(group=ENTRY_POINTS))


def installed_source(name: str, declared: list[EntryPoint]) -> PluginSource | None:
    """Import the installed plug-in that declares this name, and return its source; None if there is none."""
    found = {entry.dist.name if entry.dist else entry.module: entry for entry in declared if entry.name == name}
    if not found:
        return None
    if len(found) > 1:
        raise Fault(
            "plugin_name_taken",
            "the installed plug-ins {packages} each declare {name:quoted}; uninstall one",
            packages=listed(sorted(found)),
            name=name,
        )
    ((package, entry),) = found.items()
    path = f"{entry.module}:{entry.attr}" if entry.attr else entry.module
    _imported(package, path)
    version = entry.dist.version if entry.dist else "unknown"
    now = _package_files(entry)
    files = _imported_files.setdefault(str(sys.modules[entry.module].__file__), now)
    # If the files were edited since the import, the code that runs may be either version.
    cache_key = digest_of([version, list(files.values()), list(now.values())])
    return _Imported(name=package, version=version, cache_key=cache_key, files=files, path=path, declared=name)
