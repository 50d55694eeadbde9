"""The keys that every model has."""

from typing import Annotated, Any

from regpress.expressions.evaluate import check_calls
from regpress.expressions.parser import Expression
from regpress.models.formula.parser import Terms, absent_term, parse_formula, variables_in
from regpress.models.registry import DEFAULT_FAMILY, DEFAULT_KIND, families, kinds
from regpress.models.standard_errors import GroupExpression, StandardErrors
from regpress.notices.faults import Faults
from regpress.spec.cut_values import formula_cut_at_hash
from regpress.spec.loader import Located
from regpress.spec.optional import OptionalKey
from regpress.spec.params import Params
from regpress.spec.parts import SCALAR_SCHEMA, DataName, FilePath, Many, OneOf, Part, Word, key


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


class _OrReplacement:
    """Adds `{replace: ...}` to the schema. It is resolved with `extends`, before a model is validated."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        replacement = {"type": "object", "properties": {"replace": SCALAR_SCHEMA}, "additionalProperties": False}
        return {"anyOf": [*handler(schema)["anyOf"], replacement]}


class ModelKeys(Part):
    """The keys that choose an estimator, and those that every estimator takes."""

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
    imputations: Word | None = key(
        None, "The column that numbers stacked imputations, such as .imp. Each is fitted, and the fits are pooled."
    )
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
