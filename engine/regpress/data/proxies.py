"""The proxy that the system names for an address.

httpx reads the same variables, but it fails on an IPv6 network in NO_PROXY, ignores the size of an IPv4 one, and fails
on a proxy that it cannot use even where no request would go through it.
"""

import ipaddress
import socket
import ssl
import threading
from contextlib import suppress
from typing import Any
from urllib.request import getproxies

import httpx

from regpress.notices.faults import Fault

_DEFAULT_PORTS = {"http": 80, "https": 443}
# GNOME writes socks://. httpx leaves names to the proxy to resolve, as socks5h:// asks.
_SCHEMES = {"http": "http", "https": "https", "socks": "socks5", "socks5": "socks5", "socks5h": "socks5"}


def _is_exempt(url: httpx.URL, item: str) -> bool:
    """Return whether an item of NO_PROXY covers the address.

    An item is `*`, a network, or a host or domain, perhaps with a port.
    """
    with suppress(ValueError):
        return ipaddress.ip_address(url.host) in ipaddress.ip_network(item, strict=False)
    name = item.lower().removeprefix(f"{url.scheme}://").removesuffix(f":{url.port or _DEFAULT_PORTS.get(url.scheme)}")
    return item == "*" or f".{url.host}".endswith("." + name.lstrip("*.").strip("[]"))


def proxy_for(url: httpx.URL) -> httpx.URL | None:
    """Return the proxy through which the address is reached, if any."""
    settings = getproxies()
    kind = url.scheme if settings.get(url.scheme) else "all"
    exempt = settings.get("no", "").replace(",", " ").split()
    if not (written := settings.get(kind)) or any(_is_exempt(url, item) for item in exempt):
        return None
    with suppress(httpx.InvalidURL, KeyError):
        proxy = httpx.URL(written if "://" in written else f"http://{written}")
        return proxy.copy_with(scheme=_SCHEMES[proxy.scheme])
    # Its value may hold a password.
    raise Fault(
        "unusable_proxy",
        "{variable} is not the address of an http://, https:// or socks5:// proxy; correct it, or add the source's "
        "host to NO_PROXY",
        variable=f"{kind.upper()}_PROXY",
    )


def _through_socks(transport: httpx.HTTPTransport, request: httpx.Request, timeout: float) -> httpx.Response:
    """Send a request through a SOCKS proxy, with a time limit on the handshake.

    httpx would wait for ever for a SOCKS proxy's answer, and has no error of its own for a malformed one.
    """
    from socksio import SOCKSError

    sockets: list[socket.socket] = []

    def disconnect() -> None:
        with suppress(OSError):
            sockets[0].shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(timeout, disconnect)

    def trace(event: str, details: dict[str, Any]) -> None:
        if event == "socks.connect_tcp.complete":
            sockets.append(details["return_value"].get_extra_info("socket"))
            timer.start()
        elif event == "socks.setup_socks5_connection.complete":
            timer.cancel()
        elif event == "socks.setup_socks5_connection.failed":
            timer.cancel()
            sockets[0].close()

    request.extensions["trace"] = trace
    try:
        return transport.handle_request(request)
    except SOCKSError:
        raise httpx.ProxyError("no answer from a SOCKS5 proxy") from None


class SystemTransport(httpx.BaseTransport):
    """Sends each request directly or through its proxy, and trusts the system's certificates, such as an employer's."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._certificates = ssl.create_default_context()
        self._transports: dict[httpx.URL | None, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        proxy = proxy_for(request.url)
        if proxy not in self._transports:
            self._transports[proxy] = httpx.HTTPTransport(verify=self._certificates, proxy=proxy)
        transport = self._transports[proxy]
        try:
            if proxy is not None and proxy.scheme == "socks5":
                return _through_socks(transport, request, self._timeout)
            return transport.handle_request(request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            if proxy is None:
                raise
            raise httpx.ProxyError(f"{error} (through the proxy at {proxy.netloc.decode()})") from None

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()
