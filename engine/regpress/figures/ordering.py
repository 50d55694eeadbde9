"""The order in which a reader expects text on an axis, in a legend and among panels."""

import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from regpress.expressions.collation import collation_key
from regpress.expressions.notations import notation_of, read_period
from regpress.figures.answer_scales import answer_scores
from regpress.text.catalogue import entries_of
from regpress.text.language import LANGUAGES
from regpress.text.number_formats import thousands_mark

_CYCLES = (("numbers.months", "numbers.short_months"), ("numbers.weekdays", "numbers.short_weekdays"))
# From one quarter's month to the next, or from Friday to Monday.
_LONGEST_STEP = 3
# What may stand before a number to open a range at one end, as in "under 18" and ">65".
_BELOW = re.compile(r"(?:<=?|≤|under|below|less than|fewer than|up to|unter|bis|moins de|menos de|hasta|até)$")
_ABOVE = re.compile(r"(?:>=?|≥|over|above|more than|at least|über|ab|plus de|más de|mais de)$")
_SIGNS_BEFORE_A_NUMBER = " \xa0([$€£¥+"
_MULTIPLES = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6}


def natural_order(words: Sequence[str], *, keeps_start: bool = False) -> list[str]:
    """Sort times by the calendar, a Likert scale by its answers, and other text by its letters and then its numbers.

    With `keeps_start`, months or weekdays that are given in the calendar's order from another start keep that start.
    """
    if notation := notation_of(words):
        ticks = {word: period.tick for word in words if (period := read_period(word, notation.unit))}
        return sorted(words, key=ticks.__getitem__)
    ordered = sorted(words, key=_natural_key)
    if (scores := answer_scores(words, are_in_order=False)) and not any(word[:1].isdigit() for word in scores):
        return sorted(ordered, key=lambda word: scores.get(word, math.inf))
    calendar = max(_calendars(), key=lambda names: sum(_bare(word) in names for word in words))
    if 2 * sum(_bare(word) in calendar for word in words) > len(words):
        positions = [calendar[_bare(word)] for word in words if _bare(word) in calendar]
        length = max(calendar.values()) + 1
        start = positions[0] if keeps_start and _follows_cycle(positions, length) else 0
        # Any others, such as "Total", come last.
        ordered.sort(key=lambda word: (calendar[_bare(word)] - start) % length if _bare(word) in calendar else length)
    return ordered


def follow_calendar(words: Sequence[str]) -> bool:
    """Return whether most of the words are months, or weekdays, of one language."""
    return any(2 * sum(_bare(word) in names for word in words) > len(words) for names in _calendars())


def _follows_cycle(positions: Sequence[int], length: int) -> bool:
    """Return whether the positions go once round a cycle without a large jump.

    July to April does, and April followed by February does not.
    """
    steps = [(later - earlier) % length for earlier, later in pairwise([*positions, positions[0]])]
    return sum(steps) == length and max(steps) <= max(steps[-1], _LONGEST_STEP)


def _bare(name: str) -> str:
    return name.strip(" .").casefold()


@cache
def _calendars() -> list[dict[str, int]]:
    """Return the position of every name and abbreviation, for the months and the weekdays of each language."""
    calendars = []
    for code in LANGUAGES:
        entries = entries_of(code)
        for long_key, short_key in _CYCLES:
            positions: dict[str, int] = {}
            for position, names in enumerate(zip(entries[long_key].split(","), entries[short_key].split(","))):
                long, short = map(_bare, names)
                positions |= dict.fromkeys([short, *(long[:length] for length in range(3, len(long) + 1))], position)
            calendars.append(positions)
    return calendars


def _natural_key(word: str) -> tuple[object, ...]:
    """Return a sort key by which "under 5" and "5-9" come before "10-14", and "Week 2" before "Week 10"."""
    # In an interval such as (5,100] the comma stands between two numbers.
    marks = " \xa0\u202f" + ("" if word.startswith(("(", "[")) else "," + thousands_mark())
    pattern = rf"((?<![\w%+])[-−])?(\d{{1,3}}(?:[{re.escape(marks)}]\d{{3}})+(?!\d)|\d+(?:\.\d+)?|Inf\b)([kKM]\b)?"
    matches = list(re.finditer(pattern, word))
    if not matches:
        return collation_key(word)[0], -math.inf, 0, [], collation_key(word)
    numbers = []
    for sign, digits, multiple in (match.groups("") for match in matches):
        is_grouped = re.fullmatch(rf"\d+(?:[{re.escape(marks)}]\d{{3}})+", digits)
        size = float(re.sub(r"\D", "", digits) if is_grouped else digits) * _MULTIPLES[multiple]
        numbers.append(-size if sign else size)
    stem = word[: matches[0].start()].casefold().rstrip(_SIGNS_BEFORE_A_NUMBER)
    side = 0
    for direction, qualifier in ((-1, _BELOW), (1, _ABOVE)):
        if (match := qualifier.search(stem)) and not stem[: match.start()][-1:].isalpha():
            stem = stem[: match.start()].rstrip()
            side = direction
    return collation_key(stem)[0], numbers[0], side, numbers[1:], collation_key(word)
