"""How an estimator is called in R: a fit's parts as R source, and the statements that fit it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from regpress.expressions.syntax import Name, Tree
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData
from regpress.r_export import r_code as r


class REffect(NamedTuple):
    """A fixed effect: the columns whose combinations are its groups, and those on which each group has a slope."""

    columns: tuple[str, ...]
    trends: tuple[str, ...] = ()

    @property
    def in_fixest(self) -> str:
        return "^".join(self.columns) + (f"[{', '.join(self.trends)}]" if self.trends else "")

    @property
    def groups(self) -> str:
        return self.columns[0] if len(self.columns) == 1 else f"paste({', '.join(self.columns)})"


@dataclass(frozen=True, kw_only=True)
class RModel:
    """One fit, ready to be written. Every `str` is R source, and is empty where the model has no such part.

    `data` names a data frame of the fit's rows. Only for a call of lm() with classical or robust errors may it also
    have rows with missing values, which R drops by itself.
    """

    # The variable to assign the fit to, and one that is free for other uses.
    name: str
    scratch: str
    data: str
    # Under survey errors: the data frame before any row was left out. Both have its row numbers as `.row`.
    design: str = ""
    outcome: str
    # With the offsets and the special terms, such as `strata(g)`, which are also listed by themselves.
    regressors: str
    offsets: tuple[str, ...] = ()
    special_terms: tuple[str, ...] = ()
    # The terms that are written as factor(g).
    factors: tuple[str, ...] = ()
    absorbed: tuple[REffect, ...] = ()
    endogenous: str = ""
    instruments: str = ""
    # These are all names of columns.
    weights: str = ""
    clusters: tuple[str, ...] = ()
    # Whether the same code will be run on other draws of the data.
    is_redrawn: bool = False
    # Returns the name of the column that holds an expression, and adds that column if need be.
    column: Callable[[Tree], str]
    # Adds a column for each exogenous term that has an estimate, other than the intercept, and gives their names.
    term_columns: Callable[[], list[str]]
    # For choices that depend on the spec or the data. No estimate may be written into the script.
    prepared: ModelData
    fit: Fit

    @property
    def effects(self) -> str:
        return " + ".join(effect.in_fixest for effect in self.absorbed)

    @property
    def formula(self) -> str:
        """Return the formula in fixest's notation, which is R's usual one if it has no effects or instruments."""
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

    @property
    def needs_repair(self) -> bool:
        """Return whether a two-way covariance has negative eigenvalues, or may have in another draw of the data."""
        return self.fit.errors.is_repaired or (self.is_redrawn and len(self.clusters) > 1)

    @property
    def has_collinear_terms(self) -> bool:
        return any(row.estimate is None for row in self.fit.coefficients)

    @property
    def has_indexed_terms(self) -> bool:
        """Return whether the formula has fixest's i()."""
        return any(term.indexed for term in self.prepared.terms)

    @property
    def has_bases(self) -> bool:
        """Return whether a term, such as poly() or scale(), has constants that it took from the sample."""
        return any(not name.startswith(("levels of", "params.")) for name in self.fit.design.memory)

    def panel(self) -> tuple[str, str]:
        """Return the names of the columns for the panel's unit and for its period, a number that grows by 1."""
        return self.column(PANEL_UNIT), self.column(PANEL_PERIOD)

    def with_term_columns(self) -> "RModel":
        """Return the same model with a numeric column in place of each term, and without the collinear terms."""
        data = self.prepared
        has_constant = self.absorbed or not data.estimator.has_intercept or not all(term.pieces for term in data.terms)
        terms = [*([] if has_constant else ["0"]), *self.term_columns(), *self.offsets, *self.special_terms]
        return replace(self, regressors=" + ".join(terms) or "1")

    def with_ordinary_terms(self) -> "RModel":
        """Return the same model without i() or collinear terms, for an R function that mishandles them."""
        return self.with_term_columns() if self.has_indexed_terms or self.has_collinear_terms else self

    def with_offsets_subtracted(self) -> "RModel":
        """Return the same linear model with its offsets subtracted from the outcome, for a function that lacks them."""
        if not self.offsets:
            return self
        outcome = r.call("I", " - ".join([self.outcome, *(offset.removeprefix("offset") for offset in self.offsets)]))
        return replace(self, outcome=outcome, offsets=()).with_term_columns()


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
    # Whether `vcov` has other parameters than `estimates`, or another order, and is to be matched to them by name.
    is_matched_by_name: bool = False
    # Where each estimate has degrees of freedom of its own: a vector of them, in the same order.
    df: str = ""
    # Conditions that keep, one after another, the rows which the estimator itself keeps. They are applied to
    # `RModel.data` where it drops any.
    filters: tuple[str, ...] = ()
    # False where `vcov` is only standard errors.
    is_analysable: bool = True
    # Where marginaleffects would give wrong results or none, why: a clause such as "lme4 has rescaled its terms".
    why_no_predictions: str = ""
    # For a linear fit that marginaleffects cannot read: a call of lm() with the same terms, to hold its estimates.
    stand_in: str = ""
    # A package without which the script goes on: the fit is then NULL, and no other part may use it.
    optional_package: str = ""
    # A whole sentence on what R does not repeat exactly.
    caveat: str = ""


# Arguments of `RModel.column` that stand for the panel's columns.
PANEL_UNIT = Name(".unit")
PANEL_PERIOD = Name(".period")
