"""Functions of the coefficients of one or several fits, which a bootstrap evaluates in each resample."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from regpress.analyses.base import NamedFit
from regpress.analyses.coefficient_functions import in_coefficients
from regpress.analyses.derived import ModelEstimates
from regpress.expressions.evaluate import evaluate
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Floats, number
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, blame
from regpress.notices.phrases import listed
from regpress.spec.params import Params
from regpress.spec.parts import Word
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class BootstrapFunctions(ModelEstimates):
    """The estimator of a fit that is made of bootstrapped functions of coefficients."""

    is_least_squares = False
    has_coefficients: bool = False
    # Whether the functions read several fits. `source` is then the last of them.
    is_joint: bool = False

    def heading(self, fit: Fit) -> Text:
        return Text() if self.is_joint else super().heading(fit)

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        return {"estimator": self.describe(fit, labels)}

    def describe(self, fit: Fit, labels: Labels) -> Text:
        if self.is_joint:
            return phrase("analyses.functions_of_models")
        return phrase("analyses.functions_of_model", estimator=super().describe(fit, labels))


def joint_fit(fits: Sequence[NamedFit]) -> Fit:
    """Return the last fit with the coefficients of all the fits, each named as `model.term`."""
    coefficients = [
        row._replace(term=f"{heading}.{row.name}", equation="") for heading, fit in fits for row in fit.coefficients
    ]
    return replace(fits[-1].fit, name=listed(heading for heading, _ in fits), coefficients=tuple(coefficients))


class Functions:
    """Named expressions in a fit's coefficients, with their `estimates`."""

    def __init__(self, sources: Mapping[Word, Word], fit: Fit, params: Params) -> None:
        self._params = params
        self._parsed = []
        for source in sources.values():
            with blame(source):
                self._parsed.append((source, *in_coefficients(source, fit, params)))
        self.estimates = self.at(fit.estimates)
        for source, value in zip(sources.values(), self.estimates):
            if np.isnan(value):
                raise Fault(
                    "undefined_function",
                    "{source:quoted} has no finite value at the estimates; correct it",
                    source=source,
                    at=source,
                )

    def at(self, coefficients: Floats) -> Floats:
        """Return each expression's value, or NaN where it is not finite or reads a missing coefficient."""
        values = np.full(len(self._parsed), np.nan)
        for index, (source, tree, positions) in enumerate(self._parsed):
            if np.isnan(coefficients[list(positions.values())]).any():
                continue
            scope = Scope({name: number(coefficients[at]) for name, at in positions.items()}, params=self._params)
            with blame(source):
                result = evaluate(tree, scope).numbers().ravel()
                if len(result) != 1:
                    raise Fault(
                        "function_of_many_values", "{source:quoted} gives several numbers; keep one", source=source
                    )
            values[index] = result[0]
        return np.where(np.isfinite(values), values, np.nan)
