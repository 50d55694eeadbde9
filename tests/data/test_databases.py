"""Queries, against SQLite, DuckDB, and PostgreSQL and MariaDB servers that the tests start."""

import getpass
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

import pytest

from regpress.data.database import query as run_query
from regpress.notices.faults import Fault
from regpress.notices.notice import ignore
from support import as_lists, program

SECRET = "hunter2-very-secret"


def holds_secret(project):
    written = b"".join(project.snapshot(project.folder).values())
    return SECRET.encode() in written or SECRET in str(project.outcome)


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


@pytest.fixture(scope="module")
def mariadb():
    """A real server of our own, on a socket in a private folder."""
    import pymysql

    server = program("mariadbd", "/usr/sbin")
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-defaults", f"--datadir={folder}", f"--socket={folder}/socket", f"--user={getpass.getuser()}"]
        # Without accounts it needs no installation.
        options += ["--skip-networking", "--skip-grant-tables", "--innodb-log-file-size=4M"]
        process = subprocess.Popen([server, *options], stderr=subprocess.DEVNULL)
        try:
            while not Path(folder, "socket").exists():
                assert process.poll() is None
                time.sleep(0.02)
            with pymysql.connect(unix_socket=f"{folder}/socket", user="analyst", autocommit=True) as link:
                cursor = link.cursor()
                cursor.execute("create database shop")
                cursor.execute("use shop")
                fill(cursor)
                cursor.execute("create table flags (paid bit(1), mask bit(12), day date, id binary(2), word blob)")
                cursor.execute("insert into flags values (1, 300, '0000-00-00', 0xff01, 'Zürich')")
                cursor.execute("insert into flags values (0, 49, '2026-01-05', 0x0002, null)")
                cursor.execute("create sequence counter")
            yield f"mysql+pymysql://analyst:{SECRET}@/shop?unix_socket={folder}/socket"
        finally:
            process.kill()
            process.wait()


@pytest.fixture
def sqlite(project):
    with closing(sqlite3.connect(project.folder / "sales.db")) as link, link:
        fill(link)
    return f"sqlite:///{project.folder}/sales.db"


@pytest.fixture
def duckdb(project):
    from duckdb import connect

    with connect(project.folder / "sales.duckdb") as link:
        fill(link)
    return f"duckdb:///{project.folder}/sales.duckdb"


def fill(link):
    link.execute("create table sales (region text, day date, amount numeric(8, 2))")
    link.execute(
        "insert into sales values ('north', '2026-01-05', 10.5), ('north', '2026-02-01', null), ('o''hare', "
        "'2026-01-20', 3)"
    )


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mariadb"])
def database(request, project, monkeypatch):
    """Sets DATABASE_URL, in which a file's path is relative to the spec."""
    monkeypatch.setenv("DATABASE_URL", request.getfixturevalue(request.param).replace(f"{project.folder}/", ""))
    return request.param


def query(sql):
    return (
        "params: {region: north, since: 2026-01-01, floor: 9.5}\n"
        f"data:\n  d:\n    connection: {{env: DATABASE_URL}}\n    save: csv\n    sql: {sql}"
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


def test_a_decimal_parameter_is_a_number(project, database):
    greatest = "max" if database == "sqlite" else "greatest"
    project.build(query(f"select {greatest}(amount, :floor) as x from sales where amount > 0 order by day"))
    assert project.column("d", "x") == [10.5, 9.5]


@pytest.mark.parametrize("sql", ["where region = '{{ entry.name }}'", "where region = ':region'"])
def test_a_parameter_in_quotes_is_refused(project, sqlite, monkeypatch, sql):
    monkeypatch.setenv("DATABASE_URL", sqlite)
    assert "without quotes or braces" in project.refuse(query(f"select * from sales {sql}"))


@pytest.mark.parametrize(
    "sql",
    [
        'select sum("Revenue") from sales',
        'select amount from sales where "Revenue" > 0',
        'with t as (select "Revenue" as r from sales) select count(*) from t group by r',
    ],
)
def test_sqlite_takes_no_missing_column_for_text(sqlite, sql):
    with pytest.raises(Fault, match="no such column: Revenue"):
        selected(sql, sqlite)


def test_sqlite_names_in_double_quotes_keep_working_and_text_takes_single_quotes(sqlite):
    sql = """select sum("Amount"), 1 as "a ""b"" `c`", '"x"' as [it's] from "sales" where region = "north" """
    with pytest.raises(Fault, match="single quotes"):
        selected(sql, sqlite)
    frame = selected(sql.replace('"north"', "'north'"), sqlite)
    assert as_lists(frame) == {'sum("Amount")': [10.5], 'a "b" `c`': [1], "it's": ['"x"']}


def test_mysql_bits_binary_values_and_zero_dates(mariadb):
    assert as_lists(selected("select * from flags", mariadb)) == {
        "paid": [1, 0],
        "mask": [300, 49],
        "day": [None, date(2026, 1, 5)],
        "id": ["0xff01", "0x0002"],
        "word": ["Zürich", None],
    }
    frame = selected("select max(paid) a, min(paid) b, max(mask) c, max(mask) + 0 d from flags", mariadb)
    assert [frame[name].tolist() for name in "abd"] == [[1], [0], [300]]
    assert "`+ 0`" in str(frame["c"].objection)


def test_mysql_warnings_are_passed_on(project, mariadb, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", mariadb)
    assert "'Amount'" in project.build(query('select sum("Amount") as x from sales')).warnings
    assert not project.build(query("select sum(`Amount`) as x from sales")).warnings


@pytest.mark.parametrize(
    ("engine", "sql", "value"),
    [
        ("mariadb", "# it's put into :x; really\nselect :n as x # :y", 2),
        ("mariadb", r"select concat('it\'s; :a', " + r'"\"; :b", :n) as x', "it's; :a\"; :b2"),
        ("mariadb", "select `a;:b` as x from (select 1--:n as `a;:b`) t", 3),
        ("mariadb", "select count(*) as x from sales where region like 'no%' and amount > :n", 1),
        ("postgres", "select $$it's; :a into$$ || $q$ $$ $q$ || :n as x", "it's; :a into $$ 2"),
        ("postgres", r"select E'it\'s; :a' || '\' || :n as x", "it's; :a\\2"),
        ("postgres", "/* a /* nested; */ it's :a */ select 7 # :n as x", 5),
        ("postgres", "select ((array[5, 6, 7])[:2])[:n] as into", 6),
        ("duckdb", "from sales select count(*) as x where amount > :n", 2),
        ("duckdb", "select $$it's; :a$$ as x", "it's; :a"),
        ("duckdb", "select {'a':amount}.a * :n as x from sales where amount = 3", 6),
        ("duckdb", "unpivot (select :n as a) on a into name n value x", 2),
        ("duckdb", "pivot (select 'x' as k, 4 as v) on k using sum(v)", 4),
        ("sqlite", "select :n as [a;:b]; -- it's done", 2),
        ("sqlite", "select replace('a', 'a', 'b') as `delete from`;;", "b"),
    ],
)
def test_each_databases_own_syntax_is_read_as_it_reads_it(request, project, monkeypatch, engine, sql, value):
    monkeypatch.setenv("DATABASE_URL", request.getfixturevalue(engine))
    dataset = json.dumps({"connection": {"env": "DATABASE_URL"}, "sql": sql, "save": "csv"})
    project.build("params: {n: 2}", f"data:\n  d: {dataset}")
    assert project.column("d", project.text("data/d.csv").splitlines()[0].split(",")[-1]) == [value]


@pytest.mark.parametrize(
    ("engine", "sql"),
    [
        ("sqlite", "vacuum into '{file}'"),
        ("sqlite", "with t as (select 1) delete from sales"),
        ("duckdb", "copy sales to '{file}'"),
        ("duckdb", "with t as (copy sales to '{file}') select 1"),
        ("duckdb", "select $$'$$; copy sales to '{file}'"),
        ("duckdb", "with t as (select 1) delete from sales"),
        ("mariadb", "select 1 into outfile '{file}'"),
        ("mariadb", "select 1 /*! into outfile '{file}' */"),
        ("mariadb", "select nextval(counter)"),
        ("mariadb", "# select\ndrop table sales"),
        ("postgres", "select * into other from sales"),
        ("postgres", "select 1 # 2; commit; delete from sales"),
    ],
)
def test_no_query_changes_a_table_or_writes_a_file(request, tmp_path, engine, sql):
    address = request.getfixturevalue(engine)
    with pytest.raises(Fault, match=r"(?i)read.only|INTO"):
        selected(sql.format(file=tmp_path / "written"), address)
    assert selected("select * from sales", address).rows == 3 and not (tmp_path / "written").exists()


def test_duckdb_is_shared_by_entries_and_found_beside_the_spec_from_any_folder(project, duckdb):
    from duckdb import connect

    project.write("rates.csv", "rate\n2\n")
    elsewhere = project.write("elsewhere/rates.csv", "rate\n100\n").parent
    spec = """
data:
  d: {connection: sales.duckdb, sql: "select sum(amount * rate) * :n as x from sales, 'rates.csv'"}
for_each: {n: [1, 2, 3, 4, 5]}
numbers: {total: data.d.x | sum}
"""
    project.write("spec.yaml", spec)
    # Another reader's lock would keep out any writer.
    with connect(project.folder / "sales.duckdb", read_only=True):
        done = project.command("build", project.spec, "--out", project.out, "-j2", cwd=elsewhere, timeout=120)
    assert done.returncode == 0, done.stderr
    assert project.text("numbers.csv").split()[1:] == [f"{n},{27 * n}" for n in range(1, 6)]
    assert [path.name for path in elsewhere.iterdir()] == ["rates.csv"]


def test_a_missing_duckdb_file_is_not_created_and_one_in_memory_needs_none(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    monkeypatch.setenv("DATABASE_URL", "duckdb:///none.duckdb")
    assert "no DuckDB file" in project.refuse(query("select 1")) and not Path("none.duckdb").exists()
    monkeypatch.setenv("DATABASE_URL", "duckdb:///:memory:")
    assert project.build(query("select 1 as x")).column("d", "x") == [1]


def test_duckdb_works_in_utc_and_stops_at_the_timeout(duckdb):
    assert as_lists(selected("select current_setting('TimeZone') as zone", duckdb)) == {"zone": ["UTC"]}
    with pytest.raises(Fault, match="raise `timeout`"):
        selected("select sum(sin(range)) from range(1000000000000)", duckdb, timeout=0.1)
