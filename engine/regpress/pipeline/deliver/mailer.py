"""Sends the emails of `--deliver` at the end of a build."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.pipeline.deliver.delivery import Delivery, Report, deliver, failure_email, send_failure_email
from regpress.pipeline.deliver.sent import SentLog
from regpress.pipeline.deliver.server import SmtpServer
from regpress.pipeline.plan.delivery_keys import Deliver
from regpress.pipeline.plan.project import Project
from regpress.spec.validation import validate

_LOG = "sent.jsonl"


class Mailer:
    """Sends a build's reports and failures. Under `--dry-run` it sends nothing.

    Create it before the build, so that a missing `deliver` key or mail server is reported at once.
    """

    def __init__(self, project: Project, *, is_dry_run: bool) -> None:
        if project.tree.get("deliver") is None:
            raise Fault("nothing_to_deliver", "--deliver needs a rule; add `deliver: {{email: {{to: ...}}}}`")
        self._spec = project.name
        self._keys = validate(Deliver, project.tree["deliver"], {}).email
        self._keys.check_edition(list(project.tree.get("editions") or ()))
        self._server = None if is_dry_run else SmtpServer()

    def deliver(self, reports: Sequence[Report], faults: Sequence[Notice], archive: Path) -> Delivery:
        """Send the `reports` that this run published, and mail any `faults` to the `on_failure` addresses."""
        with ExitStack() as stack:
            if self._server is not None:
                stack.enter_context(closing(self._server))
            delivery = deliver(self._keys, reports, SentLog(archive / _LOG), self._server)
            if self._keys.on_failure and (faults or delivery.faults):
                self._report_failure([*faults, *delivery.faults], delivery)
        return delivery

    def _report_failure(self, faults: Sequence[Notice], delivery: Delivery) -> None:
        email = failure_email(self._keys.on_failure, self._spec, faults)
        try:
            if self._server is not None:
                send_failure_email(email, self._server)
            delivery.emails.append(email)
        except Fault as fault:
            delivery.faults += [notice for notice in fault.notices if notice not in delivery.faults]
