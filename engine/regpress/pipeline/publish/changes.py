"""What changed between two runs: inputs, samples, estimates, signs and significance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from regpress.models.results.fit import Coefficient, Fit
from regpress.models.results.saved import from_json
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.pipeline.publish.manifest import read_manifest
from regpress.tables.numbers import Notation
from regpress.tables.table import Block, Cell, Table, heading, line, stub
from regpress.text.inline import Text

_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Snapshot:
    """One entry of one run."""

    fits: Mapping[str, Fit]
    inputs: Mapping[str, str]
    parameters: Mapping[str, object]

    @classmethod
    def read(cls, folder: Path) -> "Snapshot":
        if (manifest := read_manifest(folder)) is None:
            raise Fault(
                "not_a_build", "{folder} holds no build; name an archived run or an output folder", folder=folder
            )
        paths = [folder / name for name in manifest.files if name.startswith("models/")]
        fits = [from_json(path.read_text("utf-8"), str(path)) for path in paths]
        return cls({fit.name: fit for fit in fits}, manifest.inputs, manifest.parameters)


class Shift(NamedTuple):
    model: str
    term: str
    before: Coefficient | None
    after: Coefficient | None

    @property
    def in_errors(self) -> float | None:
        """The change in the estimate, in units of its earlier standard error."""
        if not (self.before and self.after and self.before.std_error):
            return None
        return ((self.after.estimate or 0) - (self.before.estimate or 0)) / self.before.std_error

    @property
    def changed_sign(self) -> bool:
        return bool(self.before and self.after and (self.before.estimate or 0) * (self.after.estimate or 0) < 0)

    @property
    def significance(self) -> str:
        was, is_now = (
            row is not None and row.p_value is not None and row.p_value < _SIGNIFICANT
            for row in (self.before, self.after)
        )
        return (
            ""
            if was == is_now or not (self.before and self.after)
            else "now significant"
            if is_now
            else "no longer significant"
        )

    @property
    def remark(self) -> str:
        presence = "new" if self.before is None else "gone" if self.after is None else ""
        return ", ".join(filter(None, (presence, "sign changed" * self.changed_sign, self.significance)))


def shifts(before: Mapping[str, Fit], after: Mapping[str, Fit]) -> list[Shift]:
    found = []
    for name in {**after, **before}:
        old, new = (
            {row.term: row for row in own[name].coefficients if row.estimate is not None} if name in own else {}
            for own in (before, after)
        )
        found += [Shift(name, term, old.get(term), new.get(term)) for term in {**new, **old}]
    return found


def sizes(name: str, before: Mapping[str, Fit], after: Mapping[str, Fit]) -> list[float | None]:
    return [own[name].statistics.get("nobs") if name in own else None for own in (before, after)]


def differences(before: Mapping[str, object], after: Mapping[str, object]) -> dict[str, tuple[object, object]]:
    return {
        name: (before.get(name), after.get(name)) for name in {**after, **before} if before.get(name) != after.get(name)
    }


def changes_table(before: Mapping[str, Fit], after: Mapping[str, Fit], labels: Labels, names: Sequence[str]) -> Table:
    notation, found = Notation(3), shifts(before, after)
    body: list[Block] = []
    for name in names:
        body.append(Block(title=labels.column(name), rule_above=bool(body)))
        terms = {term.name: term for own in (before, after) if name in own for term in own[name].terms}
        for shift in (shift for shift in found if shift.model == name):
            rows = (shift.before, shift.after)
            decimals = notation.enough_for(row.std_error for row in rows if row)
            estimates = [notation.cell(row.estimate if row else None, decimals) for row in rows]
            body.append(
                line(
                    labels.term(terms[shift.term]), [*estimates, notation.cell(shift.in_errors, 2), stub(shift.remark)]
                )
            )
        body.append(
            line("Num. obs.", [*(notation.count(size, True) for size in sizes(name, before, after)), Cell(), Cell()])
        )
    head = ((Cell(), *map(heading, ("Before", "Now", "Shift")), Cell()),)
    note = Text("A shift is in units of the earlier standard error. Significance is at the 5% level.")
    return Table(head, tuple(body), subject="Changes since the previous run", notes=(note,))
