"""The estimator of a plug-in's results, which needs none of the plug-in's code."""

from typing import Any

from regpress.models.registry import ESTIMATORS
from regpress.models.results.fit import Fit, FitMethods
from regpress.models.results.response import Response
from regpress.models.results.supplied import Supplied
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.text.inline import Text


class PluginResults(Supplied):
    """Stands for a plug-in's function, or for its estimator in a saved model that is opened without the plug-in."""

    name = "plugin"

    # The model's `kind`, and the keys that the plug-in was given.
    kind: str
    keys_given: dict[str, Any]

    @property
    def written(self) -> str:
        return f"`kind: {self.kind}`"

    def response(self, fit: Fit) -> Response:
        raise Fault(
            "no_predictions",
            "{name} has only the estimates of the plug-in model {kind}, which make no predictions; show those instead, "
            "or load a plug-in that defines it as an `Estimator` with a `link`",
            name=fit.name,
            kind=self.kind,
        )

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return Text.literal(self.kind.replace("_", " "))


def plugin_estimator(name: str, keys: dict[str, Any]) -> FitMethods:
    """Return a saved fit's estimator: the plug-in's class if that is loaded with the same keys, or else a stand-in."""
    if name == PluginResults.name:
        return PluginResults.model_construct(kind=keys["kind"], keys_given=keys["keys_given"])
    if name in ESTIMATORS and ESTIMATORS[name].load().model_fields.keys() == keys.keys():
        return ESTIMATORS[name].load().model_construct(**keys)
    return PluginResults.model_construct(kind=name, keys_given=keys)
