"""The `steps` of a dataset or an exhibit. A new verb is a subclass of `Step`, listed in `VERBS`."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic_core import core_schema

from regpress.data.frame import Frame
from regpress.data.steps.base import Step, StepContext
from regpress.data.steps.stacked import apply_step
from regpress.notices import habits
from regpress.notices.faults import Fault, blame
from regpress.notices.phrases import listed, suggest
from regpress.registry import Registry, RegistryEntry
from regpress.spec.loader import merged
from regpress.spec.params import Params
from regpress.spec.parts import Kinds, Many, Part
from regpress.spec.validation import validate

VERBS: Kinds = Registry(
    "verb",
    {
        "select": RegistryEntry("regpress.data.steps.columns:Select"),
        "rename": RegistryEntry("regpress.data.steps.columns:Rename"),
        "filter": RegistryEntry("regpress.data.steps.rows:Filter"),
        "subsets": RegistryEntry("regpress.data.steps.subsets:Subsets"),
        "mutate": RegistryEntry("regpress.data.steps.columns:Mutate"),
        "summarize": RegistryEntry("regpress.data.steps.columns:Summarize"),
        "arrange": RegistryEntry("regpress.data.steps.rows:Arrange"),
        "drop_na": RegistryEntry("regpress.data.steps.rows:DropNa"),
        "impute": RegistryEntry("regpress.data.steps.impute:Impute"),
        "distinct": RegistryEntry("regpress.data.steps.rows:Distinct"),
        "join": RegistryEntry("regpress.data.steps.combine:Join"),
        "bind_rows": RegistryEntry("regpress.data.steps.combine:BindRows"),
        "pivot_longer": RegistryEntry("regpress.data.steps.pivot:PivotLonger"),
        "pivot_wider": RegistryEntry("regpress.data.steps.pivot:PivotWider"),
        "head": RegistryEntry("regpress.data.steps.rows:Head"),
        "panel": RegistryEntry("regpress.data.steps.columns:SetPanel"),
    },
)


def _read_step(raw: Any, params: Params) -> Part:
    tree = {raw: None} if isinstance(raw, str) else raw
    if not isinstance(tree, dict) or not tree:
        raise Fault("step_shape", "a step is a verb and its settings, such as `- filter: age >= 25`")
    verbs = [name for name in tree if name in VERBS]
    if len(verbs) > 1:
        raise Fault(
            "several_verbs", "this step has {verbs}; start each verb with its own `-`", verbs=listed(verbs), at=verbs[1]
        )
    if not verbs:
        name = next((name for name in tree if name != "by"), "by")
        cure = habits.VERBS.get(name) or suggest(name, VERBS)
        raise Fault("unknown_step", "unknown step {name:quoted}; {cure}", name=name, cure=cure, at=name)
    return validate(VERBS[verbs[0]].load(), merged(tree), params, verbs[0])


class _AnyVerb:
    def __get_pydantic_core_schema__(self, *_: Any) -> core_schema.CoreSchema:
        return core_schema.with_info_plain_validator_function(lambda raw, info: _read_step(raw, info.context or {}))

    def __get_pydantic_json_schema__(self, *_: Any) -> dict[str, Any]:
        return {"title": "Step"}


Steps = Many[Annotated[Step, _AnyVerb()]]


def frames_named(steps: Sequence[Step], frame: Callable[[str], Frame]) -> dict[str, Frame]:
    """Return the other datasets that these steps read."""
    return {str(name): frame(name) for step in steps for name in step.references()}


def run_steps(steps: Sequence[Step], frame: Frame, context: StepContext) -> Frame:
    for step in steps:
        with blame(step):
            frame = apply_step(step, frame, context)
    return frame
