"""Names that a template can test for, whether or not they hold anything."""

from collections.abc import Callable
from typing import NoReturn

from regpress.document.names import Names
from regpress.notices.faults import Fault


class Present(Names):
    """True even if it holds no names."""

    def __bool__(self) -> bool:
        return True


class Absent(Names):
    """False, and a fault to read from."""

    def __init__(self, path: str, fault: Callable[[], Fault]) -> None:
        super().__init__(path, [], self.resolved)
        self.fault = fault

    def __bool__(self) -> bool:
        return False

    def resolved(self, name: object) -> NoReturn:
        raise self.fault()

    def __iter__(self) -> NoReturn:
        raise self.fault()

    def __len__(self) -> NoReturn:
        raise self.fault()
