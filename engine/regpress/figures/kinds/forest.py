"""A forest plot: a table with a column of intervals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.analyses.source import OfRows
from regpress.data.frame import Frame
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Floats, number
from regpress.figures.base import FigureSpec
from regpress.figures.descriptions import level_words
from regpress.figures.diagrams import ForestRow, ForestTable
from regpress.figures.kinds.forest_rows import ForestEntry, ForestSource, source_of_models, source_of_rows
from regpress.figures.kinds.model_estimates import ChoosesEstimates, check_ratios
from regpress.figures.looks import Palette
from regpress.figures.scales import MAX_CATEGORIES
from regpress.figures.variables import Axis, Variable
from regpress.models.results.fit import FitMethods
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import Many, Prose, Word, key
from regpress.tables.base import DEFAULT_STARS
from regpress.tables.cell_writer import CellWriter, RowDecimals, check_format
from regpress.tables.descriptive.column_values import column_title, pattern_names, values_read
from regpress.tables.numbers import NumberStyle
from regpress.tables.patterns import CellPatterns, Lines
from regpress.tables.stars import Stars
from regpress.tables.values import CellValues, NumberValue
from regpress.text.catalogue import phrase, word
from regpress.text.inline import BREAK, Text
from regpress.text.number_formats import MINUS, decimal_mark

_NUMBERS = ("estimate", "conf_low", "conf_high")
# A column that shows only these has one value for each heading.
_OF_HEADINGS = {"f_interaction", "df1", "df2", "p_interaction"}
# The analyses whose estimates are levels, for which zero is no reference.
_OF_LEVELS = ("predictions", "forecast", "survival")
# An interval this many times as long as the median one does not widen the axis.
_LONG_INTERVAL = 6


def _look_like_ratios(numbers: Floats) -> bool:
    """Return whether all the numbers are positive, and the intervals far more symmetric on the log scale."""
    complete = numbers[np.isfinite(numbers).all(axis=1) & (numbers[:, 2] > numbers[:, 1])]
    if not len(complete) or (numbers <= 0).any():
        return False

    def asymmetry(rows: Floats) -> float:
        return float(np.abs((rows[:, 0] - rows[:, 1]) / (rows[:, 2] - rows[:, 1]) - 0.5).mean())

    return asymmetry(complete) > max(3 * asymmetry(np.log(complete)), 0.02)


def _usual_limits(numbers: Floats, guides: Sequence[float], *, is_log: bool) -> Floats:
    """Return a range that holds the reference lines and the intervals, but for any very long ones."""
    linear, lines = (np.log(np.array(values)) if is_log else np.array(values) for values in (numbers, guides))
    lengths = linear[:, 2] - linear[:, 1]
    known = lengths[np.isfinite(lengths)]
    is_long = lengths > _LONG_INTERVAL * np.median(known) if len(known) else np.zeros(len(linear), dtype=bool)
    # A long interval on the log scale comes of a few events, and its estimate may be as far out.
    values = np.concatenate([(linear[~is_long] if is_log else linear).ravel(), lines])
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 0)
    margin = 0.06 * (high - low) or 1
    limits = np.array([low - margin, high + margin])
    return np.exp(limits) if is_log else limits


def _names_in(lines: Lines) -> set[str]:
    return {field.name for line in lines for field in line.fields}


class Forest(FigureSpec, OfRows, ChoosesEstimates):
    """A table with a column of intervals, for subgroups, for models or for any rows of estimates."""

    label: Word | None = key(None, "The column that names each row of `data`; by default, its columns of text.")
    group: Word | None = key(None, "A column of `data` whose values are headings over their rows.")
    cells: CellPatterns | None = key(None, "The columns of text, as `heading: pattern`, with a table's patterns.")
    digits: int = key(2, "Decimals; more are shown where an interval would have no width.", ge=0, le=15)
    exponentiate: bool | None = key(None, "Show ratios; by default, where they are odds, risk, rate or hazard ratios.")
    x_scale: Literal["linear", "log"] | None = key(None, "The horizontal scale; by default linear, but log for ratios.")
    x_limits: tuple[float | None, float | None] | None = key(
        None, "The range shown; an interval that passes it ends in an arrow."
    )
    x_breaks: Many[float] = key((), "Where the horizontal axis has ticks; [] for none.", max_length=200)
    x_label: Prose | None = key(None, "The horizontal axis's label.")
    vline: Many[float] = key((), "Reference lines; by default, at 1 for ratios and otherwise at 0.", max_length=200)
    directions: tuple[Prose, Prose] | None = key(
        None, "Words for the left and the right of the reference line, as [Drug better, Placebo better]."
    )

    def check(self) -> None:
        FigureSpec.check(self)
        if len(self.given("data", "model", "models")) > 1:
            raise Fault("model_and_data", "give one of `data`, `model` and `models`")
        for name in ("steps", "label", "group"):
            self.check_effect(name, not self.listed, "is for the rows of `data`")
        for name in ("terms", "omit"):
            self.check_effect(name, self.listed, "chooses among the terms of a `model`")

    def _source(self, inputs: Inputs) -> ForestSource:
        spec_labels = {**inputs.labels, **self.labels}
        name = str(self.data)
        if self.listed:
            series = self.series(inputs, spec_labels)
            name = self.listed[0].names[0]
            is_analysis = len(series) == 1 and name == (fit := next(iter(series))).name and not fit.estimator.is_model
            if not is_analysis or self.terms or self.omit or inputs.frame(name).provenance.analysis != "subgroups":
                labels = Labels(spec_labels, *(fit.labels for fit in series))
                return source_of_models(self.estimates(list(series)), series, labels)
        frame = self.stepped(inputs.frame(name), inputs)
        if not all(match_column(column, frame.columns) for column in _NUMBERS) or not 0 < frame.rows <= MAX_CATEGORIES:
            raise Fault(
                "rows_without_intervals",
                "a forest plot takes 1 to {most} rows with the columns `estimate`, `conf_low` and `conf_high`; make "
                "them with `filter`, `rename` or `mutate` steps, or give a `model`",
                most=MAX_CATEGORIES,
            )
        models = [fit for model in frame.provenance.models.values() for fit in inputs.fits(model)]
        labels = Labels(spec_labels, *(fit.labels for fit in models), frame.labels)
        return source_of_rows(name, frame, self.label, self.group, labels, inputs)

    def _exponentiates(self, source: ForestSource) -> bool:
        keys = {fit.estimator.ratios_key(fit) for fit in source.fits}
        have_named_ratios = bool(keys) and keys.isdisjoint(("", FitMethods.ratios))
        is_exponentiated = have_named_ratios if self.exponentiate is None else self.exponentiate
        check_ratios(source.fits if is_exponentiated else ())
        return is_exponentiated

    def plot(self, inputs: Inputs) -> ForestTable:
        source = self._source(inputs)
        frame = source.frame
        numbers = np.column_stack([frame[name].numbers() for name in _NUMBERS])
        if np.isnan(numbers).all():
            raise Fault("nothing_to_draw", "none of these rows has an estimate; choose others")
        if is_exponentiated := self._exponentiates(source):
            numbers = np.exp(numbers)
            frame = frame.with_columns(
                frame.columns | {frame.name_of(name): number(values) for name, values in zip(_NUMBERS, numbers.T)}
            )
        are_levels = frame.provenance.analysis in _OF_LEVELS
        are_ratios = is_exponentiated or self.x_scale == "log"
        if not (source.fits or self.listed or are_levels or self.x_scale):
            are_ratios |= _look_like_ratios(numbers)
        measures = {fit.estimator.measure(fit, is_exponentiated=is_exponentiated) for fit in source.fits}
        usual = phrase("models.measure_ratio" if are_ratios and not are_levels else "models.measure_estimate")
        measure = source.labels.exact.get("estimate") or (measures.pop() if len(measures) == 1 else usual)
        heading = phrase("figures.measure_and_interval", measure=measure)
        if source.confidences:
            heading = phrase("tables.estimate_and_interval", measure=measure, level=level_words(source.confidences))
        cells = self.cells or self._usual_cells(source, heading, are_ratios=are_ratios)
        guides = self.vline if self.given("vline") else () if are_levels else (float(are_ratios),)
        axis, limits = self._axis(numbers, guides, are_ratios=are_ratios)
        guides = tuple(guide for guide in guides if limits[0] <= guide <= limits[1])
        self.check_effect("directions", guides, "names the sides of a `vline` within the `x_limits`")
        shows_estimates = [not _names_in(lines).isdisjoint(_NUMBERS) for _, lines in cells.columns]
        return ForestTable(
            description=phrase("figures.forest", estimates=heading),
            label_heading=source.label_heading,
            headings=tuple(
                column_title(lines[0].fields[0].name, source.labels, frame.provenance.analysis)
                if title is None
                else title
                for title, lines in cells.columns
            ),
            rows=tuple(
                self._rows(source.entries, self._texts(cells, frame, source.labels), cells, numbers, are_ratios)
            ),
            columns_before=[*shows_estimates, True].index(True),
            axis=replace(axis, title=self.x_label),
            limits=limits,
            guides=guides,
            directions=(guides and self.directions) or (),
            color=Palette(inputs.theme.colors).colors[0],
        )

    def _usual_cells(self, source: ForestSource, heading: Text, *, are_ratios: bool) -> CellPatterns:
        # A dash beside a minus sign would be hard to read.
        ends = {"low": "{conf_low}", "high": "{conf_high}"}
        interval = "{conf_low}–{conf_high}" if are_ratios else word("tables.interval", **ends)
        columns = [*source.counts.items(), (heading, f"{{estimate}} ({interval})")]
        tests = [name for name in ("p_interaction", "p_value") if name in source.frame.columns]
        for name in tests[:1]:
            if not source.frame[name].missing.all():
                columns.append((column_title(name, source.labels, "subgroups"), f"{{{name}}}"))
        return CellPatterns.side_by_side(*columns)

    def _axis(self, numbers: Floats, guides: Sequence[float], *, are_ratios: bool) -> tuple[Axis, tuple[float, float]]:
        given = self.x_limits or (None, None)
        places = [place for place in (*given, *guides, *self.x_breaks) if place is not None]
        is_positive = not (numbers < 0).any() and all(place > 0 for place in places)
        if self.x_scale == "log" and not is_positive:
            raise Fault(
                "not_on_log_scale",
                "a log axis has no place for an estimate, a limit or a line at or below 0; remove `x_scale`, or for "
                "the logarithms of ratios write `exponentiate: true`",
            )
        is_log = are_ratios and is_positive and self.x_scale != "linear"
        usual = _usual_limits(numbers, [*guides, *self.x_breaks], is_log=is_log)
        low, high = (float(end if limit is None else limit) for limit, end in zip(given, usual))
        if not -np.inf < low < high < np.inf:
            raise Fault("limits_out_of_order", "`x_limits` leave the axis no length; give a lower and a higher number")
        breaks = tuple(Variable.of([place]) for place in sorted(self.x_breaks)) if self.given("x_breaks") else None
        return Axis(is_log=is_log, breaks=breaks), (low, high)

    def _texts(self, cells: CellPatterns, frame: Frame, labels: Labels) -> list[list[Text]]:
        """Return the text of each row's cells."""
        cells.check_names(pattern_names(cells, frame))
        notation = NumberStyle(self.digits, decimal=decimal_mark())
        writer = CellWriter(notation, Stars(DEFAULT_STARS))
        rows = values_read(cells, frame, labels, notation)
        for pattern in cells.patterns:
            for field in (field for field in pattern.fields if field.format or field.decimals is not None):
                if types := {type(row[field.name]) for row in rows if field.name in row}:
                    with blame(pattern.source):
                        check_format(field, types, pattern.source)
        widths = frame["conf_high"].numbers() - frame["conf_low"].numbers()
        texts = []
        for values, width in zip(rows, widths):
            for name in _NUMBERS:
                if isinstance(value := values.get(name), NumberValue):
                    values[name] = NumberValue(value.value)
            decimals = RowDecimals(notation.enough_for([width / 2]))
            texts.append([_written(writer, CellValues(values), lines, decimals) for _, lines in cells.columns])
        return texts

    @staticmethod
    def _rows(
        entries: Sequence[ForestEntry], texts: list[list[Text]], cells: CellPatterns, numbers: Floats, are_ratios: bool
    ) -> Iterator[ForestRow]:
        names = [_names_in(lines) for _, lines in cells.columns]
        blocks: dict[Text | int, list[ForestEntry]] = {}
        for index, entry in enumerate(entries):
            blocks.setdefault(entry.heading or index, []).append(entry)
        for block in blocks.values():
            heading = block[0].heading
            is_headed = bool(heading and (len(block) > 1 or block[0].label))
            shared = [texts[entry.position] for entry in block if entry.position is not None]
            in_heading = [
                is_headed and read <= _OF_HEADINGS and len({row[column] for row in shared}) == 1
                for column, read in enumerate(names)
            ]
            if is_headed:
                yield ForestRow(
                    heading, tuple(text if up else Text() for text, up in zip(shared[0], in_heading)), "heading"
                )
            for _, label, position, is_overall in block:
                if position is None:
                    words = (Text(),) * len(names)
                    yield ForestRow(label, words, "reference", is_headed, (float(are_ratios), np.nan, np.nan))
                    continue
                words = tuple(
                    Text() if up else text or (phrase("figures.not_estimable") if "estimate" in read else text)
                    for text, up, read in zip(texts[position], in_heading, names)
                )
                role: Literal["overall", "estimate"] = "overall" if is_overall else "estimate"
                yield ForestRow(label or heading, words, role, is_headed, tuple(numbers[position]))


def _written(writer: CellWriter, values: CellValues, lines: Lines, decimals: RowDecimals) -> Text:
    texts = []
    for cell in writer.lines(values._replace(align="center"), lines, decimals):
        texts.append(cell.text or Text.literal((cell.number + cell.stars).replace("-", MINUS)))
    return Text(BREAK.join(text.source for text in texts if text))
