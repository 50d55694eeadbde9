"""Read-only connections to databases, through SQLAlchemy."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from regpress.data.remote import TextOrSecret, public_name, revealed
from regpress.notices.faults import Fault

# What to install for each of SQLAlchemy's drivers whose package has another name.
_PACKAGES = {
    "psycopg": "psycopg[binary]",
    "psycopg2": "psycopg2-binary",
    "mysqldb": "mysqlclient",
    "mysqlconnector": "mysql-connector-python",
    "mariadbconnector": "mariadb",
}
# In memory, as `:memory:`, or at a service, as `md:sales`. A drive's letter is a single one.
_DUCKDB_WITHOUT_A_FILE = re.compile(r"$|:|\w{2,}:")


def scheme_of(address: str) -> str:
    """Return the scheme of a connection's address, or for the path of a file the kind of database that it holds."""
    if "://" in address:
        return address.partition("://")[0]
    return "duckdb" if address.lower().endswith((".duckdb", ".ddb")) else "sqlite"


def url_of(connection: TextOrSecret) -> Any:
    """Return the connection as SQLAlchemy's URL."""
    try:
        import sqlalchemy
    except ImportError:
        raise Fault(
            "sql_extra_missing",
            "`sql` needs the `sql` extra; run pip install '.[sql]' in regpress's folder",
            at=connection,
        ) from None

    address = revealed(connection)
    if "://" not in address:
        return sqlalchemy.URL.create(scheme_of(address), database=address)
    url = sqlalchemy.make_url(address)
    return url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url


def _existing_file(url: Any, connection: TextOrSecret, folder: Path) -> str:
    path = folder / Path(url.database or "").expanduser()
    if path.is_file():
        return path.resolve().as_posix()
    name = public_name(connection)
    if url.get_backend_name() == "sqlite":
        raise Fault(
            "no_sqlite_file", "there is no SQLite file at {connection}; paths are relative to the spec", connection=name
        )
    raise Fault(
        "no_duckdb_file", "there is no DuckDB file at {connection}; paths are relative to the spec", connection=name
    )


def _driver_missing(package: str, connection: TextOrSecret) -> Fault:
    return Fault(
        "driver_missing",
        "this database's driver is not installed; run pip install '{package}'",
        package=package,
        at=connection,
    )


def engine_of(connection: TextOrSecret, folder: Path, timeout: float) -> Any:
    """Return an engine that opens a database's file for reading only. Paths are relative to `folder`."""
    url = url_of(connection)
    import sqlalchemy

    backend = url.get_backend_name()
    options: dict[str, Any] = {}
    if backend == "sqlite":
        path = _existing_file(url, connection, folder)
        url = url.set(database=f"file:{quote(path)}", query={"mode": "ro", "uri": "true"})
        options["timeout"] = timeout
    elif backend == "duckdb" and not _DUCKDB_WITHOUT_A_FILE.match(url.database or ""):
        url = url.set(database=_existing_file(url, connection, folder))
        options["read_only"] = True
    elif url.drivername in ("postgresql+psycopg", "postgresql+psycopg2"):
        options["connect_timeout"] = max(int(timeout), 2)
    try:
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=options)
    except sqlalchemy.exc.NoSuchModuleError:
        if backend == "duckdb":
            raise _driver_missing("duckdb-engine", connection) from None
        raise Fault(
            "unknown_database",
            "SQLAlchemy does not know the kind of database that {connection} starts with; "
            "check its spelling, or install that database's SQLAlchemy dialect",
            connection=public_name(connection),
            at=connection,
        ) from None
    except ImportError:
        driver = url.get_driver_name()
        raise _driver_missing(_PACKAGES.get(driver, driver), connection) from None


@contextmanager
def prepared(database: Any, folder: Path, deadline: float) -> Iterator[None]:
    """Make the database refuse writes and long queries where it can, and give times in UTC, inside the block."""
    driver = database.connection.driver_connection
    with ExitStack() as stack:
        match database.dialect.name:
            case "sqlite":
                driver.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
            case "duckdb":
                database.exec_driver_sql("SET TimeZone = 'UTC'")
                # A query may name files, which DuckDB looks for in the working folder before any other.
                stack.enter_context(chdir(folder))
                timer = threading.Timer(deadline - time.monotonic(), driver.interrupt)
                timer.start()
                stack.callback(timer.join)
                stack.callback(timer.cancel)
            case "postgresql":
                database.exec_driver_sql("SET TRANSACTION READ ONLY")
                database.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")
            case "mysql" | "mariadb":
                database.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")
                database.exec_driver_sql("SET time_zone = '+00:00'")
            case "oracle":
                database.exec_driver_sql("SET TRANSACTION READ ONLY")
        yield
