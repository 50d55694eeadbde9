"""Finds what changed between two runs: inputs, samples, estimates, signs and significance."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from regpress.models.results.fit import Coefficient, Fit
from regpress.models.results.saved import from_json
from regpress.notices.faults import Fault
from regpress.pipeline.manifest import read_manifest
from regpress.text.catalogue import word

_SIGNIFICANT = 0.05


class Snapshot(NamedTuple):
    """The fits, inputs and parameters of one entry in one run."""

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


def _is_significant(row: Coefficient) -> bool:
    return row.p_value is not None and row.p_value < _SIGNIFICANT


class CoefficientChange(NamedTuple):
    """One coefficient in two runs. `before` or `after` is None if that run lacks it."""

    model: str
    # The coefficient's name, which has its equation if the model has several.
    term: str
    before: Coefficient | None
    after: Coefficient | None

    @property
    def in_standard_errors(self) -> float | None:
        """The change in the estimate, in units of its earlier standard error."""
        if not (self.before and self.after and self.before.std_error):
            return None
        return ((self.after.estimate or 0) - (self.before.estimate or 0)) / self.before.std_error

    @property
    def changed_sign(self) -> bool:
        """Whether the estimate changed sign.

        Thresholds and scales do not count, since their signs and significance mean nothing.
        """
        if self.before is None or self.after is None or self.after.role != "coefficient":
            return False
        return (self.before.estimate or 0) * (self.after.estimate or 0) < 0

    @property
    def changed_significance(self) -> bool:
        if self.before is None or self.after is None or self.after.role != "coefficient":
            return False
        return _is_significant(self.before) != _is_significant(self.after)

    @property
    def remark(self) -> str:
        if self.before is None:
            return word("changes.new")
        if self.after is None:
            return word("changes.gone")
        remarks = []
        if self.changed_sign:
            remarks.append(word("changes.sign_changed"))
        if self.changed_significance:
            remarks.append(
                word("changes.now_significant" if _is_significant(self.after) else "changes.not_significant")
            )
        return ", ".join(remarks)


def _estimated(fit: Fit | None) -> dict[str, Coefficient]:
    return {row.name: row for row in fit.coefficients if row.estimate is not None} if fit else {}


def coefficient_changes(before: Mapping[str, Fit], after: Mapping[str, Fit]) -> list[CoefficientChange]:
    found = []
    for name in {**after, **before}:
        old = _estimated(before.get(name))
        new = _estimated(after.get(name))
        found += [CoefficientChange(name, term, old.get(term), new.get(term)) for term in {**new, **old}]
    return found


def sizes(name: str, before: Mapping[str, Fit], after: Mapping[str, Fit]) -> list[float | None]:
    """Return a model's number of observations in each run."""
    return [fits[name].statistics.get("nobs") if name in fits else None for fits in (before, after)]


def differences(before: Mapping[str, object], after: Mapping[str, object]) -> dict[str, tuple[object, object]]:
    return {
        name: (before.get(name), after.get(name)) for name in {**after, **before} if before.get(name) != after.get(name)
    }
