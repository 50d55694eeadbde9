"""A dataset's steps as dplyr and tidyr verbs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from regpress.data.frame import Frame
from regpress.data.steps.base import Step, StepContext, selected
from regpress.data.steps.columns import Mutate, Rename, Select, SetPanel, Summarize
from regpress.data.steps.combine import BindRows, Join
from regpress.data.steps.pivot import PivotLonger, PivotWider
from regpress.data.steps.rows import Arrange, Distinct, DropNa, Filter, Head
from regpress.data.steps.subsets import Subsets
from regpress.expressions.parser import Expression
from regpress.expressions.syntax import Call, Name
from regpress.r_export import r_code as r
from regpress.r_export.expressions import Translator
from regpress.r_export.periods import check_one_notation, ordering_verbs
from regpress.r_export.unrepeatable import Unrepeatable

_DRAWS = {
    "rnorm", "rlnorm", "runif", "rlogis", "rbinom", "rpois", "rexp", "rt", "rchisq", "rar1", "sample", "mvrnorm",
}  # fmt: skip
# Gives the R variable of another dataset.
Variables = Callable[[str], str]


def _columns(names: Iterable[str], frame: Frame) -> list[str]:
    return [r.name(frame.name_of(name)) for name in names]


def _chosen(selectors: Sequence[Any], frame: Frame) -> list[str]:
    """Return the selected columns by name or, where that is much shorter, by those that are left out."""
    names = selected(selectors, frame)
    left_out = [name for name in frame.columns if name not in names]
    is_in_order = names == [name for name in frame.columns if name in names]
    if is_in_order and left_out and len(names) > 3 * len(left_out) + 3:
        return [f"-{r.name(name)}" for name in left_out]
    return list(map(r.name, names))


def _draws(expressions: Iterable[Expression]) -> bool:
    calls = (node for expression in expressions for node in expression.tree.walk() if isinstance(node, Call))
    return any(call.function in _DRAWS for call in calls)


def _sort_keys(names: Iterable[str], to_r: Translator) -> list[str]:
    return [to_r.as_sort_key(Name(name)) for name in names]


def _in_sorted_groups(verb: str, by: Sequence[str], to_r: Translator) -> list[str]:
    """Return the verbs that apply `verb` to each group, in regpress's order of the groups."""
    keys = _sort_keys(by, to_r)
    if keys == _columns(by, to_r.frame):
        return [r.call("group_by", *keys), verb, "ungroup()"]
    return [f"group_by(.order = {r.call('tibble', *keys)})", verb, "ungroup()", "select(-.order)"]


def _grouped(verb: str, arguments: list[str], step: Mutate | Filter | Subsets, to_r: Translator) -> list[str]:
    if step.by and _draws(step.find(Expression)):
        return _in_sorted_groups(r.call(verb, *arguments), step.by, to_r)
    return [r.call(verb, *arguments, f".by = {r.vector(_columns(step.by, to_r.frame))}" if step.by else "")]


def _mutate(step: Mutate, to_r: Translator, context: StepContext) -> list[str]:
    before = to_r
    assignments = []
    for names, expression in step.mutate.items():
        after = step.model_copy(update={"mutate": {names: expression}}).apply(to_r.frame, context)
        changed = [name for name, column in after.columns.items() if to_r.frame.columns.get(name) is not column]
        if len(changed) > 1:
            matrix = to_r(expression.tree)
            assignments.append(f"setNames(as.data.frame({matrix}), {r.strings(changed)})")
        else:
            assignments.append(f"{r.name(changed[0] if changed else names)} = {to_r.as_column(expression.tree)}")
        to_r = replace(to_r, frame=after, haven_columns=to_r.haven_columns - set(changed))
    return _grouped("mutate", assignments, step, before)


def _summarize(step: Summarize, to_r: Translator) -> list[str]:
    assignments = []
    for name, expression in step.summarize.items():
        assignments.append(f"{r.name(name)} = {to_r.as_column(expression.tree)}")
        if (value := to_r.value_of(expression.tree)) is not None:
            # A later summary may read this one, and its code depends on whether this is a time.
            to_r = replace(to_r, constants={**to_r.constants, name: value})
    if not step.by:
        return [r.call("summarize", *assignments)]
    by = _columns(step.by, to_r.frame)
    verbs = [r.call("group_by", *by), r.call("summarize", *assignments, '.groups = "drop"')]
    keys = _sort_keys(step.by, to_r)
    return verbs if keys == by else [*verbs, r.call("arrange", *keys)]


def _join(step: Join, frame: Frame, other: Frame, variable: str) -> str:
    keys = {frame.name_of(here): other.name_of(there) for here, there in step.join.on.items()}
    keys = keys or {name: name for name in frame.columns if name in other.columns}
    for here, there in keys.items():
        check_one_notation(here, [frame[here], other[there]])
        if frame[here].as_codes().is_categorical != other[there].as_codes().is_categorical:
            raise Unrepeatable(f"the join matches the labels of {here} with text")
        if frame[here].synonyms != other[there].synonyms:
            raise Unrepeatable(f"the join matches {here} by its codes or its labels")
    pairs = (r.name(here) if here == there else f"{r.name(here)} == {r.name(there)}" for here, there in keys.items())
    is_filter = step.join.how in ("semi", "anti")
    relationship = 'relationship = "many-to-many"' if step.join.many_to_many and not is_filter else ""
    return r.call(f"{step.join.how}_join", variable, "by = " + r.call("join_by", *pairs), relationship)


def _bind_rows(step: BindRows, variables: Variables) -> list[str]:
    if step.id is None:
        return [r.call("bind_rows", *map(variables, step.bind_rows))]
    parts = [f"{r.name(name)} = {variables(name)}" for name in step.bind_rows]
    origin = r.name(step.id)
    return [
        r.call("bind_rows", "this = _", *parts, f".id = {r.string(step.id)}"),
        f"mutate({origin} = factor({origin}, {r.strings(['this', *step.bind_rows])}))",
    ]


def _subsets(step: Subsets, to_r: Translator) -> list[str]:
    columns = {r.name(name): values for name, values in step.new_columns.items()}
    parts = []
    for index, subset in enumerate(step.members):
        verbs = _grouped("filter", [to_r(condition.tree) for condition in subset.conditions], step, to_r)
        names = (f"{name} = {r.string(values[index])}" for name, values in columns.items())
        parts.append(" |> ".join([".rows", *verbs, r.call("mutate", *names)]))
    factors = (f"{name} = factor({name}, {r.strings(list(dict.fromkeys(values)))})" for name, values in columns.items())
    return [f"(function(.rows) {r.call('bind_rows', *parts)})()", r.call("mutate", *factors)]


def _pivot_longer(step: PivotLonger, frame: Frame) -> str:
    settings = step.pivot_longer
    prefix = "".join(letter if letter.isalnum() or letter == "_" else f"[{letter}]" for letter in settings.names_prefix)
    return r.call(
        "pivot_longer",
        r.vector(_chosen(settings.columns, frame)),
        f"names_to = {r.string(settings.names_to)}",
        f"values_to = {r.string(settings.values_to)}",
        f"names_prefix = {r.string(prefix)}" if prefix else "",
        "values_drop_na = TRUE" if settings.values_drop_na else "",
    )


def _pivot_wider(step: PivotWider, to_r: Translator) -> str:
    settings = step.pivot_wider
    naming = selected(settings.names_from, to_r.frame)
    filling = selected(settings.values_from, to_r.frame)
    if any(to_r.frame[name].value_labels for name in naming):
        raise Unrepeatable("its new columns are named by value labels")
    ids = [name for name in selected(settings.id_cols or (), to_r.frame) if name not in naming + filling]
    return r.call(
        "pivot_wider",
        "id_cols = " + r.vector(map(r.name, ids)) if settings.id_cols is not None else "",
        "names_from = " + r.vector(map(r.name, naming)),
        "values_from = " + r.vector(map(r.name, filling)),
        f"names_prefix = {r.string(settings.names_prefix)}" if settings.names_prefix else "",
        f"values_fill = {to_r(settings.values_fill.tree)}" if settings.values_fill else "",
    )


def _verbs(step: Step, to_r: Translator, context: StepContext, variables: Variables) -> list[str]:
    frame = to_r.frame
    match step:
        case Select():
            return [r.call("select", *_chosen(step.select, frame))]
        case Rename():
            pairs = (f"{r.name(new)} = {r.name(frame.name_of(old))}" for new, old in step.rename.items())
            return [r.call("rename", *pairs)]
        case Mutate():
            return _mutate(step, to_r, context)
        case Summarize():
            return _summarize(step, to_r)
        case Filter():
            return _grouped("filter", [to_r(condition.tree) for condition in step.filter], step, to_r)
        case Subsets():
            return _subsets(step, to_r)
        case Arrange():
            keys = [*_sort_keys(step.by, to_r), *(to_r.as_sort_key(key.tree) for key in step.arrange)]
            return [r.call("arrange", *keys)]
        case DropNa():
            return [r.call("drop_na", *(() if step.drop_na in ((), ("true",)) else _chosen(step.drop_na, frame)))]
        case Distinct():
            names = () if step.distinct in ((), ("true",)) else map(r.name, selected(step.distinct, frame))
            return [r.call("distinct", *names, ".keep_all = TRUE" if step.keep_all else "")]
        case Head() if step.by:
            return _in_sorted_groups(f"slice_head(n = {to_r(step.head.tree)})", step.by, to_r)
        case Head():
            return [f"slice_head(n = {to_r(step.head.tree)})"]
        case Join():
            return [_join(step, frame, context.frames[step.join.data], variables(step.join.data))]
        case BindRows():
            parts = [frame, *(context.frames[name] for name in step.bind_rows)]
            for name in frame.columns:
                check_one_notation(name, [part.columns[name] for part in parts if name in part.columns])
            return _bind_rows(step, variables)
        case PivotLonger():
            return [_pivot_longer(step, frame)]
        case PivotWider():
            return [_pivot_wider(step, to_r)]
        case SetPanel():
            return []
    raise Unrepeatable("one of its steps has no counterpart in dplyr")


def _still_labelled(step: Step, haven_columns: frozenset[str]) -> frozenset[str]:
    if isinstance(step, Mutate):
        return haven_columns - set(step.mutate)
    if isinstance(step, Summarize):
        return haven_columns - set(step.summarize)
    return frozenset() if isinstance(step, Rename | BindRows) else haven_columns


def translate_steps(
    steps: Sequence[Step], to_r: Translator, context: StepContext, variables: Variables
) -> tuple[list[str], Translator]:
    """Return the steps' verbs, and a translator over their result. Each is run, as the next depends on its types."""
    verbs = []
    for step in steps:
        verbs += _verbs(step, to_r, context, variables)
        if isinstance(step, DropNa | PivotLonger | PivotWider):
            to_r.chunk.uses("tidyr")
        to_r = replace(
            to_r.over(step.apply(to_r.frame, context)), haven_columns=_still_labelled(step, to_r.haven_columns)
        )
        if isinstance(step, SetPanel | Join | BindRows | PivotLonger | Summarize):
            verbs += ordering_verbs(to_r.frame, to_r.chunk)
        elif isinstance(step, Mutate):
            verbs += ordering_verbs(to_r.frame, to_r.chunk, step.mutate)
    if verbs:
        to_r.chunk.uses("dplyr")
    return verbs, to_r
