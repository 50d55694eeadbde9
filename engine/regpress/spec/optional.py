"""A model's `optional` key, and the exception that stops work which depends on a skipped model."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from regpress.notices.faults import Fault
from regpress.spec.parts import Part, key


class Optionality(Part):
    """Lets a build go on without a model that its data cannot fit."""

    min_rows: int = key(0, "Also leave the model out when it has fewer rows than this.", ge=0)


def _from_flag(written: Any) -> Any:
    flag = str(written).lower()
    if flag == "true":
        return {}
    if flag == "false" or written is None:
        return None
    if not isinstance(written, dict):
        raise Fault("optional_shape", "`optional` is true, false, or a least number of rows, as {{min_rows: 12}}")
    return written


class _OrFlag:
    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        return {"anyOf": [{"type": "boolean"}, *handler(schema)["anyOf"]]}


OptionalKey = Annotated[Optionality | None, BeforeValidator(_from_flag), _OrFlag()]


class Skipped(Fault):
    """Raised on reading an optional model that was left out, or anything that depends on it.

    Code whose result can be left out too catches it. Anywhere else it is an ordinary fault.
    """

    @classmethod
    def without(cls, target: str, path: str) -> "Skipped":
        """Return the fault for a `target` such as "model m", which the body names by a `path` such as `models.m`."""
        wording = "this needs the optional {target}, which was left out; put it inside {{% if {path} %}}"
        return cls("model_left_out", wording, target=target, path=path)

    @property
    def target(self) -> str:
        return str(self.notices[0].arguments["target"])

    def repeated(self) -> "Skipped":
        """Return the same fault, to be raised at another place."""
        return self.without(self.target, str(self.notices[0].arguments["path"]))
