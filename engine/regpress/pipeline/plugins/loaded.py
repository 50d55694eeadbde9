"""The plug-ins of one build."""

import inspect
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from functools import cached_property, lru_cache
from importlib.metadata import EntryPoint
from typing import Any

from regpress.expressions.parser import parse
from regpress.expressions.syntax import Call
from regpress.notices.faults import Fault
from regpress.pipeline.plugins.sources import PluginSource, declared_entry_points, given_source, installed_source
from regpress.plugin_support.definition import Definition
from regpress.registry import Registry, extended_by


class Plugins:
    """What a build's plug-ins add to the registries, which have those entries only inside `active()`.

    It starts with the plug-ins that were given, and gains an installed one when a spec uses one of its names.
    """

    def __init__(self, sources: Iterable[PluginSource] = ()) -> None:
        self.sources: list[PluginSource] = []
        self._entries: dict[str, dict[str, Any]] = {}
        self._definitions: dict[tuple[str, str], tuple[Definition, PluginSource]] = {}
        for source in sources:
            self._add(source)

    @classmethod
    def load(cls, given: Iterable[object]) -> "Plugins":
        """Load paths, modules, and decorated functions and classes."""
        return cls(map(given_source, given))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the sources, which the other process loads for itself."""
        return Plugins, (self.sources,)

    def _add(self, source: PluginSource) -> None:
        from regpress.plugin_support.entries import entry_of

        if source in self.sources:
            return
        definitions = source.definitions()
        if not definitions:
            raise Fault(
                "empty_plugin",
                "the plug-in {name} defines nothing; put a decorator such as @regpress.plugin.function above a "
                "top-level function",
                name=source.name,
            )
        for definition in definitions:
            known, other = self._definitions.get((definition.role, definition.name), (None, source))
            if known == definition:
                continue
            if known is not None:
                raise Fault(
                    "plugin_name_taken",
                    "{definition} is defined by both {first} and {second}; rename one, or load only one",
                    definition=definition,
                    first=other.name,
                    second=source.name,
                )
            registry, entry = entry_of(definition)
            implementation: Any = definition.implementation
            if inspect.isclass(definition.implementation):
                implementation.plugin_source = source
            self._entries.setdefault(registry.noun, {})[definition.name] = entry
            self._definitions[definition.role, definition.name] = definition, source
        self.sources.append(source)

    def add_if_compatible(self, sources: Iterable[PluginSource]) -> bool:
        """Add the plug-ins of an earlier call, unless one of their names has other code here. Return whether it did."""
        new = [source for source in sources if source not in self.sources]
        for definition in (definition for source in new for definition in source.definitions()):
            known, _ = self._definitions.get((definition.role, definition.name), (definition, None))
            if known != definition:
                return False
        for source in new:
            self._add(source)
        return True

    def active(self) -> AbstractContextManager[None]:
        """Return a context inside which the registries have these plug-ins' entries."""
        return extended_by(self)

    def entries(self, registry: Registry[Any]) -> Mapping[str, Any]:
        return self._entries.get(registry.noun, {})

    @cached_property
    def _declared(self) -> list[EntryPoint]:
        return declared_entry_points()

    def load_installed(self, name: str) -> None:
        if source := installed_source(name, self._declared):
            self._add(source)

    @property
    def files(self) -> dict[str, str]:
        """The hash of each file of code, by its absolute path."""
        return {path: found for source in self.sources for path, found in source.files.items()}

    @property
    def versions(self) -> dict[str, str]:
        """Each plug-in's version or hash, for the manifest."""
        return _attribute_by_source(self.sources, "plug-in", "version")

    def code_hash(self, role: str, name: str) -> str | None:
        if (role, name) not in self._definitions:
            return None
        definition, source = self._definitions[role, name]
        return source.code_hash(definition)

    def _used(self, kind: object, texts: Iterable[str]) -> list[tuple[Definition, PluginSource]]:
        """Return the definitions behind a target's `kind` and the calls in its texts."""
        texts = list(map(str, texts))

        def is_used(definition: Definition) -> bool:
            if definition.role == "function":
                return any(_calls(text, definition.name) for text in texts)
            # A model's result may be read by any extractor.
            is_of_plugin = ("model", str(kind)) in self._definitions
            return is_of_plugin if definition.role == "extractor" else definition.name == kind

        return [(definition, source) for definition, source in self._definitions.values() if is_used(definition)]

    def sources_used(self, kind: object, texts: Iterable[str]) -> list[PluginSource]:
        return [source for _, source in self._used(kind, texts)]

    def key_inputs(self, kind: object, texts: Iterable[str]) -> dict[str, str]:
        """Return the cache key's inputs for the plug-ins that a target uses."""
        return _attribute_by_source(self.sources_used(kind, texts), "the plug-in", "cache_key")

    def code_hashes(self, kind: object, formula: str) -> list[list[str]]:
        """Return the role, the name and the hash of each function and estimator that a fit's predictions would run."""
        return [
            [definition.role, definition.name, source.code_hash(definition)]
            for definition, source in self._used(kind, [formula])
            if definition.role == "function" or inspect.isclass(definition.implementation)
        ]

    def all_key_inputs(self) -> dict[str, str]:
        return _attribute_by_source(self.sources, "the plug-in", "cache_key")


@lru_cache(maxsize=4096)
def _calls(text: str, function: str) -> bool:
    """Return whether a text calls a function. One that is no expression may hold a call wherever it has the name."""
    if function not in text:
        return False
    try:
        return any(isinstance(node, Call) and node.function == function for node in parse(text).walk())
    except Fault:
        return True


def _attribute_by_source(sources: Iterable[PluginSource], prefix: str, attribute: str) -> dict[str, str]:
    """Return an attribute of each source. Files in different folders may share a name, and then both values count."""
    found: dict[str, set[str]] = {}
    for source in sources:
        found.setdefault(f"{prefix} {source.name}", set()).add(getattr(source, attribute))
    return {name: ", ".join(sorted(values)) for name, values in sorted(found.items())}
