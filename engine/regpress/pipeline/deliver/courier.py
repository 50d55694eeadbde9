"""The part that `--deliver` plays in a build."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.pipeline.deliver.delivery import Delivery, Report, deliver, failure_letter, tell_owners
from regpress.pipeline.deliver.sent import SentLog
from regpress.pipeline.deliver.server import Server
from regpress.pipeline.plan.delivery_keys import Deliver
from regpress.pipeline.plan.project import Project
from regpress.spec.validation import validate

_LOG = "sent.jsonl"


class Courier:
    """Made before the build, so that a missing rule or server is told at once. A dry run sends nothing."""

    def __init__(self, project: Project, *, is_dry_run: bool) -> None:
        if project.tree.get("deliver") is None:
            raise Fault("nothing_to_deliver", "--deliver needs a rule; add `deliver: {{email: {{to: ...}}}}`")
        self._spec = project.name
        self._email = validate(Deliver, project.tree["deliver"], {}).email
        self._email.check_edition(list(project.tree.get("editions") or ()))
        self._server = None if is_dry_run else Server()

    def deliver(self, reports: Sequence[Report], faults: Sequence[Notice], archive: Path) -> Delivery:
        """`reports` are those that this run published, and `faults` what went wrong with the rest."""
        with ExitStack() as stack:
            if self._server is not None:
                stack.enter_context(closing(self._server))
            delivery = deliver(self._email, reports, SentLog(archive / _LOG), self._server)
            if self._email.on_failure and (faults or delivery.faults):
                self._report_failure([*faults, *delivery.faults], delivery)
        return delivery

    def _report_failure(self, faults: Sequence[Notice], delivery: Delivery) -> None:
        letter = failure_letter(self._email.on_failure, self._spec, faults)
        try:
            if self._server is not None:
                tell_owners(letter, self._server)
            delivery.letters.append(letter)
        except Fault as fault:
            delivery.faults += [notice for notice in fault.notices if notice not in delivery.faults]
