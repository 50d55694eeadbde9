"""Phrases that messages share."""

from collections.abc import Iterable, Sequence


def quoted(value: object, longest: int = 70) -> str:
    text = " ".join(str(value).splitlines())
    return f"'{text}'" if len(text) <= longest else f"'{text[:longest]}...'"


def listed(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        return f"{', '.join(words[:most])} and {len(words) - most:,} more"
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def nearest(name: str, known: Sequence[str]) -> str | None:
    from difflib import get_close_matches

    folded = {choice.casefold(): choice for choice in known[:5000]}
    matches = get_close_matches(name.casefold()[:200], folded, n=1, cutoff=0.65)
    return folded[matches[0]] if matches else None


def suggest(name: str, known: Iterable[str]) -> str:
    """Return advice for an unknown name: the closest known name, or else a list of the choices."""
    choices = list(known)
    if match := nearest(name, choices):
        return f"did you mean {quoted(match)}?"
    return f"choose from {listed(choices, 14, 'or')}" if choices else "there are none to choose from"
