"""Applies `defaults`, `extends` and `term_sets` to a definition's keys before it is validated."""

from collections.abc import Mapping as AnyMapping
from collections.abc import Sequence
from typing import Any, get_args

from regpress.expressions.comparison import COMPARISONS
from regpress.expressions.parser import parse
from regpress.expressions.scope import BUILT_IN
from regpress.expressions.syntax import call_to
from regpress.models.formula.rewriting import extended, with_dot, with_term_sets
from regpress.notices import limits
from regpress.notices.faults import Fault, blame, unknown
from regpress.notices.notice import place_of
from regpress.notices.phrases import nearest
from regpress.spec.loader import FromDefaults, Items, Located, Mapping, merged
from regpress.spec.params import ENTRY
from regpress.spec.parts import Part

TermSets = AnyMapping[str, Sequence[Located]]
_LISTS_OF_TERMS = ("terms", "omit", "indicate", "tests", "row_groups", "columns", "stack", "controls")


def _applies(name: str, value: Any, kind: type[Part], keys: Mapping) -> bool:
    if name not in kind.keys():  # noqa: SIM118
        return False
    if name == "statistics":
        from regpress.tables.descriptive.summary import SummaryStatistic

        named = set(map(str, value if isinstance(value, list) else [value]))
        is_descriptive = bool(value) and named <= set(get_args(SummaryStatistic))
        return is_descriptive == (kind.__name__ == "Summary") and kind.__name__ != "Correlation"
    if name == "rows":
        shapes = ("terms", "outcomes", "models")
        is_shape = isinstance(value, str) and (value in shapes or nearest(value, shapes) is not None)
        return is_shape == (kind.__name__ == "Regression")
    conflicts = {"data": ("model",), "models": ("model", "stack"), "model": ("data", "models")}
    return not any(conflict in keys for conflict in conflicts.get(name, ()))


def _marked_as_default(value: Any) -> Any:
    """Return a default's value with each text in it marked, so that a name which matches nothing is passed over."""
    if isinstance(value, Located):
        return FromDefaults(value, value.place, value.bare, value.following)
    if isinstance(value, Mapping):
        marked: Any = Mapping({_marked_as_default(name): _marked_as_default(inner) for name, inner in value.items()})
    elif isinstance(value, list):
        marked = Items(map(_marked_as_default, value))
    else:
        return value
    marked.place = place_of(value)
    return marked


def with_defaults(keys: Mapping, defaults: Mapping, kind: type[Part]) -> Mapping:
    """Return a definition's keys with the defaults that apply to its kind. The rest are for other kinds."""
    applying: dict[str, Any] = {
        FromDefaults(name, place_of(name)): _marked_as_default(value)
        for name, value in defaults.items()
        if _applies(name, value, kind, keys)
    }
    return merged(keys, applying)


def _expand_term_sets(value: Any, sets: TermSets, depth: int = 0) -> Any:
    if isinstance(value, Mapping):
        return merged(Mapping({name: _expand_term_sets(inner, sets) for name, inner in value.items()}))
    items = value if isinstance(value, list) else [value]
    if not any(isinstance(item, str) and item.startswith("..") for item in items):
        return value
    result = Items()
    for item in items:
        if not (isinstance(item, Located) and item.startswith("..")):
            result.append(item)
        elif item[2:] not in sets or depth > 5:
            raise unknown("term set", item[2:], sets, item)
        else:
            result += _expand_term_sets([type(item)(member, item.place) for member in sets[item[2:]]], sets, depth + 1)
    return result


def with_term_sets_expanded(keys: Mapping, sets: TermSets) -> Mapping:
    result = merged(keys)
    result.update({name: _expand_term_sets(value, sets) for name, value in keys.items() if name in _LISTS_OF_TERMS})
    return result


def _columns_in(condition: Located) -> set[str]:
    """Return the columns that a condition reads. A constant's name is one where it is compared, as in `T == 1`."""
    with blame(condition):
        tree = parse(condition)
    compared = {call.args[0].text for node in tree.walk() if (call := call_to(node, *COMPARISONS)) and call.args}
    constants = BUILT_IN.keys() - compared
    return {
        name.casefold() for name in tree.names() if name not in constants and not name.startswith(("params.", ENTRY))
    }


def _where(written: Any, inherited: Any, source: str) -> Any:
    """Return a model's condition, from its own `where` and the one that it inherits from `source`."""
    if isinstance(written, Mapping):
        if list(written) != ["replace"]:
            raise Fault("where_shape", "`where` is a condition, or {{replace: CONDITION}}; write one", at=written)
        return _where(written["replace"], None, source)
    if not isinstance(written, Located):
        return written
    named = _columns_in(written)
    if not isinstance(inherited, Located):
        if "." in named:
            raise Fault(
                "nothing_inherited",
                "`.` stands for a `where` from `defaults` or `extends`, and none applies here; remove it",
                at=written,
            )
        return written
    if "." in named:
        return Located(with_dot(written, inherited), written.place)
    if _columns_in(inherited) <= named:
        return written
    is_either = call_to(parse(written), "|", "||")
    raise Fault(
        "inherited_where_lost",
        "this `where` would drop the condition {inherited:quoted} from {source}; to keep both, write "
        "`where: {both}`, or to use this one alone, `where: {{replace: {alone}}}`",
        inherited=inherited,
        source=source,
        both=f". & ({written})" if is_either else f". & {written}",
        alone="'" + written.replace("'", "''") + "'",
        at=written,
    )


def inherited_model(
    name: str, models: Mapping, defaults: Mapping, sets: TermSets, descendants: tuple[str, ...] = ()
) -> Mapping:
    """Return a model's keys after inheritance.

    Its own keys come first, then the extended model's, then the defaults.
    """
    keys = merged(models[name]) if isinstance(models[name], Mapping) else Mapping()
    if "results" in keys:
        return keys
    base = keys.get("extends")
    parent = None
    if isinstance(base, str):
        if base not in models:
            raise unknown("model", base, models)
        if base in (*descendants, name) or len(descendants) > limits.OPERATIONS_IN_A_ROW:
            raise Fault(
                "extends_cycle",
                "these models extend each other in a cycle: {cycle}; remove one `extends`",
                cycle=" → ".join((*descendants, name, base)),
                at=base,
            )
        parent = inherited_model(base, models, defaults, sets, (*descendants, name))
    default_where = _where(defaults.get("where"), None, "")
    result = merged(keys, parent or {}, defaults)
    inherited = parent.get("where") if parent else default_where
    if "where" in result:
        source = f"the model {base}" if parent else "`defaults`"
        result["where"] = _where(keys["where"], inherited, source) if "where" in keys else inherited
    if isinstance(formula := result.get("formula"), Located):
        with blame(formula):
            text = with_term_sets(formula, sets)
            if parent and "formula" in keys and isinstance(parent.get("formula"), str):
                text = extended(text, parent["formula"])
        result["formula"] = formula.rewritten(text)
    return result
