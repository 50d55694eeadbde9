"""Fitted models, as Python gets them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from regpress.api.call_spec import CallSpec
from regpress.api.calling import public
from regpress.api.fitted_models import FittedModel, KeepsModel
from regpress.api.tables import Table, table_of
from regpress.expressions.names_read import names_read, parameters_among, texts_in
from regpress.models.results import fit as engine
from regpress.models.results.summary import summarise
from regpress.models.schema import Model
from regpress.notices.phrases import counted, listed, suggest
from regpress.pipeline.graph.graph import Computed, Graph
from regpress.pipeline.plan.sections import TABLES, Target

# What to use in place of the attributes that other libraries' fits have.
_ALTERNATIVES = {
    "summary": "use print(fit)",
    "predict": 'use an analysis such as {"kind": "predictions", "model": fit, "at": {"x": [1, 2]}}',
    "nobs": 'use fit.statistics["nobs"]',
    "rsquared": 'use fit.statistics["r_squared"]',
    "cov_params": "use fit.vcov",
    **dict.fromkeys(("params", "coef", "coef_"), "use fit.estimates or fit.tidy()"),
    **dict.fromkeys(("bse", "se", "pvalues", "tvalues", "conf_int", "confint"), "use fit.tidy()"),
    **dict.fromkeys(("resid", "residuals", "fittedvalues", "fitted"), 'use an analysis of the kind "fitted"'),
}


class _ShownAsTable(KeepsModel):
    @public
    def _table(self) -> Table:
        spec = CallSpec(TABLES, self, {"digits": 3})
        with spec.opened() as graph:
            return table_of(graph, spec.target.name)

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return self._table()._repr_mimebundle_()


@dataclass(frozen=True, eq=False, repr=False)
class Fit(engine.Fit, _ShownAsTable):
    """A fitted model. It prints as R's summary does, and a notebook shows it as a table.

    Get one from `regpress.fit` or from `Results.models`, and not by calling this class.

    Attributes
    ----------
    coefficients : tuple
        A row for each parameter, with `term`, `estimate`, `std_error`, `statistic`, `df`, `p_value`, `conf_low` and
        `conf_high`. A number that is undefined is None.
    estimates : numpy.ndarray
        The estimates, in the same order.
    vcov : numpy.ndarray
        Their covariance matrix.
    statistics : dict of str to float
        Measures of fit by name, such as `nobs` and `r_squared`.

    Examples
    --------
    >>> import pandas
    >>> import regpress
    >>> points = pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]})
    >>> regpress.fit("y ~ x", points)
    <Fit y ~ x: 2 parameters, 4 observations>
    """

    # `dataclasses.replace` leaves it out, so a changed copy shows its own numbers and not the model's.
    _model: FittedModel | None = field(default=None, init=False)

    def tidy(self) -> pd.DataFrame:
        """Return the estimates as a data frame, with a row for each parameter.

        Returns
        -------
        pandas.DataFrame
            The columns `term`, `estimate`, `std_error`, `statistic`, `df`, `p_value`, `conf_low` and `conf_high`. A
            model with several equations also has `equation`, and one with thresholds, scales or variances has `role`.

        Examples
        --------
        >>> import pandas
        >>> import regpress
        >>> points = pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]})
        >>> regpress.fit("y ~ x", points).tidy()[["term", "estimate"]].round(3)
                  term  estimate
        0  (Intercept)      -0.5
        1            x       2.0
        """
        rows = pd.DataFrame(list(self.coefficients), columns=engine.Coefficient._fields)
        rows = rows.astype(dict.fromkeys(engine.COEFFICIENT_NUMBERS, float))
        usual = engine.Coefficient("")
        return rows.drop(columns=[name for name in ("equation", "role") if (rows[name] == getattr(usual, name)).all()])

    def glance(self) -> pd.DataFrame:
        """Return the measures of fit as a data frame of one row.

        Returns
        -------
        pandas.DataFrame
            A column for each of `statistics`.

        Examples
        --------
        >>> import pandas
        >>> import regpress
        >>> points = pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]})
        >>> regpress.fit("y ~ x", points).glance()[["r_squared"]].round(3)
           r_squared
        0      0.952
        """
        return pd.DataFrame([self.statistics], dtype=float)

    # Type checkers would take any misspelt name for an attribute if they saw this.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            cure = f"; {_ALTERNATIVES[name]}" if name in _ALTERNATIVES else ""
            raise AttributeError(f"a Fit has no attribute {name!r}{cure}", name=name, obj=self)

    def __str__(self) -> str:
        return summarise(self)

    def __repr__(self) -> str:
        sizes = [counted(len(self.coefficients), "parameter")]
        if (rows := self.statistics.get("nobs")) is not None:
            sizes.append(counted(round(rows), "observation"))
        model = " ".join((self.formula or self.name).split())
        level = f" [{self.level}]" if self.level else ""
        return f"<Fit {model if len(model) <= 80 else model[:79] + '…'}{level}: {', '.join(sizes)}>"


class Fits(Mapping[str, Fit], _ShownAsTable):
    """The fits of a model with `split`, `outcomes`, several `tau` or a stepwise formula, by level.

    `regpress.table` and `regpress.figure` take it whole, or any one of its fits.

    Examples
    --------
    >>> import pandas
    >>> import regpress
    >>> points = pandas.DataFrame({"x": [1, 2, 3] * 2, "y": [2, 3, 5, 8, 6, 5], "g": list("aaabbb")})
    >>> fits = regpress.fit("y ~ x", points, split="g")
    >>> fits
    <Fits: a and b>
    >>> fits["b"].estimates.round(3).tolist()
    [9.333, -1.5]
    """

    def __init__(self, fits: list[Fit]) -> None:
        self._fits = {fit.level: fit for fit in fits}
        self._model = fits[0]._model

    def tidy(self) -> pd.DataFrame:
        """Return each fit's `tidy` rows, one under another.

        Returns
        -------
        pandas.DataFrame
            The rows, with the fit's level in a first column `model`.
        """
        return self._stacked(Fit.tidy)

    def glance(self) -> pd.DataFrame:
        """Return each fit's `glance` row, one under another.

        Returns
        -------
        pandas.DataFrame
            The rows, with the fit's level in a first column `model`.
        """
        return self._stacked(Fit.glance)

    def _stacked(self, rows_of: Callable[[Fit], pd.DataFrame]) -> pd.DataFrame:
        rows = pd.concat({level: rows_of(fit) for level, fit in self.items()}, names=["model"])
        return rows.reset_index("model").reset_index(drop=True)

    def __getitem__(self, level: str) -> Fit:
        if str(level) not in self._fits:
            raise KeyError(f"{level}; {suggest(str(level), self._fits)}")
        return self._fits[str(level)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fits)

    def __len__(self) -> int:
        return len(self._fits)

    def __str__(self) -> str:
        return "\n\n".join(f"Model {level}\n{fit}" for level, fit in self.items())

    def __repr__(self) -> str:
        return f"<Fits: {listed(self._fits, 6)}>"


def _reads_parameters(keys: Mapping[str, Any], graph: Graph) -> bool:
    has_placeholder = any("{{" in text for text in texts_in(keys))
    return has_placeholder or bool(parameters_among(names_read(keys), graph.spec.params))


def fits_of(graph: Graph, target: Target[Model, list[engine.Fit]]) -> list[Fit]:
    """Return a model's fits, which keep its keys and its rows if those are enough to fit it again."""
    fits = graph.value(target)
    part = graph.part(target)
    keys = {name: value for name, value in graph.spec.trees[target].items() if name not in ("extends", "optional")}
    public_fits = [fit.as_class(Fit) for fit in fits]
    if not part.results and not _reads_parameters(keys, graph):
        read = partial(graph.value, graph.spec.rows(str(part.data)))
        plugins = graph.spec.plugins.sources_used(keys.get("kind"), texts_in(keys))
        model = FittedModel(keys, Computed(fits, graph.warnings(target)), read, plugins)
        for fit in public_fits:
            object.__setattr__(fit, "_model", model)
    return public_fits
