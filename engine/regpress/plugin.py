"""The public interface for plug-ins, which add functions, filters, analyses, models and readers of results.

A decorator only marks what it is given. A build uses it if the build is given `--plugin` or `plugins=`, or if the spec
uses a name that an installed package declares. docs/plugins.md has more.

Examples
--------
>>> import pathlib
>>> import regpress
>>> @regpress.plugin.filter
... def twice(value):
...     return 2 * value
>>> _ = pathlib.Path("spec.yaml").write_text("assertions: {doubles: (2 | twice) == 4}")
>>> regpress.build("spec.yaml", plugins=[twice]).warnings
[]
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar, overload

from regpress.notices.faults import Fault, InsufficientDataError
from regpress.plugin_support.definition import Definition, marking

if TYPE_CHECKING:
    from regpress.api.fits import Fit
    from regpress.expressions.parser import Expression
    from regpress.models.estimate import Estimate
    from regpress.models.formula.design import Term
    from regpress.models.results.parameter import Parameter
    from regpress.models.sample.preparation import ModelData
    from regpress.plugin_support.estimators import Equation, Estimator, estimate
    from regpress.plugin_support.models import Formula
    from regpress.spec.parts import key

__all__ = [
    "Equation",
    "Estimate",
    "Estimator",
    "Expression",
    "Fault",
    "Fit",
    "Formula",
    "InsufficientDataError",
    "ModelData",
    "Parameter",
    "Term",
    "analysis",
    "estimate",
    "extractor",
    "filter",
    "function",
    "key",
    "model",
]

F = TypeVar("F", bound=Callable[..., Any])
# These need NumPy and pydantic, which `import regpress` must not wait for.
_MODULES = {
    "Equation": "regpress.plugin_support.estimators",
    "Estimate": "regpress.models.estimate",
    "Estimator": "regpress.plugin_support.estimators",
    "Expression": "regpress.expressions.parser",
    "Fit": "regpress.api.fits",
    "Formula": "regpress.plugin_support.models",
    "ModelData": "regpress.models.sample.preparation",
    "Parameter": "regpress.models.results.parameter",
    "Term": "regpress.models.formula.design",
    "estimate": "regpress.plugin_support.estimators",
    "key": "regpress.spec.parts",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


@overload
def function(implementation: F, /) -> F: ...
@overload
def function(*, elementwise: bool) -> Callable[[F], F]: ...
def function(implementation: Any = None, /, *, elementwise: bool = False) -> Any:
    """Mark a function for expressions and formulas, under its own name.

    Parameters
    ----------
    implementation : callable
        It takes NumPy arrays, and returns an array of the same length or one value.
    elementwise : bool, default False
        Whether each row's result depends on that row alone. Only then can predictions apply it to new values.
    """
    mark = marking(lambda marked: Definition("function", marked.__name__, marked, is_elementwise=elementwise))
    return mark if implementation is None else mark(implementation)


def filter(implementation: F, /) -> F:
    """Mark a filter for live numbers, under its own name.

    Parameters
    ----------
    implementation : callable
        It takes the value before the `|` and any arguments, and returns text, a number, a date or a list of those.
    """
    return marking(lambda marked: Definition("filter", marked.__name__, marked))(implementation)


def model(name: str, /, *, title: str = "") -> Callable[[F], F]:
    """Mark a function, or a subclass of `Estimator`, as a kind of model.

    A function is called as `f(data, formula, **keys)`, with a pandas data frame and a `Formula`. It returns rows with
    a `term` and an `estimate`, or a fitted result that `regpress.table` reads.

    Parameters
    ----------
    name : str
        What a spec writes after `kind`.
    title : str, optional
        What a table's note calls the model, as it would stand inside a sentence. By default, the name.
    """
    _check_argument("model", name, str, '"name"')
    return marking(lambda marked: Definition("model", name, marked, title=title))


def analysis(name: str, /) -> Callable[[F], F]:
    """Mark a function as a kind of analysis.

    Its parameters are the spec's keys. `data` gets a pandas data frame, `model` a `Fit`, and `models` a dict of fits.
    It returns rows: a data frame, a dict of columns or a list of dicts.

    Parameters
    ----------
    name : str
        What a spec writes after `kind`.
    """
    _check_argument("analysis", name, str, '"name"')
    return marking(lambda marked: Definition("analysis", name, marked))


def extractor(cls: type, /) -> Callable[[F], F]:
    """Mark a function as the reader of another library's results. It returns what a `model` returns.

    Parameters
    ----------
    cls : type
        The class of the results that it reads.
    """
    _check_argument("extractor", cls, type, "TheClass")
    return marking(lambda marked: Definition("extractor", cls.__name__, marked, reads=cls))


def _check_argument(decorator: str, argument: object, expected: type, example: str) -> None:
    if not isinstance(argument, expected):
        raise TypeError(f"write the decorator with its argument, as @plugin.{decorator}({example})")
