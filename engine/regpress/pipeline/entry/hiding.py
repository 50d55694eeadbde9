"""What an entry may publish. Where solutions are hidden that is a short list, whatever its document has read."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from regpress.notices.notice import Notice, Warn
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.plan.outline import LIVE_KEYS
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.spec import Spec
from regpress.pipeline.sections import DATA, TABLES
from regpress.pipeline.sections.base import AnyTarget
from regpress.spec.params import Params

if TYPE_CHECKING:
    from regpress.document.document import Document


def _is_filtered_by_entry(target: AnyTarget, spec: Spec) -> bool:
    conditions = " ".join(condition for step in spec.part(target).steps for condition in getattr(step, "filter", ()))
    looped = "|".join(map(re.escape, spec.outline.for_each))
    return re.search(rf"\bentry[.\[]|\bparams\.(?:{looped})\b", conditions) is not None


def _roster_behind(target: AnyTarget, spec: Spec) -> AnyTarget | None:
    """The roster whose rows reach this dataset through no dataset that picks out the entry's own."""
    rosters = [loop.get("data") for loop in spec.outline.for_each.values() if isinstance(loop, dict)]
    if target.section != DATA:
        return None
    if target.name in rosters:
        return target
    if target in spec.parts and _is_filtered_by_entry(target, spec):
        return None
    return next(filter(None, (_roster_behind(need, spec) for need in spec.needs.get(target, []))), None)


def saved_datasets(spec: Spec, entry: Entry, warn: Warn, *, hides_solutions: bool) -> list[AnyTarget]:
    """The datasets that this entry's folder gets."""
    saved: list[AnyTarget] = []
    for target in spec.targets(DATA):
        saving = spec.part(target).save if target in spec.parts else None
        if saving is None:
            continue
        answers = [need for need in spec.with_needs([target]) if need.section.is_answer]
        if saving.editions is not None:
            if entry.edition.name in saving.editions:
                saved.append(target)
        elif hides_solutions and (roster := _roster_behind(target, spec)):
            warn(
                Notice(
                    "roster_withheld",
                    "{target} is not saved where solutions are hidden, as it has other students' rows of the roster "
                    "{roster}; name the editions that get it as `save: {{editions: [...]}}`",
                    target=target,
                    roster=roster.name,
                    at=saving,
                )
            )
        elif not (hides_solutions and answers):
            saved.append(target)
        elif not entry.edition.name:
            warn(
                Notice(
                    "dataset_withheld",
                    "{target} is not saved, as it rests on the {answer} and solutions are hidden; add `editions`, "
                    "and name those that get it as `save: {{editions: [...]}}`",
                    target=target,
                    answer=answers[0],
                    at=saving,
                )
            )
    return saved


def shown_exhibits(asked_for: Collection[AnyTarget], document: "Document | None") -> list[AnyTarget]:
    """A body can ask for an exhibit and not show it, as `{% set answer = table("t") %}` does above a solution."""
    if document is None:
        return []
    from regpress.document.nodes import Exhibit
    from regpress.text.nodes import walk

    labels = {node.label for node in walk(document.blocks) if isinstance(node, Exhibit)}
    return [target for target in asked_for if f"{'tab' if target.section == TABLES else 'fig'}:{target.name}" in labels]


def published_targets(
    spec: Spec, placed: Collection[AnyTarget], saved: Collection[AnyTarget], *, hides_solutions: bool
) -> list[AnyTarget]:
    """The targets whose files the folder gets. `placed` are the exhibits that its document shows."""
    if hides_solutions:
        return [target for target in spec.trees if target in placed or target in saved]
    return [target for target in spec.trees if target.section != DATA or target in saved]


def public_parameters(project: Project, params: Params) -> Params:
    """Those that cannot be an answer: the folder's name or the title block shows them anyway."""
    title_block = " ".join(str(project.tree.get(name)) for name in LIVE_KEYS)
    printed = re.findall(r"\{\{\s*params\.([\w-]+)\s*\}\}", title_block)
    public = {"solutions", *project.looped, *printed}
    return {name: value for name, value in params.items() if name in public}
