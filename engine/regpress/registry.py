"""Tables of named implementations: estimators, covariances, analyses, tables, figures, geoms, verbs and so on.

An entry says where its implementation is, so a build imports only what its spec names. A build's plug-ins add
entries that only that build sees.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from importlib import import_module
from pkgutil import resolve_name
from typing import Any, Generic, Protocol, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class RegistryEntry(Generic[T]):
    """One implementation. A subclass adds the traits that other code asks about without importing it."""

    # The implementation itself, or its path as `package.module:attribute`.
    implementation: T | str

    def load(self) -> T:
        """Return the implementation, importing its module if need be."""
        return resolve_name(self.implementation) if isinstance(self.implementation, str) else self.implementation


E = TypeVar("E", bound=RegistryEntry[Any])


class Extensions(Protocol):
    """The entries of a build's plug-ins."""

    @property
    def sources(self) -> Sequence[Any]:
        """The plug-ins that are loaded."""

    def entries(self, registry: "Registry[Any]") -> Mapping[str, Any]: ...

    def load_installed(self, name: str) -> None:
        """Load the installed plug-in that declares this name, if there is one."""

    def code_hash(self, role: str, name: str) -> str | None:
        """Return the hash of the code of a function or a model, or None if no loaded plug-in defines it."""


_extensions: ContextVar[Extensions | None] = ContextVar("extensions", default=None)


def current_extensions() -> Extensions | None:
    return _extensions.get()


@contextmanager
def extended_by(extensions: Extensions) -> Iterator[None]:
    """Add entries to the registries inside the block, for this thread alone and for the processes that it forks."""
    earlier = _extensions.set(extensions)
    try:
        yield
    finally:
        _extensions.reset(earlier)


def with_plugin_hint(cure: str) -> str:
    """Return the advice for an unknown name, followed by how to load a plug-in that has it."""
    return f"{cure} (for a plug-in's, add --plugin FILE or plugins=[...])"


class Registry(Mapping[str, E]):
    """Entries by the names that a spec uses, in the order in which they were added.

    Each of `modules` adds entries when it is imported. They are imported in turn, and only until a name is found.
    """

    def __init__(
        self,
        noun: str,
        entries: Mapping[str, E] | None = None,
        modules: Sequence[str] = (),
        *,
        takes_plugins: bool = False,
    ) -> None:
        self.noun = noun
        self.takes_plugins = takes_plugins
        self._entries = dict(entries or {})
        self._modules = modules

    def add(self, name: str, entry: E) -> None:
        """Add an entry under a name that no other has."""
        if name in self._entries:
            raise ValueError(f"there is already a {self.noun} named {name!r}")
        self._entries[name] = entry

    def built_in(self) -> Mapping[str, E]:
        """Return regpress's own entries."""
        for module in self._modules:
            import_module(module)
        return self._entries

    def from_plugins(self) -> Mapping[str, E]:
        extensions = _extensions.get()
        return extensions.entries(self) if extensions else {}

    def find(self, name: str) -> E | None:
        """Return the entry for a name that a spec uses. Only if it is unknown, look among the installed plug-ins."""
        if self.takes_plugins and name not in self and (extensions := _extensions.get()):
            extensions.load_installed(name)
        return self.get(name)

    def __getitem__(self, name: str) -> E:
        if name in self._entries:
            return self._entries[name]
        if name in (added := self.from_plugins()):
            return added[name]
        for module in self._modules:
            if name in self._entries:
                break
            import_module(module)
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self.built_in(), *self.from_plugins()])

    def __len__(self) -> int:
        return sum(1 for _ in self)
