"""How an estimator is called in R: what the exporter gives `Estimator.r_call`, and what it gets back."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from regpress.expressions.syntax import Name, Tree

if TYPE_CHECKING:
    from regpress.models.results.fit import Fit
    from regpress.models.sample.preparation import ModelData


class Columns(Protocol):
    def __call__(self, tree: Tree) -> str:
        """The name of a column of the R data frame that holds this expression. It is added if need be."""


@dataclass(frozen=True, kw_only=True)
class RModel:
    """One fit, ready to be written. Every `str` is R source, and is empty where the model has no such part.

    `data` names a data frame without the rows that `where` and `split` leave out, or that are missing, not finite
    or of zero weight. It still has those that the estimator itself drops, such as singletons.
    """

    # The variable to assign the fit to, and one that is free for other uses.
    name: str
    scratch: str
    data: str
    outcome: str
    # With the offsets and the special terms, such as `strata(g)`.
    regressors: str
    effects: str = ""
    endogenous: str = ""
    instruments: str = ""
    # These are all names of columns.
    weights: str = ""
    clusters: tuple[str, ...] = ()
    column: Columns
    # Under survey errors `data` keeps the whole design, and this condition picks the rows to fit.
    domain: str = ""
    # For choices that depend on the spec or the data. No estimate may be written into the script.
    prepared: "ModelData"
    fit: "Fit"

    @property
    def formula(self) -> str:
        """In fixest's notation, which without effects and instruments is R's own."""
        parts = [self.regressors, self.effects]
        if self.endogenous:
            parts.append(f"{self.endogenous} ~ {self.instruments}")
        return f"{self.outcome} ~ {' | '.join(filter(None, parts))}"

    @property
    def weights_argument(self) -> str:
        return f"weights = {self.weights}" if self.weights else ""

    @property
    def cluster_formula(self) -> str:
        return "~" + " + ".join(self.clusters)

    def panel(self) -> tuple[str, str]:
        """The columns of the dataset's panel: its unit, and its period as a number that grows by 1."""
        return self.column(PANEL_UNIT), self.column(PANEL_PERIOD)


@dataclass(frozen=True)
class RCall:
    """`statements` fit the model and assign it to `RModel.name`. The other texts are R expressions."""

    statements: tuple[str, ...]
    packages: tuple[str, ...] = ()
    # The functions of `templates/r/` that it calls.
    helpers: tuple[str, ...] = ()
    # The covariance, where it is not the fit's own `vcov()`.
    vcov: str = ""
    # Where `coef()` does not give the estimates: a vector of them, named as regpress names them or as
    # `equation:term`, with a covariance or a vector of standard errors in the same order as `vcov`.
    estimates: str = ""
    # Whether marginaleffects and car can work with the fit.
    is_analysable: bool = True
    # A package without which the script goes on: the fit is then NULL, and nothing may rest on it.
    optional_package: str = ""
    # A whole sentence on what R does not repeat exactly.
    caveat: str = ""


class Unrepeatable(Exception):
    """R cannot repeat this part. The argument says why, as a clause such as "R has no wild bootstrap for it"."""


# Stand for the panel's columns in a request to `Columns`.
PANEL_UNIT = Name(".unit")
PANEL_PERIOD = Name(".period")
