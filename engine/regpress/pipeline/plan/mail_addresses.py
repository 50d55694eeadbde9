"""Validates mail addresses, which may come from data."""

import re
from contextlib import suppress
from email.utils import formataddr

from regpress.notices.faults import Fault

# Narrower than RFC 5322: `%` and `!` can route mail onwards, and `=?` starts an encoded word.
_MAILBOX = r"[A-Za-z0-9_'+&=#/-]+(?:\.[A-Za-z0-9_'+&=#/-]+)*@[^\W_][\w-]*(?:\.[^\W_][\w-]*)*"
_ADDRESS = re.compile(rf"({_MAILBOX})|[^<>,;@\r\n]*<({_MAILBOX})>")


def address_of(text: str, at: object = None) -> str:
    """Return the one mail address in `text`, without its display name. Raise a fault if there is not just one."""
    if match := _ADDRESS.fullmatch(text.strip()):
        mailbox, _, domain = (match[1] or match[2]).partition("@")
        with suppress(UnicodeError):
            return f"{mailbox}@{domain.encode('idna').decode().lower()}"
    raise Fault(
        "not_one_address",
        "{text:quoted} is not one mail address; correct it, and list several as [a@example.org, b@example.org]",
        text=text,
        at=at,
    )


def with_display_name(text: str) -> str:
    """Return the address in `text` with its display name, formatted for a `From` header."""
    address = address_of(text)
    name, bracket, _ = text.partition("<")
    return formataddr((name.strip().strip('"'), address)) if bracket else address
