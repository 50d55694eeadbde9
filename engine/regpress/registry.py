"""Tables of named implementations: estimators, covariances, analyses, tables, figures, geoms, verbs and so on.

An entry says where its implementation is, so a build imports only what its spec names.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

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


class Registry(Mapping[str, E]):
    """Entries by the names that a spec uses, in the order in which they were added.

    Each of `modules` adds entries when it is imported. They are imported in turn, and only until a name is found.
    """

    def __init__(self, noun: str, entries: Mapping[str, E] | None = None, modules: Sequence[str] = ()) -> None:
        self.noun = noun
        self._entries = dict(entries or {})
        self._modules = modules

    def add(self, name: str, entry: E) -> None:
        """Add an entry under a name that no other has."""
        if name in self._entries:
            raise ValueError(f"there is already a {self.noun} named {name!r}")
        self._entries[name] = entry

    def __getitem__(self, name: str) -> E:
        for module in self._modules:
            if name in self._entries:
                break
            import_module(module)
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        for module in self._modules:
            import_module(module)
        return iter(self._entries)

    def __len__(self) -> int:
        return sum(1 for _ in self)
