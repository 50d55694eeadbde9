"""Gives each level of a colour column its look.

The look follows from the level's place among all the levels of its column, also those that a figure does not show. So
figures agree without reading each other.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from regpress.figures.answer_scales import answer_scores
from regpress.figures.looks import DASHES, MARKERS, NEUTRAL_COLORS, Look, Palette, hatches, nth_dashes
from regpress.figures.ordering import natural_order
from regpress.figures.ramps import distinct_fills, diverging_colors, sequential_colors
from regpress.figures.variables import Variable
from regpress.notices.faults import Fault
from regpress.text.inline import Text

# A ramp with more steps than this is spread over the levels that are shown, or neighbours would look alike.
_MAX_STEPS = 8
# The levels that a figure does not show are passed over if its column has more than this.
_MAX_LEVELS = 500
_OFF_THE_SCALE = "#999999"
_RANGE = re.compile(r"\d[kKM%]? ?(?:[-–,]|to|bis|à|a) ?[-$€£]?\d|\d[kKM%]? ?\+|^[<>≤≥]|Inf")
_LEAST = re.compile(r"(?:very )?(?:low|lowest|small|never|none|mild)", re.IGNORECASE)
_MOST = re.compile(r"(?:very )?(?:high|highest|large|always|often|severe)", re.IGNORECASE)


class Level(NamedTuple):
    # As the data write it.
    name: str
    # Its signed distance from the middle of a Likert scale.
    score: float | None = None
    is_ordered: bool = False


def _are_ranges(names: Sequence[str]) -> bool:
    """Return whether the levels are ranges of numbers. Either end may be put in words, as in "Under 18"."""
    has_numbers = all(re.search(r"\d", name) for name in names)
    return has_numbers and sum(bool(_RANGE.search(name)) for name in names) >= max(len(names) - 2, 1)


def _are_ordered(variable: Variable, names: Sequence[str]) -> bool:
    values = variable.values
    if len(names) < 3 or (values.kind == "number" and values.value_labels):
        return False
    if values.is_ordered or values.kind in ("number", "date") or _are_ranges(names):
        return True
    return values.kind == "factor" and bool(_LEAST.fullmatch(names[0]) and _MOST.fullmatch(names[-1]))


def _levels_of(variable: Variable, shown: Sequence[Text]) -> dict[Text, Level]:
    """Return the levels of the variable's column by their labels, in order."""
    values = variable.values.as_labels()
    names = list(variable.all_levels()) if variable.all_levels else []
    if not 0 < len(names) <= _MAX_LEVELS:
        names = values.used_levels()
    if values.kind == "text":
        names = natural_order(names)
    scores = answer_scores(names, are_in_order=values.kind == "factor")
    is_ordered = scores is None and _are_ordered(variable, names)
    levels: dict[Text, Level] = {}
    for name in names:
        # A level whose label is empty is a fault only where it is shown.
        with suppress(Fault):
            levels.setdefault(variable.level_label(name), Level(name, (scores or {}).get(name), is_ordered))
    if is_ordered and len(levels) > _MAX_STEPS:
        return {label: level for label, level in levels.items() if label in shown}
    return levels


def _distinct_slots(positions: Sequence[int], size: int, spare: int) -> list[int]:
    """Return each position's slot in a cycle of this size.

    Of two that share a slot, the later takes a free one, or else one of the `spare` slots after the cycle.
    """
    slots = [position % size for position in positions]
    for index, slot in enumerate(slots):
        others = [*range(slot, size), *range(slot), *range(size, size + spare)]
        free = [other for other in others if other not in slots]
        if free and slot in slots[:index]:
            slots[index] = free[0]
    return slots


@dataclass(frozen=True)
class ColumnLevels:
    """All the levels of the columns that one aesthetic maps, and the labels of those that are shown."""

    levels: dict[Text, Level] = field(default_factory=dict)
    shown: Sequence[Text] = ()

    @classmethod
    def of(cls, variables: Sequence[Variable], shown: Sequence[Text]) -> "ColumnLevels":
        """Return the levels of these variables."""
        levels: dict[Text, Level] = {}
        for variable in variables:
            for label, level in _levels_of(variable, shown).items():
                levels.setdefault(label, level)
        # That of missing values is the one label that no column has.
        levels |= {label: Level("NA") for label in shown if label not in levels}
        return cls(levels, shown)

    def only_shown(self) -> "ColumnLevels":
        return ColumnLevels({label: self.levels[label] for label in self.shown}, self.shown)

    def merged(self, other: "ColumnLevels") -> "ColumnLevels":
        return ColumnLevels(self.levels | other.levels, list(dict.fromkeys([*self.shown, *other.shown])))

    def slots(self, size: int, spare: int = 0) -> dict[Text, int]:
        """Return the slot of each shown level in a cycle of this size, such as that of the markers."""
        shown = {label: position for position, label in enumerate(self.levels) if label in self.shown}
        return dict(zip(shown, _distinct_slots(list(shown.values()), size, spare)))

    def looks(self, palette: Palette) -> dict[Text, Look]:
        """Return the look of each level that is shown."""
        named = {label: palette.named(level.name, str(label)) for label, level in self.levels.items()}
        fixed = {label: color for label, color in named.items() if color}
        # A theme that lists a colour for every level has chosen them.
        ramp = {} if len(palette.given) >= len(self.levels) else self._ramp(palette)
        colors = (ramp or self._distinct_colors(palette, fixed)) | fixed
        labels = [label for label in self.levels if label in colors]
        chosen = [*palette.given, *fixed.values(), *ramp.values()]
        fills = dict(zip(labels, distinct_fills([colors[label] for label in labels], chosen)))
        # The steps of a ramp are told apart by their order.
        patterns = {} if ramp and not fixed else dict(zip(labels, hatches(list(fills.values()))))
        dashes, markers = self.slots(len(DASHES)), self.slots(len(MARKERS))
        return {
            label: Look(
                colors[label],
                nth_dashes(dashes[label]),
                MARKERS[markers[label]],
                patterns.get(label, ""),
                fill=fills[label],
            )
            for label in self.shown
        }

    def _ramp(self, palette: Palette) -> dict[Text, str]:
        """Return the colours of ordered levels or of a Likert scale, or nothing if the levels are neither."""
        scores = {label: level.score for label, level in self.levels.items() if level.score is not None}
        ordered = [label for label, level in self.levels.items() if level.is_ordered]
        others = [label for label in self.levels if label not in scores and label not in ordered]
        if len(others) > 3 or (scores and ordered) or not (scores or len(ordered) > 1):
            return {}
        steps = diverging_colors(list(scores.values())) if scores else sequential_colors(len(ordered), palette)
        return dict(zip(scores or ordered, steps)) | dict(zip(others, (_OFF_THE_SCALE, "#000000", "#cc79a7")))

    def _distinct_colors(self, palette: Palette, fixed: dict[Text, str]) -> dict[Text, str]:
        """Return a colour of the palette, unlike the `fixed` ones, for each of the other levels that needs one."""
        available = palette.unlike(list(fixed.values()))
        others = {label: level for label, level in self.levels.items() if label not in fixed}
        if len(others) <= len(available):
            return dict(zip(others, available))
        # A few levels out of many should not land on black or grey, so those serve only once the hues are taken.
        spare = [color for color in available if color in NEUTRAL_COLORS and color not in palette.given]
        cycle = [color for color in available if color not in spare]
        slots = ColumnLevels(others, self.shown).slots(len(cycle), len(spare)) if cycle else self.slots(len(spare))
        return {label: [*cycle, *spare][slot] for label, slot in slots.items()}
