import hashlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from regpress.data import remote
from regpress.notices import limits
from support import program

SECRET = "hunter2-very-secret"
CSV = b"y,x\n1,1\n3,2\n4,3\n"


@pytest.fixture
def server(monkeypatch):
    """Answers from `script`, repeating its last entry."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            own.requests.append((self.path, self.headers.get("Authorization")))
            status, body = own.script.pop(0) if len(own.script) > 1 else own.script[0]
            if status is None:
                return time.sleep(1)
            self.send_response(status)
            self.send_header(*(("Location", body) if status == 302 else ("Content-Length", len(body))))
            self.end_headers()
            return self.wfile.write(b"" if status == 302 else body)

        def log_message(self, *_):
            pass

    monkeypatch.setattr(remote, "_PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    own = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    own.script, own.requests, own.address = [(200, CSV)], [], f"http://127.0.0.1:{own.server_port}"
    threading.Thread(target=own.serve_forever, args=(0.02,), daemon=True).start()
    yield own
    own.shutdown()
    own.server_close()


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


def test_a_token_is_sent_once_and_never_written_or_said(project, server, monkeypatch):
    monkeypatch.setenv("ADDRESS", f"{server.address}/d.csv?key={SECRET}")
    monkeypatch.setenv("TOKEN", f"Bearer {SECRET}")
    server.script = [(302, f"{server.address}/moved"), (200, CSV)]
    project.build("data:\n  d: {url: {env: ADDRESS}, headers: {Authorization: {env: TOKEN}}, save: csv}", archive=True)
    assert [token for _, token in server.requests] == [f"Bearer {SECRET}", None] and not holds_secret(project)
    server.script = [(403, b"")]
    assert "env:ADDRESS" in project.refuse(archive=True) and not holds_secret(project)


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


def test_an_unset_variable_and_a_password_in_the_spec_are_refused(project, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    assert "DATABASE_URL is not set" in project.refuse(query("select 1"))
    said = project.refuse(f"data:\n  d: {{sql: select 1, connection: 'postgresql://me:{SECRET}@/db'}}")
    assert "{env: NAME}" in said and SECRET not in said
