"""The four functions of the API: `build`, `fit`, `table` and `figure`."""

import os
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Unpack

from regpress.api.call_spec import CallSpec
from regpress.api.calling import public
from regpress.api.figures import Figure
from regpress.api.fits import Fit, Fits, fits_of
from regpress.api.inputs import is_data_frame, make_request
from regpress.api.keywords import FigureKeys, FitKeys, TableKeys
from regpress.api.results import Results
from regpress.api.tables import Table, table_of
from regpress.notices.faults import Fault
from regpress.pipeline import run
from regpress.pipeline.graph.cache import Cache
from regpress.pipeline.graph.graph import Shared
from regpress.pipeline.outcome import BuildOutcome
from regpress.pipeline.parallel.workers import Workers
from regpress.pipeline.plan.project import open_project
from regpress.pipeline.plan.sections import FIGURES, MODELS, TABLES
from regpress.pipeline.session import build_in_memory


def _successful(outcome: BuildOutcome) -> BuildOutcome:
    if outcome.status:
        raise Fault.of(outcome.faults, outcome.status)
    return outcome


@public
def build(
    spec: str | os.PathLike[str] | Mapping[str, Any],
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
    plugins: Sequence[Any] = (),
) -> Results:
    """Build a spec, as `regpress build` does.

    Parameters
    ----------
    spec : str, os.PathLike or dict
        The path of a YAML file, or a dict with the same keys. A dict's paths are relative to the working folder, and
        its `data` and `models` may hold data frames and fitted results in place of definitions.
    out : str or os.PathLike, optional
        The output folder. By default a file's is `output/` followed by its name, and a dict's results stay in memory.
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
    plugins : sequence, optional
        Paths of Python files, modules, or functions and classes that `regpress.plugin` decorated.

    Returns
    -------
    Results
        The models, tables, figures, data and files of the build.

    Raises
    ------
    Fault
        If the arguments, the spec, its data or its templates have a mistake, if an assertion fails, or if the files
        cannot be published or mailed.

    Examples
    --------
    >>> import pandas
    >>> import regpress
    >>> points = pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]})
    >>> results = regpress.build({"data": {"points": points}, "models": {"m": {"formula": "y ~ x"}}})
    >>> for row in results.models["m"].coefficients:
    ...     print(row.term, round(row.estimate, 3))
    (Intercept) -0.5
    x 2.0
    """
    if keep is not None and (keep < 1 or not archive):
        raise Fault("keep_without_archive", "`keep` counts archived runs; give it at least 1, with archive=True")
    if not isinstance(jobs, Integral) or jobs < 1:
        raise Fault("invalid_jobs", "`jobs` is {jobs}; give a whole number, at least 1", jobs=repr(jobs))
    publishing = {"force": force, "archive": archive, "prune": prune, "deliver": deliver, "dry_run": dry_run}
    accepted = [accept] if isinstance(accept, str) else accept
    request = make_request(
        spec,
        out,
        params,
        data=data,
        models=models,
        keep=keep,
        accept=accepted,
        jobs=jobs,
        plugins=plugins,
        **publishing,
    )
    if not request.is_in_memory:
        outcome = _successful(run.build(request))
        # The spec is read again now, so that a later edit does not change the results.
        shared = Shared(Cache(request.output.cache))
        return Results(open_project(request), shared, outcome, lambda name: (request.output.out / name).read_bytes())
    for option in filter(publishing.get, publishing):
        raise Fault("option_needs_out", "`{option}` applies to published files; give `out` a folder", option=option)
    project = open_project(request)
    shared = Shared(workers=Workers(jobs=jobs))
    outcome, contents = build_in_memory(project, shared)
    return Results(project, shared, _successful(outcome), contents.__getitem__)


@public
def fit(formula: str, data: Any, *, plugins: Sequence[Any] = (), **keys: Unpack[FitKeys]) -> Fit | Fits:
    """Fit a model to a data frame.

    Parameters
    ----------
    formula : str
        `y ~ x | fixed effects | endogenous ~ instruments`, in R's notation.
    data : DataFrame
        A pandas or polars data frame. The fit keeps a copy, for tables and figures that need its rows.
    plugins : sequence, optional
        Paths of Python files, modules, or functions and classes that `regpress.plugin` decorated.
    **keys
        The keys of a model in a spec, such as `se`, `weights`, `where`, `family`, `split` and `outcomes`, and a
        dataset's `steps`, `factors`, `panel`, `let` and `seed`.

    Returns
    -------
    Fit or Fits
        The fit, or the fits by level if the model has `split`, `outcomes`, several `tau` or a stepwise formula.

    Raises
    ------
    Fault
        If a key is unknown or invalid, or if the model cannot be fitted to these data.

    Warns
    -----
    UserWarning
        For each warning that the command would give, such as of rows dropped for missing values.

    Examples
    --------
    >>> import pandas
    >>> import regpress
    >>> points = pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]})
    >>> regpress.fit("y ~ x", points, se="HC1", where="x > 1").estimates.round(3).tolist()
    [-2.167, 2.5]
    """
    if is_data_frame(formula):
        raise Fault("data_before_formula", 'the formula comes first, as in regpress.fit("y ~ x", data)')
    spec = CallSpec(MODELS, data, {"formula": formula, **keys}, plugins)
    with spec.opened() as graph:
        fits = fits_of(graph, spec.target)
    if fits[0]._model is not None:
        _ = fits[0]._model.rows  # Reading them lets go of the graph, with the memory that fitting took.
    return Fits(fits) if graph.part(spec.target).has_several_fits else fits[0]


@public
def table(source: Any = None, *, plugins: Sequence[Any] = (), **keys: Unpack[TableKeys]) -> Table:
    """Make a table of fitted models or of a data frame.

    Parameters
    ----------
    source : fit, sequence, Mapping or DataFrame, optional
        Fitted regpress, statsmodels, pyfixest or linearmodels results: one, a list, or a dict by column heading. A
        pandas or polars data frame is tidy estimates, or else the data of the table's `kind`. A dict with a `kind` is
        an analysis. Leave it out to give `stack` instead.
    plugins : sequence, optional
        Paths of Python files, modules, or functions and classes that `regpress.plugin` decorated.
    **keys
        The keys of a table in a spec, such as `kind`, `digits`, `stars`, `cells`, `style`, `labels` and `caption`, and
        `language`, `words` and `theme`. Where a spec names a model or a dataset, give the fit or the data frame. In
        `column_groups`, a model's heading or its position from 1 will also do.

    Returns
    -------
    Table
        The table. Another library's models have the numbers that they report themselves.

    Raises
    ------
    Fault
        If a result is of a kind that cannot be read, or if a key is unknown or invalid.

    Examples
    --------
    >>> import pandas
    >>> import regpress
    >>> points = pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]})
    >>> table = regpress.table({"OLS": regpress.fit("y ~ x", points)}, stars=[], labels={"x": "Dose"})
    >>> next(line.split() for line in table.render().splitlines() if "Dose" in line)
    ['Dose', '2.00']
    >>> regpress.table(points, kind="summary", statistics=["mean"]).to_frame()["Mean"].tolist()
    ['2.50', '4.50']
    """
    spec = CallSpec(TABLES, source, keys, plugins)
    with spec.opened() as graph:
        return table_of(graph, spec.target.name)


@public
def figure(source: Any = None, *, plugins: Sequence[Any] = (), **keys: Unpack[FigureKeys]) -> Figure:
    """Draw a figure of fitted models, of a data frame or of other figures.

    Parameters
    ----------
    source : fit, sequence, Mapping, DataFrame or list of Figure, optional
        What `regpress.table` takes, or a list of figures. Without a `kind`, fits and tidy estimates give a
        coefficient plot, other data are drawn as `layers` says, and figures make a grid.
    plugins : sequence, optional
        Paths of Python files, modules, or functions and classes that `regpress.plugin` decorated.
    **keys
        The keys of a figure in a spec, such as `kind`, `x`, `y`, `color`, `layers`, `steps` and `labels`, and
        `language`, `words` and `theme`. Where a spec names a model or a dataset, give the fit or the data frame.

    Returns
    -------
    Figure
        The figure.

    Raises
    ------
    Fault
        If a key is unknown or invalid, or if the figure cannot be drawn from this source.

    Examples
    --------
    >>> import pandas
    >>> import regpress
    >>> points = pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]})
    >>> regpress.figure(points, kind="scatter", x="x", y="y", caption="Four points")
    <Figure 'Four points'>
    """
    spec = CallSpec(FIGURES, source, keys, plugins)
    with spec.opened() as graph:
        result = Figure(graph, spec.target.name, (spec.source, spec.keys))
        spec.warnings += result._drawing.warnings
    return result
