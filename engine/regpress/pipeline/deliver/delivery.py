"""Composes the email for each report, and sends it to the recipients who have not had it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from uuid import uuid4

from regpress.notices.faults import Fault, Faults, unknown
from regpress.notices.notice import Notice
from regpress.pipeline.deliver.emails import Email
from regpress.pipeline.deliver.sent import SentLog
from regpress.pipeline.deliver.server import ServerUnreachableError, SmtpServer
from regpress.pipeline.hashing import digest_of
from regpress.pipeline.output_folder import MANIFEST
from regpress.pipeline.plan.delivery_keys import EmailKeys
from regpress.pipeline.plan.mail_addresses import address_of
from regpress.spec.params import Params, fill, not_a_parameter
from regpress.text.catalogue import word
from regpress.text.language import ENGLISH, Language, in_language

# The document's formats, in the order in which one is chosen when `attach` names none.
_DEFAULT_ATTACHMENTS = ("pdf", "docx", "html")
_NON_DOCUMENT_FILES = (MANIFEST, "numbers.tex", "numbers.csv")
_MAX_FAULTS_IN_EMAIL = 50


@dataclass(frozen=True)
class Report:
    """An entry that this run published. `files` are relative to its `folder`, and `summary` is lines of plain text."""

    entry: str
    edition: str
    folder: Path
    params: Params
    files: Sequence[str]
    title: str
    shows_solutions: bool
    summary: Sequence[str] = ()
    language: Language = ENGLISH


@dataclass
class Delivery:
    """The result of sending.

    `emails` were sent, or would be under `--dry-run`. `already_sent` counts the emails that an earlier run sent.
    """

    emails: list[Email] = field(default_factory=list)
    already_sent: int = 0
    faults: list[Notice] = field(default_factory=list)

    def lines(self, *, is_dry_run: bool) -> list[str]:
        """Return one line for each email, to print in the terminal."""
        verb = "Would send" if is_dry_run else "Sent"
        lines = []
        for email in self.emails:
            files = ", ".join(PurePosixPath(email.entry, path.name).as_posix() for path in email.attachments)
            subject = " ".join(email.subject.split())
            lines.append(f"{verb} {subject!r} to {', '.join(email.recipients)}" + (f", with {files}" if files else ""))
        if self.already_sent:
            lines.append(f"Sent before, and not again: {self.already_sent}")
        return lines


def documents_among(files: Iterable[str]) -> dict[str, str]:
    """Return the names of the document's files among an entry's files, by format."""
    return {Path(name).suffix[1:]: name for name in files if "/" not in name and name not in _NON_DOCUMENT_FILES}


def _attachments(keys: EmailKeys, report: Report) -> tuple[Path, ...]:
    documents = documents_among(report.files)
    wanted = [fill(name, report.params) for name in keys.attach]
    wanted = wanted or [kind for kind in _DEFAULT_ATTACHMENTS if kind in documents][:1]
    if not wanted:
        raise Fault("nothing_to_attach", "there is no document to send; add one, or name files under `attach`", at=keys)
    for name in wanted:
        if name not in documents and name not in report.files:
            raise unknown("published format or file", name, [*documents, *report.files], at=keys)
    return tuple(report.folder / documents.get(name, name) for name in dict.fromkeys(wanted))


def _filled(text: str, params: Params) -> str:
    """Return the text with its parameters filled in.

    Raise a fault for any other template syntax, which would be mailed literally.
    """
    if stray := re.search(r"\{[{%].*?([%}]\}|$)", fill(text, params, lambda _: ""), re.MULTILINE):
        raise not_a_parameter(stray[0], at=text)
    return fill(text, params)


def compose_email(keys: EmailKeys, report: Report) -> Email:
    """Return the email for a report, or raise a fault if `deliver.email` cannot send it. No file is read."""
    is_personal = any(fill(address, report.params) != address for address in keys.to)
    if report.shows_solutions and (is_personal or keys.edition is None):
        raise Fault(
            "solutions_to_students",
            "this edition shows the solutions, so it is sent only if `edition` names it and the addresses under `to` "
            "are written out; for students, name their edition",
            at=keys,
        )
    recipients = dict.fromkeys(address_of(fill(address, report.params), at=address) for address in keys.to)
    attachments = _attachments(keys, report)
    introduction = report.title if keys.message is None else _filled(keys.message, report.params).strip()
    attached = word("mail.attached", files=", ".join(path.name for path in attachments))
    paragraphs = [introduction, "\n".join(report.summary), attached]
    return Email(
        entry=report.entry,
        recipients=tuple(recipients),
        subject=report.title if keys.subject is None else _filled(keys.subject, report.params),
        text="\n\n".join(filter(None, paragraphs)),
        attachments=attachments,
    )


def _send(email: Email, fingerprint: str, server: SmtpServer, log: SentLog, faults: Faults) -> Email:
    """Send and log an email, and return it with only the recipients whom the server accepted."""
    # If a kill falls between sending and logging, mail programs know the second copy by its identifier.
    message = email.message(server.sender, identifier=digest_of([fingerprint, email.recipients])[:32])
    refused = server.send(message, email.recipients)
    accepted = tuple(address for address in email.recipients if address not in refused)
    log.add(email.entry, fingerprint, accepted)
    for address, reason in refused.items():
        faults.add(
            "not_delivered",
            "{subject:quoted} was not sent to {address} ({reason}); check the address, then build again with "
            "--deliver, which sends only what is still due",
            subject=email.subject,
            address=address,
            reason=reason,
        )
    return replace(email, recipients=accepted)


def deliver(keys: EmailKeys, reports: Iterable[Report], log: SentLog, server: SmtpServer | None) -> Delivery:
    """Send each report of the chosen edition to those who have not had it. With no server, only list the emails."""
    delivery = Delivery()
    faults = Faults()
    for report in reports:
        if not keys.sends(report.edition):
            continue
        try:
            with in_language(report.language):
                email = compose_email(keys, report)
            fingerprint = email.fingerprint()
            due = tuple(address for address in email.recipients if not log.has(fingerprint, address))
            if not due:
                delivery.already_sent += 1
                continue
            email = replace(email, recipients=due)
            if server is not None:
                email = _send(email, fingerprint, server, log, faults)
            if email.recipients:
                delivery.emails.append(email)
        except ServerUnreachableError as fault:
            faults.include(fault)
            break
        except Fault as fault:
            prefix = f"{report.entry}: " if report.entry else ""
            faults.include(Fault.of(notice.prefixed(prefix) for notice in fault.notices))
    delivery.faults = faults.notices
    return delivery


def failure_email(owners: Sequence[str], spec: str, faults: Sequence[Notice]) -> Email:
    lines = [str(notice) for notice in faults[:_MAX_FAULTS_IN_EMAIL]]
    if len(faults) > _MAX_FAULTS_IN_EMAIL:
        lines.append(f"... and {len(faults) - _MAX_FAULTS_IN_EMAIL} more")
    introduction = f"The build of {spec} had these faults. A report that failed was sent to no reader."
    return Email("", tuple(map(address_of, owners)), f"regpress: {spec} failed", "\n\n".join([introduction, *lines]))


def send_failure_email(email: Email, server: SmtpServer) -> None:
    refused = server.send(email.message(server.sender, identifier=uuid4().hex), email.recipients)
    for address, reason in refused.items():
        raise Fault(
            "owner_not_told",
            "the failure could not be mailed to {address} ({reason}); check `on_failure`",
            address=address,
            reason=reason,
        )
