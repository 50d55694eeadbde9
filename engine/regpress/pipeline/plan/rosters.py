"""The datasets that `for_each` takes its values from, and the columns that hold those values."""

from typing import Any, NamedTuple

from regpress.data.frame import Frame
from regpress.notices.faults import Faults
from regpress.pipeline.plan.sections import ANALYSES, DATA, Target
from regpress.pipeline.plan.spec import Spec


class Roster(NamedTuple):
    parameter: str
    dataset: Target[Any, Frame]
    key: str
    # Whether `for_each` names it as `{data, key}`, rather than as `dataset.column`.
    is_declared: bool


def rosters_of(spec: Spec) -> list[Roster]:
    """Return the spec's rosters. One that is wrongly written is left out, and `plan_entries` reports it."""
    rosters = []
    for parameter, written in spec.outline.for_each.items():
        if isinstance(written, dict):
            name, key = written.get("data"), written.get("key")
        else:
            name, _, key = written.partition(".") if isinstance(written, str) else (None, None, None)
        if name in spec.names(DATA, ANALYSES) and isinstance(key, str):
            rosters.append(Roster(str(parameter), spec.rows(name), str(key), isinstance(written, dict)))
    return rosters


def key_names(roster: Roster, spec: Spec) -> tuple[str, ...]:
    """Return the name of the roster's key column, followed by its earlier names.

    An earlier name is that of a column which a step renames to the key, or from which alone a step computes it.
    """
    from regpress.data.steps.columns import Mutate, Rename

    names = [roster.key]
    pending = [roster.dataset]
    seen = set()
    while pending:
        target = pending.pop(0)
        if target in seen or target.section != DATA or target not in spec.parts:
            continue
        seen.add(target)
        pending += spec.needs[target]
        for step in reversed(spec.part(target).steps):
            if isinstance(step, Rename):
                names += [str(old) for new, old in step.rename.items() if new in names]
            elif isinstance(step, Mutate):
                for new, expression in reversed(step.mutate.items()):
                    if new in names and len(read := expression.tree.names()) == 1:
                        names += read
    return tuple(dict.fromkeys(names))


def mark_rosters(spec: Spec, faults: Faults) -> None:
    """Make each seeded dataset that is a roster, or a source of one, draw its random numbers by the key."""
    rosters = rosters_of(spec)
    datasets = [target for target in spec.targets(DATA) if target in spec.parts]
    if not rosters:
        for target in datasets:
            if spec.part(target).public:
                faults.add(
                    "public_without_roster",
                    "`public` applies only where `for_each` takes its values from a dataset; remove it",
                    at=spec.trees[target].key("public"),
                )
        return
    from regpress.expressions.keyed_draws import RosterKey

    # A declared roster comes last, so that its own key is the one that it keeps.
    for roster in sorted(rosters, key=lambda roster: roster.is_declared):
        for target in spec.with_needs([roster.dataset]):
            is_required = roster.is_declared and target == roster.dataset
            if target in datasets and spec.part(target).seed is not None:
                spec.parts[target] = spec.part(target).keyed_by(RosterKey(key_names(roster, spec), is_required))
