"""The Python API: `build` a spec, or make a `table` of models that were fitted with another library."""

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
    """A finished table, which prints as text, shows itself in Jupyter, and can be saved in any format.

    Get one from `regpress.table` or from `Results.tables`, and not by calling this class.

    Examples
    --------
    >>> import regpress
    >>> import statsmodels.formula.api as smf
    >>> fit = smf.ols("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]}).fit()
    >>> table = regpress.table([fit], caption="A straight line")
    >>> "A straight line" in str(table)
    True
    """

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
        """Return the table as text in one format.

        Parameters
        ----------
        format : {"txt", "tex", "html", "md", "csv", "typ"}, default "txt"
            The format, by its file extension.

        Returns
        -------
        str
            The table's source in that format.

        Raises
        ------
        Fault
            If the format is unknown, or is one such as "docx" that only `save` can write.

        Examples
        --------
        >>> import regpress
        >>> import statsmodels.formula.api as smf
        >>> fit = smf.ols("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]}).fit()
        >>> "<table" in regpress.table([fit]).render("html")
        True
        """
        from regpress.formats.registry import TABLE_FORMATS

        if format in TABLE_FORMATS and not TABLE_FORMATS[format].is_text:
            raise Fault("format_is_not_text", "a .{format} file is not text; use save('table.{format}')", format=format)
        return self._bytes(format, self._name).decode("utf-8-sig")

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the table to a file, in the format that the file's extension names.

        Parameters
        ----------
        path : str or os.PathLike
            A path that ends in a format such as .tex, .docx or .xlsx. Missing folders are created, and an existing
            file is replaced. In LaTeX the table's label is `tab:` followed by the file's stem.

        Returns
        -------
        pathlib.Path
            The path of the file.

        Raises
        ------
        Fault
            If the extension names no format.

        Examples
        --------
        >>> import regpress
        >>> import statsmodels.formula.api as smf
        >>> fit = smf.ols("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]}).fit()
        >>> regpress.table([fit]).save("tables/line.docx").is_file()
        True
        """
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


class _LazyMapping(Mapping[str, T]):
    """A read-only mapping that makes each value when it is asked for."""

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
    """The models, tables, data and files of a build, as `regpress.build` returns them.

    For a spec with `editions` or `for_each`, `models`, `tables` and `data` are those of the first entry, and
    `entries` has the results of each. If an optional model was skipped, it is missing from `models`, and whatever
    uses it is missing from `tables` and `data`.

    Attributes
    ----------
    folder : pathlib.Path
        The output folder, or for one of `entries`, that entry's folder.
    files : list of pathlib.Path
        The files that the build published in `folder`.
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
        """The results of each edition or `for_each` value.

        Returns
        -------
        Mapping of str to Results
            The results by the entry's folder, such as `student/ann`. It is empty for a spec that is built once.
        """
        return _LazyMapping(list(self._outcome.entries), lambda name: Results(self._request, self._outcome, name))

    def _names(self, *sections: Section[Any, Any]) -> list[str]:
        """Return the names in these sections, except skipped optional models and whatever depends on them."""
        from regpress.spec.optional import Skipped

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
        from regpress.pipeline.entry.previous import fits_by_name

        return fits_by_name(self._graph, self._graph.spec.trees)

    @property
    def tables(self) -> Mapping[str, Table]:
        """The finished tables.

        Returns
        -------
        Mapping of str to Table
            The tables by their names in the spec.
        """
        from regpress.pipeline.plan.sections import TABLES

        graph = self._graph

        def table_named(name: str) -> Table:
            return Table(graph.value(graph.spec.target(TABLES, name)).table, name, graph.spec.language)

        return _LazyMapping(self._names(TABLES), table_named)

    @property
    def data(self) -> Mapping[str, pandas.DataFrame]:
        """The rows of the datasets and analyses.

        Returns
        -------
        Mapping of str to pandas.DataFrame
            The data frames by their names in the spec.
        """
        from regpress.data.writing import to_pandas
        from regpress.pipeline.plan.sections import ANALYSES, DATA

        graph = self._graph
        return _LazyMapping(self._names(DATA, ANALYSES), lambda name: to_pandas(graph.value(graph.spec.rows(name))))


def _data_frame(name: str, given: Any) -> pandas.DataFrame:
    """Return a pandas copy of a data frame, so that a later change to the original does not change the results."""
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
    """Build a spec and publish its files, as `regpress build` does.

    Parameters
    ----------
    spec : str or os.PathLike
        The path of the YAML file.
    out : str or os.PathLike, optional
        The output folder. By default it is `output/` followed by the spec's name.
    params : Mapping of str to object, optional
        Values for the spec's parameters.
    data : Mapping of str to DataFrame, optional
        pandas or polars data frames, under names that the spec uses. If the spec declares such a dataset, the data
        frame replaces its source, and its steps still apply.
    models : Mapping of str to object, optional
        Fitted statsmodels, pyfixest, linearmodels or regpress results, under names that the spec uses.
    force : bool, default False
        Replace outputs that were edited, or that another spec built.
    archive : bool, default False
        Keep a copy of this run, for `previous`, `regpress history` and `regpress diff`.
    keep : int, optional
        With `archive`, the number of archived runs to keep. By default all are kept.
    accept : str or sequence of str, optional
        The names of assertions that may fail in this run without stopping it.
    prune : bool, default False
        Remove the reports of `for_each` values that are no longer in the data.
    deliver : bool, default False
        Mail the published reports, as the spec's `deliver` key says.
    dry_run : bool, default False
        Build and publish, and list in `Results.deliveries` what `deliver` would send, without sending it.
    jobs : int, default 1
        The number of worker processes.

    Returns
    -------
    Results
        The models, tables, data and files of the build.

    Raises
    ------
    Fault
        If the arguments, the spec, its data or its templates have a mistake, if an assertion fails, or if the files
        cannot be published or mailed.

    Examples
    --------
    >>> import pathlib
    >>> import pandas
    >>> import regpress
    >>> _ = pathlib.Path("spec.yaml").write_text("{models: {m: {formula: y ~ x}}, tables: {main: {models: [m]}}}")
    >>> points = pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]})
    >>> results = regpress.build("spec.yaml", data={"points": points})
    >>> for row in results.models["m"].coefficients:
    ...     print(row.term, round(row.estimate, 3))
    (Intercept) -0.5
    x 2.0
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
    """Make a regression table of fitted models, side by side.

    Parameters
    ----------
    models : sequence or Mapping
        Fitted statsmodels, pyfixest, linearmodels or regpress results, in a list or in a dict by column heading.
    **options
        The keys of a regression table in a spec, such as `digits`, `stars`, `labels` and `caption`, and a document's
        `language` and `words`. In `column_groups`, name a model by its heading, or by its position from 1.

    Returns
    -------
    Table
        The table, with the numbers that the models themselves report.

    Raises
    ------
    Fault
        If there is no model, if a result is of a kind that cannot be read, or if an option is unknown or invalid.

    Examples
    --------
    >>> import regpress
    >>> import statsmodels.formula.api as smf
    >>> fit = smf.ols("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]}).fit()
    >>> table = regpress.table({"OLS": fit}, digits=2, stars=[], labels={"x": "Dose"})
    >>> next(line.split() for line in table.render().splitlines() if "Dose" in line)
    ['Dose', '2.00']
    """
    from regpress.spec.language import LanguageKeys
    from regpress.spec.validation import validate
    from regpress.tables.regression.options import RegressionOptions
    from regpress.tables.regression.shown_fits import Column, Slot
    from regpress.tables.regression.values import regression_values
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
        settings = validate(RegressionOptions, options, {}).styled()
        slots = [Slot([column], column.heading) for column in columns]
        content = settings.laid_out(regression_values({Text(): slots}, settings, {}, {}, _warn))
    return Table(content, language=language)
