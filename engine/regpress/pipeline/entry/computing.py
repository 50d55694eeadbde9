"""Computes the targets that an entry needs."""

from __future__ import annotations

from contextlib import suppress

from regpress.pipeline.entry.state import EntryState
from regpress.pipeline.plan.sections import DATA, AnyTarget
from regpress.spec.optional import Skipped


def saved_datasets(state: EntryState) -> list[AnyTarget]:
    saved: list[AnyTarget] = []
    for target in state.spec.targets(DATA):
        with state.faults.catching(), suppress(Skipped):
            if state.reader.visibility.is_saved(target, state.warn):
                saved.append(target)
    return saved


def compute_targets(state: EntryState, datasets: list[AnyTarget]) -> list[AnyTarget]:
    """Compute the targets that this entry needs, collect their faults and warnings, and return the targets."""
    asked_for = list(state.graph.key_inputs)
    is_failed_check = state.purpose == "check" and state.faults.failed
    if state.purpose == "preview":
        targets = state.spec.with_needs(asked_for)
    elif state.result.hides_solutions and not is_failed_check:
        targets = state.spec.with_needs([*asked_for, *datasets])
    else:
        targets = list(state.spec.trees)
    for target in targets:
        with state.faults.catching(), suppress(Skipped):
            for warning in state.graph.warnings(target):
                state.warn_of_target(target, warning)
    return targets
