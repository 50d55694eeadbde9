"""A plug-in's kind of analysis: a function from frames and fits to rows."""

import inspect
from copy import deepcopy
from pkgutil import resolve_name
from typing import Any, ClassVar

from regpress.analyses.base import Analysis, ModelList, only_fit
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.models.results.fit import Fit
from regpress.plugin_support.definition import Definition, described
from regpress.plugin_support.errors import reporting_warnings
from regpress.plugin_support.frames import for_plugin, from_plugin, is_rows
from regpress.plugin_support.keys import FunctionKeys, keyed_class, parameters_of
from regpress.spec.parts import DataName, ModelName

_TYPES_BY_NAME = {"data": DataName, "model": ModelName, "models": ModelList}


class FunctionAnalysis(FunctionKeys, Analysis):
    # Whether `data` stands for the spec's only dataset when it is left out.
    needs_dataset: ClassVar[bool] = False

    def rows(self, inputs: Inputs) -> Frame:
        arguments = {name: _resolved(value, inputs) for name, value in self.arguments().items()}
        with self.definition.running(), reporting_warnings(str(self.definition), inputs.warn):
            result = self.definition.implementation(**arguments)
        if not is_rows(result):
            cure = "return a data frame, a dict of columns or a list of dicts"
            raise self.definition.wrong_result(described(result), cure)
        return from_plugin(result, self.definition)


def _public_copy(fit: Fit) -> Any:
    """Return a copy of a fit as a `regpress.Fit`, which is imported only now since it needs pandas."""
    return deepcopy(fit).as_class(resolve_name("regpress:Fit"))


def _resolved(value: Any, inputs: Inputs) -> Any:
    """Return a copy of the rows or the fits that a key names, or else the key's value."""
    if isinstance(value, DataName):
        return for_plugin(inputs.frame(value))
    if isinstance(value, ModelName):
        return _public_copy(only_fit(inputs.fits(value), value))
    if isinstance(value, ModelList):
        return {heading: _public_copy(fit) for heading, fit in value.fits(inputs)}
    return deepcopy(value)


def analysis_class(definition: Definition) -> type[Analysis]:
    parameters = parameters_of(definition)
    types: dict[str, Any] = dict(_TYPES_BY_NAME)
    for parameter in parameters:
        if inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, Fit):
            types[parameter.name] = ModelName
        elif getattr(parameter.annotation, "__name__", "") == "DataFrame":
            types[parameter.name] = DataName
    needs_dataset = any(each.name == "data" and each.default is each.empty for each in parameters)
    if needs_dataset:
        # Loading the spec fills it in or asks for it, so the schema does not require it.
        parameters = [each.replace(default=None) if each.name == "data" else each for each in parameters]
    made = keyed_class(FunctionAnalysis, definition, parameters, ["kind"], types)
    made.needs_dataset = needs_dataset
    return made
