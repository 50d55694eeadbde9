"""The results of a whole build, as Python gets them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from regpress.api.calling import public
from regpress.api.figures import Figure
from regpress.api.fits import Fit, fits_of
from regpress.api.tables import Table, table_of
from regpress.data.writing import to_pandas
from regpress.notices.phrases import counted, listed, suggest
from regpress.pipeline.graph.graph import Shared
from regpress.pipeline.outcome import BuildOutcome
from regpress.pipeline.output_folder import under
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.sections import ANALYSES, DATA, FIGURES, MODELS, TABLES, Section
from regpress.pipeline.session import choose_entry, open_graph
from regpress.spec.optional import Skipped

T = TypeVar("T")
_MAX_NAMES_SHOWN = 12


class _LazyMapping(Mapping[str, T]):
    """A read-only mapping that makes each value when it is asked for."""

    def __init__(self, names: Sequence[str], make: Callable[[str], T]) -> None:
        self._names = names
        self._make = public(make)

    def __getitem__(self, name: str) -> T:
        if name not in self._names:
            raise KeyError(f"{name}; {suggest(name, self._names)}")
        return self._make(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<{', '.join(self._names)}>"


class Results:
    """The models, tables, figures, data and files of a build, as `regpress.build` returns them.

    For a spec with `editions` or `for_each`, `models`, `tables`, `figures` and `data` are those of the first entry,
    and `entries` has the results of each. If an optional model was skipped, it is missing from `models`, and whatever
    uses it is missing from the others.

    Attributes
    ----------
    folder : pathlib.Path or None
        The output folder, or for one of `entries`, that entry's folder. It is None for a build in memory.
    files : list of pathlib.Path
        The files that the build published in `folder`; none for a build in memory.
    warnings : list of str
        The warnings of the whole build.
    deliveries : list of str
        With `deliver` or `dry_run`, a line for each email that was or would be sent.

    Examples
    --------
    >>> import pathlib
    >>> import pandas
    >>> import regpress
    >>> _ = pathlib.Path("spec.yaml").write_text("{models: {m: {formula: y ~ x}}, tables: {main: {models: [m]}}}")
    >>> points = pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]})
    >>> results = regpress.build("spec.yaml", data={"points": points})
    >>> list(results.models), list(results.tables), list(results.data)
    (['m'], ['main'], ['points'])
    >>> results.folder / "tables" / "main.tex" in results.files
    True
    """

    def __init__(
        self,
        project: Project,
        shared: Shared,
        outcome: BuildOutcome,
        read: Callable[[str], bytes],
        entry: str | None = None,
    ) -> None:
        self._project = project
        self._shared = shared
        self._outcome = outcome
        self._read = read
        self._graph = open_graph(project, shared, choose_entry(project, shared, entry))
        self._prefix = under(entry or "", "")
        self._names_of_files = [
            name.removeprefix(self._prefix) for name in outcome.files if name.startswith(self._prefix)
        ]
        request = project.request
        self.folder: Path | None = None if request.is_in_memory else request.output.out / (entry or "")
        self.files: list[Path] = [self.folder / name for name in self._names_of_files] if self.folder else []
        self.warnings: list[str] = [str(warning) for warning in outcome.warnings]
        self.deliveries: list[str] = outcome.deliveries

    @property
    def entries(self) -> Mapping[str, Results]:
        """The results of each edition or `for_each` value.

        Returns
        -------
        Mapping of str to Results
            The results by the entry's folder, such as `student/ann`. It is empty for a spec that is built once.
        """
        open_entry = partial(Results, self._project, self._shared, self._outcome, self._read)
        return _LazyMapping(list(self._outcome.entries), open_entry)

    @property
    def contents(self) -> Mapping[str, bytes]:
        """The content of each file of the build, whether it was published or stayed in memory.

        Returns
        -------
        Mapping of str to bytes
            The bytes by the file's path, such as `report.pdf` or `tables/main.tex`.
        """
        return _LazyMapping(self._names_of_files, lambda name: self._read(self._prefix + name))

    def _names(self, *sections: Section[Any, Any]) -> list[str]:
        """Return the names in these sections, except skipped optional models and whatever depends on them."""
        names = []
        for section in sections:
            for target in self._graph.spec.targets(section):
                with suppress(Skipped):
                    self._graph.require(target)
                    self._graph.part(target)  # Its live values may depend on one too.
                    names.append(target.name)
        return names

    @property
    def models(self) -> Mapping[str, Fit]:
        """The fitted models.

        Returns
        -------
        Mapping of str to Fit
            The fits by name, each with `coefficients`, `estimates`, `vcov` and `statistics`. Those of `split` and
            `outcomes` are named `model.level`.
        """
        return dict(self._fits)

    @cached_property
    @public
    def _fits(self) -> dict[str, Fit]:
        targets = (self._graph.spec.target(MODELS, name) for name in self._names(MODELS))
        return {fit.name: fit for target in targets for fit in fits_of(self._graph, target)}

    @property
    def tables(self) -> Mapping[str, Table]:
        """The finished tables.

        Returns
        -------
        Mapping of str to Table
            The tables by their names in the spec.
        """
        return _LazyMapping(self._names(TABLES), partial(table_of, self._graph))

    @property
    def figures(self) -> Mapping[str, Figure]:
        """The figures.

        Returns
        -------
        Mapping of str to Figure
            The figures by their names in the spec.
        """
        return _LazyMapping(self._names(FIGURES), partial(Figure, self._graph))

    @property
    def data(self) -> Mapping[str, pd.DataFrame]:
        """The rows of the datasets and analyses.

        Returns
        -------
        Mapping of str to pandas.DataFrame
            The data frames by their names in the spec.
        """
        graph = self._graph
        return _LazyMapping(self._names(DATA, ANALYSES), lambda name: to_pandas(graph.value(graph.spec.rows(name))))

    def __repr__(self) -> str:
        spec = self._graph.spec
        counts = [
            counted(len(names), section.noun)
            for section in (DATA, MODELS, TABLES, FIGURES)
            if (names := spec.names(section))
        ]
        return f"<Results in {self.folder or 'memory'}: {', '.join(counts) or 'nothing'}>"

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        """List the names under each attribute, for a notebook."""
        printer.text(repr(self))
        for attribute in ("data", "models", "tables", "figures", "entries", "contents"):
            if names := list(getattr(self, attribute)):
                printer.text(f"\n  {attribute}: {listed(names, _MAX_NAMES_SHOWN)}")
        if self.warnings:
            printer.text(f"\n  warnings: {len(self.warnings)}")
