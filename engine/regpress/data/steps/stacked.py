"""Applies a step to stacked subsets or imputations, and keeps what is known of the stack true of the result."""

from dataclasses import replace

from regpress.data.frame import Frame
from regpress.data.provenance import Stack
from regpress.data.stacks import repeats, stack_fault, stacks_of, versions
from regpress.data.steps.base import Step, StepContext
from regpress.expressions.parser import Expression
from regpress.expressions.syntax import call_to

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
    result = step.apply(frame.with_provenance(stacks=[]), context)
    carried = [_carried(stack, step, frame, result) for stack in stacks]
    brought = [stack for other in others for stack in _repeating(other) if stack.columns[-1] in result.columns]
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


def _carried(stack: Stack, step: Step, before: Frame, after: Frame) -> Stack | None:
    """Return the stack as it is after a step, or None if the step has merged its versions."""
    renamed = step.renamed(before)
    stack = replace(stack, columns=[renamed.get(name, name) for name in stack.columns])
    if step.merges_rows and not any(name in after.columns for name in stack.columns):
        return None
    if step.keeps_rows and stack.overlaps and all(name in before.columns for name in stack.columns):
        # The step may have given the subsets other names.
        groups, old = versions([before.columns[name] for name in stack.columns])
        new = dict(zip(old, zip(*(after.columns[name].take(groups.first_rows).texts() for name in stack.columns))))
        overlaps = [[list(new.get(tuple(version), version)) for version in pair] for pair in stack.overlaps]
        stack = replace(stack, overlaps=overlaps)
    return replace(stack, is_summarized=stack.is_summarized or step.summarizes)
