"""The verb that fills in missing values several times, and stacks the results."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regpress.data.frame import Frame
from regpress.data.provenance import Stack
from regpress.data.steps.base import GroupedStep, StepContext, selected
from regpress.data.steps.chained_equations import ImputedVariable, imputed_values
from regpress.expressions.stream import Stream
from regpress.expressions.vector import Floats, Ints, Vector, number
from regpress.notices.faults import Fault, Faults, InsufficientDataError, blame
from regpress.notices.limits import check_size
from regpress.notices.phrases import counted, listed
from regpress.spec.parts import Many, Part, Word, key

COLUMN = ".imp"
MAX_LEVELS = 50
MAX_PARAMETERS = 1000
# Rows times the square of an equation's parameters, over all equations, iterations and imputations.
MAX_WORK = 10**12
_IDENTIFIER = re.compile(r"(.*[._ ])?(id|ID|Id)|.*[a-z](Id|ID)")
# With fewer rows, a measurement may well run through consecutive whole numbers.
_MIN_ROWS_OF_A_COUNTER = 20


class ImputeSettings(Part):
    shorthand = "times"
    times: int = key(20, "How many imputations to make.", ge=2, le=1000)
    columns: Many[Word] = key((), "The columns to fill in, as for `select`; by default, every incomplete predictor.")
    predictors: Many[Word] = key((), "The columns to predict from, besides `columns`; by default, all.")
    ordered: Many[Word] = key((), "Columns whose levels are in order, to be imputed by an ordered logit.")
    iterations: int = key(5, "How many times each imputation goes through the columns.", ge=1, le=1000)
    seed: int | None = key(None, "The seed; by default, a draw from the dataset's `seed`, or else 1.")


class Impute(GroupedStep):
    needs_one_sample = True
    impute: ImputeSettings = key(..., "Fill in missing values several times by chained equations, and add `.imp`.")

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        settings = self.impute
        if COLUMN in frame.columns:
            raise Fault("column_exists", "there is already a column {name:quoted}; drop it first", name=COLUMN)
        check_size(frame.rows * settings.times, len(frame.columns) + 1, "the stacked imputations")
        by = [frame.name_of(name) for name in self.by]
        used, wanted = self._columns(frame, by)
        ordered = selected(settings.ordered, frame)
        if unused := [name for name in ordered if name not in used or not frame[name].missing.any()]:
            raise Fault("ordered_not_imputed", "{name} is not imputed; remove it from `ordered`", name=unused[0])
        groups = []
        for rows in frame.groups(by).rows():
            values = ", ".join(f"{name} is {frame[name].take(rows[:1]).texts()[0] or 'missing'}" for name in by)
            if any(frame[name].missing[rows].any() for name in wanted):
                with blame(None, f"where {values}, " if by else ""):
                    groups.append(_Group({name: frame[name] for name in used}, rows, ordered))
        _check_work(sum(group.work for group in groups) * settings.times * settings.iterations)

        seed = settings.seed
        if seed is None:
            seed = int(context.stream.uniform() * 2**32) if context.stream else 1
        filled = {name: np.tile(frame[name].values, (settings.times, 1)) for name in wanted}
        for index in range(settings.times):
            stream = Stream.independent(seed, index)
            for group in groups:
                completed = group.imputed(settings.iterations, stream)
                for name in wanted:
                    filled[name][index, group.rows] = completed[name]
        return _stacked(frame, filled, settings.times)

    def _columns(self, frame: Frame, by: list[str]) -> tuple[list[str], list[str]]:
        """Return the columns of the equations, and those of them whose missing values are to be filled in."""
        settings = self.impute
        wanted = selected(settings.columns, frame)
        chosen = {*wanted, *(selected(settings.predictors, frame) if settings.predictors else frame.columns)}
        used = [name for name in frame.columns if name in chosen and name not in by]
        faults = Faults()
        for name in by:
            if frame[name].missing.any():
                faults.add(
                    "impute_by_missing",
                    "{name} has missing values, so it cannot divide the rows; take it out of `by` to impute it too",
                    name=name,
                )
        for name in used:
            is_named = name in (*settings.predictors, *settings.columns)
            if _is_identifier(name, frame, is_named=is_named):
                faults.include(_left_out(name, "looks like an identifier"))
        faults.check()
        wanted = [name for name in used if (name in wanted or not settings.columns) and frame[name].missing.any()]
        if not wanted:
            raise InsufficientDataError(
                "nothing_to_impute",
                "none of these columns has a missing value; remove the step, or list the codes for no answer under "
                "the dataset's `missing`",
            )
        return used, wanted


def _left_out(name: str, reason: str) -> Fault:
    return Fault(
        "unusable_in_impute",
        "{name} {reason}, so `impute` cannot use it; leave it out, as with `predictors: [-{name}]`",
        name=name,
        reason=reason,
    )


def _is_identifier(name: str, frame: Frame, *, is_named: bool) -> bool:
    """Return whether a column names rows or units. Numbers that the step asks for by name are taken as quantities."""
    column = frame[name]
    values = column.values[~column.missing]
    distinct = len(np.unique(values))
    if column.is_categorical:
        column.trusted()
        return distinct > MAX_LEVELS or distinct == len(values) > 2
    if is_named or column.kind != "number" or column.missing.any() or (values % 1).any():
        return False
    is_counter = distinct == len(values) >= _MIN_ROWS_OF_A_COUNTER and np.ptp(values) == distinct - 1
    return bool(is_counter or _IDENTIFIER.fullmatch(name) or (frame.panel and name in frame.panel.unit))


class _Group:
    """The rows of one group of `by`, coded for the equations."""

    def __init__(self, columns: Mapping[str, Vector], rows: Ints, ordered: list[str]) -> None:
        self.rows = rows
        self._variables: dict[str, ImputedVariable] = {}
        # For a column of categories, the value that each of its variable's codes stands for.
        self._levels: dict[str, Floats] = {}
        faults = Faults()
        for name, column in columns.items():
            with faults.catching():
                self._variables[name] = self._variable(name, column.take(rows), is_ordered=name in ordered)
        faults.check()
        width = 1 + sum(variable.width for variable in self._variables.values())
        self.work = 0
        for name, variable in self._variables.items():
            if (observed := int(np.isfinite(variable.values).sum())) < len(rows):
                terms = width - variable.width
                parameters = terms * variable.width if variable.method == "multinomial" else width - 1
                _check_equation(name, observed, terms, parameters)
                self.work += len(rows) * parameters**2
        _check_not_collinear(self._variables)

    def _variable(self, name: str, column: Vector, *, is_ordered: bool) -> ImputedVariable:
        is_observed = ~column.missing
        levels, codes = np.unique(column.values[is_observed], return_inverse=True)
        if not len(levels):
            raise _left_out(name, "is missing in every row")
        if len(levels) == 1:
            raise _left_out(name, "has only one value")
        if column.value_labels:
            column.numbers()  # Raises for a code that stands for no answer.
        if np.isinf(levels).any():
            raise _left_out(name, "has infinite values")
        if not (column.is_categorical or column.kind == "logical" or is_ordered):
            return ImputedVariable(column.values, "pmm")
        if is_ordered and column.kind == "text":
            raise Fault("ordered_text", "{name} has no order; list its levels in order under `factors`", name=name)
        if len(levels) > MAX_LEVELS:
            wording = "{name} has more than {limit} values; remove it from `ordered`"
            raise Fault("ordered_levels", wording, name=name, limit=MAX_LEVELS)
        self._levels[name] = levels
        values = np.full(len(column), np.nan)
        values[is_observed] = codes
        return ImputedVariable(values, "ordered" if is_ordered else "multinomial", len(levels))

    def imputed(self, iterations: int, stream: Stream) -> dict[str, Floats]:
        """Return each column's values in one imputation."""
        filled = imputed_values(list(self._variables.values()), iterations, stream)
        return {
            name: self._levels[name][values.astype(np.intp)] if name in self._levels else values
            for name, values in zip(self._variables, filled)
        }


def _check_equation(name: str, observed: int, terms: int, parameters: int) -> None:
    if observed <= terms:
        raise InsufficientDataError(
            "too_few_to_impute",
            "{name} has {values}, too few for an equation of {terms:,} terms; list fewer `predictors`",
            name=name,
            values=counted(observed, "observed value"),
            terms=terms,
        )
    if parameters > MAX_PARAMETERS:
        raise Fault(
            "imputation_too_wide",
            "the equation of {name} would have {count:,} parameters, and the limit is {limit:,}; list fewer "
            "`predictors`",
            name=name,
            count=parameters,
            limit=MAX_PARAMETERS,
        )


def _check_work(work: float) -> None:
    if work > MAX_WORK:
        raise Fault(
            "imputation_too_large",
            "this is {ratio:,.1f} times the most work that `impute` takes on; list fewer `predictors`, or lower "
            "`times` or `iterations`",
            ratio=work / MAX_WORK,
        )


def _dependencies(variables: Mapping[str, ImputedVariable]) -> list[list[str]]:
    """Return the sets of variables that determine one another in the rows where all the variables are observed."""
    is_complete = np.all([np.isfinite(variable.values) for variable in variables.values()], axis=0)
    owners = np.repeat(list(variables), [variable.width for variable in variables.values()])
    if is_complete.sum() <= len(owners) + 1:
        return []
    coded = np.vstack([variable.coder()(variable.values[is_complete]) for variable in variables.values()])
    varies = np.ptp(coded, axis=1) > 0
    coded, owners = coded[varies], owners[varies]
    coded -= coded.mean(axis=1, keepdims=True)
    coded /= np.linalg.norm(coded, axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(coded @ coded.T)
    return [list(dict.fromkeys(owners[np.abs(vector) > 1e-4].tolist())) for vector in vectors.T[values < 1e-10]]


def _check_not_collinear(variables: Mapping[str, ImputedVariable]) -> None:
    for names in _dependencies(variables):
        # Few rows may be complete in every column, so it must also hold wherever these columns are.
        if len(names) > 1 and _dependencies({name: variables[name] for name in names}):
            raise Fault(
                "collinear_in_impute",
                "{names} are collinear, so `impute` cannot use them all; leave one out, as with "
                "`predictors: [-{last}]`, and compute it after the step if it is made from the others",
                names=listed(names),
                last=names[-1],
            )


def _stacked(frame: Frame, filled: Mapping[str, Floats], times: int) -> Frame:
    """Return the frame once for each imputation. `filled` has a row of values for each."""
    stacked = frame.take(np.tile(np.arange(frame.rows), times))
    columns = stacked.columns | {name: frame[name].with_values(values.ravel()) for name, values in filled.items()}
    columns[COLUMN] = number(np.repeat(np.arange(1.0, times + 1), frame.rows))
    panel = frame.panel and frame.panel.model_copy(update={"unit": (COLUMN, *frame.panel.unit)})
    stacks = [*frame.provenance.stacks, Stack("imputations", [COLUMN], is_from_impute=True)]
    return replace(stacked, columns=columns, panel=panel).with_provenance(stacks=stacks)
