"""The mail server that the environment names, reached by SMTP over verified TLS."""

import os
import smtplib
import ssl
from collections.abc import Sequence
from contextlib import suppress
from email.message import EmailMessage

from regpress.notices.faults import Fault
from regpress.pipeline.plan.mail_addresses import address_of, with_display_name

VARIABLES = ("SMTP_HOST", "SMTP_PORT", "SMTP_USER", "SMTP_PASSWORD", "SMTP_FROM")
# RFC 8314: port 465 speaks TLS from the start, and the others after STARTTLS.
_IMPLICIT_TLS_PORT = 465
_DEFAULT_PORT = 587
_TIMEOUT_SECONDS = 60


class ServerUnreachableError(Fault):
    """The mail server cannot be used, so no email can be sent in this run."""


def _reply(code: int, text: bytes | str) -> str:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return " ".join([str(code), *words.split()])


class SmtpServer:
    """An SMTP connection that opens when the first message is sent, and again after it is dropped."""

    def __init__(self) -> None:
        self.host, port, self._user, self._password, sender = (os.environ.get(name, "") for name in VARIABLES)
        if not self.host or not (sender or "@" in self._user):
            raise Fault(
                "no_mail_server",
                "--deliver needs SMTP_HOST and SMTP_FROM in the environment, and SMTP_USER and SMTP_PASSWORD if the "
                "server asks for them; to see what would be sent, add --dry-run",
            )
        if port and not (port.isdecimal() and int(port) < 2**16):
            raise Fault("mail_port", "SMTP_PORT must be a port's number, such as 587, not {port:quoted}", port=port)
        self.port = int(port or _DEFAULT_PORT)
        self._address = address_of(sender or self._user)
        self.sender = with_display_name(sender or self._user)
        self._connection: smtplib.SMTP | None = None

    def _open(self) -> smtplib.SMTP:
        context = ssl.create_default_context()
        if self.port == _IMPLICIT_TLS_PORT:
            self._connection = smtplib.SMTP_SSL(self.host, self.port, timeout=_TIMEOUT_SECONDS, context=context)
        else:
            self._connection = smtplib.SMTP(self.host, self.port, timeout=_TIMEOUT_SECONDS)
            self._connection.starttls(context=context)
        if self._user:
            self._connection.login(self._user, self._password)
        return self._connection

    def _connect(self) -> smtplib.SMTP:
        try:
            return self._open()
        except (OSError, UnicodeError) as error:
            self.close()
            raise ServerUnreachableError.of(self._connection_fault(error).notices) from None

    def _connection_fault(self, error: Exception) -> Fault:
        server = f"{self.host}:{self.port}"
        if isinstance(error, ssl.SSLCertVerificationError):
            return Fault(
                "mail_certificate",
                "the certificate of {server} cannot be trusted ({reason}); check SMTP_HOST, or set SSL_CERT_FILE to "
                "your organisation's certificate authority",
                server=server,
                reason=error.verify_message,
            )
        if isinstance(error, smtplib.SMTPNotSupportedError):
            return Fault(
                "mail_without_tls",
                "{server} cannot be used safely ({reason}); set SMTP_PORT to a port with TLS, such as 587 or 465",
                server=server,
                reason=error,
            )
        if isinstance(error, smtplib.SMTPAuthenticationError | UnicodeError):
            return Fault("mail_login", "{server} refused the login; check SMTP_USER and SMTP_PASSWORD", server=server)
        return Fault(
            "no_mail_connection",
            "cannot reach the mail server {server} ({reason}); check SMTP_HOST and SMTP_PORT",
            server=server,
            reason=error,
        )

    def send(self, message: EmailMessage, recipients: Sequence[str]) -> dict[str, str]:
        """Send a message, and return the recipients who did not get it, each with the reason."""
        connection = self._connection or self._connect()
        try:
            refused = connection.sendmail(self._address, recipients, message.as_bytes())
        except smtplib.SMTPRecipientsRefused as error:
            # After "421 closing", those whom the server had accepted get nothing either.
            self.close()
            reasons = {address: _reply(*reply) for address, reply in error.recipients.items()}
            return {address: reasons.get(address, "the server closed the connection") for address in recipients}
        except smtplib.SMTPResponseException as error:
            self.close()
            return dict.fromkeys(recipients, _reply(error.smtp_code, error.smtp_error))
        except OSError:
            self.close()
            return dict.fromkeys(recipients, "the connection was dropped")
        return {address: _reply(*reply) for address, reply in refused.items()}

    def close(self) -> None:
        if self._connection is not None:
            with suppress(OSError):
                self._connection.quit()
            self._connection.close()
            self._connection = None
