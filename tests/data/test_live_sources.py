import gzip
import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from contextlib import closing
from datetime import date, datetime
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from regpress.data import download as downloads
from regpress.data.database import query as run_query
from regpress.data.reading.options import Reading, ReadOptions
from regpress.data.replies import read_download
from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.notices.notice import ignore
from regpress.spec.validation import validate
from support import as_lists, program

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
    own = ThreadingHTTPServer(("127.0.0.1", 0), Scripted)
    own.script = [(200, CSV)]
    own.requests = []
    own.address = f"http://127.0.0.1:{own.server_port}"
    threading.Thread(target=own.serve_forever, args=(0.02,), daemon=True).start()
    yield own
    own.shutdown()
    own.server_close()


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
        ([(200, CSV, {"X-Total-Count": 100})], "3 of its 100 rows"),
        ([(200, b"<!-- portal -->\n<p>Log in, please</p>\n")], "not a table"),
        ([(200, CSV, {"Content-Length": 99})], "could not fetch"),
        ([(200, gzip.compress(CSV)[:-9], {"Content-Encoding": "gzip"})], "cut short"),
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
        (gzip.compress(CITY.encode()), {"Content-Encoding": "gzip"}, {}),
        (zlib.compress(CITY.encode()), {"Content-Encoding": "deflate"}, {}),
        ('\ufeff [{"city": "Łódź", "n": 1}]'.encode(), {"Content-Range": "0-0/1"}, {}),
    ],
)
def test_the_declared_charset_and_compression_are_undone(server, body, headers, options):
    assert fetched(server, (200, body, headers), **options) == {"city": ["Łódź"], "n": [1]}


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


@pytest.fixture(scope="module")
def postgres():
    """A real server of our own, on a socket in a private folder."""
    import psycopg

    binaries = Path(program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin")))).resolve().parent
    folder, user = Path(tempfile.mkdtemp()), "postgres" if os.geteuid() == 0 else None
    (folder / "password").write_text(SECRET)
    if user:
        shutil.chown(folder, user)

    def call(name, *arguments):
        subprocess.run(
            [binaries / name, "-D", folder / "data", *arguments],
            user=user,
            cwd=folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    call("initdb", "-U", "analyst", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync", f"--pwfile={folder / 'password'}")
    call("pg_ctl", "-w", "-o", f"-k {folder} -c listen_addresses='' -F", "-l", folder / "log", "start")
    address = f"postgresql://analyst:{SECRET}@/postgres?host={folder}"
    try:
        with psycopg.connect(address) as link:
            fill(link)
            link.execute("create sequence counter")
        yield address
    finally:
        call("pg_ctl", "-m", "immediate", "stop")
        shutil.rmtree(folder)


def fill(link):
    link.execute("create table sales (region text, day date, amount numeric)")
    link.execute(
        "insert into sales values ('north', '2026-01-05', 10.5), ('north', '2026-02-01', null), ('o''hare', "
        "'2026-01-20', 3)"
    )
    link.commit()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, project, monkeypatch):
    if request.param == "sqlite":
        with closing(sqlite3.connect(project.folder / "sales.db")) as link:
            fill(link)
    monkeypatch.setenv(
        "DATABASE_URL", "sqlite:///sales.db" if request.param == "sqlite" else request.getfixturevalue("postgres")
    )


def query(sql):
    return (
        f"params: {{region: north, since: 2026-01-01}}\ndata:\n  d:\n    connection: {{env: DATABASE_URL}}\n"
        f"    save: csv\n    sql: {sql}"
    )


def test_parameters_are_bound_not_pasted(project, database):
    project.build(
        query("select day, amount from sales where region = :region and day >= :since order by day"), archive=True
    )
    assert project.text("data/d.csv") == "day,amount\n2026-01-05,10.5\n2026-02-01,\n" and not holds_secret(project)
    assert project.build(params={"region": "o'hare"}).column("d", "amount") == [3]
    assert project.build(params={"region": "x' or '1'='1"}).column("d", "amount") == []


def test_a_query_cannot_write_and_its_errors_hold_no_secret(project, database):
    for sql in (
        "delete from sales",
        "select 1; drop table sales",
        "with gone as (delete from sales returning *) select * from gone",
    ):
        assert "read-only" in project.refuse(query(sql))
    assert "nowhere" in project.refuse(query("select * from nowhere"), archive=True) and not holds_secret(project)


def test_postgres_itself_refuses_a_write_and_a_wrong_password_is_not_repeated(project, postgres, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", postgres)
    assert "read-only transaction" in project.refuse(query("select nextval('counter')"))
    monkeypatch.setenv("DATABASE_URL", postgres.replace(SECRET, SECRET + "x"))
    assert "authentication failed" in project.refuse(query("select 1"), archive=True) and not holds_secret(project)


def test_colons_in_casts_and_text_are_not_parameters(project, postgres, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", postgres)
    project.build(query("select :since::date + 1 as day, '(?:x) :since' as words"))
    assert project.text("data/d.csv") == "day,words\n2026-01-02,(?:x) :since\n"


def selected(sql, address, params=None, timeout=10):
    return run_query(sql, address, params or {}, Path(), timeout, ignore)


def test_long_ids_stay_apart_and_empty_text_stays_text(postgres):
    frame = selected("select 9007199254740992::numeric + n as id, '' as note from generate_series(0, 1) n", postgres)
    assert frame["id"].tolist() == ["9007199254740992", "9007199254740993"]
    assert frame["note"].kind == "text"


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York"])
def test_a_time_with_a_zone_does_not_follow_the_connection(postgres, monkeypatch, zone):
    monkeypatch.setenv("PGTZ", zone)
    sql = "select t, t at time zone 'Europe/Berlin' as local from (select timestamptz '2025-12-31 23:30Z' as t) one"
    assert as_lists(selected(sql, postgres)) == {
        "t": [datetime(2025, 12, 31, 23, 30)],
        "local": [datetime(2026, 1, 1, 0, 30)],
    }


def test_the_timeout_is_for_the_whole_query(postgres, monkeypatch):
    monkeypatch.setattr("regpress.data.database._ROWS_IN_A_FETCH", 1)
    with pytest.raises(Fault, match="raise `timeout`"):
        selected("select pg_sleep(0.05) from generate_series(1, 40)", postgres, timeout=0.2)


def test_a_rosters_column_is_bound(postgres):
    params = {"entry.name": "Ann", "entry.score": float("nan")}
    frame = selected("select :entry.name as name, :entry.score::float as score", postgres, params)
    assert as_lists(frame) == {"name": ["Ann"], "score": [None]}


@pytest.mark.parametrize(
    ("kind", "module", "words"),
    [("postgresql", "psycopg", r"psycopg\[binary\]"), ("mysql", "MySQLdb", "mysqlclient"), ("nosuch", "_", "dialect")],
)
def test_a_missing_driver_is_named_as_pip_knows_it(monkeypatch, kind, module, words):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(Fault, match=words):
        selected("select 1", f"{kind}:///sales")


def test_an_unset_variable_and_a_password_in_the_spec_are_refused(project, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    assert "DATABASE_URL is not set" in project.refuse(query("select 1"))
    said = project.refuse(f"data:\n  d: {{sql: select 1, connection: 'postgresql://me:{SECRET}@/db'}}")
    assert "{env: NAME}" in said and SECRET not in said
