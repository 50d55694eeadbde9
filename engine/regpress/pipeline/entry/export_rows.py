"""Removes the other students' rows from the spec before one entry is exported."""

from dataclasses import replace

from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.data.rds import to_rds
from regpress.pipeline.entry.hiding import Visibility, without_unused_levels
from regpress.pipeline.entry.other_students import OtherStudents
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.handlers import HANDLERS
from regpress.pipeline.plan.rosters import rosters_of
from regpress.pipeline.plan.sections import DATA, AnyTarget
from regpress.pipeline.plan.spec import Spec
from regpress.spec.loader import Located, Mapping
from regpress.spec.optional import Skipped
from regpress.spec.validation import validate


def _read_from_rows(target: AnyTarget, frame: Frame, spec: Spec, graph: Graph) -> None:
    """Define a dataset in `spec` as a file that holds just these rows."""
    path = f"(entry)/{target.name}.rds"
    graph.files.hold(path, to_rds(without_unused_levels(frame)))
    spec.trees[target] = Mapping(file=Located(path))
    spec.parts[target] = validate(Dataset, spec.trees[target], spec.params).model_copy(update={"panel": frame.panel})
    spec.needs[target] = []


def _holds_others(target: AnyTarget, others: OtherStudents) -> bool:
    """Return whether the target holds other students' rows.

    Return False if it needs a skipped optional model, since the export leaves it out anyway.
    """
    try:
        return others.are_in(target)
    except Skipped:
        return False


def _cannot_be_remade(target: AnyTarget, others: OtherStudents) -> bool:
    """Return whether the script would need other students' rows to make the entry's rows of a dataset."""
    try:
        return others.are_read_by(target) or (not others.are_in(target) and others.are_needed_by(target))
    except Skipped:
        return False


def without_other_students(graph: Graph, visibility: Visibility) -> tuple[Graph, list[str]]:
    """Return the graph to export, and a sentence that describes each change made to it.

    A student's export leaves out every part that needs other students' rows. Any other export loses no part, so it
    keeps the whole roster if a part needs that.
    """
    spec = graph.spec
    rosters = [roster.dataset for roster in rosters_of(spec) if roster.is_declared or visibility.is_for_student]
    if not rosters:
        return graph, []
    others = visibility.other_students
    concerned = [
        target
        for target in spec.trees
        if visibility.is_for_student or not set(rosters).isdisjoint(spec.with_needs([target]))
    ]
    withheld = [target for target in concerned if target not in rosters and _holds_others(target, others)]
    if withheld and not visibility.is_for_student:
        return graph, []
    sources = spec.with_needs(rosters)
    reduced = replace(spec, trees={}, parts={}, needs={})
    caveats = {}
    pending = [*rosters, *(target for target in spec.trees if target not in withheld and target not in sources)]
    while pending:
        target = pending.pop()
        if target in reduced.trees:
            continue
        if target.section == DATA and target in concerned and _cannot_be_remade(target, others):
            _read_from_rows(target, others.student_rows(target), reduced, graph)
            caveats[target] = f"The script reads this entry's rows of {target.name}, as regpress made them."
        else:
            reduced.trees[target] = spec.trees[target]
            reduced.parts[target] = spec.parts[target]
            reduced.needs[target] = spec.needs[target]
            pending += spec.needs[target]
    for target in withheld:
        if target in reduced.trees:
            caveats.setdefault(target, f"The script makes the {target} without the other students' rows.")
        else:
            caveats[target] = f"The {target} is left out, because it needs other students' rows."
    reduced.trees = {target: reduced.trees[target] for target in spec.trees if target in reduced.trees}
    return (
        Graph(reduced, graph.files, graph.shared, graph.options, graph.live_value, HANDLERS),
        [caveats[target] for target in spec.trees if target in caveats],
    )
