"""Running a query, and reading its result as a frame."""

import math
import time
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from regpress.data.connections import engine_of, prepared, url_of
from regpress.data.frame import Frame
from regpress.data.reading.cells import typed_column, unique_names
from regpress.data.remote import TextOrSecret, public_name, scrubbed
from regpress.data.sql_text import QueryText, not_a_query
from regpress.expressions.vector import Vector
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice, Warn
from regpress.spec.params import Params, Value

_ROWS_IN_A_FETCH = 50_000
_MYSQL = ("mysql", "mariadb")
# The codes of BIT, and of TIMESTAMP, DATE and DATETIME, in MySQL's protocol.
_MYSQL_BIT = 16
_MYSQL_DATES = (7, 10, 12)
# A column's name, type and sizes, as a cursor describes them (PEP 249).
Description = tuple[Any, ...]


def _apply_deadline(database: Any, deadline: float) -> None:
    """Raise TimeoutError if the deadline has passed.

    PostgreSQL times each fetch on its own, so it is given the time that remains.
    """
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    if database.dialect.name == "postgresql":
        database.exec_driver_sql(f"SET LOCAL statement_timeout = {math.ceil(seconds * 1000)}")


def _bindable(value: Value, dialect: str) -> Value | None:
    if isinstance(value, float):
        # MySQL's drivers bind a subclass of float as text.
        return None if math.isnan(value) else float(value)
    return str(value) if isinstance(value, date) and dialect == "sqlite" else value


def _check_sqlite_names(database: Any, text: QueryText) -> None:
    """Raise a fault if a name in double quotes is not a column.

    SQLite takes an unknown name in double quotes for text, whose sum is 0. It never does so with backticks.
    """
    import sqlalchemy

    statement, placeholders = text.for_sqlalchemy(with_backticks=True)
    try:
        database.execute(sqlalchemy.text(f"EXPLAIN {statement}"), dict.fromkeys(placeholders)).close()
    except sqlalchemy.exc.OperationalError as error:
        # Any other mistake is reported when the query itself runs.
        reason, _, name = str(error.orig).partition(": ")
        if reason == "no such column":
            raise Fault(
                "no_sql_column",
                "the database has no such column: {name}; correct the name, or if it is text, put it in single quotes",
                name=name,
            ) from None


def _run(database: Any, text: QueryText, params: Params, deadline: float) -> tuple[list[Description], list[list[Any]]]:
    import sqlalchemy

    if database.dialect.name == "sqlite":
        _check_sqlite_names(database, text)
    statement, placeholders = text.for_sqlalchemy()
    values = {placeholder: _bindable(params[name], database.dialect.name) for placeholder, name in placeholders.items()}
    _apply_deadline(database, deadline)
    result = database.execute(sqlalchemy.text(statement), values, execution_options={"yield_per": _ROWS_IN_A_FETCH})
    descriptions = [(name, *described[1:]) for name, described in zip(result.keys(), result.cursor.description)]
    columns: list[list[Any]] = [[] for _ in descriptions]
    with result:
        while True:
            _apply_deadline(database, deadline)
            rows = result.fetchmany(_ROWS_IN_A_FETCH)
            if not rows:
                return descriptions, columns
            for column, cells in zip(columns, zip(*rows)):
                column += cells
            check_size(len(columns[0]), len(columns), "the query's result")


def _pass_on_mysql_warnings(database: Any, connection: TextOrSecret, warn: Warn) -> None:
    """Pass on the first warning of each kind.

    MySQL only warns where it reads text as 0 or cuts a value short.
    """
    first_of_each_code: dict[int, str] = {}
    for level, code, message in database.exec_driver_sql("SHOW WARNINGS"):
        if level == "Warning":
            first_of_each_code.setdefault(code, scrubbed(message, [connection]))
    for reason in first_of_each_code.values():
        warn(Notice("database_warning", "the database warned: {reason}; check the query", reason=reason))


def _bit_column(name: str, cells: list[bytes | None], width: int) -> Vector:
    """Return a MySQL BIT column as numbers.

    A stored BIT arrives as its bytes, but a computed one, such as `max(flag)`, as decimal digits.
    """
    if width == 1:
        # The digits 0 and 1 end in the same bit as the bytes 0 and 1.
        return typed_column(name, [None if cell is None else cell[-1] & 1 for cell in cells])
    column = typed_column(name, [None if cell is None else int.from_bytes(cell) for cell in cells])
    if all(cell is None or cell.isdigit() for cell in cells):
        objection = Notice(
            "bits_ambiguous", "{column} holds bits that read two ways; select it with `+ 0`", column=name
        )
        return replace(column, objection=objection)
    return column


def _binary_as_text(cells: list[bytes | None]) -> list[str | None]:
    """Return the text that a binary column holds, or else its hexadecimal digits, as for an identifier."""
    present = {cell for cell in cells if cell is not None}
    texts = {cell: cell.decode(errors="surrogateescape") for cell in present}
    if not all("".join(text.split()).isprintable() for text in texts.values()):
        texts = {cell: f"0x{cell.hex()}" for cell in present}
    return [None if cell is None else texts[cell] for cell in cells]


def _column(name: str, cells: list[Any], description: Description, backend: str) -> Vector:
    _, type_code, _, width, *_ = description
    if set(map(type, cells)) - {type(None)} == {bytes}:
        if backend in _MYSQL and type_code == _MYSQL_BIT:
            return _bit_column(name, cells, width)
        cells = _binary_as_text(cells)
    if backend in _MYSQL and type_code in _MYSQL_DATES:
        # An invalid date, such as 0000-00-00, arrives as text.
        cells = [None if isinstance(cell, str) else cell for cell in cells]
    return typed_column(name, cells)


def query(sql: str, connection: TextOrSecret, params: Params, folder: Path, timeout: float, warn: Warn) -> Frame:
    """Run one SELECT and return its result. It has `timeout` seconds in all once the database has answered."""
    deadline = math.inf
    text = None
    try:
        backend = url_of(connection).get_backend_name()
        text = QueryText(sql, backend)
        text.check(params)
        with engine_of(connection, folder, timeout).connect() as database:
            deadline = time.monotonic() + timeout
            with prepared(database, folder, deadline):
                descriptions, columns = _run(database, text, params, deadline)
            if backend in _MYSQL:
                _pass_on_mysql_warnings(database, connection, warn)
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
        if text and text.seems_to_write:
            raise not_a_query(sql) from None
        raise Fault(
            "database_error",
            "the database said: {reason}; check the query and {connection}",
            reason=scrubbed(str(getattr(error, "orig", None) or error), [connection]),
            connection=public_name(connection),
            at=sql,
        ) from None
    names = unique_names([description[0] for description in descriptions], warn)
    return Frame(
        {name: _column(name, cells, described, backend) for name, cells, described in zip(names, columns, descriptions)}
    )
