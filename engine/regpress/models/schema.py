"""An entry of `models`."""

from collections.abc import Iterator
from typing import Any, Self, TypeVar

from pydantic import PrivateAttr, TypeAdapter, ValidationInfo, model_validator

from regpress.expressions.parser import Expression
from regpress.models.formula.parser import Formula, parse_formula, variables_in
from regpress.models.formula.rewriting import is_stepwise, stepwise
from regpress.models.model_keys import ModelKeys
from regpress.models.registry import (
    ESTIMATORS,
    as_written,
    choose_estimator,
    families,
    kinds,
)
from regpress.models.traits import EstimatorTraits
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import place_of
from regpress.notices.phrases import listed, suggest
from regpress.registry import with_plugin_hint
from regpress.spec.loader import Mapping
from regpress.spec.params import Params
from regpress.spec.parts import UnknownKey
from regpress.spec.validation import validate

T = TypeVar("T")


def _keys_of(estimator: str) -> list[str]:
    return ESTIMATORS[estimator].load().keys()


def _estimators_with(name: object) -> list[str]:
    """Return the names of the estimators that take this key."""
    return [estimator for estimator in ESTIMATORS if name in _keys_of(estimator)]


def _look_up_kind(kind: object) -> None:
    """Load the installed plug-in that has this kind, if it is unknown. Without one, the model's keys mean nothing."""
    if isinstance(kind, str) and kind not in kinds():
        ESTIMATORS.find(kind)
        if kind not in kinds():
            cure = f"write `family: {kind}`" if kind in families() else with_plugin_hint(suggest(kind, kinds()))
            raise Fault("unknown_choice", "`kind` cannot be {kind:quoted}; {cure}", kind=kind, cure=cure, at=kind)


def _takes_any_key(kind: object) -> bool:
    """Return whether this is the kind of a plug-in whose function has `**keys`."""
    entry = ESTIMATORS.from_plugins().get(str(kind))
    return entry is not None and entry.load().model_config["extra"] == "allow"


class Model(ModelKeys):
    """A regression to fit, or results to read."""

    _estimator: EstimatorTraits | None = PrivateAttr(None)

    @model_validator(mode="wrap")
    @classmethod
    def _from_tree(cls, raw: Any, validate_fields: Any, info: ValidationInfo) -> Self:
        """Validate a model.

        The keys that every model has come first, since they choose the estimator that takes the rest.
        """
        if not isinstance(raw, dict):
            return validate_fields(raw)
        _look_up_kind(raw.get("kind"))
        takes_any_key = _takes_any_key(raw.get("kind"))
        shared = {}
        estimator_keys = Mapping()
        estimator_keys.place = place_of(raw)
        for name, value in raw.items():
            if name not in cls.model_fields and not takes_any_key and not _estimators_with(name):
                shared[name] = UnknownKey(_AnyModel)
            elif value is not None:
                (shared if name in cls.model_fields else estimator_keys)[name] = value
        model = validate_fields(shared)
        model._place = place_of(raw)
        if model.results:
            model._check_results(list(estimator_keys))
        else:
            model._choose_estimator(estimator_keys, info.context or {})
        return model

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        full = handler(schema)
        properties = handler.resolve_ref_schema(full)["properties"]
        for name in ESTIMATORS:
            if ESTIMATORS[name].load().model_fields:
                estimator_schema = handler(TypeAdapter(ESTIMATORS[name].load()).core_schema)
                for key, allowed in handler.resolve_ref_schema(estimator_schema)["properties"].items():
                    # A plug-in's key may have the name of another estimator's, and another type.
                    if key in properties and name in ESTIMATORS.from_plugins():
                        allowed = {"anyOf": [properties[key], allowed], "description": properties[key]["description"]}
                    properties[key] = {"description": f"A key of {as_written(name)}.", **allowed}
        if any(map(_takes_any_key, ESTIMATORS)):
            handler.resolve_ref_schema(full)["additionalProperties"] = True
        return full

    @property
    def estimator(self) -> EstimatorTraits:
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
        """Return the names that the model reads, or None if the formula's `.` or a plug-in may use any column."""
        if self._estimator is not None and self._estimator.reads_any_column:
            return None
        formula = parse_formula(self.formula or "")
        if any("." in side.names() for side in (formula.regressors, formula.instruments) if side):
            return None
        nodes = [*variables_in(formula), *(expression.tree for expression in self.find(Expression))]
        return {name for node in nodes for name in node.names()} - {"."} | set(filter(None, [self.imputations]))

    def _check_results(self, estimator_keys: list[str]) -> None:
        fitting_keys = self.given("formula", "data", "se", "family", "kind", "weights", "where", "split", "outcomes")
        if misplaced := fitting_keys + self.given("imputations") + estimator_keys:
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

    def _choose_estimator(self, estimator_keys: Mapping, params: Params) -> None:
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
        takes_any_key = _takes_any_key(name)
        for misplaced in (written for written in estimator_keys if not takes_any_key and written not in _keys_of(name)):
            raise Fault(
                "key_of_another_estimator",
                "`{key}` belongs to {owners}; remove it, or leave it empty if it comes from `extends`",
                key=misplaced,
                owners=listed(map(as_written, _estimators_with(misplaced)), last="or"),
                at=misplaced,
            )
        # Most estimators have no keys, and validating nothing would still cost the building of a validator.
        chosen = ESTIMATORS[name].load()
        has_keys = chosen.model_fields or estimator_keys
        self._estimator = validate(chosen, estimator_keys, params) if has_keys else chosen.model_construct()
        for formula in formulas:
            self._estimator.check_model(self, formula)


class _AnyModel(Model):
    """Lists the keys of every estimator too, for the message about an unknown one."""

    @classmethod
    def keys(cls) -> list[str]:
        estimator_keys = (name for estimator in ESTIMATORS for name in _keys_of(estimator))
        return list(dict.fromkeys([*super().keys(), *estimator_keys]))
