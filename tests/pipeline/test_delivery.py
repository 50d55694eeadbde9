"""Delivery, against a mail server on the loopback interface."""

import email
import os
import signal
import socket
import ssl
import subprocess
from datetime import date
from email import policy

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from regpress.pipeline import run
from regpress.pipeline.request import Request
from support import COMMAND

ROSTER = """region,manager,sales
east,east@example.org,10
north,north@example.org,20
west,west@example.org,30
"""
SPEC = """
title: "Sales in the {{ params.region }}"
data: {roster: {file: roster.csv}}
for_each: {region: {data: roster, key: region}}
document: {body: body.md, formats: html}
assertions: {positive: entry.sales > 0}
deliver:
  email: {to: "{{ entry.manager }}", on_failure: owner@example.org}
"""
CLASS = """
data: {roster: {file: roster.csv}}
for_each: {region: {data: roster, key: region}}
editions: {student: {solutions: false}, key: {solutions: true}}
document: {body: body.md, formats: html}
"""


class Mailbox:
    def __init__(self):
        self.messages = []
        self.refused = set()
        self.before_sending = {}

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 no such user"
        if mishap := self.before_sending.pop(address, None):
            mishap(server)
            return "421 closing"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=policy.default)
        self.messages.append((envelope.rcpt_tos, message))
        return "250 OK"

    @property
    def recipients(self):
        return [address.partition("@")[0] for addresses, _ in self.messages for address in addresses]


@pytest.fixture
def mailbox(project, monkeypatch):
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    box = Mailbox()
    box.server = Controller(
        box,
        "127.0.0.1",
        port,
        tls_context=context,
        require_starttls=True,
        auth_required=True,
        authenticator=lambda *given: AuthResult(success=given[-1].password == b"s3cret", handled=False),
    )
    box.server.start()
    settings = {"HOST": "127.0.0.1", "PORT": port, "USER": "reports@example.org", "PASSWORD": "s3cret"}
    for name, value in settings.items():
        monkeypatch.setenv(f"SMTP_{name}", str(value))
    monkeypatch.delenv("SMTP_FROM", raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", str(project.write("authority.pem", authority.cert_pem.bytes())))
    project.write("roster.csv", ROSTER)
    project.write("body.md", "Sales were {{ entry.sales }}.")
    yield box
    box.server.stop()


def test_each_report_goes_to_its_own_reader_once_and_only_with_the_flag(project, mailbox):
    project.build(SPEC)
    assert project.command("check", "spec.yaml").returncode == 0
    assert mailbox.recipients == []
    project.build(deliver=True).build(deliver=True)
    assert mailbox.recipients == ["east", "north", "west"]
    _, message = mailbox.messages[1]
    [attachment] = message.iter_attachments()
    assert message["Subject"] == "Sales in the north" and "Attached: spec.html" in message.get_body().get_content()
    assert attachment.get_payload(decode=True) == (project.out / "north" / "spec.html").read_bytes()


def test_a_dry_run_lists_and_sends_nothing(project, mailbox):
    project.write("spec.yaml", SPEC)
    done = project.command("build", "spec.yaml", "--deliver", "--dry-run", "-j1")
    assert "Would send 'Sales in the east' to east@example.org, with east/spec.html" in done.stdout
    assert (done.returncode, mailbox.recipients) == (0, [])
    project.build(deliver=True)
    assert len(mailbox.messages) == 3


def test_a_failure_goes_to_the_owner_and_last_weeks_report_to_nobody(project, mailbox):
    project.build(SPEC)
    project.write("roster.csv", ROSTER.replace(",20", ",-1").replace("west,west@example.org,30\n", ""))
    project.refuse(status=3, deliver=True)
    assert (project.out / "north" / "spec.html").exists() and (project.out / "west" / "spec.html").exists()
    assert mailbox.recipients == ["east", "owner"]
    assert "positive" in mailbox.messages[1][1].get_content()


def test_a_retry_after_a_refusal_and_a_dropped_connection_sends_only_the_rest(project, mailbox):
    mailbox.refused.add("east@example.org")
    mailbox.before_sending["north@example.org"] = lambda server: server.transport.abort()
    faults = project.refuse(SPEC, deliver=True)
    assert "east@example.org (550 no such user)" in faults and "north@example.org (the connection was" in faults
    assert mailbox.recipients == ["west", "owner"]
    mailbox.refused.clear()
    project.build(deliver=True)
    assert mailbox.recipients == ["west", "owner", "east", "north"]


def test_a_kill_between_two_messages_loses_none_and_repeats_none(project, mailbox):
    project.write("spec.yaml", SPEC)
    command = [*COMMAND, "build", "spec.yaml", "--out", "out", "--deliver", "-j1"]
    mailbox.before_sending["north@example.org"] = lambda server: os.kill(process.pid, signal.SIGKILL)
    process = subprocess.Popen(command, cwd=project.folder)
    assert process.wait() == -signal.SIGKILL and mailbox.recipients == ["east"]
    project.build(deliver=True)
    assert mailbox.recipients == ["east", "north", "west"]


@pytest.mark.parametrize(
    "cell", ["a@example.org, b@example.org", "a@example.org\nBcc: b@example.org", "all: a@example.org;", ""]
)
def test_an_address_from_data_cannot_add_a_recipient(project, mailbox, cell):
    project.write("roster.csv", ROSTER.replace("east@example.org", f'"{cell}"'))
    assert "east" in project.refuse(SPEC, deliver=True)
    assert mailbox.recipients == ["north", "west", "owner"]


@pytest.mark.parametrize(
    "subject", ["Zürich\r\nBcc: b@example.org", "=?utf-8?q?x=0ABcc=3A_b=40example.org?=", "long " * 40 + "end"]
)
def test_a_subject_from_data_stays_text(project, mailbox, subject):
    spec = """
        params: {note: a}
        document: {body: body.md, formats: html}
        deliver: {email: {to: a@example.org, subject: "{{ params.note }}"}}
    """
    project.build(spec, body="Text.", deliver=True, params={"note": subject})
    [(recipients, message)] = mailbox.messages
    assert recipients == ["a@example.org"] and "Bcc" not in message
    assert message["Subject"] == " ".join(subject.split())


def test_a_key_is_never_sent_to_students(project, mailbox):
    rule = "deliver: {email: {to: '{{ entry.manager }}'%s}}"
    assert "add `edition:`" in project.refuse(CLASS, rule % "", deliver=True)
    assert "shows the solutions" in project.refuse(CLASS, rule % ", edition: key", deliver=True)
    alone = (
        "params: {solutions: false}\ndocument: {body: body.md, formats: html}\ndeliver: {email: {to: a@example.org}}"
    )
    project.out = project.folder / "alone"
    assert "shows the solutions" in project.refuse(alone, body="Text.", deliver=True, params={"solutions": "true"})
    assert mailbox.recipients == []


def test_the_instructor_can_be_sent_the_keys(project, mailbox):
    project.build(CLASS, "deliver: {email: {to: teacher@example.org, edition: key}}", deliver=True)
    assert mailbox.recipients == ["teacher"] * 3


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("SSL_CERT_FILE", os.devnull, "cannot be trusted"),
        ("SMTP_PASSWORD", "wrong", "refused the login"),
        ("SMTP_HOST", "", "needs SMTP_HOST"),
    ],
)
def test_a_server_that_cannot_be_used_gets_nothing(project, mailbox, monkeypatch, variable, value, words):
    monkeypatch.setenv(variable, value)
    faults = project.refuse(SPEC, deliver=True)
    assert faults.count(words) == 1 and "s3cret" not in faults and mailbox.recipients == []


def test_a_server_without_tls_gets_nothing(project, mailbox):
    mailbox.server.SMTP_kwargs["tls_context"] = None
    assert "a port with TLS" in project.refuse(SPEC, deliver=True) and mailbox.recipients == []


def test_the_sender_keeps_its_name(project, mailbox, monkeypatch):
    monkeypatch.setenv("SMTP_FROM", "Société Reports <reports@example.org>")
    project.build(SPEC, deliver=True)
    _, message = mailbox.messages[0]
    assert message["From"] == "Société Reports <reports@example.org>"
    assert message["Message-ID"].endswith("@example.org>") and ">>" not in message["Message-ID"]


def test_a_document_is_attached_whatever_its_name(project, mailbox):
    spec = "document: {body: body.md, formats: html, file_name: weekly-numbers}\ndeliver: {email: {to: a@example.org}}"
    project.build(spec, body="Text.", deliver=True)
    [(_, message)] = mailbox.messages
    assert [attachment.get_filename() for attachment in message.iter_attachments()] == ["weekly-numbers.html"]


MAILED = """
params: {day: 2026-01-05, note: text}
data: {roster: {file: roster.csv}}
for_each: {region: {data: roster, key: region}}
numbers: {sales: entry.sales}
tables: {t: {kind: data, data: roster}}
figures: {f: {kind: bar, data: roster, x: region, y: sales, formats: png}}
document: {body: body.md, formats: %s, file_name: sales}
deliver: {email: {to: %s}}
"""


def checked(project, rule, formats="pdf"):
    project.write("roster.csv", ROSTER.replace("west@", "west at "))
    project.write("body.md", "Sales were {{ entry.sales }}.")
    return run.check(Request(project.write("spec.yaml", MAILED % (formats, rule)), project.out))


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("a@example.org, subject: 'Sales of {{ numbers.sales }}'", "in the `title`"),
        ("a@example.org, subject: 'Sales in {{ params.regoin }}'", "did you mean 'region'"),
        ("a@example.org, subject: 'Sales in {{ region }}'", "{{ params.name }}"),
        ("a@example.org, subject: '{{ params.note | date }}'", "is text"),
        ("a@example.org, message: '{% if entry.sales %}Good{% endif %}'", "{{ params.name }}"),
        ("a@example.org, message: 'Dear {{ entry.name }}'", "column of the roster"),
        ("a@example.org, attach: docx", "published format or file"),
        ("a@example.org, attach: plots/f.svg", "published format or file"),
        ("'{{ entry.manager }}'", "west at example.org"),
    ],
)
def test_check_refuses_the_mail_that_delivery_would(project, rule, words):
    outcome = checked(project, rule, "html")
    assert outcome.status == 1 and words in str(outcome.faults[0])
    assert words in project.refuse(dry_run=True)


def test_check_knows_the_files_that_only_a_build_makes(project):
    rule = "a@example.org, subject: '{{ params.day | date }}', attach: [pdf, sales.pdf, plots/f.png, tables/t.txt]"
    assert not checked(project, rule).faults
    assert checked(project, "a@example.org, attach: html").status == 1


def test_a_retry_on_tuesday_sends_mondays_report_to_those_who_lack_it(project, mailbox):
    spec = SPEC + "params: {monday: last monday}\ndate: '{{ params.monday }}'"
    project.write("roster.csv", ROSTER.replace(",20", ",-1"))
    project.refuse(spec, status=3, deliver=True, archive=True, today=date(2026, 3, 2))
    project.write("roster.csv", ROSTER)
    project.build(deliver=True, archive=True, today=date(2026, 3, 3))
    assert mailbox.recipients == ["east", "west", "owner", "north"]
    assert "2026-03-02" in mailbox.messages[-1][1].get_body().get_content()


def test_the_mail_names_the_week_that_it_compares_with_after_a_gap(project, mailbox):
    spec = """
        params: {week: last monday, sales: 100}
        numbers: {sales: params.sales}
        document: {body: body.md, formats: html}
        deliver: {email: {to: a@example.org}}
    """
    body = '{{ headline("Sales", numbers.sales, previous=previous.numbers.sales) }}'
    project.build(spec, body=body, archive=True, today=date(2026, 3, 2))
    project.build(deliver=True, today=date(2026, 3, 16), params={"sales": "150"})
    assert "Sales: 150 (+50.0% from 100 (2 March 2026))" in mailbox.messages[0][1].get_body().get_content()
