"""The names that a piece of a spec reads, found by parsing its expressions and its `{{ ... }}` placeholders."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from regpress.expressions.parser import parse
from regpress.notices.faults import Fault
from regpress.spec.params import Params, is_parameter, parameter_named

PLACEHOLDER = re.compile(r"\{\{\s*([^{}]*?)\s*\}\}")


def texts_in(tree: object) -> Iterator[str]:
    """Yield every key and value of a piece of YAML, at any depth."""
    if isinstance(tree, str):
        yield tree
    elif isinstance(tree, dict):
        yield from texts_in([*tree, *tree.values()])
    elif isinstance(tree, list | tuple):
        for item in tree:
            yield from texts_in(item)


@lru_cache(maxsize=4096)
def _names_in_expression(text: str) -> tuple[str, ...]:
    try:
        return tuple(parse(text).names())
    except Fault:
        return ()


def _names_in_placeholder(source: str) -> Iterator[str]:
    """Yield each name with its first attribute, so that `entry["First name"]` gives `entry.First name`."""
    # A parameter's name may have a hyphen, which Jinja would take for a minus.
    if parameter := parameter_named(source.partition("|")[0].strip()):
        yield parameter
    if parameter_named(source):
        return
    import jinja2
    from jinja2 import nodes

    try:
        template = jinja2.Environment().parse("{{ " + source + " }}")
    except (jinja2.TemplateSyntaxError, RecursionError):
        return
    for node in template.find_all((nodes.Getattr, nodes.Getitem)):
        match node:
            case nodes.Getattr(node=nodes.Name(name=owner), attr=member):
                yield f"{owner}.{member}"
            case nodes.Getitem(node=nodes.Name(name=owner), arg=nodes.Const(value=member)):
                yield f"{owner}.{member}"


def names_in_placeholders(tree: object) -> set[str]:
    """Return the names that the `{{ ... }}` in a piece of YAML read, such as `params.week` and `numbers.sales`."""
    sources = (source for text in texts_in(tree) for source in PLACEHOLDER.findall(text))
    return {name for source in sources for name in _names_in_placeholder(source)}


def names_read(tree: object) -> set[str]:
    """Return the names that a piece of YAML reads in its placeholders, and in any text that parses as an expression.

    Some keys are parsed only once the data are known, so a text counts whatever its key is.
    """
    in_expressions = {name for text in texts_in(tree) for name in _names_in_expression(str(text))}
    return in_expressions | names_in_placeholders(tree)


def parameters_among(names: Iterable[str], params: Params) -> set[str]:
    """Return those of these names that are parameters or columns of the entry's row, as keys of `params`."""
    return {name.removeprefix("params.") for name in names if is_parameter(name, params)} & params.keys()


def parameters_printed(tree: object, params: Params) -> set[str]:
    """Return the parameters that a piece of YAML prints as they are, alone between their braces."""
    sources = (source for text in texts_in(tree) for source in PLACEHOLDER.findall(text))
    return parameters_among(filter(None, map(parameter_named, sources)), params)
