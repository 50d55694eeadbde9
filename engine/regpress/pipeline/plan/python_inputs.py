"""Adds the data frames and fitted models from `regpress.build()` to the spec, each as if it were a file."""

from typing import Any

from regpress.notices.notice import Place, ignore
from regpress.pipeline.hashing import digest
from regpress.pipeline.plan.files import Files
from regpress.pipeline.request import Request
from regpress.spec.loader import Located, Mapping, merged

_FOLDER = "(python)"
_SOURCE_KEYS = ("file", "csv", "simulate", "from", "url", "headers", "sha256", "sql", "connection")


def _content_hash(data_frame: Any) -> bytes:
    from regpress.data.reading.options import Reading, ReadOptions
    from regpress.data.reading.packages.data_frames import from_data_frame

    frame = from_data_frame(data_frame, Reading("the data frame", ReadOptions.model_construct(), ignore))
    return digest(frame.to_bytes()).encode()


def _section(tree: Mapping, name: str, top: Place) -> Mapping:
    if tree.get(name) is None:
        tree[Located(name, top)] = Mapping()
    # If it is no mapping, loading the spec says so.
    return tree[name] if isinstance(tree[name], Mapping) else Mapping()


def add_python_inputs(request: Request, tree: Mapping, files: Files) -> list[tuple[str, str]]:
    """Add the request's data frames and fits to the spec's tree.

    A data frame replaces a dataset's source, and the dataset keeps its steps. A fit replaces the whole model. Return
    the section and the name of each that the spec does not declare.
    """
    from regpress.models.results.saved import to_json

    top = Place(request.spec.name, 1)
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
