"""What came of a build."""

from dataclasses import dataclass, field
from typing import NamedTuple

from regpress.notices.notice import Notice


class EntryOutcome(NamedTuple):
    """One edition of one `for_each` value. Its values are as JSON holds them."""

    # From the output folder; empty for a spec that is built once.
    folder: str
    # As the spec names it; empty without `editions`.
    edition: str
    # By this run, even if no byte changed. After a failure the folder may still hold an earlier run's report.
    is_published: bool
    shows_solutions: bool
    params: dict[str, object]
    # Its row of the roster.
    columns: dict[str, object]


@dataclass
class BuildOutcome:
    """`status` is the command's exit status."""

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
    # Its id in the archive.
    run: str | None = None
    # A line for each letter that `--deliver` sent, or that `--dry-run` would send.
    deliveries: list[str] = field(default_factory=list)

    @property
    def entries(self) -> dict[str, bool]:
        """Whether each edition or `for_each` entry was published, by its folder."""
        return {report.folder: report.is_published for report in self.reports if report.folder}
