"""Reads the names that choose among a model's fits, such as `m.female` and `m.first_stage`."""

from __future__ import annotations

from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault, unknown

_FIRST_STAGE = "first_stage"


def level_of(name: str) -> str:
    """Return the level in a fit's name: `female` for `m.female` or `m.female.first_stage`, and "" for `m`."""
    return name.partition(".")[2].removesuffix(_FIRST_STAGE).removesuffix(".")


def is_first_stage(name: str) -> bool:
    return name.endswith(f".{_FIRST_STAGE}")


def chosen_fits(name: str, fits: list[Fit]) -> list[Fit]:
    """Return the fits that a name selects.

    `m` selects all of them, `m.female` or `m.2` selects one, and `m.first_stage` selects their first stages.
    """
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
