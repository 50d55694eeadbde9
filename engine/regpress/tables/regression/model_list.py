"""A regression table's `models`: names, blanks and merged fits, with their headings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from regpress.analyses.inputs import Inputs
from regpress.analyses.pooling import imputed_samples
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import place_of
from regpress.spec.params import Params
from regpress.spec.parts import SCALAR_SCHEMA, ModelName, Prose, Structured, Word
from regpress.tables.regression.shown_fits import Column, Slot
from regpress.text.inline import Text

_MERGE = "merge"


class ListedModels(NamedTuple):
    """One item of `models`. A blank has no names."""

    heading: Text | None
    names: tuple[ModelName, ...]
    is_merged: bool = False


def _is_merge(raw: Any) -> bool:
    return isinstance(raw, dict) and list(raw) == [_MERGE]


class TableModels(Structured, tuple[ListedModels, ...]):
    """Models as a list, or as `heading: model`. In place of a model may stand `null`, or `{merge: [a, b]}`."""

    @classmethod
    def read(cls, raw: Any, params: Params) -> "TableModels":
        listed = []
        for item in raw if isinstance(raw, list) else [raw]:
            for heading, given in item.items() if isinstance(item, dict) and not _is_merge(item) else [(None, item)]:
                names = given[_MERGE] if _is_merge(given) else given
                if not (_is_merge(given) and isinstance(names, list) and names):
                    names = [] if given is None else [names]
                if not all(isinstance(name, str) for name in names):
                    raise _wrong_shape(raw)
                text = heading and Prose.read(Word(heading, place_of(heading)), params)  # type: ignore[attr-defined]
                listed.append(
                    ListedModels(text, tuple(ModelName(name, place_of(name)) for name in names), _is_merge(given))
                )
        if not any(item.names for item in listed):
            raise _wrong_shape(raw)
        return cls(listed)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
        return {"type": [*SCALAR_SCHEMA["type"], "array", "object"]}

    def slots(self, inputs: Inputs) -> list[Slot]:
        """Return a slot for each fit, for each blank, and for each set of merged fits."""
        model_data = cache(inputs.model_data)

        def data_of(name: str, index: int) -> ModelData:
            return model_data(name)[index]

        slots: list[Slot] = []
        for heading, names, is_merged in self:
            columns = [
                Column(
                    fit,
                    name,
                    heading,
                    str(inputs.model(name).split or ""),
                    partial(data_of, name, index),
                    prepare_imputed=imputed_samples(fit, inputs),
                )
                for name in names
                for index, fit in enumerate(inputs.fits(name))
            ]
            if is_merged:
                slots += _merged_slots(columns, heading)
            else:
                slots += [Slot([column], heading) for column in columns] or [Slot([], heading)]
        return slots


def _wrong_shape(at: object) -> Fault:
    return Fault(
        "models_shape",
        "give models as a list, [a, b], or with headings, {{Baseline: a, Full: b}}; for several in one column, write "
        "{{Crude: {{merge: [a, b]}}}}",
        at=at,
    )


def _merged_slots(columns: Sequence[Column], heading: Text | None) -> Iterator[Slot]:
    """Yield one slot for each outcome and each group of `split`, or one for all if each name has just one."""
    columns = [column.without_step() for column in columns]
    is_one_slot = len({(column.model, column.fit.level) for column in columns}) == len(
        {column.model for column in columns}
    )
    by_level: dict[str, list[Column]] = {}
    for column in columns:
        by_level.setdefault("" if is_one_slot else column.fit.level, []).append(column)
    for members in by_level.values():
        counts = Counter(identity for column in members for identity in {term.identity for term in column.shown.terms})
        shared = frozenset(identity for identity, count in counts.items() if count > 1)
        slot = Slot([replace(column, shared_terms=shared) for column in members], heading)
        _check_merged(slot)
        yield slot


def _check_merged(slot: Slot) -> None:
    """Raise a fault if merging would hide all of a fit's terms, or a row of estimates and a model's term."""
    for column in slot.columns:
        hidden = [term.name for term in column.shown.terms if term.identity in column.shared_terms]
        if len(hidden) == len(column.shown.terms):
            raise Fault(
                "nothing_to_merge",
                "a merged column shows the terms that only one of its fits has, and all those of {name} are in "
                "another too; give it a column of its own, or fit each term alone with sw()",
                name=column.fit.name,
                at=column.model,
            )
        if hidden and column not in slot.models:
            raise Fault(
                "merged_term_repeated",
                "{name} and a fit that it is merged with both have the term {term:quoted}; rename it in {name}",
                name=column.model,
                term=hidden[0],
                at=column.model,
            )
