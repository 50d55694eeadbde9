"""The one error type for users' mistakes, and the words that messages share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

# Exit statuses; 2, for wrong usage, is typer's.
FAULT, ASSERTION_FAILED, BUSY = 1, 3, 4
# How the warning starts whose cure lies outside the inputs, so that a result with it must not be kept.
NO_FONT = "no installed font has"


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def below(self, lines: int) -> "Place":
        return Place(self.file, self.line + lines)


class Problem(NamedTuple):
    message: str
    place: Place | None = None

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


def place_of(thing: object) -> Place | None:
    return thing if isinstance(thing, Place) else getattr(thing, "place", None)


class Fault(ValueError):
    """One or more mistakes in a spec, its data or its templates. `at` is anything that knows its place."""

    def __init__(self, message: str = "", at: object = None, status: int = FAULT) -> None:
        super().__init__(message)
        self.problems = [Problem(message, place_of(at))] if message else []
        self.status = status

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    @classmethod
    def of(cls, problems: Iterable[Problem], status: int = FAULT) -> "Fault":
        fault = cls(status=status)
        fault.problems = sorted(dict.fromkeys(problems), key=lambda problem: problem.place or ("", 0))
        return fault


class blame:
    """Gives this place to the faults raised inside that have none. A class, because it is entered in inner loops."""

    def __init__(self, at: object, prefix: str = "") -> None:
        self.at, self.prefix = at, prefix

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, fault: BaseException | None, trace: object) -> None:
        if isinstance(fault, Fault):
            place = place_of(self.at)
            fault.problems = [p if p.place else Problem(self.prefix + p.message, place) for p in fault.problems]


class Faults:
    """Gathers faults, so that the user sees them all at once."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.failed = False

    def add(self, message: str, at: object = None) -> None:
        self.problems.append(Problem(message, place_of(at)))
        self.failed = True

    @contextmanager
    def catching(self, at: object = None) -> Iterator[None]:
        try:
            with blame(at):
                yield
        except Fault as fault:
            self.problems += fault.problems
            self.failed = True

    def check(self) -> None:
        if self.failed:
            raise Fault.of(self.problems)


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
    """The remedy for a name that matches nothing: the closest one, or the choices."""
    choices = list(known)
    if match := nearest(name, choices):
        return f"did you mean {quoted(match)}?"
    return f"choose from {listed(choices, 14, 'or')}" if choices else "there are none to choose from"


def unknown(what: str, name: str, known: Iterable[str], at: object = None) -> Fault:
    return Fault(f"there is no {what} {quoted(name)}; {suggest(name, known)}", at or name)


def unknown_parameter(name: str, known: Iterable[str], at: object = None) -> Fault:
    if choices := list(known):
        return unknown("parameter", name, choices, at)
    return Fault(f"there is no parameter {quoted(name)}; give it a default under `params`", at or name)
