"""The estimator of a plug-in's results, which needs none of the plug-in's code."""

from typing import Any

from regpress.expressions.registry import FUNCTIONS
from regpress.models.registry import ESTIMATORS
from regpress.models.results.fit import Fit, FitMethods
from regpress.models.results.response import Response
from regpress.models.results.supplied import Supplied
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.registry import current_extensions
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
        return Text.literal(fit.details.get("title") or self.kind.replace("_", " "))


def check_plugin_code(fit: Fit) -> None:
    """Raise a fault unless the plug-ins that a fit's predictions run are loaded, with the code that fitted it."""
    plugins = current_extensions()
    for role, name, saved in fit.details.get("plugin_code", ()):
        (FUNCTIONS if role == "function" else ESTIMATORS).find(name)
        loaded = plugins.code_hash(role, name) if plugins else None
        if loaded is None:
            wording = "{model} predicts with the plug-in {role} {name}; load it with --plugin FILE or plugins=[...]"
            raise Fault("plugin_of_fit_missing", wording, model=fit.name, role=role, name=name)
        if loaded != saved:
            wording = (
                "the plug-in {role} {name} has changed since {model} was fitted, so predictions could be wrong; "
                "fit the model again, or load the plug-in as it was"
            )
            raise Fault("plugin_of_fit_changed", wording, model=fit.name, role=role, name=name)


def plugin_estimator(name: str, keys: dict[str, Any]) -> FitMethods:
    """Return a saved fit's estimator: the plug-in's class if that is loaded with the same keys, or else a stand-in."""
    if name == PluginResults.name:
        return PluginResults.model_construct(kind=keys["kind"], keys_given=keys["keys_given"])
    if ESTIMATORS.find(name) and ESTIMATORS[name].load().model_fields.keys() == keys.keys():
        return ESTIMATORS[name].load().model_construct(**keys)
    return PluginResults.model_construct(kind=name, keys_given=keys)
