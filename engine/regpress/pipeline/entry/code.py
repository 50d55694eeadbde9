"""`code()`: the R code of one part of a spec, for a document to print."""

from collections.abc import Collection, Mapping
from typing import Any

from regpress.data.frame import Frame
from regpress.expressions.names_read import names_in_placeholders
from regpress.notices.faults import Fault, unknown
from regpress.notices.notice import Notice, Warn
from regpress.pipeline.entry.hiding import Visibility
from regpress.pipeline.graph.export_inputs import in_order, resolved_part, translation_of
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.plan.sections import ANALYSES, DATA, FIGURES, MODELS, AnyTarget, Section
from regpress.r_export import r_code as r
from regpress.r_export.analyses.short_forms import short_printout, short_rows
from regpress.r_export.chunk import Chunk
from regpress.r_export.datasets import saved_dataset_chunk
from regpress.r_export.parts import chunk_of, printing_statements
from regpress.r_export.script import excerpt, needs_of
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.spec.params import ENTRY
from regpress.text.markup import plain

# The keys of a part that its code does not repeat.
_NOT_IN_CODE = ("caption", "alt", "url", "sql")


def _parameters_in_text(tree: object) -> set[str]:
    """Return the parameters and live values that the code would hold as text, such as a label's `{{ entry.slope }}`."""
    if isinstance(tree, dict):
        tree = {key: value for key, value in tree.items() if key not in _NOT_IN_CODE}
    return {name.removeprefix("params.") for name in names_in_placeholders(tree)}


def _placeholder(parameter: str) -> str:
    """Return the placeholder by which a title prints this parameter, or this column of the roster."""
    owner, name = ("entry", parameter.removeprefix(ENTRY)) if parameter.startswith(ENTRY) else ("params", parameter)
    return f"{{{{ {owner}.{name} }}}}" if name.isidentifier() else f'{{{{ {owner}["{name}"] }}}}'


class _VisibleInputs(TargetInputs):
    """Gives each dataset with only the rows that the audience may see, since the code lists a factor's levels."""

    def __init__(self, graph: Graph, visibility: Visibility) -> None:
        super().__init__(graph, next(iter(graph.spec.trees)))
        self._visibility = visibility

    def frame(self, name: str) -> Frame:
        return self._visibility.rows(self.graph.spec.rows(name))


class CodePrinter:
    """Writes the excerpts of one document. As in a notebook, each adds only what the earlier ones lack.

    A student's code reads each dataset that they get from its file. It may hold no parameter that is not `public`,
    and shows how data are drawn only if the call allows that.
    """

    def __init__(
        self, graph: Graph, visibility: Visibility, public: Collection[str], written_labels: Mapping[str, object]
    ) -> None:
        self._written_labels = written_labels
        self._graph = graph
        self._public = public
        self._visibility = visibility
        self._is_for_students = visibility.is_for_student
        self._translation = translation_of(graph)
        self._translation.inputs = _VisibleInputs(graph, visibility)
        self._chunks: dict[AnyTarget, Chunk] = {}
        self._printed = Chunk()

    def _target(self, name: str) -> AnyTarget:
        sections: list[Section[Any, Any]] = [MODELS, DATA, ANALYSES, FIGURES]
        targets = [target for section in sections for target in self._graph.spec.targets(section)]
        for target in targets:
            if name in (target.name, f"{target.section.key}.{target.name}"):
                return target
        raise unknown("dataset, model, analysis or figure", name, [target.name for target in targets])

    def _is_read_from_its_file(self, target: AnyTarget) -> bool:
        return self._is_for_students and self._visibility.is_saved(target)

    def _still_needed(self, target: AnyTarget) -> set[AnyTarget]:
        needed = set()
        pending = [target]
        while pending:
            current = pending.pop()
            if current not in needed and current not in self._chunks:
                needed.add(current)
                if not self._is_read_from_its_file(current):
                    pending += self._graph.spec.needs.get(current, [])
        return needed

    def _refuse_simulation(self, target: AnyTarget, name: str) -> None:
        """Raise a fault if the dataset's code holds its seed and true values. `name` is what code() was asked for."""
        if target.section == DATA and self._graph.part(target).seed is not None:
            raise Fault(
                "code_shows_simulation",
                "the code would show students the seed of the {target} and how it is drawn; give it `save: csv` or "
                'use a dataset that they get, move code() into a solution, or write code("{name}", simulation=true) '
                "if they may see that",
                target=target,
                name=name,
            )

    def _refuse_to_redraw_saved_data(self, target: AnyTarget) -> None:
        """Raise a fault if a Monte Carlo study's code would show students how their saved data were drawn."""
        if not self._is_for_students or target.section != ANALYSES or self._graph.part(target).kind != "monte_carlo":
            return
        spec = self._graph.spec
        asked = self._graph.part(target).redraw
        seeded = {one for one in spec.targets(DATA) if spec.part(one).seed is not None}
        redrawn = {one for one in seeded if not asked or one.name in asked}
        for need in spec.with_needs([target]):
            if self._is_read_from_its_file(need) and (need in seeded or redrawn.intersection(spec.with_needs([need]))):
                raise Fault(
                    "code_shows_simulation",
                    "the code of the {target} would show students how the saved {dataset} was drawn; move code() "
                    "into a solution, or run the study on a dataset of its own and give code() `simulation=true`",
                    target=target,
                    dataset=need,
                )

    def _refuse_data_kept_from_students(self, target: AnyTarget) -> None:
        """Raise a fault if the code would make a dataset that students may not have, other than from a model's fit."""
        if target.section != DATA or (dataset := self._graph.part(target)).save is None or dataset.seed is not None:
            return
        if not any(need.section.is_answer for need in self._graph.spec.with_needs([target])):
            raise Fault(
                "code_needs_withheld_data",
                "the code needs the {target}, which `save` keeps from students; add their edition to its `editions`, "
                "use a dataset that they get, or move code() into a solution",
                target=target,
            )

    def _refuse_other_students_rows(self, target: AnyTarget) -> None:
        """Raise a fault if the dataset's code would read, list or draw other students' rows of the roster."""
        self._visibility.check(target)
        if (
            target.section == DATA
            and not self._is_read_from_its_file(target)
            and self._visibility.is_near_roster(target)
        ):
            raise Fault(
                "code_reads_roster",
                "the code of the {target} would read other students' rows of the roster; give the dataset `save: csv`",
                target=target,
            )

    def _parameters_in_labels(self, chunk: Chunk) -> set[str]:
        """Return the parameters in those of the spec's `labels` that the code prints."""
        code = "\n".join(chunk.statements)
        labels = self._graph.spec.outline.labels
        printed = [name for name, label in labels.items() if r.string(plain(label))[1:-1] in code]
        return _parameters_in_text([self._written_labels.get(name) for name in printed])

    def _refuse_hidden_parameters(self, target: AnyTarget, chunk: Chunk) -> None:
        shown = chunk.parameters | _parameters_in_text(self._graph.spec.trees[target])
        if target.section == FIGURES:
            shown |= self._parameters_in_labels(chunk)
        hidden = min(shown - set(self._public), default=None)
        if hidden is None:
            return
        cure = "give the dataset `save: csv`" if target.section == DATA else "move code() into a solution"
        if hidden in self._graph.spec.params:
            cure += f", or if it is no secret, show it in the `title` or `subtitle` as {_placeholder(hidden)}"
        raise Fault(
            "code_shows_parameter",
            "the code of the {target} would show students the parameter {parameter}; {cure}",
            target=target,
            parameter=hidden,
            cure=cure,
        )

    def _chunk(self, target: AnyTarget, name: str, may_show_simulation: bool) -> Chunk:
        if self._is_read_from_its_file(target):
            return saved_dataset_chunk(target.name, self._graph.part(target), self._translation)
        self._refuse_to_redraw_saved_data(target)
        self._graph.value(target)  # Raises the target's faults.
        try:
            chunk = chunk_of(resolved_part(target, self._graph), self._translation)
        except Unrepeatable as reason:
            raise Fault(
                "no_r_code",
                "the {target} has no R code, because {reason}; show the spec with source() instead",
                target=target,
                reason=reason,
            ) from None
        if (
            chunk.reads_snapshot
            and target.section == DATA
            and self._graph.part(target).save
            and not self._is_for_students
        ):
            return saved_dataset_chunk(target.name, self._graph.part(target), self._translation)
        if target.section == ANALYSES:
            chunk = short_rows(target.name, self._graph.part(target), self._translation, chunk)
        if self._is_for_students:
            self._refuse_hidden_parameters(target, chunk)
            self._refuse_data_kept_from_students(target)
            if not may_show_simulation:
                self._refuse_simulation(target, name)
        return chunk

    def _warn_of_absent_files(self, target: AnyTarget, warn: Warn) -> None:
        chunk = self._chunks[target]
        if chunk.reads_snapshot:
            wording = "the code of the {target} reads a file that only an export has; give the dataset `save: csv`"
            warn(Notice("code_reads_snapshot", wording, target=target))
        elif chunk.files and self._is_for_students:
            wording = "the code of the {target} reads {file}, which students lack; give the dataset `save: csv`"
            warn(Notice("code_reads_raw_file", wording, target=target, file=next(iter(chunk.files))))

    def code(self, name: str, may_show_simulation: bool, warn: Warn) -> str:
        """Return the R code for the part of this name, with whatever it needs that has not been printed yet."""
        target = self._target(name)
        needed = self._still_needed(target)
        order = [need for need in in_order(self._graph.spec, [target]) if need in needed or need == target]
        # From the last, so that a message names the dataset that is to be saved and not the roster behind it.
        for need in reversed(order):
            self._refuse_other_students_rows(need)
        for need in order:
            if need not in self._chunks:
                self._chunks[need] = self._chunk(need, name, may_show_simulation)
                self._warn_of_absent_files(need, warn)
        chunks = [self._chunks[need] for need in order]
        printout = None
        if target.section == ANALYSES:
            printout = short_printout(target.name, self._graph.part(target), self._translation)
        if printout:
            # Its rows are then not made, so a figure of them must still make them.
            printout.caveats = self._chunks.pop(target).caveats
            chunks[-1] = printout
        needs = needs_of(chunks)
        showing = [] if printout else printing_statements(resolved_part(target, self._graph), self._translation, needs)
        code = excerpt(chunks, needs, self._printed)
        self._printed.add_needs_of(needs)
        return "\n".join([code, *showing])
