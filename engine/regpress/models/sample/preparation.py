"""From a model's spec and a dataset to the arrays that an estimator takes."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from regpress.expressions.evaluate import as_column, condition
from regpress.expressions.groups import Groups
from regpress.expressions.syntax import Node, call_to
from regpress.expressions.vector import Floats, Mask, Vector, number
from regpress.models.formula.design import INTERCEPT, Coder, Term, columns_of
from regpress.models.formula.parser import Terms, operands, parse_formula, with_outcome
from regpress.models.sample.selection import Sample, Selection
from regpress.models.sample.workspace import Workspace
from regpress.models.schema import Model
from regpress.notices.faults import Fault, Faults, blame
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import counted, listed, quoted

_MOST_FITS = 500


@dataclass(frozen=True, eq=False)
class Variant:
    """One of the fits that `split` and `outcomes` make of a model."""

    level: str
    formula: str
    rows: Mask | None = None


@dataclass(frozen=True, eq=False)
class ModelData:
    model: Model
    formula: str
    workspace: Workspace
    rows: Mask | slice
    sample: Sample
    outcome: str
    y: Floats
    terms: list[Term]
    # The formula's variables in the sample.
    values: dict[str, Vector]
    levels: dict[str, tuple[str, ...]]
    weights: Floats | None
    offsets: tuple[str, ...]
    effects: dict[str, Groups]
    clusters: dict[str, Groups]
    # Equal for two models that have the same rows and weights.
    rows_key: Hashable
    endogenous: list[Term] = field(default_factory=list)
    instruments: list[Term] = field(default_factory=list)

    @property
    def offset(self) -> Floats | float:
        return sum((self.values[name].values for name in self.offsets), 0.0)

    def columns(self, terms: Sequence[Term]) -> list[Floats]:
        return columns_of(terms, self.values, len(self.y))


def variants(model: Model, workspace: Workspace, warn: Warn) -> list[Variant]:
    formula = str(model.formula)
    fits = [Variant(o.tree.text.strip("`"), with_outcome(formula, o)) for o in model.outcomes] or [Variant("", formula)]
    if model.split is None:
        return fits
    with blame(model.split):
        column = as_column(workspace.variable(model.split.tree, warn), workspace.scope, "`split`").trusted().as_factor()
        asked = column.take(_where(model, workspace, warn)) if model.where else column
        if not 0 < len(levels := asked.used_levels()) <= _MOST_FITS:
            raise Fault(
                "split_levels",
                "`split` has {levels_count:,} levels and takes 1 to {most_fits}; group them with cut()",
                levels_count=len(levels),
                most_fits=_MOST_FITS,
            )
    if absent := int(asked.missing.sum()):
        warn(
            Notice(
                "split_missing",
                "left out {rows} where {split} is missing",
                rows=counted(absent, "row"),
                split=model.split,
            )
        )
    return [
        Variant(
            f"{fit.level}, {level}" if fit.level else level, fit.formula, column.values == column.levels.index(level)
        )
        for fit in fits
        for level in levels
    ]


def _where(model: Model, workspace: Workspace, warn: Warn) -> Mask:
    assert model.where is not None
    with blame(model.where):
        return condition(model.where.tree, workspace.frame.scope(workspace.scope.params, warn=warn))


@dataclass(frozen=True)
class _Parsed:
    outcome: Node
    regressors: Terms
    endogenous: Terms | None
    instruments: Terms | None
    effects: dict[str, list[Node]]
    variables: dict[str, Node]


@lru_cache(maxsize=256)
def _parsed(text: str, columns: tuple[str, ...]) -> _Parsed:
    formula = parse_formula(text)
    assert formula.outcome is not None
    others = (formula.outcome, formula.effects, formula.endogenous, formula.instruments)
    taken = {name.casefold() for part in others if part for name in part.names()}
    regressors = Terms(formula.regressors, [name for name in columns if name.casefold() not in taken])
    regressors.products = [product for product in regressors.products if product != {formula.outcome.text}]
    endogenous, instruments = (Terms(side) if side else None for side in (formula.endogenous, formula.instruments))
    effects = {"^".join(node.text for node in nodes): nodes for nodes in formula.effect_variables()}
    sides = [side for side in (regressors, endogenous, instruments) if side]
    nodes = [part for side in sides for p in side.products for node in side.ordered(p) for part in operands(node)]
    variables = {node.text: node for node in (formula.outcome, *nodes, *regressors.offsets)}
    return _Parsed(formula.outcome, regressors, endogenous, instruments, effects, variables)


def _evaluated(model: Model, parsed: _Parsed, workspace: Workspace, warn: Warn) -> dict[str, Vector]:
    """Every column that the model uses, over all rows."""
    used: list[tuple[Node, object]] = [(node, model.formula) for node in parsed.variables.values()]
    used += [(node, model.formula) for nodes in parsed.effects.values() for node in nodes]
    used += [(expression.tree, expression) for expression in (*model.se.cluster, model.weights) if expression]
    values, faults = {}, Faults()
    for node, source in used:
        try:
            values[node.text] = workspace.variable(node, warn)
            if node.text in parsed.variables:
                values[node.text].trusted()
            if node in parsed.regressors.offsets and values[node.text].is_matrix:
                raise Fault("offset_columns", "{node} has several columns; write an offset() for each", node=node.text)
        except Fault as fault:
            faults.include(fault.placed(source))
    faults.check()
    if model.se.kind in ("newey_west", "driscoll_kraay"):
        if (panel := workspace.frame.panel_index) is None:
            raise Fault(
                "errors_need_panel",
                "{kind} needs periods; give the dataset `panel: {{unit: ..., time: ...}}`",
                kind=model.se.kind,
                at=model.se,
            )
        values["the panel's unit or time"] = number(np.where(panel.known, 0, np.nan))
    return values


def _undefined(parsed: _Parsed, workspace: Workspace) -> dict[str, Mask]:
    """Rows where a logarithm, root or ratio had all its inputs."""
    return {
        text: ~np.any(
            [workspace.scope.lookup(name).missing | np.zeros(workspace.frame.rows, bool) for name in names], 0
        )
        for text, node in parsed.variables.items()
        if (names := node.names())
        and any(call_to(part, "log", "log2", "log10", "log1p", "sqrt", "/") for part in node.walk())
        and not any(call_to(part, "lag", "lead", "diff", "ifelse", "case_when") for part in node.walk())
    }


def _response(model: Model, name: str, value: Vector) -> Floats:
    binary = model.family in ("logit", "probit")
    if value.is_matrix:
        raise Fault("outcome_columns", "the outcome {name} has several columns; list them under `outcomes`", name=name)
    if value.is_categorical:
        if not binary or len(levels := value.used_levels()) != 2:
            example = quoted(value.used_levels()[-1])
            raise Fault(
                "outcome_is_text",
                "the outcome {name} is text, not a number or (with a `family`) two levels; use I({name} == {example})",
                name=name,
                example=example,
            )
        return 1.0 * (value.values == value.levels.index(levels[1]))
    if binary and not ((value.values >= 0) & (value.values <= 1)).all():
        raise Fault(
            "outcome_not_binary",
            "a {family} outcome runs from 0 to 1, and {name} does not; use I({name} == ...) or factor({name})",
            family=model.family,
            name=name,
        )
    if model.family == "poisson" and (value.values < 0).any():
        raise Fault(
            "outcome_negative",
            "a Poisson outcome cannot be negative, and {name} is; use least squares or `where`",
            name=name,
        )
    if model.family != "gaussian" and np.ptp(value.values) == 0 and (binary or value.values[0] == 0):
        raise Fault(
            "outcome_constant",
            "the outcome {name} is {values:g} in every row used; widen the sample",
            name=name,
            values=value.values[0],
        )
    return value.values


def _terms(parsed: _Parsed, coder: Coder) -> tuple[list[Term], list[Term], list[Term]]:
    """All the model's terms, the endogenous ones among them, and the instruments."""
    side = parsed.regressors
    has_constant = side.intercept or bool(parsed.effects)
    exogenous = coder.terms(side, has_constant)
    endogenous, instruments = (
        coder.terms(s, True, side.products) if s else [] for s in (parsed.endogenous, parsed.instruments)
    )
    terms = [Term(INTERCEPT)] * (side.intercept and not parsed.effects) + endogenous + exogenous
    if not terms:
        raise Fault("nothing_to_estimate", "the formula has nothing to estimate; add a term")
    if len({term.name for term in terms}) < len(terms):
        twice = next(term.name for term in terms if sum(other.name == term.name for other in terms) > 1)
        raise Fault(
            "repeated_term",
            "two terms are named {twice:quoted}; put an instrumented term only after the last `|`, or rename one",
            twice=twice,
        )
    if both := {term.name for term in endogenous} & {term.name for term in instruments}:
        raise Fault(
            "own_instrument",
            "{both} cannot be its own instrument; remove it from the instruments",
            both=listed(sorted(both)),
        )
    return terms, endogenous, instruments


def prepare(model: Model, variant: Variant, workspace: Workspace, warn: Warn, within: Mask | None = None) -> ModelData:
    parsed = _parsed(variant.formula, tuple(workspace.frame.columns))
    values, selection = _evaluated(model, parsed, workspace, warn), Selection(workspace.frame.rows)
    if not selection.rows:
        raise Fault(
            "empty_dataset", "the dataset {data} has no rows; check its file and its `filter` steps", data=model.data
        )
    if model.where:
        selection.drop("outside_subset", {"": ~_where(model, workspace, warn)})
    if variant.rows is not None:
        selection.drop("outside_subset", {"": ~variant.rows})
    if not selection.used:
        raise Fault(
            "no_row_meets",
            "no row meets {where:quoted}; check its spelling and letter case",
            where=model.where,
            at=model.where,
        )
    subset = selection.fingerprint()
    selection.drop_unusable(values, _undefined(parsed, workspace))
    complete, weights = selection.fingerprint(), None
    if model.weights:
        with blame(model.weights):
            if ((weights := values[model.weights.tree.text].numbers())[selection.mask] < 0).any():
                raise Fault(
                    "negative_weights",
                    "the weights {weights:quoted} have negative values; filter those rows out",
                    weights=model.weights,
                )
        selection.drop("zero_weight", {"": weights == 0})
    if within is not None:
        selection.drop("outside_common_sample", {"": ~within})

    def grouped(nodes: Sequence[Node], rows: Mask | slice = slice(None), key: str = "all") -> Groups:
        if any(values[node.text].is_matrix for node in nodes):
            raise Fault("group_columns", "{nodes} has several columns, so it cannot define groups", nodes=nodes[0].text)
        keys = (*(node.text for node in nodes), key)
        return workspace.shared("groups", keys, lambda: Groups.by([values[n.text].take(rows) for n in nodes]), keep=6)

    if parsed.effects:
        counts = values[parsed.outcome.text].values if model.family == "poisson" else None
        selection.drop_uninformative({name: grouped(nodes) for name, nodes in parsed.effects.items()}, counts)
    sample = Sample(selection.rows, selection.used, selection.dropped, selection.causes, subset, complete)
    if not selection.used:
        raise Fault(
            "no_rows_left",
            "no rows are left to fit: {sample}; remove that variable or fill it in",
            sample=sample.report(),
        )
    rows, key = slice(None) if selection.kept is None else selection.kept, selection.fingerprint()
    used = {text: values[text].take(rows) for text in parsed.variables}
    coder = Coder(used, workspace.scope, selection.used)
    try:
        terms, endogenous, instruments = _terms(parsed, coder)
        y = _response(model, parsed.outcome.text, used[parsed.outcome.text])
    except Fault as fault:
        raise fault.placed(model.formula) from None
    return ModelData(
        model,
        variant.formula,
        workspace,
        rows,
        sample,
        parsed.outcome.text,
        y,
        terms,
        used,
        coder.levels,
        None if weights is None else weights[rows],
        tuple(node.text for node in parsed.regressors.offsets),
        {name: grouped(nodes, rows, key) for name, nodes in parsed.effects.items()},
        {cluster.tree.text: grouped([cluster.tree], rows, key) for cluster in model.se.cluster},
        (key, str(model.weights)),
        endogenous,
        instruments,
    )


def refreshed(data: ModelData, workspace: Workspace) -> ModelData | None:
    """The same model on a redrawn dataset, if only numbers changed that cannot alter its rows or terms; else None."""
    model, old, new = data.model, data.workspace.frame.columns, workspace.frame.columns
    is_plain = model.family == "gaussian" and not (model.where or model.weights or workspace.frame.panel)
    if not is_plain or data.sample.dropped or workspace.frame.rows != len(data.y) or tuple(old) != tuple(new):
        return None
    parsed = _parsed(data.formula, tuple(new))
    grouping = [*(node for nodes in parsed.effects.values() for node in nodes), *(own.tree for own in model.se.cluster)]
    if any(node.text not in new or new[node.text] is not old[node.text] for node in grouping):
        return None
    values = {}
    for text, node in parsed.variables.items():
        value, before = workspace.variable(node, lambda _: None), data.values[text]
        is_same = text in new and new[text] is old[text]
        is_numeric = value.kind == before.kind == "number" and text not in data.levels
        if not is_same and not (
            is_numeric and value.values.shape == before.values.shape and math.isfinite(value.values.sum())
        ):
            return None
        values[text] = value
    return replace(data, workspace=workspace, y=values[data.outcome].values, values=values)
