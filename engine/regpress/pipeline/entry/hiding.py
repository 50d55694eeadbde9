"""Decides what an entry may show and publish. A student gets a short list of files, whatever the document read."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from regpress.data.frame import Frame
from regpress.expressions.names_read import parameters_printed
from regpress.expressions.vector import Vector
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn, ignore
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.outline import LIVE_KEYS
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.sections import DATA, TABLES, AnyTarget, Target
from regpress.spec.audience import Audience
from regpress.spec.params import Params

if TYPE_CHECKING:
    from regpress.document.document import Document
    from regpress.pipeline.entry.other_students import OtherStudents


def _without_unused_levels(column: Vector) -> Vector:
    if labels := column.value_labels:
        used = set(np.unique(column.as_codes().values).tolist())
        pairs = tuple(pair for pair in labels.pairs if pair.code in used)
        codes = replace(column.as_codes(), value_labels=replace(labels, pairs=pairs) if pairs else None)
        return codes.as_labels() if column.kind == "factor" else codes
    return column.relevelled(column.used_levels(), column.kind) if column.is_categorical else column


def without_unused_levels(frame: Frame) -> Frame:
    """Return the frame without the factor levels and value labels that no row uses.

    A factor keeps the levels of rows that were filtered out, and these may be other students' names.
    """
    return frame.with_columns({name: _without_unused_levels(column) for name, column in frame.columns.items()})


class Visibility:
    """Decides what one entry's audience may see. Only students are restricted."""

    def __init__(self, graph: Graph, entry: Entry, audience: Audience) -> None:
        self.entry = entry
        self.audience = audience
        self.is_for_student = audience is Audience.STUDENT
        self._graph = graph
        self._has_classmates = self.is_for_student and bool(entry.roster_keys)

    @cached_property
    def other_students(self) -> "OtherStudents":
        from regpress.pipeline.entry.other_students import OtherStudents

        return OtherStudents(
            self._graph, self.entry.roster_keys, self.entry.edition.name if self.is_for_student else None
        )

    def is_withheld(self, target: AnyTarget) -> bool:
        """Return whether the audience is a student and the target holds anything from other students' rows."""
        return self._has_classmates and self.other_students.are_in(target)

    def is_near_roster(self, target: AnyTarget) -> bool:
        """Return whether the audience is a student and the target's inputs include other students' rows."""
        return self._has_classmates and self.other_students.can_reach(target)

    def check_definition(self, target: AnyTarget) -> None:
        """Raise a fault if a dataset's `csv` or `simulate` key would reveal other students' rows."""
        if self._has_classmates and self.other_students.are_read_by(target):
            raise self.refusal(target)

    def refusal(self, target: AnyTarget) -> Fault:
        return Fault(
            "shows_other_students",
            "the {target} would show a student what is in other students' rows of the roster; move it into a solution, "
            "`filter` its data to the student's own rows, or give the {dataset} `public: true` if all may see it",
            target=target,
            dataset=self.other_students.nearest_dataset(target),
        )

    def check(self, target: AnyTarget) -> None:
        """Raise a fault if the target may not be shown."""
        if self.is_withheld(target):
            raise self.refusal(target)

    def rows(self, target: Target[Any, Frame]) -> Frame:
        """Return a dataset's rows, without unused levels that could name other students."""
        frame = self._graph.value(target)
        is_related = self._has_classmates and self.other_students.is_related(target)
        return without_unused_levels(frame) if is_related else frame

    def is_saved(self, target: AnyTarget, warn: Warn = ignore) -> bool:
        """Return whether the entry's folder gets this dataset's files."""
        spec = self._graph.spec
        saving = spec.part(target).save if target.section == DATA and target in spec.parts else None
        if saving is None:
            return False
        if saving.editions is not None:
            return self.entry.edition.name in saving.editions
        if not self.is_for_student:
            return True
        if answers := [need for need in spec.with_needs([target]) if need.section.is_answer]:
            if not self.entry.edition.name:
                warn(
                    Notice(
                        "dataset_withheld",
                        "{target} is not saved, as it depends on the {answer} and solutions are hidden; add "
                        "`editions`, and name those that get it as `save: {{editions: [...]}}`",
                        target=target,
                        answer=answers[0],
                        at=saving,
                    )
                )
            return False
        if self.is_withheld(target):
            warn(
                Notice(
                    "roster_withheld",
                    "{target} is not saved for students, as it holds other students' rows of the roster or values "
                    "computed from them; `filter` it to the student's own rows, give it `public: true` if all may see "
                    "it, or name the editions that get it as `save: {{editions: [...]}}`",
                    target=target,
                    at=saving,
                )
            )
            return False
        return True

    def published_targets(self, shown: Collection[AnyTarget], saved: Collection[AnyTarget]) -> list[AnyTarget]:
        """Return the targets whose files are published, given the exhibits shown and the datasets saved."""
        targets = self._graph.spec.trees
        if self.is_for_student:
            return [target for target in targets if target in shown or target in saved]
        return [target for target in targets if target.section != DATA or target in saved]


def shown_exhibits(asked_for: Collection[AnyTarget], document: "Document | None") -> list[AnyTarget]:
    """Return those of the requested exhibits that appear in the document.

    A body can ask for an exhibit and not show it, as `{% set answer = table("t") %}` does above a solution.
    """
    if document is None:
        return []
    from regpress.document.nodes import Exhibit
    from regpress.text.nodes import walk

    labels = {node.label for node in walk(document.blocks) if isinstance(node, Exhibit)}
    return [target for target in asked_for if f"{'tab' if target.section == TABLES else 'fig'}:{target.name}" in labels]


def public_parameters(project: Project, params: Params) -> Params:
    """Return the parameters that a student may see, as the folder's name or the title block shows them anyway."""
    printed = parameters_printed([project.tree.get(name) for name in LIVE_KEYS], params)
    public = {"solutions", *project.looped, *printed}
    return {name: value for name, value in params.items() if name in public}
