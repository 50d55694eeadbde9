"""An entry of `models`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from regpress.expressions.parser import Expression
from regpress.models.formula.parser import FormulaText, parse_formula, variables_in
from regpress.notices.faults import Fault
from regpress.spec.parts import DataName, FilePath, Many, Part, Word, key

CovarianceType = Literal["iid", "HC0", "HC1", "HC2", "HC3", "robust", "CR2"]
Family = Literal["gaussian", "logit", "probit", "poisson"]


def _upper_case(name: Any) -> Any:
    return name.upper() if isinstance(name, str) and name[:2] in ("hc", "cr") else name


class StandardErrors(Part):
    """How the covariance of the estimates is computed."""

    shorthand = "type"
    type: Annotated[CovarianceType | None, BeforeValidator(_upper_case)] = key(
        None, "iid, HC0 to HC3, or robust (HC1); with `cluster`, CR2."
    )
    cluster: Many[Expression] = key((), "One or two columns to cluster by.", max_length=2)
    df: Literal["clusters", "residual"] = key("clusters", "With `cluster`: t(G - 1), or t(n - K) as R's coeftest.")
    bootstrap: Literal["wild"] | None = key(None, "With one `cluster`: p-values and intervals by the wild bootstrap.")
    draws: int = key(9999, "Bootstrap draws.", ge=99, le=1_000_000)
    seed: int = key(1, "The bootstrap's seed.")
    newey_west: int | None = key(None, "Lags for Newey-West errors; needs the dataset's `panel`.", ge=0, le=10_000)
    driscoll_kraay: int | None = key(None, "Lags for Driscoll-Kraay errors; needs `panel`.", ge=0, le=10_000)

    @property
    def kind(self) -> str:
        if self.cluster:
            return "wild" if self.bootstrap else "CR2" if self.type == "CR2" else "cluster"
        named = self.given("newey_west", "driscoll_kraay")
        return named[0] if named else "HC1" if self.type == "robust" else self.type or "iid"

    def check(self) -> None:
        chosen = self.given("cluster", "newey_west", "driscoll_kraay")
        if self.type and not (self.cluster and self.type in ("CR2", "HC1")):
            chosen.append(f"type: {self.type}")
        if len(chosen) > 1:
            raise Fault(
                "conflicting_errors",
                "`{chosen}` and `{other_chosen}` are different standard errors; keep one",
                chosen=chosen[0],
                other_chosen=chosen[1],
            )
        special = ["type: CR2"] * (self.type == "CR2") + self.given("bootstrap") + ["df"] * (self.df == "residual")
        if special and not self.cluster:
            raise Fault(
                "needs_clusters", "`{special}` needs clusters; write `se: {{cluster: COLUMN, ...}}`", special=special[0]
            )
        if len(special) > 1:
            raise Fault(
                "conflicting_distributions",
                "`{special}` and `{other_special}` each set the reference distribution; keep one",
                special=special[0],
                other_special=special[1],
            )
        if self.kind in ("CR2", "wild") and len(self.cluster) > 1:
            raise Fault(
                "two_way_unsupported",
                "`{special}` is not supported with two-way clustering; cluster by one column",
                special=special[0],
            )
        if not self.bootstrap and (misplaced := self.given("draws", "seed")):
            raise Fault(
                "needs_bootstrap",
                "`{misplaced}` belongs to the bootstrap; add `bootstrap: wild` or remove it",
                misplaced=misplaced[0],
            )


class Model(Part):
    """A regression to fit, or results to read."""

    data: DataName | None = key(None, "The dataset; may be left out when the spec has only one.")
    formula: FormulaText | None = key(None, "y ~ x | fixed effects | endogenous ~ instruments, in R's notation.")
    se: StandardErrors = key(StandardErrors.model_construct(), "iid, HC0 to HC3, robust, or {cluster: ...} and others.")
    family: Family = key("gaussian", "logit, probit or poisson; gaussian is least squares.")
    weights: Expression | None = key(None, "Analytic weights.")
    where: Expression | None = key(None, "Fit on the rows where this holds.")
    split: Expression | None = key(None, "Fit once for each level of this column.")
    outcomes: Many[Expression] = key((), "Fit once for each outcome; in the formula, `.` stands for it.")
    extends: Word | None = key(None, "Another model, whose keys this one starts from.")
    confidence: float = key(0.95, "The level of confidence intervals.", gt=0, lt=1)
    results: FilePath | None = key(None, "In place of a formula: a saved model's JSON, or a tidy CSV of estimates.")

    def check(self) -> None:
        if self.results:
            if misplaced := self.given("formula", "data", "se", "family", "weights", "where", "split", "outcomes"):
                raise Fault(
                    "key_with_results",
                    "`results` are read as they are, so `{misplaced}` cannot apply; remove it",
                    misplaced=misplaced[0],
                )
            return
        if not self.formula:
            raise Fault("no_formula", "the model has no `formula`; add one, such as `formula: y ~ x`")
        formula = parse_formula(self.formula)
        if not self.outcomes and (formula.outcome is None or "." in formula.outcome.names()):
            raise Fault(
                "no_outcome",
                "the formula has no outcome; name one before ~, or add `extends` or `outcomes`",
                at=self.formula,
            )
        if formula.endogenous and self.family != "gaussian":
            raise Fault(
                "instruments_with_family",
                "instruments are not supported with `family: {family}`; use least squares",
                family=self.family,
                at=self.formula,
            )
        if formula.effect_variables() and self.family in ("logit", "probit"):
            raise Fault(
                "effects_with_family",
                "absorbed fixed effects are not supported for {family}; add factor(...) terms",
                family=self.family,
                at=self.formula,
            )
        kind = self.se.kind
        if formula.endogenous and kind in ("HC2", "HC3", "CR2", "wild"):
            raise Fault(
                "errors_with_instruments",
                "{kind} errors are not supported with instruments; use HC1 or plain clusters",
                kind=kind,
                at=self.se,
            )
        if self.family != "gaussian" and kind in ("CR2", "wild"):
            raise Fault(
                "errors_with_family",
                "{kind} errors are not supported with `family: {family}`; use plain clusters",
                kind=kind,
                family=self.family,
                at=self.se,
            )

    def columns_used(self) -> set[str] | None:
        """None where the formula's `.` uses them all."""
        formula = parse_formula(self.formula or "")
        if any("." in side.names() for side in (formula.regressors, formula.instruments) if side):
            return None
        nodes = [*variables_in(formula), *(expression.tree for expression in self.find(Expression))]
        return {name for node in nodes for name in node.names()} - {"."}
