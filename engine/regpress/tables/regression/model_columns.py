"""The tags of a regression table's columns where those are models, and the rows of headings that they make."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, unknown
from regpress.notices.phrases import listed
from regpress.spec.loader import is_default
from regpress.tables.layout import HeadingRow
from regpress.tables.regression.estimates import EstimateValues
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.regression.shown_fits import Column, Slot, TablePanel, columns_in
from regpress.tables.values import BLANK, CellValues, Record, Tag
from regpress.tables.wording import reads_n
from regpress.text.inline import Text


def number_text(index: int) -> Text:
    return Text.literal(f"({index + 1})")


def group_tags(places: Sequence[Sequence[Column]], groups: Mapping[Text, Sequence[str]]) -> list[Tag | None]:
    """Return the group over each place in the table's width. A place holds the fits that stand one above another."""
    names_at = [{name for column in columns for name in (column.model, column.fit.name)} for columns in places]
    tags: list[Tag | None] = [None] * len(places)
    for title, names in groups.items():
        for name in names:
            if not is_default(name) and not any(name in present for present in names_at):
                models = dict.fromkeys(column.model for columns in places for column in columns)
                raise unknown("model in this table named", name, models)
        found = [
            index for index, present in enumerate(names_at) if tags[index] is None and not present.isdisjoint(names)
        ]
        if not found and all(map(is_default, names)):
            continue
        if not found or any(places[index] and index not in found for index in range(found[0], found[-1])):
            raise Fault(
                "group_not_adjacent",
                "{names} must be neighbours in `models`, and in one group only; reorder them",
                names=listed(names),
                at=title,
            )
        tags[found[0] : found[-1] + 1] = [Tag(title)] * (found[-1] + 1 - found[0])
    return tags


class _SlotHeadings(NamedTuple):
    """What stands over one slot, from the top down. Each may be blank."""

    outcome: Text
    # The author's heading, where `name` is that of one of its model's several fits.
    title: Text
    name: Text
    equations: tuple[Text, ...]


def _names(slot: Slot, labels: Labels, options: RegressionOptions, *, with_outcomes: bool) -> _SlotHeadings:
    part = slot.part(labels)
    if with_outcomes:
        # Under a row of outcomes, a heading need not repeat its own.
        part = slot.part(labels, with_outcome=False) or part
    title, name = (slot.heading or Text(), part) if part else (Text(), slot.heading or Text())
    if slot.columns:
        title = options.headed(title, slot.size) if reads_n(title) else title
        name = options.headed(name, slot.size)
    return _SlotHeadings(
        labels.expression(slot.outcome) if with_outcomes and slot.outcome else Text(),
        title,
        name,
        tuple(labels.level(slot.outcome, equation) if equation else Text() for equation in slot.equations),
    )


def _agree(panels: Sequence[TablePanel], describe: Callable[[Slot], Hashable]) -> bool:
    """Return whether the slots that stand one above another are described alike. A blank agrees with any."""
    by_panel = [[slot for slot in panel.slots for _ in range(slot.width)] for panel in panels]
    return all(
        len({(slot.width, describe(slot)) for slot in slots if slot.columns or slot.heading}) <= 1
        for slots in zip(*by_panel)
    )


def outcomes_differ(panel: TablePanel) -> bool:
    return len({slot.outcome for slot in panel.slots} - {""}) > 1


class SharedHeadings:
    """Decides which headings hold for all panels, and so stand in the table's head, and which each panel repeats."""

    def __init__(
        self, panels: Sequence[TablePanel], options: RegressionOptions, labels: Labels, *, has_cell_headings: bool
    ) -> None:
        self.panels = panels
        self.options = options
        self.labels = labels
        self.shares_names = _agree(panels, lambda slot: _names(slot, labels, options, with_outcomes=False))
        self.shares_outcomes = _agree(panels, lambda slot: slot.outcome)
        # Panels may divide one width among their fits in different ways; then it is the columns that are numbered.
        self.widths = [slot.width for slot in panels[0].slots]
        if any([slot.width for slot in panel.slots] != self.widths for panel in panels):
            self.widths = [1] * panels[0].width
        slots = [slot for panel in panels for slot in panel.slots if slot.columns]
        is_alone = has_cell_headings and all(len(panel.slots) == 1 for panel in panels)
        self.is_numbered = options.numbered or not (
            is_alone or (self.shares_names and all(slot.heading for slot in slots))
        )
        numbers = [Tag(number_text(index) if self.is_numbered else Text()) for index in range(len(self.widths))]
        self.numbers = [tag for tag, width in zip(numbers, self.widths) for _ in range(width)]
        by_panel = [[slot for slot in panel.slots for _ in range(slot.width)] for panel in panels]
        self.groups = group_tags([columns_in(slots) for slots in zip(*by_panel)], options.column_groups)
        self.extras = [Tag(title, rank=-1) for title in options.extra_columns]
        self._shared_tags: dict[tuple[str, Text], Tag] = {}

    @property
    def has_outcomes_in_head(self) -> bool:
        return self.shares_names and self.shares_outcomes

    def rows(self) -> list[HeadingRow]:
        in_panels = not self.shares_names
        return [
            HeadingRow("group", ruled=True),
            HeadingRow("outcome", ruled=True, in_panels=not self.has_outcomes_in_head),
            HeadingRow("title", ruled=True, in_panels=in_panels),
            HeadingRow("model", in_panels=in_panels),
            HeadingRow("number"),
            HeadingRow("equation", in_panels=in_panels),
        ]

    def names(self, panel: TablePanel) -> list[_SlotHeadings]:
        wants_outcomes = self.options.outcome_row
        if not self.has_outcomes_in_head:
            with_outcomes = wants_outcomes is not False and outcomes_differ(panel)
        else:
            with_outcomes = any(map(outcomes_differ, self.panels)) if wants_outcomes is None else wants_outcomes
        names = [_names(slot, self.labels, self.options, with_outcomes=with_outcomes) for slot in panel.slots]
        if self.shares_names and not self.shares_outcomes:
            # The head has the names that hold for every panel.
            plain = [_names(slot, self.labels, self.options, with_outcomes=False) for slot in panel.slots]
            return [common._replace(outcome=named.outcome) for common, named in zip(plain, names)]
        if all(self.options.headed(named.outcome, slot.size) == named.name for named, slot in zip(names, panel.slots)):
            return [named._replace(outcome=Text()) for named in names]
        return names

    def slots_at(self, panel: TablePanel, slot: Slot) -> Sequence[Slot]:
        """Return the slots that share a slot's headings: those above and below it, unless each panel has its own."""
        if not self.shares_names or any(len(other.slots) != len(panel.slots) for other in self.panels):
            return [slot]
        return [other.slots[panel.slots.index(slot)] for other in self.panels]

    def shared_tag(self, dimension: str, label: Text) -> dict[str, Tag]:
        """Return the tag that neighbours with this label share, by its dimension; nothing if the label is blank."""
        return {dimension: self._shared_tags.setdefault((dimension, label), Tag(label))} if label else {}


class PanelColumns:
    """The tags of one panel's columns."""

    def __init__(self, panel: TablePanel, head: SharedHeadings, estimates: EstimateValues) -> None:
        self.panel_tag = {"panel": Tag(panel.title)}
        self.extras = [{**self.panel_tag, "extra": tag} for tag in head.extras]
        self.slot_of = {column: slot for slot in panel.slots for column in slot.columns}
        # A heading in the table's head must hold for the fits of every panel.
        self.cells = {
            slot: estimates.cells_of(columns_in(head.slots_at(panel, slot)), slot.size) for slot in panel.slots
        }
        self._slots: dict[Slot, dict[str, Tag]] = {}
        self._equations: dict[tuple[Slot, str], dict[str, Tag]] = {}
        for slot, names in zip(panel.slots, head.names(panel)):
            start = len(self._equations)
            known_as = (*slot.names, str(head.numbers[start].label))
            self._slots[slot] = {
                **self.panel_tag,
                "model": Tag(names.name, tuple(filter(None, known_as))),
                **head.shared_tag("outcome", names.outcome),
                **head.shared_tag("title", names.title),
            }
            for position, (equation, label) in enumerate(zip(slot.equations, names.equations), start):
                group = head.groups[position]
                self._equations[slot, equation] = {
                    **self._slots[slot],
                    "equation": Tag(label, (equation,)),
                    "number": head.numbers[position],
                    **({"group": group} if group else {}),
                }

    def of_slot(self, slot: Slot) -> Mapping[str, Tag]:
        return self._slots[slot]

    def of_equation(self, slot: Slot, equation: str) -> Mapping[str, Tag]:
        return self._equations[slot, equation]

    def declared(self) -> list[Record]:
        """Return records that add every column, in order, whether or not it will have an estimate."""
        return [
            *(Record(tags, BLANK) for tags in self.extras),
            *(Record(tags, CellValues({}, self.cells[slot])) for (slot, _), tags in self._equations.items()),
        ]
