"""regpress from Python: `build` a spec, or make a `table` of models fitted with another library."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import suggest
from regpress.pipeline.outcome import BuildOutcome
from regpress.pipeline.request import Request
from regpress.text.language import ENGLISH, Language, in_language

if TYPE_CHECKING:
    import pandas

    from regpress.models.results.fit import Fit
    from regpress.pipeline.graph.graph import Graph
    from regpress.pipeline.plan.sections import Section
    from regpress.tables.table import Table as Content

T = TypeVar("T")


def _warn(warning: Notice) -> None:
    warnings.warn(warning.message, stacklevel=2)


class Table:
    """A finished table. It prints as text, shows itself in Jupyter, and saves to any format."""

    def __init__(self, content: Content, name: str = "table", language: Language = ENGLISH) -> None:
        self._content = content
        self._name = name
        self._language = language

    def _bytes(self, extension: str, name: str) -> bytes:
        from regpress.formats.registry import TABLE_FORMATS
        from regpress.formats.tables import table_file
        from regpress.formats.templates import Templates

        if extension not in TABLE_FORMATS:
            raise Fault(
                "unknown_table_format",
                "a table cannot be written as '{extension}'; {remedy}",
                extension=extension,
                remedy=suggest(extension, TABLE_FORMATS),
            )
        with in_language(self._language):
            return table_file(self._content, name, extension, Templates(), _warn)

    def render(self, format: str = "txt") -> str:
        """The table as txt, tex, html, md, csv or typ."""
        from regpress.formats.registry import TABLE_FORMATS

        if format in TABLE_FORMATS and not TABLE_FORMATS[format].is_text:
            raise Fault("format_is_not_text", "a .{format} file is not text; use save('table.{format}')", format=format)
        return self._bytes(format, self._name).decode("utf-8-sig")

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the format that the file's extension names. In LaTeX its label is `tab:` and the file's stem."""
        target = Path(path)
        label = re.sub(r"[^\w-]", "-", target.stem)
        data = self._bytes(target.suffix[1:].lower(), label)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        return target

    def __repr__(self) -> str:
        return self.render().rstrip()

    def _repr_html_(self) -> str:
        return self.render("html")


class _OnDemand(Mapping[str, T]):
    def __init__(self, names: Sequence[str], make: Callable[[str], T]) -> None:
        self._names = names
        self._make = make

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

    def __init__(self, request: Request, outcome: BuildOutcome, entry: str | None = None) -> None:
        from regpress.pipeline.graph.cache import Cache
        from regpress.pipeline.graph.graph import Shared
        from regpress.pipeline.plan.project import open_project
        from regpress.pipeline.session import choose_entry, open_graph

        self._request = request
        self._outcome = outcome
        # Opened now, so that a later edit of the spec does not change these results.
        project = open_project(request)
        shared = Shared(Cache(request.output.cache))
        self._graph: Graph = open_graph(project, shared, choose_entry(project, shared, entry))
        self.folder: Path = request.output.out / (entry or "")
        paths = (request.output.out / name for name in outcome.files)
        self.files: list[Path] = [path for path in paths if path.is_relative_to(self.folder)]
        self.warnings: list[str] = [str(warning) for warning in outcome.warnings]
        self.deliveries: list[str] = outcome.deliveries

    @property
    def entries(self) -> Mapping[str, Results]:
        """The results of each edition or `for_each` value, by folder."""
        return _OnDemand(list(self._outcome.entries), lambda name: Results(self._request, self._outcome, name))

    def _names(self, *sections: Section[Any, Any]) -> list[str]:
        """Without those that rest on an optional model which was left out."""
        from regpress.spec.optional import Skipped

        names = []
        for section in sections:
            for target in self._graph.spec.targets(section):
                with suppress(Skipped):
                    self._graph.require(target)
                    self._graph.part(target)  # Its live values may rest on one too.
                    names.append(target.name)
        return names

    @property
    def models(self) -> Mapping[str, Fit]:
        """Fits by name; those of `split` and `outcomes` are named `model.level`."""
        from regpress.pipeline.entry.previous import fits_by_name

        return fits_by_name(self._graph, self._graph.spec.trees)

    @property
    def tables(self) -> Mapping[str, Table]:
        from regpress.pipeline.plan.sections import TABLES

        graph = self._graph

        def table_named(name: str) -> Table:
            return Table(graph.value(graph.spec.target(TABLES, name)).table, name, graph.spec.language)

        return _OnDemand(self._names(TABLES), table_named)

    @property
    def data(self) -> Mapping[str, pandas.DataFrame]:
        """Datasets and analyses as data frames."""
        from regpress.data.writing import to_pandas
        from regpress.pipeline.plan.sections import ANALYSES, DATA

        graph = self._graph
        return _OnDemand(self._names(DATA, ANALYSES), lambda name: to_pandas(graph.value(graph.spec.rows(name))))


def _data_frame(name: str, given: Any) -> pandas.DataFrame:
    """A copy, so that the results do not follow a later change to the original."""
    import pandas

    if hasattr(given, "to_pandas"):
        given = given.to_pandas()
    if not isinstance(given, pandas.DataFrame):
        raise Fault(
            "not_a_data_frame",
            "data[{name:quoted}] is a {kind}; pass a pandas or polars data frame",
            name=name,
            kind=type(given).__name__,
        )
    return given.copy()


def _fit(name: str, given: Any) -> Fit:
    from regpress.models.results.fit import Fit
    from regpress.models.results.outside import from_result

    return given if isinstance(given, Fit) else from_result(name, given)


def _by_name(argument: str, given: Any) -> Mapping[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise Fault("given_without_names", "`{argument}` takes a dict by name, as {{'name': ...}}", argument=argument)
    return {str(name): value for name, value in (given or {}).items()}


def build(
    spec: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    params: Mapping[str, object] | None = None,
    *,
    data: Mapping[str, Any] | None = None,
    models: Mapping[str, Any] | None = None,
    force: bool = False,
    archive: bool = False,
    keep: int | None = None,
    accept: str | Sequence[str] = (),
    prune: bool = False,
    deliver: bool = False,
    dry_run: bool = False,
    jobs: int = 1,
) -> Results:
    """Build a spec as `regpress build` does. Raises `regpress.Fault` for a mistake or a failed assertion.

    `data` holds data frames and `models` fitted results, each under a name that the spec uses. The other keywords
    are the command's options.
    """
    import numpy  # noqa: F401 (its BLAS must be loaded before it can be limited)
    from threadpoolctl import threadpool_limits

    from regpress.pipeline import run

    if keep is not None and (keep < 1 or not archive):
        raise Fault("keep_without_archive", "`keep` counts archived runs; give it at least 1, with archive=True")
    texts = {
        name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in (params or {}).items()
    }
    request = Request(
        Path(spec).absolute(),
        Path(out or Path("output", Path(spec).stem)).absolute(),
        texts,
        data={name: _data_frame(name, given) for name, given in _by_name("data", data).items()},
        models={name: _fit(name, given) for name, given in _by_name("models", models).items()},
        force=force,
        archive=archive,
        keep=keep,
        accept=[accept] if isinstance(accept, str) else accept,
        prune=prune,
        deliver=deliver,
        dry_run=dry_run,
        jobs=jobs,
    )
    with threadpool_limits(1):
        outcome = run.build(request)
    if outcome.status:
        raise Fault.of(outcome.faults, outcome.status)
    return Results(request, outcome)


def table(models: Sequence[Any] | Mapping[str, Any], **options: Any) -> Table:
    """Fitted statsmodels, pyfixest, linearmodels or regpress results side by side, in a list or by heading.

    `options` are the keys of a regression table in a spec, such as `digits`, `stars`, `labels` and `caption`,
    and a document's `language` and `words`. In `column_groups`, name a model by its heading, or by its position from 1.
    """
    from regpress.spec.language import LanguageKeys
    from regpress.spec.validation import validate
    from regpress.tables.regression.columns import Column
    from regpress.tables.regression.layout import regression_table
    from regpress.tables.regression.options import RegressionOptions
    from regpress.text.inline import Text

    # pyfixest gives several fits as one object.
    results = models.to_list() if hasattr(models, "to_list") else models
    if isinstance(results, Mapping):
        columns = [Column(_fit(str(name), result), str(name), Text(str(name))) for name, result in results.items()]
    else:
        numbered = enumerate(results if isinstance(results, list | tuple) else [results], start=1)
        columns = [Column(_fit(str(number), result), str(number), None) for number, result in numbered]
    if not columns:
        raise Fault("no_models", "a table needs at least one fitted model")
    language_keys = {name: options.pop(name) for name in LanguageKeys.model_fields if name in options}
    language = validate(LanguageKeys, language_keys, {}).for_readers()
    with in_language(language):
        settings = validate(RegressionOptions, options, {})
        content = settings.finished(regression_table({Text(): columns}, settings, {}, {}, _warn))
    return Table(content, language=language)
