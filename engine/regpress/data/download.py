"""Fetches every page of a `url`, and fails if any part is missing."""

import hashlib
import io
import re
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from regpress.data import paging
from regpress.data.remote import Address, TextOrSecret, public_name, revealed, scrubbed
from regpress.notices import limits
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import Word
from regpress.version import VERSION

if TYPE_CHECKING:
    import httpx

MAX_PAGES = 1_000
MAX_REDIRECTS = 10
# Seconds before the second and the third try, where the server names none.
_PAUSES = (0.5, 2.0)
# Servers declare these whatever a file holds, and a file that is in one of them is recognised without help.
_DEFAULT_CHARSETS = re.compile(r"utf-?8|(us-)?ascii|iso[-_]?8859[-_]1|latin-?1|(windows-|cp)1252|binary|")


@dataclass(frozen=True)
class Download:
    """The bodies of a reply's pages, and the first one's declared charset where that is not a mere default."""

    pages: tuple[bytes, ...]
    charset: str | None
    # How many rows the server says there are in all, where it does.
    total_rows: int | None = None

    @property
    def content(self) -> bytes:
        return b"".join(self.pages)

    @property
    def fingerprint(self) -> bytes:
        """The bytes of everything that decides what is read from the download."""
        return self.content + (self.charset or "").encode() + str(self.total_rows or "").encode()


@dataclass
class _RequestError(Exception):
    """A request that failed. If it `is_transient`, it is worth retrying, after `wait` seconds if the server says."""

    reason: str
    is_transient: bool
    wait: float | None = None


def download(url: Address, headers: Mapping[Word, TextOrSecret], timeout: float, sha256: str | None) -> Download:
    """Fetch an address and the pages that follow it. No message holds a secret."""
    import httpx

    from regpress.data.proxies import SystemTransport

    address = revealed(url)
    values = {str(name): revealed(value) for name, value in headers.items()}
    if not re.match(r"https?://", address, re.IGNORECASE):
        raise Fault(
            "not_http",
            "{url:quoted} is not an http or https address; for a file on disk, use `file`",
            url=public_name(url),
            at=url,
        )
    # Asking for no compression keeps a pinned hash that of the file.
    defaults = {"User-Agent": f"regpress/{VERSION}", "Accept-Encoding": "identity"}
    with blame(url), httpx.Client(headers=defaults, timeout=timeout, transport=SystemTransport(timeout)) as client:
        try:
            result = _Session(client, httpx.URL(address), values, timeout).all_pages()
        except Fault:
            raise
        except (httpx.InvalidURL, ValueError):
            raise Fault(
                "malformed_request", "{url} or one of its `headers` is malformed; correct it", url=public_name(url)
            ) from None
        except _RequestError as failure:
            raise Fault(
                "fetch_failed",
                "could not fetch {url}: {reason}; check the address and its `headers`, or raise `timeout`",
                url=public_name(url),
                reason=scrubbed(failure.reason, [url, *headers.values()]),
            ) from None
    if sha256:
        _check_hash(result.content, sha256)
    return result


def _check_hash(content: bytes, sha256: str) -> None:
    found = hashlib.sha256(content).hexdigest()
    if found != sha256.lower().removeprefix("sha256:"):
        raise Fault(
            "hash_mismatch",
            "the download's hash is {found}, not the pinned one; if the change is expected, update `sha256`",
            found=found,
            at=sha256,
        )


def _is_same_host(first: "httpx.URL", other: "httpx.URL") -> bool:
    """Return whether the other address has the same host and port, and is no less secure."""
    return (other.host, other.port) == (first.host, first.port) and other.scheme in (first.scheme, "https")


class _Session:
    """The requests of one download. The spec's headers and login go only to the host that the spec names."""

    def __init__(self, client: "httpx.Client", address: "httpx.URL", headers: dict[str, str], timeout: float) -> None:
        import httpx

        self.client = client
        self.address = address.copy_with(userinfo=b"")
        self.headers = httpx.Headers(headers, encoding="latin-1")
        has_login = address.userinfo and "Authorization" not in self.headers
        self.login = httpx.BasicAuth(address.username, address.password) if has_login else None
        self.timeout = timeout
        self.bytes_left = limits.DOWNLOAD_BYTES

    def all_pages(self) -> Download:
        response, body = self._page(self.address)
        paging.check_page(response.status_code, response.headers, 1)
        charset = response.charset_encoding or ""
        total_rows = paging.total_rows(response.headers)
        pages = [body]
        visited = {response.url}
        while link := paging.next_link(response.headers):
            following = response.url.join(link)
            if not _is_same_host(response.url, following):
                raise Fault("page_elsewhere", "the reply's next page is on another host; save the data and use `file`")
            if following in visited or len(pages) == MAX_PAGES:
                raise Fault(
                    "too_many_pages",
                    "the reply's pages go round in a circle or past the limit of {limit:,}; ask for larger pages",
                    limit=MAX_PAGES,
                )
            visited.add(following)
            response, body = self._page(following)
            pages.append(body)
            paging.check_page(response.status_code, response.headers, len(pages))
        return Download(tuple(pages), None if _DEFAULT_CHARSETS.fullmatch(charset) else charset, total_rows)

    def _page(self, address: "httpx.URL") -> tuple["httpx.Response", bytes]:
        for pause in _PAUSES:
            try:
                return self._try_page(address)
            except _RequestError as failure:
                if not failure.is_transient:
                    raise
                if failure.wait is not None and failure.wait > self.timeout:
                    reason = f"{failure.reason}, and the server asks for a wait of {failure.wait:,.0f} seconds"
                    raise _RequestError(reason, is_transient=False) from None
                time.sleep(pause if failure.wait is None else failure.wait)
        return self._try_page(address)

    def _try_page(self, address: "httpx.URL") -> tuple["httpx.Response", bytes]:
        import httpx

        deadline = time.monotonic() + self.timeout
        try:
            for _ in range(MAX_REDIRECTS + 1):
                with closing(self._send(address)) as response:
                    if response.next_request is None:
                        _check_status(response)
                        return response, self._body(response, deadline)
                    address = response.next_request.url
        except httpx.LocalProtocolError:
            # Its message would repeat the header's value.
            raise _RequestError("a header is malformed", is_transient=False) from None
        except httpx.UnsupportedProtocol:
            raise _RequestError("it leads to an address that is not http or https", is_transient=False) from None
        except httpx.TimeoutException:
            raise _RequestError("timed out", is_transient=True) from None
        except httpx.HTTPError as error:
            raise _RequestError(str(error) or "the connection was lost", is_transient=True) from None
        raise _RequestError(f"it redirects more than {MAX_REDIRECTS} times", is_transient=False)

    def _send(self, address: "httpx.URL") -> "httpx.Response":
        """Send one request, with the spec's headers and login if it goes to the spec's host.

        Redirects are left to the caller, because httpx would pass a header such as X-Api-Key to any host.
        """
        request = self.client.build_request("GET", address)
        if not _is_same_host(self.address, address):
            return self.client.send(request, stream=True)
        cookies = [headers["Cookie"] for headers in (self.headers, request.headers) if "Cookie" in headers]
        request.headers.update(self.headers)
        if cookies:
            request.headers["Cookie"] = "; ".join(cookies)
        return self.client.send(request, stream=True, auth=self.login)

    def _body(self, response: "httpx.Response", deadline: float) -> bytes:
        self._check_size(int(response.headers.get("Content-Length", 0)))
        received = io.BytesIO()
        for chunk in response.iter_raw():
            received.write(chunk)
            self._check_size(received.tell())
            if time.monotonic() > deadline:
                raise _RequestError("timed out", is_transient=True)
        body = _unpacked(received.getvalue(), response.headers.get("Content-Encoding", ""), self.bytes_left + 1)
        self._check_size(len(body))
        self.bytes_left -= len(body)
        return body

    def _check_size(self, size: int) -> None:
        if size > self.bytes_left:
            raise Fault(
                "download_too_large",
                "the download is over the limit of {limit:,} bytes; save it and use `file`",
                limit=limits.DOWNLOAD_BYTES,
            )


def _check_status(response: "httpx.Response") -> None:
    """Raise an error unless the reply's status says that it holds data."""
    status = response.status_code
    answer = f"{status} {response.reason_phrase}".strip()
    if not response.is_success:
        is_transient = status >= 500 or status in (408, 429)
        raise _RequestError(f"the server answered {answer}", is_transient, _seconds_to_wait(response))
    if status not in (200, 203, 206):
        raise Fault(
            "reply_is_not_data",
            "the server answered {answer}, not with the data; give the address of the finished file",
            answer=answer,
        )


def _seconds_to_wait(response: "httpx.Response") -> float | None:
    """Return the wait that Retry-After asks for, as a number of seconds or as a date, or None."""
    from email.utils import mktime_tz, parsedate_tz

    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    moment = parsedate_tz(value)
    return None if moment is None else max(mktime_tz(moment) - time.time(), 0)


def _unpacked(body: bytes, encoding: str, most_bytes: int) -> bytes:
    """Undo a Content-Encoding. httpx would take a stream that was cut short, and would not stop at a size."""
    import gzip
    import zlib

    encoding = encoding.lower()
    if encoding in ("br", "zstd", "compress"):
        raise _RequestError(f"the reply is compressed as {encoding}, which was not asked for", is_transient=False)
    try:
        if encoding in ("gzip", "x-gzip"):
            return gzip.GzipFile(fileobj=io.BytesIO(body)).read(most_bytes)
        if encoding != "deflate":
            return body
        stream = zlib.decompressobj()
        unpacked = stream.decompress(body, most_bytes)
        if stream.eof or len(unpacked) == most_bytes:
            return unpacked
    except (OSError, EOFError, zlib.error):
        pass
    raise _RequestError("the compressed reply is damaged or was cut short", is_transient=True)
