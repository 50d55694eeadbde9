"""The rows that a layer reads, and the evaluation of its keys in them."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial

import numpy as np

from regpress.analyses.compute import model_value
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.data.stacks import check_counted_once, stacks_of
from regpress.expressions.combining import concatenate
from regpress.expressions.evaluate import MODEL_FUNCTIONS, check_calls, evaluate
from regpress.expressions.groups import Groups
from regpress.expressions.notations import read_period
from regpress.expressions.parser import parse
from regpress.expressions.scope import Scope, match_column
from regpress.expressions.syntax import Name, Tree, call_to
from regpress.expressions.vector import Ints, Vector, constant, factor, text
from regpress.figures.variables import FACETS, GROUPINGS, Variable, is_continuous
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import ignore
from regpress.spec.cut_values import check_whole_number
from regpress.spec.parts import Filled, ModelName, Part
from regpress.text.catalogue import word
from regpress.text.inline import Text
from regpress.text.number_formats import write_number

MAX_SUMMARIES = 2000
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")
_ARITHMETIC = re.compile(r"\d{4}(-\d|[/:]\d+)")
_FRACTION = re.compile(r"-?\d+\.\d+")
_FUNCTIONS_OF_ROWS = ("residuals", "resid", "fitted", "hatvalues", "n", "row_number")
# The columns that analyses make. The catalogue has a reader's words for each.
_RESULT_COLUMNS = (
    "estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high", "model", "term", "contrast", "outcome",
    "truth", "bias", "coefficient", "delta", "mean_estimate", "sd", "rmse", "mean_se", "se_ratio", "coverage",
    "rejection", "failed", "replication", "fitted", "residual", "leverage", "cooks_distance", "comparison", "weight",
)  # fmt: skip


class ColumnExpression(Filled):
    """A column by its name, however odd; a date; or an expression, which may read a model."""

    check_whole = staticmethod(check_whole_number)


def tree_of(source: str) -> Tree | None:
    """Return the parsed expression, or None if the text is not one. It may still be the name of a column."""
    with contextlib.suppress(Fault):
        return parse(str(source))
    return None


def models_read_by(part: Part) -> Iterator[ModelName]:
    for source in part.find(ColumnExpression):
        tree = tree_of(source)
        for node in tree.walk() if tree else ():
            call = call_to(node, *MODEL_FUNCTIONS)
            if call and call.args and isinstance(call.args[0], Name):
                yield ModelName(call.args[0].name, source.place)


def written_date(source: str) -> datetime | None:
    """Return the date that the text spells, or None. 2026-03-31 is a date here, where R would subtract."""
    if not _DATE.fullmatch(source):
        return None
    try:
        return datetime.fromisoformat(source)
    except ValueError:
        raise Fault(
            "not_a_date", "{text:quoted} is not a date; write it as 2026-03-31", text=source, at=source
        ) from None


def is_written_period(source: str) -> bool:
    """Return whether the text spells a period.

    2020Q1, Mar-2020, 2020-03 and 2019/20 are periods here, where R would stop, subtract or divide.
    """
    period = read_period(str(source))
    if period is None or source.isdecimal() or period.unit == "day":
        return False
    return period.unit == "split year" or not _ARITHMETIC.fullmatch(source)


def label_column(texts: list[Text]) -> Vector:
    """Return these labels as a column, to be listed in `Rows.label_columns`."""
    return factor(label.source for label in texts)


@dataclass(frozen=True, eq=False)
class Rows:
    """A frame, with all that is needed to evaluate a layer's keys in it and to label the results."""

    frame: Frame | None
    inputs: Inputs
    spec_labels: Mapping[str, Text]
    # The figure's x, y, color, group and facet, which a layer takes unless it has its own.
    defaults: Mapping[str, str] = field(default_factory=dict)
    # The title of each column whose values are already labels.
    label_columns: Mapping[str, Text] = field(default_factory=dict)
    # Whether one of the figure's layers is a density, so that its histograms must be too.
    has_density_layer: bool = False
    # The column by whose colours one of the figure's layers is stacked or set side by side.
    bar_color: str | None = None
    # Whether points or tiles take the figure's `color`, and so show it row by row if it is continuous.
    colors_each_row: bool = False
    # The dataset from which `steps` made the frame.
    dataset: str | None = None

    @property
    def columns(self) -> Mapping[str, Vector]:
        return self.frame.columns if self.frame else {}

    @cached_property
    def labels(self) -> Labels:
        if self.frame is None:
            return Labels(self.spec_labels)
        made = [name for name in _RESULT_COLUMNS if name in self.columns and self.frame.provenance.analysis]
        return Labels(self.spec_labels, {name: word(f"figures.column_{name}") for name in made}, self.frame.labels)

    def title(self, source: str) -> Text:
        return self.label_columns[source] if source in self.label_columns else self.labels.expression(source)

    def scope(self) -> Scope:
        models = partial(model_value, self.inputs)
        if self.frame is None:
            return Scope(params=self.inputs.params, models=models, warn=self.inputs.warn)
        return self.frame.scope(self.inputs.params, models=models, warn=self.inputs.warn)

    def tree(self, source: str) -> Tree:
        with blame(source):
            tree = parse(str(source))
            check_calls(tree, self.inputs.params)
        return tree

    def columns_read(self, source: str) -> list[str]:
        if name := match_column(source, self.columns):
            return [name]
        tree = tree_of(source)
        nodes = list(tree.walk()) if tree else []
        models = [arg for node in nodes if (call := call_to(node, *MODEL_FUNCTIONS)) for arg in call.args]
        names = [node.name for node in nodes if isinstance(node, Name) and node not in models]
        return list(dict.fromkeys(filter(None, (match_column(name, self.columns) for name in names))))

    def reads_rows(self, source: str) -> bool:
        tree = tree_of(source)
        calls_on_rows = tree is not None and any(call_to(node, *_FUNCTIONS_OF_ROWS) for node in tree.walk())
        return self.frame is not None and (bool(self.columns_read(source)) or calls_on_rows)

    def value(self, source: str) -> Vector:
        """Return the value of a column, a date or an expression. It may have any length."""
        with blame(source):
            if name := match_column(source, self.columns):
                return self.columns[name].trusted()
            if day := written_date(source):
                return constant(day)
            if is_written_period(source) and not self.columns_read(source):
                return text([source])
            try:
                value = evaluate(self.tree(source), self.scope()).trusted()
            except Fault as fault:
                raise self._explain_missing_data(fault, source) from None
            if value.is_matrix and value.values.shape[1] > 1:
                raise Fault("several_columns", "{name:quoted} gives several columns; pick one with [, 1]", name=source)
            return value.with_values(value.values.ravel())

    def _explain_missing_data(self, fault: Fault, source: str) -> Fault:
        if self.frame is not None or not any(notice.code == "no_such_column" for notice in fault.notices):
            return fault
        return Fault(
            "layer_without_data", "{name:quoted} reads a column; say from which dataset with `data`", name=source
        )

    def number(self, source: str, what: str) -> float:
        with blame(source):
            return self.value(source).scalar(f"`{what}`")

    def positive(self, source: str | None, what: str) -> float | None:
        if source is None:
            return None
        value = self.number(source, what)
        if not 0 < value < np.inf:
            raise Fault("not_positive", "`{what}` must be above 0, not {value:g}", what=what, value=value, at=source)
        return value

    def variable(self, source: str, values: Vector, *, is_heading: bool = False) -> Variable:
        """Return these values as a variable, with the title and level labels of their source."""
        level_label = partial(self.level_label, source, is_heading=is_heading, is_number=values.kind == "number")
        is_untitled = self.spec_labels.get(match_column(source, self.columns) or source) == Text()
        all_levels = partial(self._all_levels, source, values)
        return Variable(values, self.title(source), source, level_label, is_untitled=is_untitled, all_levels=all_levels)

    def _all_levels(self, source: str, values: Vector) -> list[str]:
        """Return the levels of these values, with those that only rows which were filtered out have."""
        used = values.as_labels().used_levels()
        if self.inputs.has_roster:
            # The rows that were filtered out may be other students'.
            return used
        if values.kind == "logical":
            return ["FALSE", "TRUE"]
        is_column = match_column(source, self.columns) is not None
        if self.dataset and not (is_column and values.is_categorical):
            frame = self.inputs.frame(self.dataset)
            # The steps may have made the columns that the source reads.
            with contextlib.suppress(Fault):
                scope = frame.scope(self.inputs.params, warn=ignore)
                before = frame[source] if is_column else evaluate(self.tree(source), scope)
                if set(used) <= set(levels := before.as_labels().as_factor().levels):
                    return list(levels)
        return list(values.as_labels().as_factor().levels)

    def for_summary(self) -> "Rows":
        """Return the rows for a fit, a box or a reference line, which a continuous colour does not divide."""
        color = self.defaults.get("color")
        if self.colors_each_row and color and is_continuous(self.value(color)):
            return replace(self, defaults={name: source for name, source in self.defaults.items() if name != "color"})
        return self

    def level_label(self, source: str, level: str, *, is_heading: bool, is_number: bool) -> Text:
        if source in self.label_columns:
            return Text(level)
        if (label := self.spec_labels.get(f"{source}.{level}")) == Text():
            raise Fault(
                "empty_level_label",
                "the label of {level} is empty, and a figure tells levels apart by their labels; give it words, or "
                "hide them all with `x_breaks: []`, `y_breaks: []` or `legend: none`",
                level=f"{source}.{level}",
                at=label,
            )
        if source == "term":
            return self.labels.term_named(level)
        if source == "model" and f"model.{level}" not in self.labels.exact:
            return self.labels.column(level)
        if is_number and _FRACTION.fullmatch(level) and f"{source}.{level}" not in self.labels.exact:
            return Text.literal(write_number(float(level), len(level.partition(".")[2])))
        return self.labels.group(source, level) if is_heading else self.labels.level(source, level)

    def mapped(self, **sources: str | None) -> dict[str, Variable]:
        """Return variables of equal length for these aesthetics, and for the figure's color, facet and group.

        If the aesthetics are all summaries, such as mean(x), they are taken in each colour, panel and group. If they
        read no column at all, the layer is not divided.
        """
        given = {name: source for name, source in sources.items() if source is not None}
        values = {name: self.value(source) for name, source in given.items()}
        rows = self.frame.rows if self.frame else -1
        reading = [name for name, source in given.items() if self.reads_rows(source)]
        by_row = [name for name in reading if len(values[name]) == rows]
        groupings = {name: self.defaults[name] for name in GROUPINGS if name in self.defaults}
        if not reading:
            groupings = {name: source for name, source in groupings.items() if not self.reads_rows(source)}
        given |= groupings
        if reading and self.frame and stacks_of(self.frame):
            apart = [*(values[name] for name in by_row), *map(self.value, groupings.values())]
            apart = [vector for vector in apart if len(vector) == rows]
            check_counted_once(self.frame, "this figure", apart, "add `facet: NAME`, or `filter` to one subset")
        if reading and not by_row and groupings:
            values = self._summaries(given, list(groupings))
        else:
            values |= {name: self.value(source) for name, source in groupings.items()}
        variables = {}
        for name, vector in _of_one_length(values, given).items():
            variable = self.variable(given[name], vector, is_heading=name in FACETS)
            variables[name] = replace(variable, is_constant=name not in by_row and name not in GROUPINGS)
        return variables

    def _summaries(self, sources: Mapping[str, str], groupings: list[str]) -> dict[str, Vector]:
        assert self.frame is not None
        keys = {name: _repeated(self.value(sources[name]), self.frame.rows) for name in groupings}
        members = Groups.by(list(keys.values())).rows()
        if len(members) > MAX_SUMMARIES:
            raise Fault(
                "too_many_groups",
                "this layer would be summarised in {count:,} groups, and the limit is {most:,}; set its `group: none`",
                count=len(members),
                most=MAX_SUMMARIES,
            )
        summarised = {name: source for name, source in sources.items() if name not in groupings}
        pieces = []
        for rows in members or [np.arange(0)]:
            part = self.part(rows, list(summarised.values()))
            values = {name: part.value(source) for name, source in summarised.items()}
            pieces.append(_of_one_length(values | {name: key.take(rows[:1]) for name, key in keys.items()}, sources))
        return {name: concatenate([piece[name] for piece in pieces]) for name in sources}

    def part(self, rows: Ints, sources: list[str]) -> "Rows":
        """Return some of the rows, with only the columns that these sources read."""
        names = [name for source in sources for name in self.columns_read(source)] or list(self.columns)[:1]
        return replace(self, frame=Frame({name: self.columns[name].take(rows) for name in names}))


def _repeated(values: Vector, length: int) -> Vector:
    return values.with_values(values.values.repeat(length)) if len(values) == 1 else values


def _of_one_length(values: Mapping[str, Vector], sources: Mapping[str, str]) -> dict[str, Vector]:
    lengths = {name: len(vector) for name, vector in values.items() if len(vector) != 1}
    if len(set(lengths.values())) > 1:
        first, *_, last = sorted(lengths, key=lengths.__getitem__)
        raise Fault(
            "lengths_differ",
            "{first:quoted} gives {fewer:,} values and {last:quoted} gives {more:,}; give one, or one for each row",
            first=sources[first],
            fewer=lengths[first],
            last=sources[last],
            more=lengths[last],
            at=sources[first],
        )
    length = next(iter(lengths.values()), 1)
    return {name: _repeated(vector, length) for name, vector in values.items()}
