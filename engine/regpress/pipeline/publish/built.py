"""What building one entry gives. It may come from another process."""

from dataclasses import dataclass, field

from regpress.notices.notice import Notice
from regpress.pipeline.plan.entries import Entry
from regpress.pipeline.publish.records import EntryRecord, RecordedNumber
from regpress.spec.audience import Audience
from regpress.text.language import ENGLISH, Language


@dataclass
class Built:
    """`files` are by their path in the entry's folder. After a fault there are none."""

    entry: Entry
    audience: Audience
    files: dict[str, bytes] = field(default_factory=dict)
    status: int = 0
    faults: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    language: Language = ENGLISH
    # The parameters that its manifest lists.
    public_params: dict[str, object] = field(default_factory=dict)
    numbers: dict[str, RecordedNumber] = field(default_factory=dict)
    # The failed assertions that `--accept` let through.
    accepted: list[str] = field(default_factory=list)
    # Why the PDF that the spec asks for is not among the files.
    pdf_absence: Notice | None = None
    # For the archive, if the request keeps one.
    record: EntryRecord | None = None
    # For a letter, as plain text.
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
