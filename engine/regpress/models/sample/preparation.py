"""From a model's spec and a dataset to the arrays that an estimator takes."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from regpress.expressions.evaluate import as_column, check_refusal_codes, condition, warn_of_ranked_refusals
from regpress.expressions.groups import Groups
from regpress.expressions.parser import Expression, parse
from regpress.expressions.syntax import Call, Name, Tree
from regpress.expressions.vector import Floats, Mask, Vector, number
from regpress.expressions.weights import check_not_constant
from regpress.models.formula.design import Coder, Term, columns_of
from regpress.models.formula.rewriting import MAX_FITS, check_fit_count, is_stepwise, stepwise, with_outcome
from regpress.models.formula.structure import Structure, structure_of
from regpress.models.numerics.absorption import Absorber, Effect
from regpress.models.numerics.effects_rank import effects_rank
from regpress.models.rows.selection import Candidates, Sample, Selection
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.imputations import check_one_sample
from regpress.models.schema import Model
from regpress.models.traits import EstimatorTraits
from regpress.notices.faults import Fault, Faults, InsufficientDataError, blame
from regpress.notices.notice import Notice, Warn, ignore
from regpress.notices.phrases import counted
from regpress.spec.cut_values import check_whole_formula
from regpress.spec.loader import Located


@dataclass(frozen=True, eq=False)
class Variant:
    """One of the fits that `outcomes`, sw(), the estimator's keys and `split` make of a model."""

    level: str
    formula: str
    rows: Mask | None = None
    # This is None unless it differs from the model's estimator.
    estimator: EstimatorTraits | None = None

    def within(self, level: str) -> "Variant":
        return replace(self, level=f"{self.level}, {level}" if self.level else level)


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelData:
    """Everything that one fit is made from. Its arrays have the sample's rows only."""

    model: Model
    estimator: EstimatorTraits
    formula: str
    workspace: Workspace
    # Which of the dataset's rows are the sample.
    rows: Mask | slice
    # Which were asked for, by `where` and `split`, before any was dropped.
    subset: Mask | slice = field(default_factory=lambda: slice(None))
    sample: Sample
    # Equal for two models that have the same rows and weights. Its first item is the rows' fingerprint.
    rows_key: tuple[Hashable, ...]

    outcome: str
    y: Floats
    # See `Outcome`.
    outcome_levels: tuple[str, ...] = ()
    trials: Floats | None = None
    weights: Floats | None

    terms: list[Term]
    endogenous: list[Term] = field(default_factory=list)
    instruments: list[Term] = field(default_factory=list)
    special_terms: tuple[Call, ...] = ()
    offsets: tuple[str, ...]
    # The formula's variables by their text, and the levels of those that are coded as factors.
    values: dict[str, Vector]
    levels: dict[str, tuple[str, ...]]

    effects: dict[str, Groups]
    # By fixed effect and then by variable, the values on which each of the effect's groups has its own slope.
    trends: dict[str, dict[str, Floats]] = field(default_factory=dict)
    clusters: dict[str, Groups]

    @property
    def offset(self) -> Floats | float:
        return sum((self.values[name].values for name in self.offsets), 0.0)

    @property
    def y_less_offset(self) -> Floats:
        return self.y - self.offset if self.offsets else self.y

    @cached_property
    def case_weights(self) -> Floats:
        """The weights, or ones."""
        return np.ones(len(self.y)) if self.weights is None else self.weights

    def columns(self, terms: Sequence[Term]) -> list[Floats]:
        return columns_of(terms, self.values, len(self.y))

    def column(self, node: Tree) -> Vector:
        """Evaluate an expression of the dataset's columns, and return its values in the sample."""
        return self.workspace.variable(node, ignore).take(self.rows)

    def groups(self, nodes: Sequence[Tree]) -> Groups:
        """Return the groups that these expressions form in the sample."""
        return self.workspace.groups(nodes, self.rows, self.rows_key[0])

    @property
    def rows_with_outcome(self) -> Mask:
        """The rows asked for whose outcome is known, including those that lack a term, such as a lag."""
        is_asked_for = np.zeros(self.workspace.frame.rows, dtype=bool)
        is_asked_for[self.subset] = True
        return is_asked_for & np.isfinite(self.workspace.variable(parse(self.outcome), ignore).values)

    @property
    def panel_unit(self) -> tuple[Tree, ...]:
        """The columns that identify a unit of the dataset's panel; none if it is no panel."""
        panel = self.workspace.frame.panel
        return tuple(Name(str(name)) for name in panel.unit) if panel else ()

    @property
    def absorbed(self) -> list[Effect]:
        return [Effect(groups, tuple(self.trends.get(name, {}).values())) for name, groups in self.effects.items()]

    @property
    def _effects_key(self) -> Hashable:
        return tuple((name, *self.trends.get(name, ())) for name in self.effects)

    @property
    def absorber(self) -> Absorber:
        """The absorber of the model's effects and weights. Models that have the same ones share it."""
        key = (self._effects_key, self.rows_key)
        return self.workspace.shared("absorber", key, lambda: Absorber(self.absorbed, self.weights))

    @cached_property
    def effects_rank(self) -> int:
        """How many independent parameters the fixed effects have."""
        if not self.effects:
            return 0

        def rank() -> int:
            return effects_rank(self.absorber if self.weights is None else Absorber(self.absorbed, None))

        return self.workspace.shared("rank", (self._effects_key, self.rows_key[0]), rank, keep=50)

    @cached_property
    def unnested_rank(self) -> int:
        """The rank of the fixed effects without the constants of those nested in a cluster variable, as in fixest."""
        clusters = self.clusters.values()
        counted = [groups for groups in self.effects.values() if not any(map(groups.is_nested_in, clusters))]
        if len(counted) == len(self.effects):
            return self.effects_rank
        trends = self.effects_rank - _rank_of_constants(list(self.effects.values())) if self.trends else 0
        return trends + _rank_of_constants(counted)


def _rank_of_constants(groupings: list[Groups]) -> int:
    return effects_rank(Absorber([Effect(groups) for groups in groupings], None)) if groupings else 1


def variants(model: Model, workspace: Workspace, warn: Warn) -> list[Variant]:
    if isinstance(model.formula, Located):
        check_whole_formula(model.formula, workspace.frame.columns)
    formula = str(model.formula)
    fits = [Variant(outcome.tree.text.strip("`"), with_outcome(formula, outcome)) for outcome in model.outcomes]
    fits = fits or [Variant("", formula)]
    if is_stepwise(formula):
        check_fit_count(len(fits) * len(stepwise(formula)))
        fits = [
            replace(fit.within(str(number)), formula=step)
            for fit in fits
            for number, step in enumerate(stepwise(fit.formula), start=1)
        ]
    if estimators := model.estimator.several():
        check_fit_count(len(fits) * len(estimators))
        fits = [
            replace(fit.within(level), estimator=estimator) for fit in fits for level, estimator in estimators.items()
        ]
    if model.split is None:
        return fits
    groups = _split_groups(model, model.split, workspace, warn)
    if len(fits) > max(len(model.outcomes), 1):
        check_fit_count(len(fits) * len(groups))
    return [replace(fit.within(level), rows=rows) for fit in fits for level, rows in groups.items()]


def _split_groups(model: Model, split: Expression, workspace: Workspace, warn: Warn) -> dict[str, Mask]:
    with blame(split):
        column = as_column(workspace.variable(split.tree, warn), workspace.scope, "`split`").trusted().as_factor()
        asked = column.take(_where(model.where, workspace, warn)) if model.where else column
        levels = asked.used_levels()
        if not levels:
            raise InsufficientDataError(
                "split_without_rows", "no row has a value of {split}; check `where`", split=split
            )
        if len(levels) > MAX_FITS:
            raise Fault(
                "split_levels",
                "`split` has {count:,} levels and takes 1 to {limit}; group them with cut()",
                count=len(levels),
                limit=MAX_FITS,
            )
    if absent := int(asked.missing.sum()):
        warn(
            Notice(
                "split_missing", "left out {rows} where {split} is missing", rows=counted(absent, "row"), split=split
            )
        )
    return {level: column.values == column.levels.index(level) for level in levels}


def _where(where: Expression, workspace: Workspace, warn: Warn) -> Mask:
    with blame(where):
        return condition(where.tree, workspace.frame.scope(workspace.scope.params, warn=warn))


def _evaluated(
    model: Model, estimator: EstimatorTraits, structure: Structure, workspace: Workspace, warn: Warn
) -> dict[str, Vector]:
    """Return every variable that a row must have, evaluated over all rows."""
    in_formula = list(structure.variables.values())
    in_formula += [node for effect in structure.effects.values() for node in effect.variables + effect.trends]
    in_formula += estimator.variables(tuple(structure.regressors.special_terms))
    used: list[tuple[Tree, object]] = [(node, model.formula) for node in in_formula]
    used += [(expression.tree, expression) for expression in (*model.se.find(Expression), model.weights) if expression]
    values = {}
    faults = Faults()
    for node, source in used:
        try:
            values[node.text] = workspace.variable(node, warn)
            if node.text in structure.variables:
                values[node.text].trusted()
            if node in structure.regressors.offsets and values[node.text].is_matrix:
                raise Fault(
                    "offset_columns", "{offset} has several columns; write an offset() for each", offset=node.text
                )
        except Fault as fault:
            faults.include(fault.placed(source))
    faults.check()
    if model.se.covariance.is_serial:
        panel = workspace.frame.panel_index
        if panel is None:
            raise Fault(
                "errors_need_panel",
                "{kind} needs periods; give the dataset `panel: {{unit: ..., time: ...}}`",
                kind=model.se.kind,
                at=model.se,
            )
        values["the panel's unit or time"] = number(np.where(panel.known, 0, np.nan))
    return values


def _undefined(structure: Structure, workspace: Workspace) -> dict[str, Mask]:
    """Return, for each variable with a logarithm, root or ratio, the rows in which none of its inputs is missing."""
    found = {}
    for text, node in structure.variables.items():
        functions = {part.function for part in node.walk() if isinstance(part, Call)}
        can_fail = functions & {"log", "log2", "log10", "log1p", "sqrt", "/"}
        can_be_missing_anyway = functions & {"lag", "lead", "diff", "ifelse", "case_when"}
        if can_fail and not can_be_missing_anyway and node.names():
            has_inputs = np.ones(workspace.frame.rows, dtype=bool)
            for name in node.names():
                has_inputs &= ~workspace.scope.lookup(name).missing
            found[text] = has_inputs
    return found


def _rows_asked_for(model: Model, variant: Variant, workspace: Workspace, warn: Warn) -> Selection:
    selection = Selection(workspace.frame.rows)
    if not selection.rows:
        raise InsufficientDataError(
            "empty_dataset", "the dataset {data} has no rows; check its file and its `filter` steps", data=model.data
        )
    if model.where:
        selection.drop("outside_subset", {"": ~_where(model.where, workspace, warn)})
    if variant.rows is not None:
        selection.drop("outside_subset", {"": ~variant.rows})
    if not selection.used:
        raise InsufficientDataError(
            "no_row_meets",
            "no row meets {where:quoted}; check its spelling and letter case",
            where=model.where,
            at=model.where,
        )
    return selection


def _weights(expression: Expression, value: Vector, selection: Selection, workspace: Workspace) -> Floats:
    """Return the weights of all rows, and drop the rows of zero weight from the selection."""
    with blame(expression):
        check_not_constant(expression.tree, workspace.frame.columns)
        check_refusal_codes(expression.tree, workspace.scope, selection.mask)
        if value.is_matrix:
            raise Fault(
                "weight_columns", "the weights {weights:quoted} are several columns; give one", weights=expression
            )
        if (value.take(selection.mask).numbers() < 0).any():
            raise Fault(
                "negative_weights",
                "the weights {weights:quoted} have negative values; filter those rows out",
                weights=expression,
            )
    weights = value.as_codes().values
    selection.drop("zero_weight", {"": weights == 0})
    return weights


def _trend(node: Tree, value: Vector) -> Floats:
    if value.is_matrix or (value.is_categorical and not value.value_labels):
        raise Fault(
            "trend_not_numeric",
            "a trend is a slope on one numeric column, and {trend} is not one; for an effect of each pair, write "
            "unit^{trend}",
            trend=node.text,
        )
    return value.numbers()


def prepare(model: Model, variant: Variant, workspace: Workspace, warn: Warn, within: Mask | None = None) -> ModelData:
    """Choose one fit's rows, among those `within` a common sample if that is given, and code its terms."""
    estimator = variant.estimator or model.estimator
    with blame(model.formula):
        structure = structure_of(variant.formula, tuple(workspace.frame.columns))
    values = _evaluated(model, estimator, structure, workspace, warn)

    selection = _rows_asked_for(model, variant, workspace, warn)
    asked_for = slice(None) if selection.kept is None else selection.kept
    check_one_sample(model, workspace.frame, asked_for)
    subset = selection.fingerprint()
    selection.drop_unusable(values, _undefined(structure, workspace))
    complete = selection.fingerprint()
    weights = _weights(model.weights, values[model.weights.tree.text], selection, workspace) if model.weights else None
    if within is not None:
        selection.drop("outside_common_sample", {"": ~within})
    has_complete_rows = bool(selection.used)
    if has_complete_rows:
        with blame(model.formula):
            estimator.choose_rows(selection, Candidates(structure, workspace, values))
    sample = Sample(selection.rows, selection.used, selection.dropped, selection.causes, subset, complete)
    if not selection.used:
        raise InsufficientDataError(
            "no_rows_left",
            "no rows are left to fit: {report}; {cure}",
            cure="use groups that hold more rows" if has_complete_rows else "remove that variable or fill it in",
            report=sample.report(),
        )

    rows = slice(None) if selection.kept is None else selection.kept
    fingerprint = selection.fingerprint()
    used = {text: values[text].take(rows) for text in structure.variables}
    coder = Coder(used, workspace.scope, selection.used)
    try:
        terms, endogenous, instruments = structure.coded(coder, has_intercept=estimator.has_intercept)
        for text, node in structure.variables.items():
            warn_of_ranked_refusals(node, replace(workspace.scope, rows_used=selection.mask, warn=warn))
            if text not in coder.levels:
                check_refusal_codes(node, workspace.scope, selection.mask)
        outcome = estimator.read_outcome(structure.outcome.text, used[structure.outcome.text])
        trends = {
            name: {node.text: _trend(node, values[node.text].take(rows)) for node in effect.trends}
            for name, effect in structure.effects.items()
            if effect.trends
        }
    except Fault as fault:
        raise fault.placed(model.formula) from None

    absorbed = structure.effects if estimator.absorbs_effects else {}
    rows_key = (fingerprint, str(model.weights))
    if weights is not None:
        weights = weights[rows]
    if outcome.trials is not None:
        weights = outcome.trials if weights is None else weights * outcome.trials
        rows_key = (fingerprint, f"{model.weights} * trials of {structure.outcome.text}")
    return ModelData(
        model=model,
        estimator=estimator,
        formula=variant.formula,
        workspace=workspace,
        rows=rows,
        subset=asked_for,
        sample=sample,
        rows_key=rows_key,
        outcome=structure.outcome.text,
        y=outcome.values,
        outcome_levels=outcome.levels,
        trials=outcome.trials,
        weights=weights,
        terms=terms,
        endogenous=endogenous,
        instruments=instruments,
        special_terms=tuple(structure.regressors.special_terms),
        offsets=tuple(node.text for node in structure.regressors.offsets),
        values=used,
        levels=coder.levels,
        effects={name: workspace.groups(effect.variables, rows, fingerprint) for name, effect in absorbed.items()},
        trends=trends,
        clusters={
            cluster.tree.text: workspace.groups([cluster.tree], rows, fingerprint) for cluster in model.se.cluster
        },
    )


def reuse_model_data(data: ModelData, workspace: Workspace) -> ModelData | None:
    """Return the model's data for a redrawn dataset without preparing it again.

    Return None unless the only changes are to numbers that cannot alter its rows or terms.
    """
    model = data.model
    old = data.workspace.frame.columns
    new = workspace.frame.columns
    if not data.estimator.is_linear or data.special_terms or model.where or model.weights or workspace.frame.panel:
        return None
    if data.sample.dropped or workspace.frame.rows != len(data.y) or tuple(old) != tuple(new):
        return None
    structure = structure_of(data.formula, tuple(new))
    fixed = [node for effect in structure.effects.values() for node in effect.variables + effect.trends]
    if not model.se.covariance.is_classical:
        fixed += [expression.tree for expression in model.se.find(Expression)]
    if any(node.text not in new or new[node.text] is not old[node.text] for node in fixed):
        return None
    values = {}
    for text, node in structure.variables.items():
        value = workspace.variable(node, ignore)
        before = data.values[text]
        is_same = text in new and new[text] is old[text]
        is_numeric = value.kind == before.kind == "number" and text not in data.levels
        is_complete = is_numeric and value.values.shape == before.values.shape and math.isfinite(value.values.sum())
        if not is_same and not is_complete:
            return None
        values[text] = value
    return replace(data, workspace=workspace, y=values[data.outcome].as_codes().values, values=values)
