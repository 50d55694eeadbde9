"""What a build sends to whom, and the sending."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from uuid import uuid4

from regpress.notices.faults import Fault, Faults, unknown
from regpress.notices.notice import Notice
from regpress.pipeline.deliver.letters import Letter
from regpress.pipeline.deliver.sent import SentLog
from regpress.pipeline.deliver.server import Server, Unreachable
from regpress.pipeline.hashing import digest_of
from regpress.pipeline.output_folder import MANIFEST
from regpress.pipeline.plan.delivery_keys import Email
from regpress.pipeline.plan.mail_addresses import address_of
from regpress.spec.params import Params, fill, not_a_parameter
from regpress.text.catalogue import word
from regpress.text.language import ENGLISH, Language, in_language

# The document's formats, in the order in which one is chosen when `attach` names none.
_USUAL_ATTACHMENTS = ("pdf", "docx", "html")
_NOT_THE_DOCUMENT = (MANIFEST, "numbers.tex", "numbers.csv")
_FAULTS_IN_A_LETTER = 50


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
    """`letters` were sent, or in a dry run would be. `already_sent` counts those that an earlier run sent."""

    letters: list[Letter] = field(default_factory=list)
    already_sent: int = 0
    faults: list[Notice] = field(default_factory=list)

    def lines(self, *, is_dry_run: bool) -> list[str]:
        """A line for each letter, for the terminal."""
        verb = "Would send" if is_dry_run else "Sent"
        lines = []
        for letter in self.letters:
            files = ", ".join(PurePosixPath(letter.entry, path.name).as_posix() for path in letter.attachments)
            subject = " ".join(letter.subject.split())
            lines.append(f"{verb} {subject!r} to {', '.join(letter.recipients)}" + (f", with {files}" if files else ""))
        if self.already_sent:
            lines.append(f"Sent before, and not again: {self.already_sent}")
        return lines


def documents_among(files: Iterable[str]) -> dict[str, str]:
    """Those of an entry's files that are its document, by format."""
    return {Path(name).suffix[1:]: name for name in files if "/" not in name and name not in _NOT_THE_DOCUMENT}


def _attachments(email: Email, report: Report) -> tuple[Path, ...]:
    documents = documents_among(report.files)
    wanted = [fill(name, report.params) for name in email.attach]
    wanted = wanted or [kind for kind in _USUAL_ATTACHMENTS if kind in documents][:1]
    if not wanted:
        raise Fault(
            "nothing_to_attach", "there is no document to send; add one, or name files under `attach`", at=email
        )
    for name in wanted:
        if name not in documents and name not in report.files:
            raise unknown("published format or file", name, [*documents, *report.files], at=email)
    return tuple(report.folder / documents.get(name, name) for name in dict.fromkeys(wanted))


def _filled(text: str, params: Params) -> str:
    """The text with its parameters filled in. Anything else in a template's braces would be mailed as it stands."""
    if stray := re.search(r"\{[{%].*?([%}]\}|$)", fill(text, params, lambda _: ""), re.MULTILINE):
        raise not_a_parameter(stray[0], at=text)
    return fill(text, params)


def compose_letter(email: Email, report: Report) -> Letter:
    """The report's letter, or a fault if the rule cannot send it. It reads no file."""
    is_personal = any(fill(address, report.params) != address for address in email.to)
    if report.shows_solutions and (is_personal or email.edition is None):
        raise Fault(
            "solutions_to_students",
            "this edition shows the solutions, so it is sent only if `edition` names it and the addresses under `to` "
            "are written out; for students, name their edition",
            at=email,
        )
    recipients = dict.fromkeys(address_of(fill(address, report.params), at=address) for address in email.to)
    attachments = _attachments(email, report)
    opening = report.title if email.message is None else _filled(email.message, report.params).strip()
    attached = word("mail.attached", files=", ".join(path.name for path in attachments))
    paragraphs = [opening, "\n".join(report.summary), attached]
    return Letter(
        entry=report.entry,
        recipients=tuple(recipients),
        subject=report.title if email.subject is None else _filled(email.subject, report.params),
        text="\n\n".join(filter(None, paragraphs)),
        attachments=attachments,
    )


def _send(letter: Letter, fingerprint: str, server: Server, log: SentLog, faults: Faults) -> Letter:
    """Returns the letter with those recipients who got it."""
    # If a kill falls between sending and logging, mail programs know the second copy by its identifier.
    message = letter.message(server.sender, identifier=digest_of([fingerprint, letter.recipients])[:32])
    refused = server.send(message, letter.recipients)
    accepted = tuple(address for address in letter.recipients if address not in refused)
    log.add(letter.entry, fingerprint, accepted)
    for address, reason in refused.items():
        faults.add(
            "not_delivered",
            "{subject:quoted} was not sent to {address} ({reason}); check the address, then build again with "
            "--deliver, which sends only what is still due",
            subject=letter.subject,
            address=address,
            reason=reason,
        )
    return replace(letter, recipients=accepted)


def deliver(email: Email, reports: Iterable[Report], log: SentLog, server: Server | None) -> Delivery:
    """Sends each report of the rule's edition to those who have not had it. With no server, only lists them."""
    delivery = Delivery()
    faults = Faults()
    for report in reports:
        if not email.sends(report.edition):
            continue
        try:
            with in_language(report.language):
                letter = compose_letter(email, report)
            fingerprint = letter.fingerprint()
            due = tuple(address for address in letter.recipients if not log.has(fingerprint, address))
            if not due:
                delivery.already_sent += 1
                continue
            letter = replace(letter, recipients=due)
            if server is not None:
                letter = _send(letter, fingerprint, server, log, faults)
            if letter.recipients:
                delivery.letters.append(letter)
        except Unreachable as fault:
            faults.include(fault)
            break
        except Fault as fault:
            prefix = f"{report.entry}: " if report.entry else ""
            faults.include(Fault.of(notice.prefixed(prefix) for notice in fault.notices))
    delivery.faults = faults.notices
    return delivery


def failure_letter(owners: Sequence[str], spec: str, faults: Sequence[Notice]) -> Letter:
    lines = [str(notice) for notice in faults[:_FAULTS_IN_A_LETTER]]
    if len(faults) > _FAULTS_IN_A_LETTER:
        lines.append(f"... and {len(faults) - _FAULTS_IN_A_LETTER} more")
    opening = f"The build of {spec} had these faults. A report that failed was sent to no reader."
    return Letter("", tuple(map(address_of, owners)), f"regpress: {spec} failed", "\n\n".join([opening, *lines]))


def tell_owners(letter: Letter, server: Server) -> None:
    refused = server.send(letter.message(server.sender, identifier=uuid4().hex), letter.recipients)
    for address, reason in refused.items():
        raise Fault(
            "owner_not_told",
            "the failure could not be mailed to {address} ({reason}); check `on_failure`",
            address=address,
            reason=reason,
        )
