"""Read-only queries through SQLAlchemy."""

import math
import re
import time
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

from regpress.data.frame import Frame
from regpress.data.reading.cells import typed_column, unique_names
from regpress.data.remote import Setting, public_name, revealed, scrubbed
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size
from regpress.notices.notice import Warn
from regpress.spec.params import Params, parameter_value

_QUOTED_OR_COMMENT = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_BOUND = re.compile(r"(?<![:\w\\]):((?:entry\.)?[A-Za-z_]\w*)")
_ROWS_IN_A_FETCH = 50_000
# What to install for each of SQLAlchemy's drivers whose package has another name.
_PACKAGES = {
    "psycopg": "psycopg[binary]",
    "psycopg2": "psycopg2-binary",
    "mysqldb": "mysqlclient",
    "mysqlconnector": "mysql-connector-python",
    "mariadbconnector": "mariadb",
}


def bound_names(sql: str) -> list[str]:
    return _BOUND.findall(_QUOTED_OR_COMMENT.sub(" ", sql))


def check_query(sql: str, params: Params) -> None:
    bare = _QUOTED_OR_COMMENT.sub(" ", sql).strip().rstrip("; \n")
    writes = re.search(r"\b(insert\s+into|delete\s+from|merge\s+into|update\s+\S+\s+set|into)\b", bare, re.IGNORECASE)
    if not re.match(r"[(\s]*(select|with|values|table)\b", bare, re.IGNORECASE) or ";" in bare or writes:
        raise Fault(
            "sql_not_select", "`sql` is read-only and takes one SELECT statement; remove whatever else it holds", at=sql
        )
    if re.search(r"\{\{\s*params", sql):
        raise Fault(
            "sql_pasted_parameter",
            "in `sql` a parameter is bound, not pasted; write :name without quotes or braces",
            at=sql,
        )
    for name in bound_names(sql):
        parameter_value(name, params, sql)


def _engine(connection: Setting, folder: Path, timeout: float) -> Any:
    try:
        import sqlalchemy
    except ImportError:
        raise Fault(
            "sql_extra_missing",
            "`sql` needs the `sql` extra; run pip install '.[sql]' in regpress's folder",
            at=connection,
        ) from None

    address = revealed(connection)
    url = sqlalchemy.make_url(address) if "://" in address else sqlalchemy.URL.create("sqlite", database=address)
    options: dict[str, Any] = {}
    if url.get_backend_name() == "sqlite":
        path = folder / (url.database or "")
        if not path.is_file():
            raise Fault(
                "no_sqlite_file",
                "there is no SQLite file at {connection}; paths are relative to the spec",
                connection=public_name(connection),
            )
        url = url.set(database=f"file:{quote(path.resolve().as_posix())}", query={"mode": "ro", "uri": "true"})
        options["timeout"] = timeout
    elif url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.drivername in ("postgresql+psycopg", "postgresql+psycopg2"):
        options["connect_timeout"] = max(int(timeout), 2)
    try:
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=options)
    except sqlalchemy.exc.NoSuchModuleError:
        raise Fault(
            "unknown_database",
            "SQLAlchemy does not know the kind of database that {connection} starts with; "
            "check its spelling, or install that database's SQLAlchemy dialect",
            connection=public_name(connection),
            at=connection,
        ) from None
    except ImportError:
        driver = url.get_driver_name()
        raise Fault(
            "driver_missing",
            "this database's driver is not installed; run pip install '{package}'",
            package=_PACKAGES.get(driver, driver),
            at=connection,
        ) from None


def _prepare(link: Any, deadline: float) -> None:
    """Make the server itself refuse writes and long queries where it can, and show times the same to everyone."""
    dialect = link.dialect.name
    if dialect == "sqlite":
        link.connection.driver_connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
    if dialect in ("postgresql", "mysql", "mariadb", "oracle"):
        link.exec_driver_sql("SET TRANSACTION READ ONLY")
    if dialect == "postgresql":
        link.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")
    if dialect in ("mysql", "mariadb"):
        link.exec_driver_sql("SET time_zone = '+00:00'")


def _allow_time_left(link: Any, deadline: float) -> None:
    """PostgreSQL times each fetch on its own, so each is given what remains."""
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    if link.dialect.name == "postgresql":
        link.exec_driver_sql(f"SET LOCAL statement_timeout = {math.ceil(seconds * 1000)}")


def _bindable(value: Any, dialect: str) -> Any:
    if isinstance(value, float) and math.isnan(value):
        return None
    return str(value) if isinstance(value, date) and dialect == "sqlite" else value


def _statement(sql: str, params: Params, dialect: str) -> tuple[str, dict[str, Any]]:
    """The query as SQLAlchemy reads it, and the values of its parameters."""
    # SQLAlchemy would take a colon inside a string or comment for a parameter.
    escaped = _QUOTED_OR_COMMENT.sub(lambda match: match[0].replace(":", r"\:"), sql.strip().rstrip(";"))
    # Nor does it read a name with a dot, or one right before PostgreSQL's cast, as in :day::date.
    plain = {name: f"value_{number}" for number, name in enumerate(bound_names(sql))}
    statement = _BOUND.sub(lambda match: f":{plain[match[1]]} ", escaped)
    return statement, {plain[name]: _bindable(params[name], dialect) for name in plain}


def _run(link: Any, sql: str, params: Params, deadline: float) -> tuple[list[str], list[list[Any]]]:
    import sqlalchemy

    statement, values = _statement(sql, params, link.dialect.name)
    _allow_time_left(link, deadline)
    result = link.execute(sqlalchemy.text(statement), values, execution_options={"yield_per": _ROWS_IN_A_FETCH})
    names = list(result.keys())
    columns: list[list[Any]] = [[] for _ in names]
    with result:
        while True:
            _allow_time_left(link, deadline)
            rows = result.fetchmany(_ROWS_IN_A_FETCH)
            if not rows:
                return names, columns
            for column, cells in zip(columns, zip(*rows)):
                column += cells
            check_size(len(columns[0]), len(columns), "the query's result")


def query(sql: str, connection: Setting, params: Params, folder: Path, timeout: float, warn: Warn) -> Frame:
    """The result of one SELECT, which has `timeout` seconds in all once the database has answered."""
    check_query(sql, params)
    deadline = math.inf
    try:
        with _engine(connection, folder, timeout).connect() as link:
            deadline = time.monotonic() + timeout
            _prepare(link, deadline)
            names, columns = _run(link, sql, params, deadline)
    except Fault:
        raise
    except Exception as error:
        if time.monotonic() >= deadline:
            raise Fault(
                "query_timed_out",
                "the query timed out after {timeout:g} seconds; narrow it, or raise `timeout`",
                timeout=timeout,
                at=sql,
            ) from None
        raise Fault(
            "database_error",
            "the database said: {reason}; check the query and {connection}",
            reason=scrubbed(str(getattr(error, "orig", None) or error), [connection]),
            connection=public_name(connection),
            at=sql,
        ) from None
    return Frame({name: typed_column(name, cells) for name, cells in zip(unique_names(names, warn), columns)})
