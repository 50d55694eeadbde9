"""The options of one build."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regpress.pipeline.output_folder import OutputFolder

if TYPE_CHECKING:
    from regpress.models.results.fit import Fit
    from regpress.pipeline.plugins.loaded import Plugins


def plugins_given(given: Any) -> tuple[Any, ...]:
    """Return the items of `plugins=`, which may be any iterable, or one plug-in alone."""
    if isinstance(given, Iterable) and not isinstance(given, str | os.PathLike | type):
        return tuple(given)
    return (given,) if given else ()


@dataclass(frozen=True)
class Request:
    """The options of `regpress build`, under their names there. `params` are still text."""

    spec: Path
    out: Path | None = None
    params: Mapping[str, str] = field(default_factory=dict)
    _: KW_ONLY
    force: bool = False
    archive: bool = False
    keep: int | None = None
    accept: Sequence[str] = ()
    prune: bool = False
    deliver: bool = False
    dry_run: bool = False
    # None uses every core where that pays.
    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False
    # Only the command sets this, since a forked copy of another program may hang or repeat that program's work.
    may_fork: bool = False
    today: date = field(default_factory=date.today)
    # From Python: the spec's tree, in which case no file is at `spec`.
    tree: Mapping[str, Any] | None = None
    # From Python: data frames (pandas's or our own) and fitted models, under names that the spec uses.
    data: Mapping[str, Any] = field(default_factory=dict)
    models: Mapping[str, Fit] = field(default_factory=dict)
    # Paths from the working folder, modules, and decorated functions and classes.
    plugins: Sequence[Any] = ()
    # From Python: the plug-ins, if the caller has had to load them already.
    preloaded_plugins: Plugins | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "plugins", plugins_given(self.plugins))

    @property
    def plugins_are_files(self) -> bool:
        """Whether hashes can tell that the plug-ins are unchanged, as they cannot for an object of the program."""
        return all(isinstance(given, str | os.PathLike) for given in self.plugins)

    @cached_property
    def loaded_plugins(self) -> Plugins:
        """The plug-ins, which are loaded when this is first read. Raise a fault if one cannot be."""
        from regpress.pipeline.plugins.loaded import Plugins

        return self.preloaded_plugins or Plugins.load(self.plugins)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the plug-ins as they were loaded, since a module cannot be pickled."""
        return vars(self) | {"plugins": (), "loaded_plugins": self.loaded_plugins}

    @property
    def is_in_memory(self) -> bool:
        return self.tree is not None and self.out is None

    @cached_property
    def output(self) -> OutputFolder:
        if self.is_in_memory:
            # This folder is never made, so no earlier run is found in it.
            return OutputFolder(self.spec / "output", self.spec)
        return OutputFolder(self.out or Path("output", self.spec.stem), self.spec)
