"""Finds the archived run that an entry is compared with, and gives it to templates as `previous`."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from functools import cached_property, partial
from typing import Any

from regpress.document.earlier_numbers import from_period
from regpress.document.names import Names, model_names
from regpress.models.results import saved
from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault
from regpress.pipeline.entry.optional_names import ListedNames, MissingNames
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.hashing import digest_of
from regpress.pipeline.manifest import recorded
from regpress.pipeline.plan.sections import MODELS, AnyTarget
from regpress.pipeline.publish.changes import CoefficientChange, Snapshot, coefficient_changes
from regpress.pipeline.publish.history import EarlierRun, History
from regpress.pipeline.publish.periods import period_in_words
from regpress.pipeline.publish.records import EntryRecord
from regpress.spec.optional import Skipped
from regpress.text.catalogue import word
from regpress.text.markup import plain
from regpress.text.number_formats import write_date

# The names after `previous.` that hold none of its results.
_METADATA_NAMES = {"id", "date", "is_consecutive", "params"}


def fits_by_name(graph: Graph, targets: Iterable[AnyTarget]) -> dict[str, Fit]:
    """Return the fits of the models among these targets, by name. Skipped optional models have none."""
    fits: dict[str, Fit] = {}
    wanted = set(targets)
    for model in graph.spec.targets(MODELS):
        if model in wanted:
            with suppress(Skipped):
                fits |= {fit.name: fit for fit in graph.value(model)}
    return fits


class _PreviousNames(Names):
    """The namespace `previous`, which looks for the run only when a template uses it.

    If there is no earlier run, it is false and holds only `numbers`.
    """

    def __init__(self, previous: "Previous", values: dict[str, Callable[[], Any]], names_read: set[str]) -> None:
        def value(name: str) -> Any:
            names_read.add(name)
            return values[name]()

        super().__init__("previous", list(values), value)
        self._previous = previous

    def __bool__(self) -> bool:
        return self._previous.run is not None

    def resolved(self, name: object) -> str | None:
        return super().resolved(name) if self or name == "numbers" else None

    def complaint(self, name: object) -> str:
        return super().complaint(name) if self else "there is no earlier run; put this inside {% if previous %}"


class Previous:
    """Chooses the run from an entry's `history`, and compares the entry's results with it."""

    def __init__(self, history: History, graph: Graph, spec_name: str) -> None:
        self._history = history
        self._graph = graph
        self._spec_name = spec_name
        # Whether anything asked for the run. If so, the same files may give another result next time.
        self.was_read = False
        # The names after `previous.` that have been read so far.
        self._names_read: set[str] = set()

    @cached_property
    def run(self) -> EarlierRun | None:
        self.was_read = True
        for run in self._history.candidates:
            if self._history.period or not self._has_the_same_inputs(run.record):
                return run
        return None

    def period(self) -> str:
        """Return the previous run's period in the reader's words, or else the day on which it was built."""
        assert self.run is not None
        if (name := self.run.parameter) is None:
            return write_date(self.run.day)
        label = self._graph.spec.outline.labels.get(name)
        return period_in_words(self.run.record.parameters[name], self.run.unit, plain(label) if label else name)

    def period_to_name(self) -> str | None:
        """Return the previous run's period, or None if it is the one just before, which a reader assumes."""
        return None if self.run is None or self.run.is_consecutive else self.period()

    def remark(self) -> str:
        """Return a sentence that names the previous run's period, or "" if none is needed.

        One is needed if the document has read that run's results and does not name the period itself.
        """
        if "period" in self._names_read or self._names_read <= _METADATA_NAMES:
            return ""
        period = self.period_to_name()
        return word("changes.compared_with", period=period) if period else ""

    def _tagged_with_period(self, value: Any) -> Any:
        period = self.period_to_name()
        return from_period(value, period) if period else value

    def missing_run_reason(self) -> str:
        if not self._history.has_runs:
            return "no run of this report is archived yet; build with --archive, so that the next run has one"
        if period := self._history.period:
            return f"no archived run has an earlier {period}; if that is not the report's period, set `period`"
        return "no archived run has other inputs"

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """The previous run's fits, by name."""
        if self.run is None:
            return {}
        withheld = [saved.from_record(record) for record in self.run.record.models]
        return {**Snapshot.read(self.run.folder).fits, **{fit.name: fit for fit in withheld}}

    def _sources(self) -> list[AnyTarget]:
        """Return the datasets, models and analyses.

        A change to prose or to an exhibit does not count as a different run to compare with.
        """
        return [target for target in self._graph.spec.trees if not target.section.is_exhibit]

    def inputs(self) -> dict[str, str]:
        """Return the hashes of this build's data files and live sources."""
        for target in self._sources():
            with suppress(Fault):  # It is reported where the target is used.
                self._graph.key(target)
        return self._graph.inputs(self._sources())

    def definitions(self) -> str:
        """Return the hash of this build's datasets, models and analyses as the spec defines them."""
        return digest_of({str(target): self._graph.spec.trees[target] for target in self._sources()})

    def _changed_inputs(self, record: EntryRecord) -> list[str]:
        return [name for name, digest in self.inputs().items() if record.inputs.get(name) != digest]

    def _has_the_same_inputs(self, record: EntryRecord) -> bool:
        if record.definitions is None:
            is_defined_alike = record.inputs.get(self._spec_name) == self._graph.files.digest(self._spec_name)
        else:
            is_defined_alike = record.definitions == self.definitions()
        has_same_parameters = record.parameters == recorded(self._graph.spec.params)
        return is_defined_alike and has_same_parameters and not self._changed_inputs(record)

    def _coefficient_changes(self) -> list[CoefficientChange]:
        return coefficient_changes(self.fits, fits_by_name(self._graph, self._graph.spec.trees))

    def _model(self, check_listing: Callable[[str], None], name: str) -> Names:
        path = f"previous.models.{name}"
        if fits := [fit for fit in self.fits.values() if fit.name.partition(".")[0] == name]:
            return self._tagged_with_period(model_names(path, fits, partial(check_listing, name)))
        return MissingNames(
            path,
            lambda: Fault(
                "not_in_previous_run",
                "the previous run has no model {name}; put this inside {{% if previous.models.{name} %}}",
                name=name,
            ),
        )

    def _models(self, check_listing: Callable[[str], None]) -> Names:
        """Return `previous.models`. It lists the previous run's models, and a new model is false in it."""
        declared = self._graph.spec.names(MODELS)
        earlier = list(dict.fromkeys(name.partition(".")[0] for name in self.fits))
        model = partial(self._model, check_listing)
        return ListedNames("previous.models", earlier, model, lambda name: name if name in declared else None)

    def _numbers(self) -> Names:
        """Return `previous.numbers`. A number is None if the previous run lacks it, or if there is no such run."""
        earlier = self.run.record.numbers if self.run else {}
        values: dict[str, Any] = dict.fromkeys(self._graph.spec.outline.numbers)
        values |= {name: number.as_value() for name, number in earlier.items()}
        return self._tagged_with_period(Names.of("previous.numbers", values))

    def _params(self, record: EntryRecord) -> Names:
        values = dict(record.parameters)
        for name, value in record.parameters.items():
            if isinstance(self._graph.spec.params.get(name), date):
                with suppress(ValueError):  # It was not a date in that run.
                    values[name] = date.fromisoformat(str(value))
        return Names.of("previous.params", values)

    def names(self, check_listing: Callable[[str], None]) -> Names:
        """Return the namespace `previous` for templates.

        `check_listing` is called with a model's name before a loop over its terms or levels.
        """

        def run() -> EarlierRun:
            assert self.run is not None
            return self.run

        return _PreviousNames(
            self,
            {
                "id": lambda: run().id,
                "date": lambda: run().day,
                "period": self.period,
                "is_consecutive": lambda: run().is_consecutive,
                "params": lambda: self._params(run().record),
                "models": partial(self._models, check_listing),
                "numbers": self._numbers,
                "changed_inputs": lambda: self._changed_inputs(run().record),
                "largest_shift": lambda: max(
                    (abs(change.in_standard_errors or 0) for change in self._coefficient_changes()), default=0.0
                ),
                "sign_changes": lambda: sum(change.changed_sign for change in self._coefficient_changes()),
                "significance_changes": lambda: sum(
                    change.changed_significance for change in self._coefficient_changes()
                ),
            },
            self._names_read,
        )
