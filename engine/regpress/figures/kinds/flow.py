"""A CONSORT diagram, whose counts come from datasets' steps and a model's sample."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from regpress.analyses.base import only_fit
from regpress.analyses.inputs import Inputs
from regpress.analyses.source import OfRows
from regpress.data.frame import Frame
from regpress.data.stacks import check_counted_once
from regpress.data.steps import frames_named
from regpress.data.steps.base import StepContext
from regpress.expressions.syntax import call_to
from regpress.expressions.vector import number
from regpress.figures.base import FigureSpec
from regpress.figures.descriptions import by_groups
from regpress.figures.diagrams import FlowChart, FlowStage
from regpress.figures.kinds.row_counts import Change, Counts, StepCounter, changes_by_dataset, counts_by
from regpress.figures.rows import tree_of
from regpress.models.results.terms import Labels, term_key
from regpress.models.rows.selection import reason_text
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, blame, unknown
from regpress.notices.notice import Notice
from regpress.notices.phrases import suggest
from regpress.spec.parts import ModelName, Word, key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined, on_two_lines
from regpress.text.number_formats import write_number

MAX_ARMS = 6
_EXCLUDED = "excluded"


class _Loss(NamedTuple):
    """One reason for which rows leave, with the rows that are left after it."""

    # What follows "excluded." in its label's key. Both it and the words are empty for a step that removes no rows.
    name: str
    words: Text
    counts: Counts


class _Stage(NamedTuple):
    """The losses of one dataset, of the figure's own steps or of a model's sample."""

    # The key of its box's label, and its words if it has none.
    name: str
    words: Text
    losses: list[_Loss]


def _missing(names: Sequence[str], labels: Labels) -> Text:
    if not names:
        return phrase("figures.flow_incomplete")
    return phrase("figures.flow_missing", columns=joined(", ", map(labels.expression, names)))


def _unmet(condition: str, labels: Labels) -> Text:
    """Return the words for the rows that fail a condition."""
    tree = tree_of(condition)
    if tree and (negation := call_to(tree, "!")) and (test := call_to(negation.args[0], "is.na")):
        return _missing([test.args[0].text], labels)
    words = labels.expression(condition)
    if words == Text.literal(condition) and not {'"', "'"} & set(condition):
        for typed, printed in ((">=", "≥"), ("<=", "≤"), ("!=", "≠"), ("==", "=")):
            condition = condition.replace(typed, printed)
        words = Text.literal(condition)
    return phrase("figures.flow_unmet", condition=words)


def _loss(change: Change, labels: Labels) -> _Loss:
    kind, subject, counts = change
    if kind in ("start", "none"):
        return _Loss("", Text(), counts)
    if kind == "filter":
        words = _unmet(subject, labels)
    elif kind == "drop_na":
        words = _missing([subject] if subject else [], labels)
    else:
        words = phrase(f"figures.flow_{kind}", dataset=labels.column(subject))
    return _Loss(subject or kind, words, counts)


def _losses_of_sample(data: ModelData, by: str | None, labels: Labels) -> Iterator[_Loss]:
    """Yield what a model's sample loses. By arm, the reasons after `where` are counted together."""
    frame = data.workspace.frame
    arms = frame[by] if by else number(np.full(frame.rows, np.nan))
    dropped = dict(data.sample.dropped)
    left = frame.rows - dropped.pop("outside_subset", 0)
    if left < frame.rows:
        where = data.model.where.tree.text if data.model.where and not data.model.split else ""
        words = _unmet(where, labels) if where else Text.literal(reason_text("outside_subset")).capitalised()
        yield _Loss(where or "outside_subset", words, counts_by(arms.take(data.subset)))
    reasons = {
        reason: _missing(data.sample.causes.get(reason, ()), labels)
        if reason == "missing"
        else Text.literal(reason_text(reason)).capitalised()
        for reason in dropped
    }
    if by and reasons:
        yield _Loss(", ".join(reasons), joined("; ", reasons.values()), counts_by(arms.take(data.rows)))
        return
    for reason, words in reasons.items():
        left -= dropped[reason]
        yield _Loss(reason, words, {None: left})


def _size(count: int) -> Text:
    # The spaces do not break.
    return Text("($n$\u00a0=\u00a0") + write_number(count, 0, grouped=count >= 10_000) + ")"


def _boxes(first: Text, counts: Sequence[int], stages: Sequence[_Stage], labels: Labels) -> tuple[FlowStage, ...]:
    """Return the boxes of one line of the diagram. `counts` has its rows at first, and then after each loss."""
    later = iter(counts[1:])
    left = counts[0]
    boxes = [FlowStage(on_two_lines(first, _size(left)))]
    for name, words, losses in stages:
        before = left
        reasons: dict[Text, int] = {}
        for loss, count in zip(losses, later):
            if loss.name:
                reason = labels.get(f"{_EXCLUDED}.{loss.name}") or loss.words
                reasons[reason] = reasons.get(reason, 0) + left - count
            left = count
        heading = labels.get(f"{name}.{_EXCLUDED}") or labels.get(_EXCLUDED) or phrase("figures.flow_excluded")
        lines = [text + " " + _size(count) for text, count in ((heading, before - left), *reasons.items())]
        if reasons or labels.get(name) or name == "rows_used":
            boxes.append(
                FlowStage(on_two_lines(labels.get(name) or words, _size(left)), tuple(lines) if reasons else ())
            )
    return tuple(boxes)


class Flow(FigureSpec, OfRows):
    """A CONSORT diagram of the rows that were read, excluded by each step, divided into arms and analyzed."""

    shows_removed_rows: ClassVar[bool] = True
    model: ModelName | None = key(None, "In place of `data`: a model, whose dataset and then whose sample are counted.")
    by: Word | None = key(None, "The column of the arms into which the diagram divides.")
    split_after: Word | None = key(
        None, "The dataset after which the arms divide, so that later losses are by arm; by default, the last."
    )

    def check(self) -> None:
        super().check()
        self.check_effect("split_after", self.by, "says where the arms of `by` divide")
        if self.model and self.given("data", "steps"):
            raise Fault("model_and_data", "a `model` has its own rows; remove `data` and `steps`, or remove `model`")

    def plot(self, inputs: Inputs) -> FlowChart:
        sample = None
        if self.model:
            only_fit(inputs.fits(self.model), self.model)
            (sample,) = inputs.model_data(self.model)
        dataset = str(sample.model.data if sample else self.data)
        frame = inputs.frame(dataset)
        labels = Labels({**inputs.labels, **self.labels}, frame.labels)
        stages, first = self._stages(dataset, frame, inputs, labels)
        split = self._split(stages)
        if sample:
            with blame(self.by):
                losses = list(_losses_of_sample(sample, self.by, labels))
            stages.append(_Stage("rows_used", phrase("figures.flow_analyzed"), losses))
        self._warn_of_unused_labels(stages, inputs)
        common, by_arm = (stages[:split], stages[split:]) if self.by else (stages, [])
        counts = [first, *(loss.counts for stage in common for loss in stage.losses)]
        words = labels.get("rows_read")
        if not words and not any(loss.name for loss in common[0].losses):
            # The first dataset's own box would repeat the first box.
            words = labels.get(common[0].name)
            common[0] = common[0]._replace(name="")
        totals = [sum(by_level.values()) for by_level in counts]
        description = phrase("figures.flow")
        return FlowChart(
            description=by_groups(description, [labels.expression(self.by)] if self.by else []),
            stages=_boxes(words or phrase("figures.flow_read"), totals, common, labels),
            arms=self._arms(self.by, counts[-1], by_arm, labels) if self.by else (),
        )

    def _stages(self, dataset: str, frame: Frame, inputs: Inputs, labels: Labels) -> tuple[list[_Stage], Counts]:
        """Return the stages since the last step that made other rows, and the counts from which they start."""
        parts = list(changes_by_dataset(dataset, self.by, inputs))
        if self.steps:
            counter = StepCounter(self.by)
            context = StepContext(inputs.params, inputs.warn, frames_named(self.steps, inputs.frame))
            frame = counter.run(self.steps, frame, context)
            parts.append(("rows_kept", counter.changes))
        check_counted_once(frame, "this diagram", imputations_cure="draw the data from before they were imputed")
        if self.by:
            with blame(self.by):
                frame.name_of(self.by)
        stages: list[_Stage] = []
        first: Counts = {}
        for name, changes in parts:
            stages.append(_Stage(name, phrase("figures.flow_included"), []))
            for change in changes:
                if change.kind == "start":
                    stages, first = [stages[-1]._replace(losses=[])], change.counts
                else:
                    stages[-1].losses.append(_loss(change, labels))
        return stages, first

    def _split(self, stages: Sequence[_Stage]) -> int:
        """Return how many of the stages come before the arms."""
        names = [stage.name for stage in stages]
        if self.split_after and self.split_after not in names:
            raise unknown("dataset of this diagram named", self.split_after, names, self.split_after)
        return names.index(self.split_after) + 1 if self.split_after else len(names)

    def _arms(
        self, by: str, first: Counts, stages: Sequence[_Stage], labels: Labels
    ) -> tuple[tuple[FlowStage, ...], ...]:
        losses = [loss for stage in stages for loss in stage.losses]
        counts = [first, *(loss.counts for loss in losses)]
        for before, loss in zip(counts, losses):
            has_grown = any(count > before.get(arm, 0) for arm, count in loss.counts.items())
            if has_grown or (not loss.name and loss.counts != before):
                raise Fault(
                    "arms_change",
                    "a step makes or changes {by} after the arms divide; move that step to an earlier dataset, or "
                    "name a later one in `split_after`",
                    by=by,
                    at=self.split_after,
                )
        if not 0 < len(first) <= MAX_ARMS:
            raise Fault(
                "too_many_arms",
                "{by} has {count:,} values, and a flow diagram takes 1 to {most} arms; group them, or remove `by`",
                by=by,
                count=len(first),
                most=MAX_ARMS,
                at=by,
            )
        return tuple(
            _boxes(
                _missing([by], labels) if arm is None else labels.group(by, arm),
                [by_level.get(arm, 0) for by_level in counts],
                stages,
                labels,
            )
            for arm in first
        )

    def _warn_of_unused_labels(self, stages: Sequence[_Stage], inputs: Inputs) -> None:
        known = [f"{_EXCLUDED}.{loss.name}" for stage in stages for loss in stage.losses if loss.name]
        for name, label in self.labels.items() if self.sets_itself("labels") else ():
            if name.startswith(f"{_EXCLUDED}.") and term_key(name) not in map(term_key, known):
                wording = "no rows leave the diagram as {name:quoted}; {cure}"
                cure = suggest(name, known) if known else "remove that label"
                inputs.warn(Notice("unused_flow_label", wording, name=name, cure=cure, at=label))
