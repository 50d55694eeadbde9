"""Makes a registry's entry from a plug-in's definition."""

import inspect
from functools import partial
from typing import Any

from regpress.analyses import KINDS
from regpress.document.filters import FILTERS, JINJA_FILTERS
from regpress.expressions.calls import MODEL_FUNCTIONS
from regpress.expressions.registry import FUNCTIONS
from regpress.models.formula.parser import STEPWISE
from regpress.models.registry import ESTIMATORS, EXTRACTORS, EstimatorEntry, ExtractorEntry, is_special_term
from regpress.models.results.plugin_results import PluginResults
from regpress.models.results.supplied import Supplied
from regpress.plugin_support.analyses import analysis_class
from regpress.plugin_support.definition import Definition
from regpress.plugin_support.estimators import estimator_class
from regpress.plugin_support.filters import checked_filter
from regpress.plugin_support.functions import function_entry
from regpress.plugin_support.models import model_class
from regpress.plugin_support.results import extracted_fit
from regpress.registry import Registry, RegistryEntry
from regpress.spec.parts import NAME

# Calls that a formula reads before any function is looked up.
_FORMULA_CALLS = ("offset", *STEPWISE)


def _is_built_in(definition: Definition) -> bool:
    name = definition.name
    match definition.role:
        case "function":
            return name in FUNCTIONS.built_in() or name in MODEL_FUNCTIONS + _FORMULA_CALLS or is_special_term(name)
        case "filter":
            return name in FILTERS.built_in() or name in JINJA_FILTERS
        case "analysis":
            return name in KINDS.built_in()
        case "model":
            estimators = ESTIMATORS.built_in()
            return name in (
                *estimators,
                *(entry.kind for entry in estimators.values()),
                Supplied.name,
                PluginResults.name,
            )
    return False


def entry_of(definition: Definition) -> tuple[Registry[Any], RegistryEntry[Any]]:
    """Return the registry that a definition belongs in, and its entry there. Refuse a name that regpress has."""
    name = definition.name
    if not NAME.fullmatch(name):
        raise definition.invalid("has a name that a spec cannot use", "name it with letters, digits and _")
    if _is_built_in(definition):
        raise definition.invalid("has the name of a built-in one, which a plug-in cannot replace", "rename it")
    is_class = inspect.isclass(definition.implementation)
    if is_class and definition.role != "model":
        raise definition.invalid("is a class", "make it a function")
    match definition.role:
        case "function":
            return FUNCTIONS, function_entry(definition)
        case "filter":
            return FILTERS, RegistryEntry(checked_filter(definition))
        case "analysis":
            return KINDS, RegistryEntry(analysis_class(definition))
        case "extractor":
            return EXTRACTORS, ExtractorEntry(partial(extracted_fit, definition), definition.reads)
    if is_class:
        return ESTIMATORS, EstimatorEntry(estimator_class(definition), kind=name)
    return ESTIMATORS, EstimatorEntry(model_class(definition), kind=name, instruments=None)
