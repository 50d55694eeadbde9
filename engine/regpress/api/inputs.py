"""Makes the request that `build`, `fit`, `table` and `figure` each give the pipeline."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from regpress.api.fitted_models import KeepsModel
from regpress.data.frame import Frame
from regpress.data.reading.packages.data_frames import as_pandas
from regpress.models.results.fit import Fit
from regpress.models.results.outside import from_result
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Place
from regpress.pipeline.plan.python_values import scalar_of, tree_of
from regpress.pipeline.request import Request

# What stands for the file of a spec that is a dict. Its stem names the document.
_NAME_OF_A_DICT = "report.dict"


def keyword(name: str) -> Place:
    """Return the place of a function's argument, for a fault."""
    return Place(name, 0)


def is_data_frame(value: object) -> bool:
    return isinstance(value, pd.DataFrame) or (hasattr(value, "to_pandas") and hasattr(value, "columns"))


def pandas_copy(given: Any) -> pd.DataFrame:
    """Return a pandas copy of a data frame, so that a later change to the original does not change the results."""
    if not is_data_frame(given):
        kind = type(given).__name__
        cure = "call its .collect() first" if kind == "LazyFrame" else "pass a pandas or polars data frame"
        raise Fault("not_a_data_frame", "this is a {kind}; {cure}", kind=kind, cure=cure)
    return (given if isinstance(given, pd.DataFrame) else as_pandas(given)).copy()


def as_fit(name: str, given: Any) -> Fit:
    if isinstance(given, Mapping):
        raise Fault("several_fits_given", "these are several fits; give each its own name, as {{'a': fits['a']}}")
    return given if isinstance(given, Fit) else from_result(name, given)


def _named_values(argument: str, given: Any) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise Fault("given_without_names", "`{argument}` takes a dict by name, as {{'name': ...}}", argument=argument)
    return {str(name): value for name, value in (given or {}).items()}


def _without_objects(spec: Mapping[str, Any], section: str, objects: dict[str, Any]) -> Mapping[str, Any]:
    """Return the spec with an empty definition for each data frame or fit in a section, and add those to `objects`."""
    definitions = spec.get(section)
    if not isinstance(definitions, Mapping):
        return spec
    found = {
        name: value
        for name, value in definitions.items()
        if isinstance(value, KeepsModel) or not isinstance(value, Mapping | str | list | None)
    }
    for name, value in found.items():
        if objects.setdefault(str(name), value) is not value:
            wording = "{name:quoted} is given both in the dict and in `{section}=`; remove one"
            raise Fault("object_given_twice", wording, name=str(name), section=section)
    return {**spec, section: {**definitions, **dict.fromkeys(found)}}


def make_request(
    spec: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    params: Mapping[str, object] | None = None,
    *,
    data: Mapping[str, Any] | None = None,
    models: Mapping[str, Any] | None = None,
    **options: Any,
) -> Request:
    """Return the request for a spec's file or dict. The `options` are the other fields of `Request`."""
    frames = _named_values("data", data)
    fits = _named_values("models", models)
    tree = None
    if isinstance(spec, Mapping):
        tree = tree_of(_without_objects(_without_objects(spec, "data", frames), "models", fits))
        path = Path(_NAME_OF_A_DICT)
    elif isinstance(spec, str | os.PathLike):
        path = Path(spec)
        out = out or Path("output", path.stem)
    else:
        raise Fault(
            "not_a_spec", "`spec` is a {kind}; pass the path of a YAML file, or a dict", kind=type(spec).__name__
        )
    for name, given in frames.items():
        with blame(keyword(f"data.{name}")):
            frames[name] = given if isinstance(given, Frame) else pandas_copy(given)
    texts = {
        name: str(scalar_of(value, keyword(f"params.{name}")) or "")
        for name, value in _named_values("params", params).items()
    }
    folder = Path(out).absolute() if out else None
    request = Request(path.absolute(), folder, texts, tree=tree, data=frames, models=fits, **options)
    for name, given in fits.items():
        with request.loaded_plugins.active(), blame(keyword(f"models.{name}")):
            fits[name] = as_fit(name, given)
    return request
