"""A model's key `se`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from regpress.expressions.parser import Expression, parse
from regpress.expressions.syntax import Call, Name, Tree, call_to
from regpress.models.registry import (
    COVARIANCES,
    CovarianceEntry,
)
from regpress.notices.faults import Fault
from regpress.spec.loader import Located
from regpress.spec.params import Params
from regpress.spec.parts import Many, Part, key

CovarianceType = Literal["iid", "HC0", "HC1", "HC2", "HC3", "robust", "CR2"]


class GroupExpression(Expression):
    """An expression whose values are groups. As after a formula's `|`, `a^b` and `a:b` are each pair of values."""

    @property
    def tree(self) -> Tree:
        columns = _columns_joined_by(super().tree, "^", ":")
        return Call("interaction", tuple(columns)) if len(columns) > 1 else super().tree

    @classmethod
    def read(cls, value: Located, params: Params) -> Any:
        columns = [node.text for node in _columns_joined_by(parse(value.lstrip("~ ")), "+", "*")]
        if len(columns) > 1:
            raise Fault(
                "groups_by_arithmetic",
                "{value:quoted} would group the rows by the result of its arithmetic; for two-way clusters write "
                "[{both}], or for a group of each combination {pairs}",
                value=value,
                both=", ".join(columns),
                pairs="^".join(columns),
            )
        return super().read(value, params)


def _columns_joined_by(tree: Tree, *operators: str) -> list[Tree]:
    """Return the columns if these operators alone join them, and otherwise none."""
    if call := call_to(tree, *operators):
        sides = [_columns_joined_by(side, *operators) for side in call.args]
        return [column for side in sides for column in side] if all(sides) else []
    return [tree] if isinstance(tree, Name) and not tree.name.startswith(("params.", "entry.")) else []


def _upper_case(name: Any) -> Any:
    return name.upper() if isinstance(name, str) and name[:2] in ("hc", "cr") else name


class StandardErrors(Part):
    """How the covariance of the estimates is computed."""

    shorthand = "type"
    type: Annotated[CovarianceType | None, BeforeValidator(_upper_case)] = key(
        None, "iid, HC0 to HC3, or robust (HC1); with `cluster`, CR2."
    )
    cluster: Many[GroupExpression] = key(
        (), "One or two columns to cluster by; a^b is each pair of their values.", max_length=2
    )
    strata: GroupExpression | None = key(None, "A survey's strata; `cluster` then names its primary sampling units.")
    df: Literal["clusters", "residual"] = key("clusters", "With `cluster`: t(G - 1), or t(n - K) as R's coeftest.")
    bootstrap: Literal["wild"] | None = key(None, "With one `cluster`: p-values and intervals by the wild bootstrap.")
    permute: Expression | None = key(None, "The column that was randomized: its p-values come from reassigning it.")
    blocks: Many[GroupExpression] = key((), "With `permute`: the columns within whose groups it was randomized.")
    draws: int = key(9999, "Draws of the bootstrap or of `permute`.", ge=99, le=1_000_000)
    seed: int = key(1, "The seed of those draws.")
    newey_west: int | None = key(None, "Lags for Newey-West errors; needs the dataset's `panel`.", ge=0, le=10_000)
    driscoll_kraay: int | None = key(None, "Lags for Driscoll-Kraay errors; needs `panel`.", ge=0, le=10_000)

    @property
    def kind(self) -> str:
        """The covariance's name in `registry.COVARIANCES`."""
        if self.strata:
            return "survey"
        if self.permute:
            return "permutation"
        if self.bootstrap:
            return "wild"
        if self.cluster:
            return "CR2" if self.type == "CR2" else "cluster"
        if over_time := self.given("newey_west", "driscoll_kraay"):
            return over_time[0]
        if self.type == "robust":
            return "HC1"
        return self.type or "iid"

    @property
    def covariance(self) -> CovarianceEntry:
        return COVARIANCES[self.kind]

    @property
    def lags(self) -> int:
        """How many periods apart the errors may be correlated."""
        return self.newey_west or self.driscoll_kraay or 0

    def check(self) -> None:
        if self.strata:
            self._check_survey()
        self._check_one_method()
        self._check_cluster_options()
        self._check_permutation()
        if not (self.bootstrap or self.permute) and (misplaced := self.given("draws", "seed")):
            raise Fault(
                "needs_bootstrap",
                "`{key}` belongs to the bootstrap; add `bootstrap: wild` or remove it",
                key=misplaced[0],
            )

    def _check_survey(self) -> None:
        if misplaced := [name for name in self.given(*self.keys()) if name not in ("strata", "cluster")]:
            raise Fault(
                "key_with_strata", "`strata` asks for survey errors, which take no `{key}`; keep one", key=misplaced[0]
            )
        if len(self.cluster) > 1:
            raise Fault(
                "survey_stages",
                "with `strata`, `cluster` is the unit of the survey's first stage; name that column alone",
            )

    def _check_permutation(self) -> None:
        if self.blocks and not self.permute:
            raise Fault("needs_permute", "`blocks` belongs to randomization inference; add `permute: TREATMENT`")
        if self.permute and (others := self.given("bootstrap", "newey_west", "driscoll_kraay")):
            raise Fault("key_with_permute", "`permute` and `{key}` are different tests; keep one", key=others[0])

    def _check_one_method(self) -> None:
        methods = self.given("cluster", "newey_west", "driscoll_kraay")
        if self.type and not (self.cluster and self.type in ("CR2", "HC1")):
            methods.append(f"type: {self.type}")
        if len(methods) > 1:
            raise Fault(
                "conflicting_errors",
                "`{one}` and `{other}` are different standard errors; keep one",
                one=methods[0],
                other=methods[1],
            )

    def _check_cluster_options(self) -> None:
        options = self.given("bootstrap")
        if self.type == "CR2":
            options.insert(0, "type: CR2")
        if self.df == "residual":
            options.append("df")
        if options and not self.cluster:
            raise Fault(
                "needs_clusters", "`{option}` needs clusters; write `se: {{cluster: COLUMN, ...}}`", option=options[0]
            )
        if len(options) > 1:
            raise Fault(
                "conflicting_distributions",
                "`{one}` and `{other}` each set the reference distribution; keep one",
                one=options[0],
                other=options[1],
            )
        if self.kind in ("CR2", "wild", "permutation") and len(self.cluster) > 1:
            raise Fault(
                "two_way_unsupported",
                "`{option}` is not supported with two-way clustering; cluster by one column",
                option="permute" if self.permute else options[0],
            )
