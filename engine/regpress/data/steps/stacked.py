"""Applies a step to stacked subsets or imputations, and keeps what is known of the stack true of the result."""

from dataclasses import replace

from regpress.data.frame import Frame
from regpress.data.provenance import Stack
from regpress.data.stacks import check_originals_apart, repeats, stack_fault, stacks_of, versions
from regpress.data.steps.base import Step, StepContext
from regpress.expressions.parser import Expression
from regpress.expressions.syntax import call_to
from regpress.notices.faults import Fault

# The functions whose values grow with the number of times that a row is repeated.
_COUNTING = ("n", "sum", "cumsum")


def apply_step(step: Step, frame: Frame, context: StepContext) -> Frame:
    """Return the step's result. Raise a fault if the step would count an observation twice."""
    others = [context.frames[name] for name in step.references()]
    if not any(map(stacks_of, (frame, *others))):
        return step.apply(frame, context)
    stacks = _repeating(frame)
    for stack in stacks:
        if _counts_rows(step, stack) and repeats(stack, frame, [frame[name] for name in step.key_columns()]):
            is_one_column = stack.kind == "imputations" or len(stack.columns) == 1
            cure = "add NAME to `by`" if is_one_column else f"add {' and '.join(stack.columns)} to `by`"
            raise stack_fault(stack, frame, "this step", cure, f"{cure}, or `filter` to one of its values")
        if step.summarizes and stack.kind == "imputations":
            check_originals_apart(stack.columns[0], frame, "this step", step.key_columns())
    result = step.apply(frame.with_provenance(stacks=[]), context)
    carried = [_carried(stack, step, frame, result, context) for stack in stacks]
    brought = [stack for other in others for stack in _brought(other, step, frame, result)]
    return result.with_provenance(stacks=[*filter(None, carried), *brought, *result.provenance.stacks])


def _repeating(frame: Frame) -> list[Stack]:
    """Return the stacks that still repeat rows, each without the overlaps of subsets that have gone."""
    return [
        replace(stack, overlaps=[pair for pair in stack.overlaps if _has_both(pair, stack, frame)])
        for stack in stacks_of(frame)
        if repeats(stack, frame)
    ]


def _has_both(pair: list[list[str | None]], stack: Stack, frame: Frame) -> bool:
    return all(
        value in frame.columns[name].used_levels()
        for version in pair
        for name, value in zip(stack.columns, version)
        if name in frame.columns and value is not None
    )


def _counts_rows(step: Step, stack: Stack) -> bool:
    """Return whether the step's result would be wrong if a group held an observation twice."""
    if step.needs_one_sample or (step.summarizes and not stack.is_summarized):
        return True
    # Summaries of subsets may be added up, since their author has already told the subsets apart.
    if stack.is_summarized and stack.kind == "subsets":
        return False
    return any(call_to(node, *_COUNTING) for expression in step.find(Expression) for node in expression.tree.walk())


def _brought(other: Frame, step: Step, before: Frame, after: Frame) -> list[Stack]:
    """Return the stacks that a step takes in from another dataset. Raise a fault if one arrives without its column."""
    if after.rows <= before.rows and after.columns.keys() == before.columns.keys():
        return []
    stacks = []
    for stack in _repeating(other):
        name = stack.columns[-1]
        if name in other.columns and name in after.columns:
            stacks.append(stack)
        elif name not in step.key_columns() and not (stack.is_summarized and stack.kind == "subsets"):
            raise Fault(
                "stack_brought_without_column",
                "{data} holds stacked {kind}, and this step would mix them; keep {name} in {data}, and list it under "
                "the `on` of a `join` if both sides have it, or `filter` {data} to one of its values",
                data=" or ".join(step.references()),
                kind=stack.kind,
                name=name,
            )
    return stacks


def _merges_imputations(name: str, step: Step, before: Frame, after: Frame, context: StepContext) -> bool:
    """Return whether the step gives no more rows for all the imputations than it does for one."""
    if name not in before.columns:
        return False
    last = before.take(before.groups([name]).rows()[-1])
    return after.rows <= step.apply(last.with_provenance(stacks=[]), context).rows


def _carried(stack: Stack, step: Step, before: Frame, after: Frame, context: StepContext) -> Stack | None:
    """Return the stack as it is after a step, or None if the step has merged its versions."""
    renamed = step.renamed(before)
    stack = replace(stack, columns=[renamed.get(name, name) for name in stack.columns])
    name = stack.columns[-1]
    if step.merges_rows and not any(name in after.columns for name in stack.columns):
        # A row is the same in each subset, but its imputed values differ, so `distinct` may keep it several times.
        is_merged = (
            stack.kind == "subsets" or step.summarizes or _merges_imputations(name, step, before, after, context)
        )
        return None if is_merged else stack
    is_renumbered = step.keeps_rows and stack.kind == "imputations" and name in before.columns
    if is_renumbered and repeats(stack, before, [after.columns[name]]):
        raise Fault(
            "imputations_merged",
            "{name} numbers stacked imputations, and this step would give two of them one value; give the new column "
            "another name",
            name=name,
        )
    if step.keeps_rows and stack.overlaps and all(name in before.columns for name in stack.columns):
        # The step may have given the subsets other names.
        groups, old = versions([before.columns[name] for name in stack.columns])
        new = dict(zip(old, zip(*(after.columns[name].take(groups.first_rows).texts() for name in stack.columns))))
        overlaps = [[list(new.get(tuple(version), version)) for version in pair] for pair in stack.overlaps]
        stack = replace(stack, overlaps=overlaps)
    return replace(stack, is_summarized=stack.is_summarized or step.summarizes)
