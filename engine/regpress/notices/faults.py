"""The exception for users' mistakes, and helpers that locate and collect them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from regpress.notices.notice import Notice
from regpress.notices.phrases import suggest

# Exit statuses; 2, for wrong usage, is click's.
FAULT = 1
ASSERTION_FAILED = 3
BUSY = 4


class Fault(ValueError):
    """One or more mistakes in a spec, its data or its templates, or a failed assertion.

    Its text has one line for each mistake, with the file and line where they are known.

    Parameters
    ----------
    code : str, optional
        The name by which programs recognise this kind of mistake. Without one the fault has no notice, and only
        stops work that depends on a mistake which has already been reported.
    wording : str, optional
        The message, as a template in the style of `str.format`. See `Notice`.
    at : object, optional
        A `Place`, or anything from the spec that knows its place.
    status : int, default 1
        The command's exit status.
    **arguments
        The values that fill in `wording`.

    Attributes
    ----------
    notices : list of Notice
        The mistakes, each with its `code`, `message` and `place`.
    status : int
        1 for a mistake, 3 if an assertion failed, and 4 if another run holds the output folder.

    Examples
    --------
    >>> import regpress
    >>> try:
    ...     regpress.build("missing.yaml")
    ... except regpress.Fault as fault:
    ...     print(fault.status, fault.notices[0].code)
    1 no_such_spec
    """

    def __init__(
        self, code: str = "", wording: str = "", /, *, at: object = None, status: int = FAULT, **arguments: object
    ) -> None:
        super().__init__()
        self.notices = [Notice(code, wording, at=at, **arguments)] if code else []
        self.status = status

    def __str__(self) -> str:
        return "\n".join(map(str, self.notices))

    @classmethod
    def of(cls, notices: Iterable[Notice], status: int = FAULT) -> "Fault":
        """Return a fault that holds these notices, without duplicates and sorted by file and line."""
        fault = cls(status=status)
        fault.notices = sorted(dict.fromkeys(notices), key=lambda notice: notice.place or ("", 0))
        return fault

    @property
    def is_plugin_failure(self) -> bool:
        """Whether a plug-in's code is broken, which a study must not count as one more fit that failed."""
        return any(notice.code in ("plugin_failed", "plugin_result") for notice in self.notices)

    def placed(self, at: object) -> "Fault":
        """Return a copy of the fault with all its notices at another place."""
        return self.of((notice.placed(at) for notice in self.notices), self.status)


class InsufficientDataError(Fault):
    """A fault that other data would cure, such as too few rows. The spec itself is sound, so `optional` excuses it."""


class blame:
    """A context manager that gives a place to the faults raised inside it that have none.

    It is a class because it is entered in inner loops, where `contextmanager` is slow.
    """

    def __init__(self, at: object, prefix: str = "") -> None:
        self.at = at
        self.prefix = prefix

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, fault: BaseException | None, trace: object) -> None:
        if isinstance(fault, Fault):
            fault.notices = [
                notice if notice.place else notice.prefixed(self.prefix).placed(self.at) for notice in fault.notices
            ]


class Faults:
    """Collects faults, so that the user sees them all at once."""

    def __init__(self) -> None:
        self.notices: list[Notice] = []
        self.failed = False
        self._only_lack_data = True

    def add(self, code: str, wording: str, /, *, at: object = None, **arguments: object) -> None:
        self.include(Fault.of([Notice(code, wording, at=at, **arguments)]))

    def include(self, fault: Fault) -> None:
        self.notices += fault.notices
        self.failed = True
        self._only_lack_data &= isinstance(fault, InsufficientDataError)

    @contextmanager
    def catching(self, at: object = None) -> Iterator[None]:
        try:
            with blame(at):
                yield
        except Fault as fault:
            self.include(fault)

    def check(self) -> None:
        if self.failed:
            raise (InsufficientDataError if self._only_lack_data else Fault).of(self.notices)


def unknown(what: str, name: str, known: Iterable[str], at: object = None) -> Fault:
    return Fault(
        "unknown_name",
        "there is no {what} {name:quoted}; {cure}",
        what=what,
        name=name,
        cure=suggest(name, known),
        at=at or name,
    )


def unknown_parameter(name: str, known: Iterable[str], at: object = None) -> Fault:
    if choices := list(known):
        return unknown("parameter", name, choices, at)
    return Fault(
        "no_parameters",
        "there is no parameter {name:quoted}; give it a default under `params`",
        name=name,
        at=at or name,
    )
