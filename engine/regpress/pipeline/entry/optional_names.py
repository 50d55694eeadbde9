"""Namespaces that a template can test with `{% if %}`, to learn whether a result exists."""

from collections.abc import Callable
from typing import NoReturn

from regpress.document.names import Names
from regpress.notices.faults import Fault


class ExistingNames(Names):
    """A namespace for a result that exists. It is true even if it holds no names."""

    def __bool__(self) -> bool:
        return True


class MissingNames(Names):
    """A namespace for a result that does not exist. It is false, and reading from it raises a fault."""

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


class ListedNames(Names):
    """A namespace in which `in` is true only of the listed names, although others can be read."""

    def __contains__(self, name: object) -> bool:
        return name in self.names
