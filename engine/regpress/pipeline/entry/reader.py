"""Gives an entry's results to its document, numbers and assertions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from regpress.analyses.row_fits import has_estimates
from regpress.data.frame import Frame
from regpress.document.names import DatasetRows, Names, estimate_names, model_names
from regpress.figures.picture import Picture
from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault, blame, unknown
from regpress.notices.notice import Notice, Warn
from regpress.pipeline.entry.hiding import Visibility, public_parameters
from regpress.pipeline.entry.optional_names import ExistingNames, ListedNames, MissingNames
from regpress.pipeline.entry.previous import Previous
from regpress.pipeline.graph.fit_names import chosen_fits
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.handlers.tables import refits_for
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.rosters import rosters_of
from regpress.pipeline.plan.sections import ANALYSES, DATA, FIGURES, MODELS, SECTIONS, TABLES, AnyTarget, Target
from regpress.spec.audience import Audience
from regpress.spec.loader import Located, excerpt
from regpress.spec.optional import Skipped
from regpress.spec.params import entry_columns, parameters_only
from regpress.spec.parts import ModelName
from regpress.spec.theme import Theme
from regpress.tables.table import Table
from regpress.text.inline import Text

if TYPE_CHECKING:
    from regpress.document.sandbox import Sandbox


class Reader:
    """The `DocumentResults` of one entry. It computes only what is asked for, and records the exhibits used."""

    def __init__(self, project: Project, graph: Graph, previous: Previous, visibility: Visibility) -> None:
        self.project = project
        self.graph = graph
        self.previous = previous
        self.visibility = visibility
        self.audience = visibility.audience
        self.spec = graph.spec
        self.params = graph.spec.params
        # The tables and figures that the document shows, in its order.
        self.placed: list[AnyTarget] = []
        self.files_read: set[str] = set()
        self.read_an_empty_dataset = False
        self._numbers_in_progress: set[str] = set()

    def unrestricted(self) -> Reader:
        """Return a reader of the same results that withholds nothing, for work that publishes nothing."""
        visibility = Visibility(self.graph, self.visibility.entry, Audience.GENERAL)
        return Reader(self.project, self.graph, self.previous, visibility) if self.visibility.is_for_student else self

    @property
    def labels(self) -> Mapping[str, Text]:
        return self.spec.outline.labels

    @property
    def theme(self) -> Theme:
        return self.spec.outline.theme

    @property
    def is_apa(self) -> bool:
        return self.spec.is_apa

    def declared(self, section: str) -> Sequence[str]:
        """Return the names in a section; analyses count among the data."""
        wanted = SECTIONS[section]
        return self.spec.names(DATA, ANALYSES) if wanted == DATA else self.spec.names(wanted)

    def showable(self, section: str, warn: Warn) -> Sequence[str]:
        names = []
        for target in self.spec.targets(SECTIONS[section]):
            is_withheld = False
            with suppress(Fault):  # Placing it reports the fault.
                is_withheld = self.visibility.is_withheld(target)
            if is_withheld:
                warn(
                    Notice(
                        "exhibit_withheld",
                        "the {target} is left out for students, as it shows what is in other students' rows of the "
                        "roster; give the {dataset} `public: true` if all may see it",
                        target=target,
                        dataset=self.visibility.other_students.nearest_dataset(target),
                        at=self.spec.parts[target],
                    )
                )
            else:
                names.append(target.name)
        return names

    def table(self, name: str) -> Table:
        target = self.spec.target(TABLES, name)
        table = self.graph.value(target).table
        self.visibility.check(target)
        self.placed.append(target)
        return table

    def picture(self, name: str) -> Picture:
        target = self.spec.target(FIGURES, name)
        picture = self.graph.value(target)
        self.visibility.check(target)
        self.placed.append(target)
        return picture

    def fits(self, name: str) -> list[Fit]:
        fits = self._fits(name)
        self.visibility.check(self.spec.model(name))
        return fits

    def _fits(self, name: str) -> list[Fit]:
        return chosen_fits(str(name), self.graph.value(self.spec.model(name)))

    def frame(self, name: str) -> Frame:
        frame = self._frame(name)
        self.visibility.check(self.spec.rows(name))
        return frame

    def _frame(self, name: str) -> Frame:
        frame = self.visibility.rows(self.spec.rows(name))
        self.read_an_empty_dataset |= frame.rows == 0
        return frame

    def read(self, path: str) -> bytes:
        self.files_read.add(str(path))
        return self.graph.files.read(path)

    def source(self, path: str) -> str:
        tree = self.project.tree
        key = None
        for step in str(path).split("."):
            if not isinstance(tree, dict) or step not in tree:
                raise unknown("part of the spec named", step, tree if isinstance(tree, dict) else ())
            key = tree.key(step)
            tree = tree[step]
        if key is None or key.place is None or not key.place.line:
            raise Fault("source_from_python", "{path} came from Python, so the spec has no text to show", path=path)
        self._check_source(str(path).split("."))
        return excerpt(self.project.text, key.place)

    def _check_source(self, steps: list[str]) -> None:
        """Raise a fault if this part of the spec's text writes out rows that the audience may not see."""
        for target in self.spec.targets(DATA):
            for key in ("csv", "simulate"):
                is_shown = all(step == wanted for step, wanted in zip(steps, (DATA.key, target.name, key)))
                if is_shown and key in self.spec.trees[target]:
                    self.visibility.check_definition(target)

    def code_printer(self) -> Callable[[str, bool, Warn], str]:
        from regpress.pipeline.entry.code import CodePrinter

        public = public_parameters(self.project, self.params)
        labels = self.project.tree.get("labels") or {}
        return CodePrinter(self.graph, self.visibility, public, labels).code

    def changes(self, *, with_models: bool) -> Table | None:
        from regpress.pipeline.entry.changes import changes_since

        if self.previous.run is None:
            return None
        only = None
        if self.visibility.is_for_student:
            only = [need for need in self.spec.with_needs(self.placed) if not self.visibility.is_withheld(need)]
        return changes_since(self.previous, self.graph, self.sandbox, with_models=with_models, only=only)

    @cached_property
    def sandbox(self) -> Sandbox:
        """The sandbox in which single expressions are evaluated."""
        from regpress.document.sandbox import Sandbox

        return Sandbox(self.names(), is_apa=self.is_apa)

    def live_value(self, expression: Located) -> str:
        """Return the text that `{{ expression }}` prints."""
        from regpress.document.sandbox import as_words

        with blame(expression):
            value = self.sandbox.value(self.sandbox.parse_expression(expression), expression)
            return as_words(value, is_apa=self.is_apa)

    def _number(self, name: str) -> Any:
        from regpress.pipeline.entry.numbers import evaluate_number

        if name in self._numbers_in_progress:
            raise Fault("number_cycle", "the number {name} is computed from itself; remove the loop", name=name)
        self._numbers_in_progress.add(name)
        try:
            return evaluate_number(self.spec.outline.numbers[name], self.sandbox).as_value()
        finally:
            self._numbers_in_progress.remove(name)

    def _check_model(self, name: str) -> None:
        """Raise a fault if the audience may not see a model.

        A model of the previous run may be gone from the spec. Nothing then says whose rows it held, so every roster is
        checked.
        """
        if name in self.spec.names(MODELS):
            self.visibility.check(self.spec.model(name))
        else:
            for roster in rosters_of(self.spec):
                self.visibility.check(roster.dataset)

    def _fits_of_rows(self, target: Target[Any, Frame]) -> list[Fit]:
        """Return the estimates in a dataset or an analysis as fits, unless the audience may not see its values."""
        self.graph.require(target)
        self.visibility.check(target)
        return TargetInputs(self.graph, target).fits_of_rows(target)

    def _model(self, path: str, name: str, refits: list[Fit] | None = None) -> Names:
        if rows := self.spec.rows_as_model(name):
            return estimate_names(path, self._fits_of_rows(rows))
        return model_names(path, refits or self._fits(name), partial(self._check_model, name))

    def _rows(self, path: str, name: str) -> Names:
        frame = self._frame(name)
        target = self.spec.rows(name)
        refusal = partial(self.visibility.refusal, target) if self.visibility.is_withheld(target) else None
        return DatasetRows(path, frame, refusal, partial(self._fits_of_rows, target) if has_estimates(frame) else None)

    def _figure(self, path: str, name: str) -> Names:
        target = self.spec.target(FIGURES, name)
        self.graph.require(target)
        self.graph.part(target)  # Its live values may depend on a model that was left out.
        return ExistingNames(path, [], str)

    def _table(self, path: str, name: str) -> Names:
        """Return a table's models as it shows them. Under `common_sample` these are the refitted models."""
        target = self.spec.target(TABLES, name)
        if self.graph.being_filled:
            # The table's own note may be asking, and then the table is not computed yet.
            self.graph.require(target)
            refits = refits_for(self.spec.part(target), TargetInputs(self.graph, target))
        else:
            refits = self.graph.value(target).refits
        named = [name for name in self.spec.part(target).references() if isinstance(name, ModelName)]
        models = list(dict.fromkeys(name.partition(".")[0] for name in named))
        return ExistingNames(path, models, lambda model: self._model(f"{path}.{model}", model, refits.get(model)))

    def names(self) -> dict[str, Any]:
        def unless_skipped(
            path: str, names: Sequence[str], value: Callable[[str, str], Any], unlisted: Sequence[str] = ()
        ) -> Names:
            def member(name: str) -> Any:
                try:
                    return value(f"{path}.{name}", name)
                except Skipped as skipped:
                    return MissingNames(f"{path}.{name}", skipped.repeated)

            return ListedNames(path, names, member, lambda name: name if name in unlisted else None)

        # A blank number or date in a roster is NaN.
        columns = {name: None if value != value else value for name, value in entry_columns(self.params).items()}
        return {
            "params": Names.of("params", parameters_only(self.params)),
            "entry": Names.of("entry", columns),
            "models": unless_skipped("models", self.spec.names(MODELS), self._model, self.spec.names(DATA, ANALYSES)),
            "data": unless_skipped("data", self.spec.names(DATA, ANALYSES), self._rows),
            "analyses": unless_skipped("analyses", self.spec.names(ANALYSES), self._rows),
            "tables": unless_skipped("tables", self.spec.names(TABLES), self._table),
            "figures": unless_skipped("figures", self.spec.names(FIGURES), self._figure),
            "numbers": Names("numbers", list(self.spec.outline.numbers), self._number),
            "previous": self.previous.names(self._check_model),
        }
