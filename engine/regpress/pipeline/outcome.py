"""The outcome of a build, as the command and the Python API report it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from regpress.notices.notice import Notice


class EntryOutcome(NamedTuple):
    """The outcome for one edition of one `for_each` value. Its parameters and columns are JSON values."""

    # Its path from the output folder; empty for a spec that is built once.
    folder: str
    # The edition's name in the spec; empty without `editions`.
    edition: str
    # Whether this run published it, even if no byte changed. After a failure an earlier report may remain.
    is_published: bool
    shows_solutions: bool
    params: dict[str, object]
    # Its row of the roster.
    columns: dict[str, object]


@dataclass
class BuildOutcome:
    """The outcome of a whole build. `status` is the command's exit status."""

    status: int = 0
    faults: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    # The published files of the entries that were built, relative to the output folder.
    files: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    reports: list[EntryOutcome] = field(default_factory=list)
    # The parameters that all entries share.
    params: dict[str, object] = field(default_factory=dict)
    # Why each part was rebuilt.
    reasons: list[str] = field(default_factory=list)
    # The failed assertions that `--accept` let through.
    accepted: list[str] = field(default_factory=list)
    # The run's id in the archive.
    run: str | None = None
    # A line for each email that `--deliver` sent, or that `--dry-run` would send.
    deliveries: list[str] = field(default_factory=list)

    @property
    def entries(self) -> dict[str, bool]:
        """Whether each edition or `for_each` entry was published, by its folder."""
        return {report.folder: report.is_published for report in self.reports if report.folder}
