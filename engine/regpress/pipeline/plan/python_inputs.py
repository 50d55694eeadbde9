"""Adds the data frames and fitted models from Python to the spec, each as if it were a file."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from regpress.notices.notice import Place, Warn, ignore
from regpress.pipeline.hashing import digest
from regpress.pipeline.plan.files import Files
from regpress.pipeline.request import Request
from regpress.spec.loader import Located, Mapping, merged

if TYPE_CHECKING:
    from regpress.data.frame import Frame

_FOLDER = "(python)"
_SOURCE_KEYS = ("file", "csv", "simulate", "from", "url", "headers", "sha256", "sql", "connection")
_DIGESTS: WeakKeyDictionary[Frame, str] = WeakKeyDictionary()


def frame_of(data_frame: Any, warn: Warn) -> Frame:
    """Return a pandas data frame as a frame."""
    from regpress.data.reading.options import Reading, ReadOptions
    from regpress.data.reading.packages.data_frames import from_data_frame

    return from_data_frame(data_frame, Reading("the data frame", ReadOptions.model_construct(), warn))


def frame_digest(frame: Frame) -> str:
    """Return the hash of a frame's content. It is worked out once, since a frame never changes."""
    if frame not in _DIGESTS:
        panel = frame.panel.model_dump_json().encode() if frame.panel else b""
        _DIGESTS[frame] = digest(frame.to_bytes() + panel)
    return _DIGESTS[frame]


def _content_hash(given: Any) -> bytes:
    from regpress.data.frame import Frame

    return frame_digest(given if isinstance(given, Frame) else frame_of(given, ignore)).encode()


def _section(tree: Mapping, name: str, top: Place) -> Mapping:
    """Return a section to add to. It is a copy, since the request may hold the original."""
    written = tree.get(name)
    if written is not None and not isinstance(written, Mapping):
        return Mapping()  # Loading the spec says that it is no mapping.
    section = tree[Located(name, top)] = merged(written or Mapping())
    return section


def add_python_inputs(request: Request, tree: Mapping, files: Files) -> list[tuple[str, str]]:
    """Add the request's data frames and fits to the spec's tree.

    A data frame replaces a dataset's source, and the dataset keeps its steps. A fit replaces the whole model. Return
    the section and the name of each that the spec does not declare.
    """
    from regpress.models.results.saved import to_json

    top = Place(request.spec.name, 1) if request.tree is None else Place("", 0)
    undeclared = [
        (section, name)
        for section, given in (("data", request.data), ("models", request.models))
        for name in given
        if name not in _section(tree, section, top)
    ]
    for name, data_frame in request.data.items():
        path = f"{_FOLDER}/{name}"
        files.hold(path, _content_hash(data_frame))
        files.data_frames[path] = data_frame
        datasets = _section(tree, "data", top)
        declared = datasets[name] if isinstance(datasets.get(name), Mapping) else {}
        kept = {key: value for key, value in declared.items() if key not in _SOURCE_KEYS}
        datasets[Located(name, top)] = merged(Mapping(file=Located(path)), kept)
    for name, fit in request.models.items():
        path = f"{_FOLDER}/{name}.json"
        files.hold(path, to_json(fit))
        _section(tree, "models", top)[Located(name, top)] = Mapping(results=Located(path))
    return undeclared
