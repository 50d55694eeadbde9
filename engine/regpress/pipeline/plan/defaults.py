"""Reads the spec's `defaults` key."""

from regpress.notices.faults import Faults
from regpress.notices.phrases import suggest
from regpress.pipeline.plan.project import mapping_under
from regpress.pipeline.plan.sections import MODELS, SECTIONS
from regpress.spec.loader import Mapping, merged
from regpress.spec.parts import Kinds


def _is_key(name: str, kinds: Kinds) -> bool:
    """Return whether any kind has this key. Kinds after the first that has it are not imported."""
    return any(name in kind.load().keys() for kind in kinds.values())  # noqa: SIM118


def _drop_unknown(defaults: Mapping, kinds: Kinds, faults: Faults) -> None:
    for name in [name for name in defaults if not _is_key(name, kinds)]:
        known = dict.fromkeys(key for kind in kinds.values() for key in kind.load().keys())  # noqa: SIM118
        faults.add("unknown_key", "unknown key {name:quoted}; {cure}", name=name, cure=suggest(name, known), at=name)
        del defaults[name]


def read_defaults(tree: Mapping, faults: Faults) -> dict[str, Mapping]:
    """Return the default keys by section. A model's key may also be written directly under `defaults`."""
    written = mapping_under(tree, "defaults", faults)
    defaults = {
        name: merged(mapping_under(written, name, faults))
        for name, section in SECTIONS.items()
        if section.takes_defaults
    }
    for name, value in written.items():
        if name in defaults:
            continue
        if name != "data" and _is_key(name, MODELS.kinds):
            defaults[MODELS.key].setdefault(name, value)
        else:
            faults.add(
                "unknown_default",
                "unknown key {name:quoted} in `defaults`; put it under `models`, `tables` or `figures` there",
                name=name,
                at=name,
            )
    for name, keys in defaults.items():
        _drop_unknown(keys, SECTIONS[name].kinds, faults)
    return defaults
