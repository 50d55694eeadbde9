"""Read-only queries through SQLAlchemy."""

import re
import time
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

from regpress.data.frame import Frame
from regpress.data.reading.cells import typed_column, unique_names
from regpress.data.remote import Setting, public_name, revealed, scrubbed
from regpress.notices.faults import Fault, unknown_parameter
from regpress.notices.limits import check_size
from regpress.notices.notice import Warn
from regpress.spec.params import Params

_QUOTED_OR_COMMENT = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_BOUND = re.compile(r"(?<![:\w\\]):([A-Za-z_]\w*)")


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
        if name not in params:
            raise unknown_parameter(name, params, sql)


def _engine(connection: Setting, folder: Path, timeout: float) -> Any:
    import sqlalchemy

    address = revealed(connection)
    url = sqlalchemy.make_url(address) if "://" in address else sqlalchemy.URL.create("sqlite", database=address)
    options: dict[str, Any] = {}
    if url.get_backend_name() == "sqlite":
        if not (path := folder / (url.database or "")).is_file():
            raise Fault(
                "no_sqlite_file",
                "there is no SQLite file at {connection}; paths are relative to the spec",
                connection=public_name(connection),
            )
        url = url.set(database=f"file:{quote(path.resolve().as_posix())}", query={"mode": "ro", "uri": "true"})
    elif url.drivername in ("postgres", "postgresql"):
        url, options = url.set(drivername="postgresql+psycopg"), {"connect_timeout": max(int(timeout), 2)}
    return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=options)


def _restrict(link: Any, timeout: float) -> None:
    """Make the server itself refuse writes and long queries, where it can."""
    if link.dialect.name == "sqlite":
        deadline = time.monotonic() + timeout
        link.connection.driver_connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
    elif link.dialect.name in ("postgresql", "mysql", "mariadb", "oracle"):
        link.exec_driver_sql("SET TRANSACTION READ ONLY")
    if link.dialect.name == "postgresql":
        link.exec_driver_sql(f"SET LOCAL statement_timeout = {max(int(timeout * 1000), 1)}")


def _run(link: Any, sql: str, params: Params) -> tuple[list[str], list[list[Any]]]:
    import sqlalchemy

    values = {name: params[name] for name in bound_names(sql)}
    if link.dialect.name == "sqlite":
        values = {name: str(value) if isinstance(value, date) else value for name, value in values.items()}
    # SQLAlchemy would take a colon inside a string or comment for a parameter.
    escaped = _QUOTED_OR_COMMENT.sub(lambda match: match[0].replace(":", r"\:"), sql.strip().rstrip(";"))
    # Nor does it see one right before PostgreSQL's cast, as in :day::date.
    escaped = re.sub(_BOUND.pattern + "(?=::)", r"\g<0> ", escaped)
    result = link.execution_options(stream_results=True).execute(sqlalchemy.text(escaped), values)
    names = list(result.keys())
    columns: list[list[Any]] = [[] for _ in names]
    for rows in result.partitions(50_000):
        for column, cells in zip(columns, zip(*rows)):
            column += cells
        check_size(len(columns[0]), len(columns), "the query's result")
    return names, columns


def query(sql: str, connection: Setting, params: Params, folder: Path, timeout: float, warn: Warn) -> Frame:
    check_query(sql, params)
    try:
        with _engine(connection, folder, timeout).connect() as link:
            _restrict(link, timeout)
            names, columns = _run(link, sql, params)
    except Fault:
        raise
    except ImportError as error:
        package = (
            "the `sql` extra: pip install '.[sql]' in regpress's folder" if error.name == "sqlalchemy" else error.name
        )
        raise Fault(
            "driver_missing",
            "this database needs a package that is not installed; install {package}",
            package=package,
            at=connection,
        ) from None
    except Exception as error:
        reason = scrubbed(str(getattr(error, "orig", None) or error), [connection])
        raise Fault(
            "database_error",
            "the database said: {reason}; check the query and {connection}",
            reason=reason,
            connection=public_name(connection),
            at=sql,
        ) from None
    return Frame({name: typed_column(name, cells) for name, cells in zip(unique_names(names, warn), columns)})
