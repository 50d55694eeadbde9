"""Mail messages, composed so that no value from data can add a header or a recipient."""

import mimetypes
from dataclasses import dataclass
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import formatdate, parseaddr
from pathlib import Path

from regpress.pipeline.hashing import digest_of

# A header that `_one_line` encoded must not be decoded and folded again.
_POLICY = policy.SMTP.clone(refold_source="none", cte_type="7bit")


def _one_line(text: str) -> str:
    words = "".join(character if character.isprintable() else " " for character in text).split()
    line = " ".join(words)
    is_plain = line.isascii() and "=?" not in line
    return Header(line, "us-ascii" if is_plain else "utf-8", header_name="Subject").encode(linesep="\r\n")


@dataclass(frozen=True)
class Email:
    """The email for one entry. `entry` is the entry's folder, which is empty for a spec that is built once."""

    entry: str
    recipients: tuple[str, ...]
    subject: str
    text: str
    attachments: tuple[Path, ...] = ()

    def fingerprint(self) -> str:
        """Return a hash of the entry, subject and attachments, which stays the same when a report is rebuilt."""
        files = [[path.name, digest_of(path.read_bytes())] for path in self.attachments]
        return digest_of([self.entry, self.subject, files])

    def message(self, sender: str, identifier: str) -> EmailMessage:
        message = EmailMessage(_POLICY)
        message["From"] = sender
        message["To"] = ", ".join(self.recipients)
        message.set_raw("Subject", _one_line(self.subject))
        message["Date"] = formatdate(localtime=True)
        message["Message-ID"] = f"<{identifier}@{parseaddr(sender)[1].partition('@')[2]}>"
        # RFC 3834: readers' out-of-office replies then stay silent.
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(self.text)
        for path in self.attachments:
            main_type, subtype = (mimetypes.guess_type(path.name)[0] or "application/octet-stream").split("/")
            message.add_attachment(path.read_bytes(), main_type, subtype, filename=path.name)
        return message
