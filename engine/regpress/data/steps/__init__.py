"""The `steps` of a dataset or an exhibit. Their verbs, in verbs.py, are loaded only by a spec that has steps."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic_core import core_schema

from regpress.data.frame import Frame
from regpress.data.steps.base import Step, StepContext
from regpress.notices.faults import blame
from regpress.spec.params import Params
from regpress.spec.parts import Many


def _read_step(raw: Any, params: Params) -> Step:
    from regpress.data.steps.verbs import read_step

    return read_step(raw, params)


class _AnyVerb:
    def __get_pydantic_core_schema__(self, *_: Any) -> core_schema.CoreSchema:
        return core_schema.with_info_plain_validator_function(lambda raw, info: _read_step(raw, info.context or {}))

    def __get_pydantic_json_schema__(self, *_: Any) -> dict[str, Any]:
        return {"title": "Step"}


Steps = Many[Annotated[Step, _AnyVerb()]]


def frames_named(steps: Sequence[Step], frame: Callable[[str], Frame]) -> dict[str, Frame]:
    """The other datasets that these steps read."""
    return {str(name): frame(name) for step in steps for name in step.references()}


def run_steps(steps: Sequence[Step], frame: Frame, context: StepContext) -> Frame:
    for step in steps:
        with blame(step):
            frame = step.apply(frame, context)
    return frame
