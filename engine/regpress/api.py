"""regpress from Python: `build` a spec, or make a `table` of models fitted with another library."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import suggest
from regpress.pipeline.request import Outcome, Request

if TYPE_CHECKING:
    import pandas

    from regpress.models.results.fit import Fit
    from regpress.pipeline.graph.graph import Graph
    from regpress.tables.table import Table as Content

T = TypeVar("T")


def _warn(warning: Notice) -> None:
    warnings.warn(warning.message, stacklevel=2)


class Table:
    """A finished table. It prints as text, shows itself in Jupyter, and saves to any format."""

    def __init__(self, content: Content, name: str = "table") -> None:
        self._content, self._name = content, name

    def _bytes(self, extension: str, name: str) -> bytes:
        from regpress.formats.tables import table_file
        from regpress.formats.templates import Templates
        from regpress.tables.base import TableFormat

        if extension not in (formats := get_args(TableFormat)):
            raise Fault(
                "unknown_table_format",
                "a table cannot be written as '{extension}'; {remedy}",
                extension=extension,
                remedy=suggest(extension, formats),
            )
        return table_file(self._content, name, extension, Templates(), _warn)

    def render(self, format: str = "txt") -> str:
        """The table as txt, tex, html, md or csv."""
        if format == "docx":
            raise Fault("word_is_not_text", "a Word file is not text; use save('table.docx')")
        return self._bytes(format, self._name).decode("utf-8-sig")

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the format that the file's extension names. In LaTeX its label is `tab:` and the file's stem."""
        target = Path(path)
        data = self._bytes(
            target.suffix[1:].lower(), "".join(c if c.isalnum() or c in "_-" else "-" for c in target.stem)
        )
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        return target

    def __repr__(self) -> str:
        return self.render().rstrip()

    def _repr_html_(self) -> str:
        return self.render("html")


class _OnDemand(Mapping[str, T]):
    def __init__(self, names: Sequence[str], make: Callable[[str], T]) -> None:
        self._names, self._make = names, make

    def __getitem__(self, name: str) -> T:
        if name not in self._names:
            raise KeyError(f"{name}; {suggest(name, self._names)}")
        return self._make(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<{', '.join(self._names)}>"


class Results:
    """What a build made. For a spec with editions or `for_each`, these are the first entry's; `entries` has each."""

    def __init__(self, request: Request, outcome: Outcome, entry: str | None = None) -> None:
        self._request, self._outcome, self._entry = request, outcome, entry
        self._opened: Graph | None = None
        self.folder: Path = request.site.out / (entry or "")
        self.files: list[Path] = [
            path for name in outcome.files if (path := request.site.out / name).is_relative_to(self.folder)
        ]
        self.warnings: list[str] = [str(warning) for warning in outcome.warnings]

    @property
    def _graph(self) -> Graph:
        from regpress.pipeline.graph.cache import Cache
        from regpress.pipeline.graph.graph import Shared
        from regpress.pipeline.plan.project import open_project
        from regpress.pipeline.session import choose_entry, open_graph

        if self._opened is None:
            project, shared = open_project(self._request), Shared(Cache(self._request.site.state / "cache"))
            self._opened = open_graph(project, shared, choose_entry(project, shared, self._entry))
        return self._opened

    def _value(self, section: str, name: str) -> Any:
        return self._graph.value(self._graph.spec.node(section, name))

    @property
    def entries(self) -> Mapping[str, Results]:
        """The results of each edition or `for_each` value, by folder."""
        return _OnDemand(list(self._outcome.entries), lambda name: Results(self._request, self._outcome, name))

    @property
    def models(self) -> Mapping[str, Fit]:
        """Fits by name; those of `split` and `outcomes` are named `model.level`."""
        return {fit.name: fit for name in self._graph.spec.names("models") for fit in self._value("models", name)}

    @property
    def tables(self) -> Mapping[str, Table]:
        return _OnDemand(self._graph.spec.names("tables"), lambda name: Table(self._value("tables", name).table, name))

    @property
    def data(self) -> Mapping[str, pandas.DataFrame]:
        """Datasets and analyses as data frames."""
        from regpress.data.writing import to_pandas

        names = self._graph.spec.names("data") + self._graph.spec.names("analyses")
        return _OnDemand(names, lambda name: to_pandas(self._value("data", name)))


def build(
    spec: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    params: Mapping[str, object] | None = None,
    *,
    force: bool = False,
    jobs: int = 1,
) -> Results:
    """Build a spec as `regpress build` does. Raises `regpress.Fault` for a mistake or a failed assertion."""
    import numpy  # noqa: F401 (its BLAS must be loaded before it can be limited)
    from threadpoolctl import threadpool_limits

    from regpress.pipeline import run

    texts = {
        name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in (params or {}).items()
    }
    folder = Path(out or Path("output", Path(spec).stem)).absolute()
    request = Request(Path(spec).absolute(), folder, texts, force=force, jobs=jobs)
    with threadpool_limits(1):
        outcome = run.build(request)
    if outcome.status:
        raise Fault.of(outcome.faults, outcome.status)
    results = Results(request, outcome)
    results._graph  # noqa: B018 (opened now, so that a later edit of the spec does not change these results)
    return results


def table(models: Sequence[Any] | Mapping[str, Any], **options: Any) -> Table:
    """Fitted statsmodels, pyfixest, linearmodels or regpress results side by side, in a list or by heading.

    `options` are the keys of a regression table in a spec, such as `digits`, `stars`, `labels` and `caption`.
    In `column_groups`, name a model by its heading, or by its position from 1.
    """
    from regpress.models.results.fit import Fit
    from regpress.models.results.outside import from_result
    from regpress.spec.validation import validate
    from regpress.tables.regression.columns import Column
    from regpress.tables.regression.layout import regression_table
    from regpress.tables.regression.options import RegressionOptions
    from regpress.text.inline import Text

    listed = models.to_list() if hasattr(models, "to_list") else models
    results = listed if isinstance(listed, Mapping | list | tuple) else [listed]
    named = dict(results) if isinstance(results, Mapping) else {str(n): own for n, own in enumerate(results, start=1)}
    if not named:
        raise Fault("no_models", "a table needs at least one fitted model")
    columns = [
        Column(
            own if isinstance(own, Fit) else from_result(str(name), own),
            str(name),
            Text(str(name)) if isinstance(results, Mapping) else None,
        )
        for name, own in named.items()
    ]
    settings = validate(RegressionOptions, options, {})
    return Table(settings.finished(regression_table({Text(): columns}, settings, {}, {}, _warn)))
