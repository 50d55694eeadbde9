"""What the models that compare rows only within a stratum share."""

from collections.abc import Sequence

import numpy as np

from regpress.expressions.syntax import Call, Tree
from regpress.expressions.vector import Floats
from regpress.models.estimators.base import Estimator
from regpress.models.links import LOG
from regpress.models.results.fit import Fit
from regpress.models.results.response import InverseLink, Response
from regpress.models.results.terms import Labels
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.text.catalogue import all_of, phrase
from regpress.text.inline import Text


def strata_variables(special_terms: Sequence[Call]) -> list[Tree]:
    for call in special_terms:
        if not call.args or not all(arg.names() for arg in call.args):
            raise Fault("strata_arguments", "{call:quoted} must list columns; write strata(g)", call=call.text)
    return [arg for call in special_terms for arg in call.args]


def reference_values(data: ModelData) -> list[float]:
    """Return the terms' values at which the relative risk is 1.

    As in survival::coxph, that is each term's mean, but 0 for an indicator.
    """

    def reference(column: Floats) -> float:
        return 0.0 if np.isin(column, (-1, 0, 1)).all() else float(np.average(column, weights=data.weights))

    return [reference(column) for column in data.columns(data.terms)]


def strata_label(fit: Fit, labels: Labels) -> Text:
    return all_of(map(labels.expression, fit.details["strata"]))


def strata_facts(fit: Fit, labels: Labels) -> dict[str, Text]:
    """Return the fact that names the fit's strata, or no fact if it has none."""
    return {"strata": phrase("models.stratified", strata=strata_label(fit, labels))} if fit.details["strata"] else {}


class Stratified(Estimator):
    """The base class of models with a baseline for each stratum. It is not estimated, so predictions are relative.

    A fit's details hold its `strata` and its `reference` values.
    """

    has_intercept = False
    quantity = "risk"

    def variables(self, special_terms: tuple[Call, ...]) -> list[Tree]:
        return strata_variables(special_terms)

    def response(self, fit: Fit) -> Response:
        return InverseLink(LOG, self.quantity, origin=np.array(fit.details["reference"]))
