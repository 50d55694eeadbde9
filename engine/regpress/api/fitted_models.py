"""What a fit keeps of its model, so that a later table or figure can use the model's rows."""

from collections.abc import Callable
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from regpress.data.frame import Frame
from regpress.models.results.fit import Fit
from regpress.pipeline.graph.graph import Computed
from regpress.pipeline.plan.python_inputs import frame_digest
from regpress.pipeline.plugins.sources import PluginSource

_FRAMES: WeakValueDictionary[str, Frame] = WeakValueDictionary()


def shared_frame(frame: Frame) -> Frame:
    """Return the one frame in memory with this content, so that many fits of a data frame keep one copy of it."""
    return _FRAMES.setdefault(frame_digest(frame), frame)


class FittedModel:
    """A model's keys, rows, plug-ins and fits, from which another spec can have it without fitting it again."""

    def __init__(
        self,
        keys: dict[str, Any],
        computed: Computed[list[Fit]],
        read: Callable[[], Frame],
        plugins: list[PluginSource],
    ) -> None:
        # None once pickling has lost a plug-in that only one process had.
        self.plugins: list[PluginSource] | None = plugins
        self.keys = keys
        self.computed = computed
        self._read = read

    @cached_property
    def rows(self) -> Frame:
        """The model's dataset. It is read on first use, since a build may have taken the fits from its cache."""
        rows = shared_frame(self._read())
        del self._read
        return rows

    def __getstate__(self) -> dict[str, Any]:
        plugins = None if any(source.is_local for source in self.plugins or ()) else self.plugins
        return {"keys": self.keys, "computed": self.computed, "rows": self.rows, "plugins": plugins}


class KeepsModel:
    """The base of `regpress.Fit` and `regpress.Fits`."""

    # None for a model that was read from `results` or reads its spec's parameters, and for a changed copy of a fit.
    _model: FittedModel | None
