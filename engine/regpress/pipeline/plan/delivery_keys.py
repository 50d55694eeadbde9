"""The spec's `deliver` key."""

from collections.abc import Collection

from regpress.notices.faults import Fault, unknown
from regpress.notices.phrases import listed
from regpress.pipeline.plan.mail_addresses import address_of
from regpress.spec.parts import Many, Part, Word, key


class EmailKeys(Part):
    """Who is sent each published report. The texts keep their `{{ ... }}` until an entry fills them in."""

    to: Many[Word] = key(..., "The readers' addresses. Each may read `params` or `entry`.", min_length=1)
    subject: Word | None = key(None, "The subject; by default the document's title.")
    message: Word | None = key(None, "The message's opening lines; by default the document's title.")
    edition: Word | None = key(None, "The edition to send. A spec with `editions` must name one.")
    attach: Many[Word] = key(
        (), "Formats of the document (`docx`) or files of the entry (`tables/t.csv`); by default the PDF."
    )
    on_failure: Many[Word] = key((), "The owner's addresses, which are told of any fault or failed assertion.")

    def check(self) -> None:
        for address in (*self.on_failure, *(address for address in self.to if "{{" not in address)):
            address_of(address, at=address)

    def sends(self, edition: str) -> bool:
        return self.edition is None or self.edition == edition

    def check_edition(self, editions: Collection[str]) -> None:
        if self.edition is not None and self.edition not in editions:
            raise unknown("edition", self.edition, editions)
        if self.edition is None and editions:
            raise Fault(
                "deliver_needs_edition",
                "say which edition is sent: add `edition:` with {editions}",
                editions=listed(editions, last="or"),
                at=self,
            )


class Deliver(Part):
    """Where `regpress build --deliver` sends the reports."""

    email: EmailKeys = key(..., "By mail.")
