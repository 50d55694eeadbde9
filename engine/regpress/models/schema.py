"""An entry of `models`."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, PrivateAttr, TypeAdapter, ValidationInfo, model_validator

from regpress.expressions.evaluate import check_calls
from regpress.expressions.parser import Expression, parse
from regpress.expressions.syntax import Call, Name, Tree, call_to
from regpress.models.estimators.base import Estimator
from regpress.models.formula.parser import Formula, Terms, absent_term, parse_formula, variables_in
from regpress.models.formula.rewriting import is_stepwise, stepwise
from regpress.models.registry import (
    COVARIANCES,
    DEFAULT_FAMILY,
    DEFAULT_KIND,
    ESTIMATORS,
    CovarianceEntry,
    as_written,
    choose_estimator,
    families,
    kinds,
)
from regpress.notices.faults import Fault, Faults, blame
from regpress.notices.notice import place_of
from regpress.notices.phrases import listed
from regpress.spec.cut_values import formula_cut_at_hash
from regpress.spec.loader import Located, Mapping
from regpress.spec.optional import OptionalKey
from regpress.spec.params import Params
from regpress.spec.parts import SCALAR_SCHEMA, DataName, FilePath, Many, OneOf, Part, UnknownKey, Word, key
from regpress.spec.validation import validate

T = TypeVar("T")
CovarianceType = Literal["iid", "HC0", "HC1", "HC2", "HC3", "robust", "CR2"]


class FormulaText(Word):
    """A formula in a spec, checked when the spec is read."""

    @classmethod
    def read(cls, value: Located, params: Params) -> Any:
        formula = parse_formula(str(value))
        faults = Faults()
        for node in variables_in(formula):
            with faults.catching():
                check_calls(node, params)
        for side in filter(None, (formula.regressors, formula.endogenous, formula.instruments)):
            # What `.` holds is not known until the dataset is read.
            if "." not in side.names():
                for node in Terms(side).absent:
                    faults.include(absent_term(node))
        faults.check()
        if value.following.startswith(" ##"):
            raise formula_cut_at_hash(value)
        return cls(value, value.place, following=value.following)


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


def _estimators_with(name: object) -> list[str]:
    """The estimators that have this key of their own."""
    return [estimator for estimator in ESTIMATORS if name in ESTIMATORS[estimator].load().model_fields]


class _OrReplacement:
    """Adds `{replace: ...}` to the schema. It is resolved with `extends`, before a model is validated."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        replacement = {"type": "object", "properties": {"replace": SCALAR_SCHEMA}, "additionalProperties": False}
        return {"anyOf": [*handler(schema)["anyOf"], replacement]}


class Model(Part):
    """A regression to fit, or results to read."""

    data: DataName | None = key(None, "The dataset; may be left out when the spec has only one.")
    formula: FormulaText | None = key(None, "y ~ x | fixed effects | endogenous ~ instruments, in R's notation.")
    se: StandardErrors = key(StandardErrors.model_construct(), "iid, HC0 to HC3, robust, or {cluster: ...} and others.")
    family: Annotated[str, OneOf(families)] = key(
        DEFAULT_FAMILY, "The outcome's distribution and link; gaussian is least squares."
    )
    kind: Annotated[str, OneOf(kinds)] = key(DEFAULT_KIND, "An estimator that `family` and the formula do not choose.")
    weights: Expression | None = key(None, "Analytic weights. With a `family` they count cases, and `se` is required.")
    where: Annotated[Expression | None, _OrReplacement()] = key(
        None, "Fit on the rows where this holds. `.` stands for an inherited condition, and {replace: ...} drops it."
    )
    split: GroupExpression | None = key(None, "Fit once for each level of this column.")
    outcomes: Many[Expression] = key((), "Fit once for each outcome; in the formula, `.` stands for it.")
    extends: Word | None = key(None, "Another model, whose keys this one starts from.")
    confidence: float = key(0.95, "The level of confidence intervals.", gt=0, lt=1)
    optional: OptionalKey = key(None, "Go on without the model if its data cannot fit it: true, or {min_rows: 12}.")
    results: Many[FilePath] = key(
        (),
        "In place of a formula: a saved model's JSON, a tidy CSV of estimates, or broom's [tidy.csv, glance.csv].",
        max_length=2,
    )
    exponentiated: bool | None = key(
        None, "Whether the estimates in `results` are ratios, such as odds ratios, where the file does not show it."
    )

    _estimator: Estimator | None = PrivateAttr(None)

    @model_validator(mode="wrap")
    @classmethod
    def _from_tree(cls, raw: Any, validate_fields: Any, info: ValidationInfo) -> Self:
        """The keys that every model has are validated first, since they choose the estimator that takes the rest."""
        if not isinstance(raw, dict):
            return validate_fields(raw)
        shared = {}
        own = Mapping()
        own.place = place_of(raw)
        for name, value in raw.items():
            if name not in cls.model_fields and not _estimators_with(name):
                shared[name] = UnknownKey(_AnyModel)
            elif value is not None:
                (shared if name in cls.model_fields else own)[name] = value
        model = validate_fields(shared)
        model._place = place_of(raw)
        if model.results:
            model._check_results(list(own))
        else:
            model._choose_estimator(own, info.context or {})
        return model

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        full = handler(schema)
        properties = handler.resolve_ref_schema(full)["properties"]
        for name in ESTIMATORS:
            if ESTIMATORS[name].load().model_fields:
                own = handler(TypeAdapter(ESTIMATORS[name].load()).core_schema)
                properties |= handler.resolve_ref_schema(own)["properties"]
        return full

    @property
    def estimator(self) -> Estimator:
        """The estimator, with its own keys. A model that was constructed unchecked gets one without any."""
        return self._estimator or ESTIMATORS[self._estimator_name(self._formulas()[0])].load().model_construct()

    @property
    def has_several_fits(self) -> bool:
        if self.results:
            return False
        return bool(self.split or self.outcomes or self.estimator.several() or is_stepwise(str(self.formula)))

    def find(self, kind: type[T]) -> Iterator[T]:
        yield from super().find(kind)
        if self._estimator is not None:
            yield from self._estimator.find(kind)

    def columns_used(self) -> set[str] | None:
        """None where the formula's `.` uses them all."""
        formula = parse_formula(self.formula or "")
        if any("." in side.names() for side in (formula.regressors, formula.instruments) if side):
            return None
        nodes = [*variables_in(formula), *(expression.tree for expression in self.find(Expression))]
        return {name for node in nodes for name in node.names()} - {"."}

    def _check_results(self, own_keys: list[str]) -> None:
        fitting_keys = self.given("formula", "data", "se", "family", "kind", "weights", "where", "split", "outcomes")
        if misplaced := fitting_keys + own_keys:
            raise Fault(
                "key_with_results",
                "`results` are read as they are, so `{key}` cannot apply; remove it",
                key=misplaced[0],
            )

    def _formulas(self) -> list[Formula]:
        return [parse_formula(text) for text in stepwise(str(self.formula))]

    def _estimator_name(self, formula: Formula) -> str:
        special_terms = [(call.function, call.text) for call in formula.special_terms()]
        instruments = formula.endogenous is not None
        return choose_estimator(self.kind, self.family, instruments=instruments, special_terms=special_terms)

    def _choose_estimator(self, own: Mapping, params: Params) -> None:
        if not self.formula:
            raise Fault("no_formula", "the model has no `formula`; add one, such as `formula: y ~ x`")
        if self.exponentiated is not None:
            raise Fault(
                "exponentiated_without_results",
                "`exponentiated` describes a file of `results`; to show this model's ratios, give the table "
                "`exponentiate: true`",
            )
        with blame(self.formula):
            outcome = parse_formula(self.formula).outcome
            if not self.outcomes and (outcome is None or "." in outcome.names()):
                raise Fault(
                    "no_outcome", "the formula has no outcome; name one before ~, or add `extends` or `outcomes`"
                )
            formulas = self._formulas()
            name, *others = dict.fromkeys(map(self._estimator_name, formulas))
            if others:
                raise Fault(
                    "steps_of_two_estimators",
                    "the steps of this formula need different estimators; write them as separate models",
                )
        for misplaced in (written for written in own if written not in ESTIMATORS[name].load().model_fields):
            raise Fault(
                "key_of_another_estimator",
                "`{key}` belongs to {owners}; remove it, or leave it empty if it comes from `extends`",
                key=misplaced,
                owners=listed(map(as_written, _estimators_with(misplaced)), last="or"),
                at=misplaced,
            )
        # Most estimators have no keys, and validating nothing would still cost the building of a validator.
        chosen = ESTIMATORS[name].load()
        self._estimator = validate(chosen, own, params) if chosen.model_fields else chosen.model_construct()
        for formula in formulas:
            self._estimator.check_model(self, formula)


class _AnyModel(Model):
    """Lists the keys of every estimator too, for the message about an unknown one."""

    @classmethod
    def keys(cls) -> list[str]:
        own = (name for estimator in ESTIMATORS for name in ESTIMATORS[estimator].load().model_fields)
        return list(dict.fromkeys([*super().keys(), *own]))
