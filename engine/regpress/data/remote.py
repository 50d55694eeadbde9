"""Live sources: secrets from the environment, and downloads."""

import hashlib
import os
import re
import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from pydantic_core import core_schema

from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.spec.loader import Located
from regpress.spec.params import Params, fill, shown
from regpress.spec.parts import Filled, Part, Word, key
from regpress.spec.validation import validate
from regpress.version import VERSION

_PAUSES = (0.5, 2.0)


class Secret(Part):
    """A value kept out of the spec."""

    env: Word = key(..., "The environment variable that holds the value.")

    def check(self) -> None:
        if not re.fullmatch(r"[A-Za-z_]\w*", self.env):
            raise Fault(
                "invalid_variable_name",
                "`env` takes the name of an environment variable, such as DATABASE_URL, not its value",
            )


if TYPE_CHECKING:
    Setting = Secret | Filled
    Address = Secret | Filled
else:

    class Setting(Filled):
        """Text, or {env: NAME}."""

        @classmethod
        def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
            def read(raw: Any, info: core_schema.ValidationInfo) -> Any:
                params = info.context or {}
                return cls.read(raw, params) if isinstance(raw, Located) else validate(Secret, raw, params)

            return core_schema.with_info_plain_validator_function(read)

        @classmethod
        def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
            return {"anyOf": [{"type": "string"}, Secret.model_json_schema()]}

        @classmethod
        def read(cls, value: Located, params: Params) -> Any:
            if re.match(r"[\w+]+://[^/@]*:[^/]*@|.*[?&;](password|pwd)=", value, re.IGNORECASE):
                raise Fault(
                    "password_in_spec",
                    "this holds a password; put the whole value in a variable and write {{env: NAME}}",
                )
            return cls(fill(value, params, cls.prepare), value.place)

        prepare = staticmethod(shown)

    class Address(Setting):
        """A URL, in which parameters are percent-encoded."""

        prepare = staticmethod(lambda value: quote(shown(value), safe=""))


def revealed(setting: Setting) -> str:
    if not isinstance(setting, Secret):
        return str(setting)
    if not (value := os.environ.get(setting.env, "").strip()):
        raise Fault(
            "variable_not_set",
            "the environment variable {env} is not set; set it where the build runs",
            env=setting.env,
            at=setting,
        )
    return value


def public_name(setting: Setting) -> str:
    return f"env:{setting.env}" if isinstance(setting, Secret) else str(setting)


def scrubbed(message: str, settings: Iterable[Setting]) -> str:
    """A message from another program, without any secret or part of one."""
    pieces: set[str] = set()
    for value in (revealed(setting) for setting in settings if isinstance(setting, Secret)):
        rest = value.partition("://")[2] or value
        pieces |= {value, *re.split(r"[:/@?&=;\s]+", rest), *(v for _, v in parse_qsl(rest.partition("?")[2]))}
    for piece in sorted({*pieces, *map(unquote, pieces)} - {""}, key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)" if len(piece) < 6 else re.escape(piece), "***", message)
    return " ".join(message.split())


def _download(address: str, headers: Mapping[str, str], timeout: float) -> bytes:
    import urllib.request
    from base64 import b64encode

    parts = urlsplit(address)
    login, _, host = parts.netloc.rpartition("@")
    request = urllib.request.Request(quote(parts._replace(netloc=host).geturl(), safe="%/:=&?~#+!$,;'@()*[]"))
    request.add_header("User-Agent", f"regpress/{VERSION}")
    basic = {"Authorization": "Basic " + b64encode(unquote(login).encode()).decode()} if login else {}
    for name, value in {**basic, **headers}.items():
        # A redirect may lead to another host, which must not see a token.
        request.add_unredirected_header(name, value)
    deadline, chunks, size = time.monotonic() + timeout, [], 0
    with urllib.request.urlopen(request, timeout=timeout) as response:
        promised = int(response.headers.get("Content-Length") or 0)
        while max(size, promised) <= limits.DOWNLOAD_BYTES and (chunk := response.read1(1 << 20)):
            chunks.append(chunk)
            size += len(chunk)
            if time.monotonic() > deadline:
                raise TimeoutError("timed out")
    if max(size, promised) > limits.DOWNLOAD_BYTES:
        raise Fault(
            "download_too_large",
            "the download is over the limit of {limit:,} bytes; save it and use `file`",
            limit=limits.DOWNLOAD_BYTES,
        )
    if size < promised:
        raise ConnectionError("the transfer was cut short")
    return b"".join(chunks)


def fetch(url: Address, headers: Mapping[Word, Setting], timeout: float, sha256: str | None) -> bytes:
    from http.client import HTTPException
    from urllib.error import HTTPError

    address, values = revealed(url), {str(name): revealed(value) for name, value in headers.items()}
    if not re.match(r"https?://", address, re.IGNORECASE):
        raise Fault(
            "not_http",
            "{url:quoted} is not an http or https address; for a file on disk, use `file`",
            url=public_name(url),
            at=url,
        )
    for pause in (*_PAUSES, None):
        try:
            data = _download(address, values, timeout)
            break
        except Fault:
            raise
        except (OSError, HTTPException, ValueError) as error:
            status = 500
            if isinstance(error, HTTPError):
                status = error.code
                error.close()
            if pause is None or isinstance(error, ValueError) or (status < 500 and status not in (408, 429)):
                reason = "it or a header is malformed" if isinstance(error, ValueError) else str(error)
                raise Fault(
                    "fetch_failed",
                    "could not fetch {url}: {reason}; check the address and its `headers`, or raise `timeout`",
                    url=public_name(url),
                    reason=scrubbed(reason, [url, *headers.values()]),
                    at=url,
                ) from None
            time.sleep(pause)
    if sha256 and (found := hashlib.sha256(data).hexdigest()) != sha256.lower().removeprefix("sha256:"):
        raise Fault(
            "hash_mismatch",
            "the download's hash is {found}, not the pinned one; if the change is expected, update `sha256`",
            found=found,
            at=sha256,
        )
    return data
