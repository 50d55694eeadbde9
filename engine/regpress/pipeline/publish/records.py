"""The record that the archive keeps of each entry, besides its published files."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from regpress.document.bounded import Bounded, BoundedWrittenNumber
from regpress.pipeline.manifest import Manifest
from regpress.spec.params import WrittenNumber

_COMMAND = re.compile(r"^\\newcommand\{\\([A-Za-z]+)\}\{(.*)\}$", re.MULTILINE)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class RecordedNumber:
    """One of a spec's `numbers`: its `text` as printed, and its `value` if it is a number or a boolean."""

    text: str
    value: float | None
    # Whether a filter wrote the text.
    is_formatted: bool
    # Whether the spec gave `none` for it. Its text is then empty.
    is_missing: bool = False

    def as_value(self) -> float | date | str | None:
        """Return the value for templates, which prints as `text` and calculates as `value`."""
        if self.is_missing:
            return None
        if self.value is None:
            with suppress(ValueError):
                return date.fromisoformat(self.text) if _ISO_DATE.fullmatch(self.text) else self.text
            return self.text
        if not self.is_formatted:
            return self.value
        number = (BoundedWrittenNumber if isinstance(self.value, Bounded) else WrittenNumber)(self.value)
        number.written = self.text
        return number


@dataclass(frozen=True)
class EntryRecord:
    """The archive's record of one entry.

    It holds what a student's manifest leaves out, so it is never written to a published folder.
    """

    parameters: Mapping[str, object]
    # The hash of each data file and live source.
    inputs: Mapping[str, str]
    # The hash of the spec's datasets, models and analyses. Format 1 has only that of the whole spec, in `inputs`.
    definitions: str | None = None
    numbers: Mapping[str, RecordedNumber] = field(default_factory=dict)
    # Saved fits, where the folder hides them and the spec reads `previous`.
    models: Sequence[dict[str, Any]] = ()
    # The parameter that orders its runs.
    period: str | None = None
    # The id of the run that was its `previous`, if the spec reads that.
    compared_with: str | None = None

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "EntryRecord":
        numbers = {name: RecordedNumber(**number) for name, number in record["numbers"].items()}
        return cls(**{**record, "numbers": numbers})

    @classmethod
    def from_format_1(cls, folder: Path, manifest: Manifest) -> "EntryRecord":
        """Rebuild the record from an entry's published files, which are all that format 1 kept."""
        numbers = {}
        with suppress(OSError):
            for name, latex in _COMMAND.findall((folder / "numbers.tex").read_text("utf-8")):
                numbers[name] = _from_latex(latex)
        return cls(manifest.parameters, manifest.inputs, numbers=numbers)


def _from_latex(latex: str) -> RecordedNumber:
    text = latex.replace(r"\ensuremath{-", "−")
    text = re.sub(r"\\([%$&#_])|[{}]", lambda match: match[1] or "", text)
    number = re.fullmatch(r"(−?(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)?(?:e[-+]\d+)?)(%?)", text)
    if number is None:
        return RecordedNumber(text, None, is_formatted=True)
    value = float(number[1].replace("−", "-").replace(",", ""))
    return RecordedNumber(text, value / 100 if number[2] else value, is_formatted=True)
