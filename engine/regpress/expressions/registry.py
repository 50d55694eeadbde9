"""How a Python function becomes a function of the language, with R's rules for matching arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from inspect import CO_VARARGS, CO_VARKEYWORDS
from typing import TypeVar

from regpress.expressions.vector import Vector
from regpress.notices.faults import Fault
from regpress.notices.phrases import counted, listed, suggest
from regpress.registry import Registry, RegistryEntry

F = TypeVar("F", bound=Callable[..., Vector])


class Shape(Enum):
    """How a function treats rows, which decides how it runs under `by`."""

    ELEMENTWISE = auto()  # each value on its own; lengths must agree
    FIRST_ELEMENTWISE = auto()  # each value of the first argument on its own; the others are settings
    SUMMARY = auto()  # takes `groups`, gives one value for each
    WINDOW = auto()  # takes `groups`, gives one value for each row
    WHOLE = auto()  # knows nothing of groups, so it runs once for each


@dataclass(frozen=True, eq=False)
class Function(RegistryEntry[Callable[..., Vector]]):
    """A function of the language and its parameters.

    `context` holds the leading parameters that the evaluator supplies: `scope`, `groups` or `call`.
    """

    shape: Shape
    context: tuple[str, ...]
    positional: tuple[str, ...]
    keyword_only: tuple[str, ...]
    required: int
    variadic: bool
    any_keyword: bool
    # For a plug-in's function: whether a row's result may depend on the other rows, which new data lack.
    may_read_other_rows: bool = False


# The modules of `functions/`, with the commonest first.
_FAMILIES = (
    "arithmetic", "conditions", "factors", "windows", "sequences", "summaries", "transforms", "draws", "strings",
    "dates", "matrices", "distributions", "splines", "survival",
)  # fmt: skip
_ACROSS_A_ROW = {"sum": "a + b", "prod": "a * b", "mean": "rowMeans(cbind(a, b))", "any": "a | b", "all": "a & b"}
# An unknown argument of these is often a comparison with one `=`.
_OF_CONDITIONS = ("ifelse", "if_else", "which", "sum", "mean", "any", "all", "I")


FUNCTIONS: Registry[Function] = Registry(
    "function", modules=[f"regpress.expressions.functions.{name}" for name in _FAMILIES], takes_plugins=True
)


def register(shape: Shape, *names: str) -> Callable[[F], F]:
    """Make a function callable under these names. Its parameters become the arguments: `na_rm` is `na.rm`."""

    def add(run: F) -> F:
        code = run.__code__
        parameters = code.co_varnames[: code.co_argcount]
        context = tuple(name for name in parameters if name in ("scope", "groups", "call"))
        function = Function(
            run,
            shape,
            context,
            positional=parameters[len(context) :],
            keyword_only=code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount],
            required=len(parameters) - len(context) - len(run.__defaults__ or ()),
            variadic=bool(code.co_flags & CO_VARARGS),
            any_keyword=bool(code.co_flags & CO_VARKEYWORDS),
        )
        for name in names:
            FUNCTIONS.add(name, function)
        return run

    return add


def _spelled(parameter: str) -> str:
    return parameter.rstrip("_").replace("_", ".")


def _parameter_named(keyword: str, name: str, function: Function) -> str:
    parameters = {_spelled(parameter).lower(): parameter for parameter in function.positional + function.keyword_only}
    wanted = keyword.replace("_", ".").lstrip(".").lower()
    starting = [parameter for spelled, parameter in parameters.items() if spelled.startswith(wanted)]
    if wanted in parameters or len(starting) == 1:
        return parameters.get(wanted) or starting[0]
    raise Fault(
        "unknown_argument",
        "{name}() has no argument {keyword:quoted}; {cure}",
        name=name,
        keyword=keyword,
        cure=suggest(keyword, parameters) + (f"; to compare, write {keyword} ==" if name in _OF_CONDITIONS else ""),
    )


def cure_for_several_columns(name: str) -> str:
    """Return the advice for a summary that is given several columns, as in mean(a, b)."""
    pooled = f"write {name}(c(a, b)) for one value over them all"
    return f"{pooled}, or {_ACROSS_A_ROW[name]} for each row's own" if name in _ACROSS_A_ROW else pooled


def _cure_for_extra_arguments(name: str, function: Function) -> str:
    if name in ("rowSums", "rowMeans"):
        return f"bind the columns, as in {name}(cbind(a, b))"
    if function.keyword_only == ("na_rm",) and len(function.positional) == 1:
        return cure_for_several_columns(name) + "; give na.rm by its name"
    if function.keyword_only:
        return f"give {listed(map(_spelled, function.keyword_only), last='or')} by its name"
    return f"check the brackets and commas, since it takes only {listed(map(_spelled, function.positional)) or '()'}"


def bind(name: str, keywords: tuple[str, ...]) -> tuple[str, ...]:
    """Return the parameter that each argument fills; '' for one passed by position."""
    # The function is part of the cache's key, since a plug-in's may differ from build to build.
    return _bind(name, FUNCTIONS[name], keywords)


@lru_cache(maxsize=4096)
def _bind(name: str, function: Function, keywords: tuple[str, ...]) -> tuple[str, ...]:
    if function.any_keyword:
        return ("",) * len(keywords)
    named = [keyword and _parameter_named(keyword, name, function) for keyword in keywords]
    if len(set(filter(None, named))) < len(list(filter(None, named))):
        raise Fault("repeated_argument", "{name}() is given the same argument twice; remove one", name=name)
    free = [parameter for parameter in function.positional if parameter not in named]
    if function.variadic and len(free) < len(function.positional):
        raise Fault("named_argument", "{name}() takes its values by position; remove the name before `=`", name=name)
    if not function.variadic and named.count("") > len(free):
        raise Fault(
            "too_many_arguments",
            "{name}() takes at most {arguments} by position; {cure}",
            name=name,
            arguments=counted(len(function.positional), "argument"),
            cure=_cure_for_extra_arguments(name, function),
        )
    bound = [parameter or (free.pop(0) if free else "") for parameter in named]
    for parameter in function.positional[: function.required]:
        if parameter not in bound:
            raise Fault(
                "missing_argument",
                "{name}() needs its argument `{parameter}`; add it",
                name=name,
                parameter=_spelled(parameter),
            )
    return tuple("" if function.variadic and parameter in function.positional else parameter for parameter in bound)
