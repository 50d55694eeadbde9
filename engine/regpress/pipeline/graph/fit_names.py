"""Reads the names that choose among a model's fits, such as `m.female` and `m.first_stage`."""

from __future__ import annotations

from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault, unknown

_FIRST_STAGE = "first_stage"


def level_of(name: str) -> str:
    """The `female` of `m.female` or of `m.female.first_stage`; empty for a whole model."""
    return name.partition(".")[2].removesuffix(_FIRST_STAGE).removesuffix(".")


def is_first_stage(name: str) -> bool:
    return name.endswith(f".{_FIRST_STAGE}")


def chosen_fits(name: str, fits: list[Fit]) -> list[Fit]:
    """All of a model's fits; or one, as `m.female` or `m.2`; or their first stages, as `m.first_stage`."""
    if level := level_of(name):
        levels = [fit.level for fit in fits]
        if level not in levels:
            raise unknown(f"fit of {name.partition('.')[0]} named", level, [*filter(None, levels), _FIRST_STAGE], name)
        fits = [fits[levels.index(level)]]
    if not is_first_stage(name):
        return fits
    if not fits[0].first_stages:
        raise Fault(
            "no_first_stage",
            "{model} has no instruments, so it has no first stage; remove `.first_stage`",
            model=fits[0].name,
            at=name,
        )
    return [stage for fit in fits for stage in fit.first_stages]
