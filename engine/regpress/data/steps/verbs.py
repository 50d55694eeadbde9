"""The verbs of `steps`. A new one is a subclass of `Step`, listed in `VERBS`."""

from typing import Any

from regpress.data.steps.base import Step
from regpress.data.steps.columns import Mutate, Rename, Select, SetPanel, Summarize
from regpress.data.steps.combine import BindRows, Join
from regpress.data.steps.pivot import PivotLonger, PivotWider
from regpress.data.steps.rows import Arrange, Distinct, DropNa, Filter, Head
from regpress.notices import habits
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed, suggest
from regpress.spec.loader import merged
from regpress.spec.params import Params
from regpress.spec.validation import validate

VERBS: dict[str, type[Step]] = {
    "select": Select,
    "rename": Rename,
    "filter": Filter,
    "mutate": Mutate,
    "summarize": Summarize,
    "arrange": Arrange,
    "drop_na": DropNa,
    "distinct": Distinct,
    "join": Join,
    "bind_rows": BindRows,
    "pivot_longer": PivotLonger,
    "pivot_wider": PivotWider,
    "head": Head,
    "panel": SetPanel,
}


def read_step(raw: Any, params: Params) -> Step:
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
        remedy = habits.VERBS.get(name) or suggest(name, VERBS)
        raise Fault("unknown_step", "unknown step {name:quoted}; {remedy}", name=name, remedy=remedy, at=name)
    return validate(VERBS[verbs[0]], merged(tree), params, verbs[0])
