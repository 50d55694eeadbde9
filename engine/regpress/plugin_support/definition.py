"""What a decorator of `regpress.plugin` records about a function or a class."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Any, Literal, NamedTuple, TypeVar

from regpress.notices.faults import Fault
from regpress.plugin_support.errors import reporting_errors

F = TypeVar("F", bound=Callable[..., Any])
Role = Literal["function", "filter", "model", "analysis", "extractor"]
_MARK = "_regpress_definitions"


class Definition(NamedTuple):
    """One thing that a plug-in adds, under the name that a spec uses for it."""

    role: Role
    name: str
    implementation: Any
    is_elementwise: bool = False
    # For an extractor, the class of the results that it reads.
    reads: type = object
    # For a model, what a table's note calls it.
    title: str = ""

    def __str__(self) -> str:
        return f"the plug-in {self.role} {self.name}"

    @property
    def title_details(self) -> dict[str, str]:
        """The title as a fit's `details` keep it, so that a saved model has it without the plug-in."""
        return {"title": self.title} if self.title else {}

    def running(self) -> AbstractContextManager[None]:
        """Return a context in which an exception becomes a fault that shows the plug-in's frames."""
        return reporting_errors(str(self), str(self.implementation.__module__))

    def wrong_result(self, problem: str, cure: str) -> Fault:
        wording = "{plugin} returned {problem}; {cure}"
        return Fault("plugin_result", wording, plugin=self, problem=problem, cure=cure)

    def invalid(self, problem: str, cure: str) -> Fault:
        return Fault("invalid_plugin", "{plugin} {problem}; {cure}", plugin=self, problem=problem, cure=cure)


def marking(define: Callable[[Any], Definition]) -> Callable[[F], F]:
    """Return a decorator that records a definition on a function or a class, and returns that unchanged."""

    def mark(implementation: F) -> F:
        if not (inspect.isfunction(implementation) or inspect.isclass(implementation)):
            raise TypeError(f"a plug-in's decorator goes above a `def` or a `class`, and got {implementation!r}")
        setattr(implementation, _MARK, (*definitions_in(implementation), define(implementation)))
        return implementation

    return mark


def definitions_in(holder: object) -> list[Definition]:
    """Return the definitions of a marked function or class, or of those at the top level of a module."""
    members = list(vars(holder).values()) if isinstance(holder, ModuleType) else [holder]
    marked = (member for member in members if inspect.isfunction(member) or inspect.isclass(member))
    return list(dict.fromkeys(definition for member in marked for definition in vars(member).get(_MARK, ())))


def described(value: object) -> str:
    """Return the type of a value, for a message."""
    return "nothing" if value is None else f"a value of type {type(value).__name__}"
