"""The result of building one entry, which may be sent back from another process."""

from dataclasses import dataclass, field

from regpress.notices.notice import Notice
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.publish.records import EntryRecord, RecordedNumber
from regpress.spec.audience import Audience
from regpress.text.language import ENGLISH, Language


@dataclass
class EntryResult:
    """One entry's files, warnings and faults.

    `files` are keyed by their path in the entry's folder, and there are none after a fault.
    """

    entry: Entry
    audience: Audience
    files: dict[str, bytes] = field(default_factory=dict)
    status: int = 0
    faults: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    language: Language = ENGLISH
    is_apa: bool = False
    # The parameters that its manifest lists.
    public_params: dict[str, object] = field(default_factory=dict)
    numbers: dict[str, RecordedNumber] = field(default_factory=dict)
    # The failed assertions that `--accept` let through.
    accepted: list[str] = field(default_factory=list)
    # Why the PDF that the spec asks for is not among the files.
    missing_pdf_warning: Notice | None = None
    # Its record for the archive, if the run is archived.
    record: EntryRecord | None = None
    # The title and the summary lines of its email, as plain text.
    title: str = ""
    summary: list[str] = field(default_factory=list)
    # Why each part was rebuilt.
    reasons: dict[str, str] = field(default_factory=dict)
    # The hash of every file that was read.
    inputs: dict[str, str] = field(default_factory=dict)
    cache_keys: set[str] = field(default_factory=set)
    # Whether the same files could give another result next time.
    is_volatile: bool = False

    @property
    def hides_solutions(self) -> bool:
        return self.audience is Audience.STUDENT

    @property
    def shows_solutions(self) -> bool:
        return self.audience is Audience.INSTRUCTOR
