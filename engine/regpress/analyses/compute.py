"""`kind: compute`: columns from matrix algebra on datasets and models."""

from dataclasses import replace
from functools import partial

import numpy as np

from regpress.analyses.base import Analysis, only_fit
from regpress.analyses.inputs import Inputs
from regpress.data.constants import Let
from regpress.data.frame import Frame
from regpress.data.steps.base import assigned
from regpress.expressions.evaluate import MODEL_FUNCTIONS, as_column, evaluate
from regpress.expressions.parser import Expression
from regpress.expressions.scope import Scope, match_column
from regpress.expressions.syntax import call_to
from regpress.expressions.vector import Vector, number
from regpress.models.fitting import linear_estimate
from regpress.notices.faults import Fault, blame
from regpress.notices.phrases import listed
from regpress.spec.parts import DataName, ModelName, Reference, Word, key


def model_value(inputs: Inputs, name: str, function: str) -> Vector:
    """Return the value of `function(name)` in an expression, such as coef(m)."""
    fit = only_fit(inputs.fits(name), name)
    names = tuple(row.name for row in fit.coefficients)
    if function == "coef":
        return Vector(fit.estimates, names=names)
    if function == "vcov":
        return Vector(fit.covariance(), names=names)
    if function == "nobs":
        return number(fit.statistics.get("nobs"))
    (data,) = inputs.model_data(name)
    if function == "model.matrix":
        return Vector(np.column_stack(data.columns(data.terms)), names=tuple(term.name for term in data.terms))
    estimate = linear_estimate(data, f"{function}()")
    if function == "hatvalues":
        return number(estimate.leverage())
    return number(data.y - estimate.residuals if function == "fitted" else estimate.residuals)


class Compute(Analysis):
    """Columns computed with matrix algebra from a dataset and from models."""

    pooling = "pooled_fit"
    data: DataName | None = key(None, "A dataset whose columns the expressions can use.")
    let: Let = key({}, "Intermediate values, in order. They may read model.matrix(m), coef(m), vcov(m) and others.")
    columns: dict[Word, Expression] = key(..., "The result's columns, in order.", min_length=1)

    def references(self) -> list[Reference]:
        models = [
            ModelName(call.args[0].names()[0], expression.place)
            for expression in self.find(Expression)
            for node in expression.tree.walk()
            if (call := call_to(node, *MODEL_FUNCTIONS))
        ]
        return [*super().references(), *models]

    def evaluated(self, inputs: Inputs) -> tuple[Scope, dict[str, Vector]]:
        """Evaluate `let` and `columns`. Return the final scope, and the result's columns before recycling."""
        scope = inputs.frame(self.data).scope(inputs.params) if self.data else Scope(params=inputs.params)
        visible = dict(scope.columns)
        scope = replace(scope, columns=visible, models=partial(model_value, inputs), warn=inputs.warn)
        for name, constant in self.let.items():
            with blame(name):
                visible[name] = constant.value(scope)
        result: dict[str, Vector] = {}
        for names, expression in self.columns.items():
            with blame(expression):
                result |= assigned(names, evaluate(expression.tree, scope))
            visible |= result
        return scope, result

    def rows(self, inputs: Inputs) -> Frame:
        scope, result = self.evaluated(inputs)
        names = (name for expression in self.find(Expression) for name in expression.tree.names())
        read = {match_column(name, scope.columns) for name in names}
        if unread := [name for name in self.let if name not in read]:
            wording = "no expression reads {names}; use each in `columns`, or remove it"
            raise Fault("unused_value", wording, names=listed(unread), at=unread[0])
        shape = Scope(rows=max(map(len, result.values())))
        return Frame({name: as_column(value, shape, name) for name, value in result.items()})
