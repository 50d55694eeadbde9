import gzip
import hashlib
import os
import socket
import threading
import time
import zlib
from datetime import date
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer
from types import SimpleNamespace

import pytest

from regpress.data import download as downloads
from regpress.data.reading.options import Reading, ReadOptions
from regpress.data.replies import read_download
from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.notices.notice import ignore
from regpress.spec.validation import validate
from support import as_lists

SECRET = "hunter2-very-secret"
CSV = b"y,x\n1,1\n3,2\n4,3\n"


class Scripted(BaseHTTPRequestHandler):
    """Answers from the server's `script` of (status, body) or (status, body, headers), repeating its last entry."""

    def do_GET(self):
        script = self.server.script
        self.server.requests.append((self.path, self.headers))
        status, body, *rest = script.pop(0) if len(script) > 1 else script[0]
        if status is None:
            time.sleep(1)
            return
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(rest[0] if rest else {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def serve():
    http_server = ThreadingHTTPServer(("127.0.0.1", 0), Scripted)
    http_server.script = [(200, CSV)]
    http_server.requests = []
    http_server.address = f"http://127.0.0.1:{http_server.server_port}"
    threading.Thread(target=http_server.serve_forever, args=(0.02,), daemon=True).start()
    yield http_server
    http_server.shutdown()
    http_server.server_close()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(downloads, "_PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield from serve()


@pytest.fixture
def other_server():
    yield from serve()


def fetched(server, *script, headers=None, **options):
    server.script = list(script)
    reply = downloads.download(f"{server.address}/d", headers or {}, 5, None)
    return as_lists(read_download(reply, Reading("reply", validate(ReadOptions, options, {}), ignore)))


def leading_to(address):
    return {"Link": f'<{address}>; rel="next", </d?page=9>; rel="last"'}


def download(server, extra=""):
    return f"data:\n  d: {{url: '{server.address}/d.csv', save: csv{extra}}}\nmodels:\n  m: {{formula: y ~ x}}"


def holds_secret(project):
    written = b"".join(project.snapshot(project.folder).values())
    return SECRET.encode() in written or SECRET in str(project.outcome)


def test_a_url_is_fetched_on_every_build_and_refitted_only_when_it_changed(project, server):
    project.build(download(server)).build()
    assert len(server.requests) == 2 and not project.rebuilt
    server.script = [(200, CSV + b"9,4\n")]
    assert project.build().model()["fit"]["nobs"] == 4


def test_a_passing_failure_is_retried_and_a_lasting_one_is_not_forever(project, server):
    server.script = [(503, b""), (200, CSV)]
    project.build(download(server))
    server.script, server.requests = [(503, b"")], []
    assert "503" in project.refuse() and len(server.requests) == 3
    server.script, server.requests = [(404, b"")], []
    assert "404" in project.refuse() and len(server.requests) == 1


def test_time_out_size_limit_and_pinned_hash(project, server, monkeypatch):
    project.build(download(server, f", sha256: {hashlib.sha256(CSV).hexdigest()}"))
    assert hashlib.sha256(CSV).hexdigest() in project.refuse(download(server, ", sha256: abc"))
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 5)
    assert "limit" in project.refuse(download(server))
    server.script = [(None, b"")]
    assert "timed out" in project.refuse(download(server, ", timeout: 0.05"))


def test_a_token_goes_only_to_its_host_and_is_never_written_or_said(project, server, other_server, monkeypatch):
    monkeypatch.setenv("ADDRESS", f"{server.address}/d.csv?key={SECRET}")
    monkeypatch.setenv("TOKEN", f"Bearer {SECRET}")
    server.script = [(302, b"", {"Location": f"{other_server.address}/moved"})]
    project.build("data:\n  d: {url: {env: ADDRESS}, headers: {X-Key: {env: TOKEN}}, save: csv}", archive=True)
    assert server.requests[0][1]["X-Key"] == f"Bearer {SECRET}"
    assert SECRET not in str(other_server.requests[0][1]) and not holds_secret(project)
    server.script = [(403, b"")]
    assert "env:ADDRESS" in project.refuse(archive=True) and not holds_secret(project)


def test_headers_login_and_cookies_survive_a_redirect_within_the_host(server):
    server.script = [(302, b"", {"Location": "/moved", "Set-Cookie": "session=7"}), (200, CSV)]
    downloads.download(server.address.replace("//", "//me:p%40ss@"), {"X-Key": "k", "Cookie": "own=1"}, 5, None)
    path, headers = server.requests[1]
    assert (path, headers["X-Key"], headers["Cookie"]) == ("/moved", "k", "own=1; session=7")
    assert headers["Authorization"] == "Basic bWU6cEBzcw=="


@pytest.mark.parametrize(
    "pages",
    [
        (b"x,s\r\n1,a\r\n2,b", b"x,s\r\n3,c\r\n", b""),
        (b'[{"x": 1, "s": "a"}, {"s": "b", "x": 2}]', b'[{"x": 3, "s": "c"}]', b"[]"),
    ],
)
def test_every_page_is_read(server, pages):
    script = [(200, pages[0], leading_to("?page=2")), (503, b""), (200, pages[1], leading_to("/3")), (200, pages[2])]
    assert fetched(server, *script, headers={"X-Key": "k"}) == {"x": [1, 2, 3], "s": ["a", "b", "c"]}
    assert [path for path, _ in server.requests] == ["/d", "/d?page=2", "/d?page=2", "/3"]
    assert all(headers["X-Key"] == "k" for _, headers in server.requests)


def test_a_next_page_on_another_host_is_not_fetched(server, other_server):
    with pytest.raises(Fault, match="another host"):
        fetched(server, (200, CSV, leading_to(other_server.address)))
    assert not other_server.requests


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ([(202, b"status\nqueued\n")], "202"),
        ([(204, b"")], "204"),
        ([(206, CSV)], "only part"),
        ([(206, CSV, {"Content-Range": "bytes 0-15/99"})], "0-15/99"),
        ([(200, CSV, {"Content-Range": "0-2/100"})], "only part"),
        ([(200, CSV, {"Content-Range": "0-2/*"})], "gives no total"),
        ([(200, CSV, {"Content-Range": "items 0-2"})], "gives no total"),
        ([(206, CSV, {"Content-Range": "bytes 0-15/*"})], "gives no total"),
        ([(200, CSV, {"Content-Range": "*/100"})], "3 of its 100 rows"),
        ([(200, CSV, {"Content-Range": "3-5/6", "Link": '</d>; rel="prev"'})], "3-5/6"),
        ([(200, CSV, leading_to("/2")), (200, CSV, {"Content-Range": "3-5/9", "Link": "</d>; rel=prev"})], "3-5/9"),
        ([(200, CSV, {"Content-Range": "0-2/9"} | leading_to("/2")), (200, CSV)], "6 of its 9 rows"),
        ([(200, CSV, {"X-Total-Pages": 4})], "1 of 4 pages"),
        ([(200, CSV, {"Link": '/2; rel="next"'})], "malformed"),
        ([(200, CSV, {"X-Total-Count": 100})], "3 of its 100 rows"),
        ([(200, b"<!-- portal -->\n<p>Log in, please</p>\n")], "not a table"),
        ([(200, CSV, {"Content-Length": 99})], "could not fetch"),
        ([(200, gzip.compress(CSV, mtime=0)[:-9], {"Content-Encoding": "gzip"})], "cut short"),
        ([(200, zlib.compress(CSV)[:-5], {"Content-Encoding": "deflate"})], "cut short"),
        ([(200, CSV, leading_to("/d"))], "circle"),
        ([(200, CSV, leading_to("/2")), (200, b"y,z\n1,2\n")], "page 2"),
        ([(200, CSV, leading_to("/2")), (404, b"")], "404"),
        ([(302, b"", {"Location": "/d"})], "redirects"),
        ([(429, b"", {"Retry-After": 3600})], "3,600 seconds"),
        ([(200, b'{\n  "data": [{"x": 1}]\n}')], "list of records"),
        ([(200, b"[[1, 2], [3, 4]]")], "list of records"),
        ([(200, b'// exported\n[{"x": 1, "y": 2}]')], "damaged"),
        ([(200, b"[1, 2]")], "list of records"),
        ([(200, b'[{"x": 1}, {"x"')], "cut short"),
        ([(200, CSV, {"Content-Type": "text/csv; charset=elvish"})], "`encoding`"),
    ],
)
def test_a_reply_that_is_not_the_whole_table_is_refused(server, script, words):
    with pytest.raises(Fault, match=words):
        fetched(server, *script)


CITY = "city,n\nŁódź,1\n"


@pytest.mark.parametrize(
    ("body", "headers", "options"),
    [
        (CITY.encode("iso8859-2"), {"Content-Type": "text/csv; charset=ISO-8859-2"}, {}),
        (CITY.encode("utf-16-le"), {"Content-Type": 'text/csv; charset="UTF-16LE"'}, {}),
        (CITY.encode(), {"Content-Type": "text/csv; charset=ISO-8859-1"}, {}),
        (CITY.encode("cp1250"), {"Content-Type": "text/csv; charset=ISO-8859-2"}, {"encoding": "cp1250"}),
        (gzip.compress(CITY.encode(), mtime=0), {"Content-Encoding": "gzip"}, {}),
        (zlib.compress(CITY.encode()), {"Content-Encoding": "deflate"}, {}),
        ('\ufeff [{"city": "Łódź", "n": 1}]'.encode(), {"Content-Range": "0-0/1"}, {}),
    ],
)
def test_the_declared_charset_and_compression_are_undone(server, body, headers, options):
    assert fetched(server, (200, body, headers), **options) == {"city": ["Łódź"], "n": [1]}


@pytest.mark.parametrize(
    "key", [{"layout": "plain"}, {"widths": [4]}, {"range": "A1:A2"}, {"skip": 1}, {"header_rows": 1}, {"sheet": "a"}]
)
def test_the_keys_of_a_files_layout_are_refused_for_json(server, key):
    with pytest.raises(Fault, match=f"is JSON, so `{next(iter(key))}` has no effect; remove it"):
        fetched(server, (200, b'[{"x": 1}, {"x": 2}]'), **key)


def test_json_records_become_typed_columns(server):
    body = b"""[
        {"id": 9007199254740993, "day": "2026-01-05", "ok": true, "rate": "1.5", "at": {"zip": "01001"}, "v": -99},
        {"id": 9007199254740992, "day": null, "ok": false, "rate": "2", "v": 0.25}
    ]"""
    assert fetched(server, (200, body), missing="-99") == {
        "id": ["9007199254740993", "9007199254740992"],
        "day": [date(2026, 1, 5), None],
        "ok": [True, False],
        "rate": [1.5, 2],
        "at.zip": ["01001", None],
        "v": [None, 0.25],
    }


def test_the_server_says_how_long_to_wait(server, monkeypatch):
    waits = []
    monkeypatch.setattr(downloads, "time", SimpleNamespace(sleep=waits.append, time=lambda: 100, monotonic=lambda: 0))
    fetched(server, (429, b"", {"Retry-After": 3}), (503, b"", {"Retry-After": formatdate(104)}), (200, CSV))
    assert waits == [3, 4]


def test_a_url_cannot_name_a_file(project):
    assert "use `file`" in project.refuse(f"data:\n  d: {{url: '{(project.folder / 'panel.csv').as_uri()}'}}")


@pytest.mark.parametrize(
    ("header", "path"),
    [
        ('</2>; type="text/csv"; rel="next"', "/2"),
        ('</2>; title="a=b; c, <d>"; rel=next', "/2"),
        ("</d;page=2?fields=x,y>; rel=next", "/d;page=2?fields=x,y"),
        ('</1>; title="; rel=next"; rel=first,</2>;crossorigin;REL = "last Next"', "/2"),
        ("</2>; rel='next'", "/2"),
    ],
)
def test_a_link_is_followed_however_it_is_written(server, header, path):
    assert len(fetched(server, (200, CSV, {"Link": header}), (200, CSV))["x"]) == 6
    assert server.requests[1][0] == path


@pytest.mark.parametrize(("status", "total"), [(200, "6"), (206, "6"), (200, "*")])
def test_ranges_that_link_to_the_rest_are_whole(server, status, total):
    first = (status, CSV, {"Content-Range": f"items 0-2/{total}"} | leading_to("/2"))
    assert len(fetched(server, first, (status, CSV, {"Content-Range": f"items 3-5/{total}"}))["x"]) == 6


@pytest.mark.parametrize("headers", [{"Content-Range": "0-2/3"}, {"Content-Range": "0-2/*", "X-Total-Count": 3}])
def test_a_range_is_whole_once_the_server_counts(server, headers):
    assert len(fetched(server, (200, CSV, headers), headers={"Prefer": "count=exact"})["x"]) == 3


@pytest.fixture
def proxies(server, monkeypatch):
    """Sets the proxy variables, and no others of their kind."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda **variables: [monkeypatch.setenv(name, value) for name, value in variables.items()]


@pytest.mark.parametrize(
    ("no_proxy", "is_direct"),
    [
        ("::1/128,localhost,127.0.0.1", True),
        ("[::1], fe80::/10, 127.0.0.0/8", True),
        ("127.0.0.1:{port}", True),
        ("http://127.0.0.1", True),
        ("a,*", True),
        ("::1/128,127.0.0.2/32,27.0.0.1,127.0.0.1:1,<local>,", False),
    ],
)
def test_no_proxy_takes_hosts_ports_and_networks(server, other_server, proxies, no_proxy, is_direct):
    proxies(HTTP_PROXY=other_server.address, NO_PROXY=no_proxy.format(port=server.server_port))
    assert fetched(server, (200, CSV))["x"] == [1, 2, 3]
    assert (len(server.requests), len(other_server.requests)) == (is_direct, not is_direct)


class Socks(StreamRequestHandler):
    """A SOCKS5 proxy (RFC 1928) that notes the port which it is asked for, and then answers in that server's place."""

    def handle(self):
        self.rfile.read(3)
        self.wfile.write(b"\5\0")
        self.server.ports.append(int.from_bytes(self.rfile.read(10)[-2:]))
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\nx\n7\n")


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_is_used(server, proxies, scheme):
    with ThreadingTCPServer(("127.0.0.1", 0), Socks) as proxy:
        proxy.ports = []
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        proxies(ALL_PROXY=f"{scheme}://127.0.0.1:{proxy.server_address[1]}")
        assert fetched(server, (200, CSV)) == {"x": [7]} and proxy.ports == [server.server_port]


def test_a_proxy_that_is_silent_or_gone_is_named_without_its_password(project, server, proxies):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        proxies(ALL_PROXY=f"socks5://me:{SECRET}@{place}")
        assert f"proxy at {place}" in project.refuse(download(server, ", timeout: 0.05"))
    proxies(ALL_PROXY=f"me:{SECRET}@{place}")
    assert f"proxy at {place}" in project.refuse() and not holds_secret(project)


@pytest.mark.parametrize("proxy", [f"socks4://me:{SECRET}@127.0.0.1:1", "http://127.0.0.1:port"])
def test_an_unusable_proxy_matters_only_where_it_would_be_used(project, server, proxies, proxy):
    proxies(ALL_PROXY=proxy)
    assert "ALL_PROXY" in project.refuse(download(server)) and not holds_secret(project)
    proxies(NO_PROXY="127.0.0.1")
    project.build()
