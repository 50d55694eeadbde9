"""The text of a query: its strings, comments and parameters, as each database reads them."""

import re
from typing import NamedTuple

import regex

from regpress.notices.faults import Fault
from regpress.spec.params import Params, parameter_value

_STRING = r"'[^']*'"
_NAME = r'"(?:[^"]|"")*"'
_STRING_WITH_ESCAPES = r"'(?:[^'\\]|\\.|'')*'"
_NAME_IN_BACKTICKS = r"`[^`]*`"
_NAME_IN_BRACKETS = r"\[[^\]]*\]"
_DOLLAR_QUOTED = r"(?<![\w$])(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag)"
_COMMENT = r"--[^\n]*|/\*.*?\*/"
_NESTED_COMMENT = r"--[^\n]*|(?P<nested>/\*(?:[^*/]++|\*(?!/)|/(?!\*)|(?&nested))*+\*/)"
# A colon right after a word or a quote belongs to a cast, a slice or a struct, as in {'a':x}.
_PARAMETER = r"""(?<![:\w\\'"]):(?P<parameter>(?:entry\.)?[A-Za-z_]\w*)"""
# A read-only connection still lets some commands through, such as MySQL's SHUTDOWN and SQLite's VACUUM INTO.
_OPENS_A_QUERY = r"[(\s]*(select|with|values|table|from|pivot|unpivot|summarize|describe|show)\b"
# A table after its schema, if any, and then its alias. Quotes and brackets are not part of the name.
_TABLE = r"""(?:[\w"`[\]]+\.)*["`[]?(?P<table>\w+)["`\]]?(?:\s+(?:as\s+)?(?!(?:from|join)\b)\w+)?"""
_WRITES = r"\b(into|delete\s+from|update\s+\S+\s+set)\b"


class _SqlDialect(NamedTuple):
    """Patterns for one database's SQL."""

    quoted: tuple[str, ...]
    comment: str
    # The writes that the database would not refuse itself. A read-only connection still writes to files.
    forbidden: str | None = None


_POSTGRESQL = _SqlDialect((rf"\b[eE]{_STRING_WITH_ESCAPES}", _STRING, _NAME, _DOLLAR_QUOTED), _NESTED_COMMENT)
# The server runs what stands between /*! and */.
_MYSQL = _SqlDialect(
    (_STRING_WITH_ESCAPES, r'"(?:[^"\\]|\\.)*"', _NAME_IN_BACKTICKS),
    r"(?:#|--(?!\S))[^\n]*|/\*(?!M?!).*?\*/",
    forbidden=r"\binto\s+(outfile|dumpfile)\b",
)
_DIALECTS = {
    "sqlite": _SqlDialect((_STRING, _NAME, _NAME_IN_BACKTICKS, _NAME_IN_BRACKETS), _COMMENT),
    "duckdb": _POSTGRESQL._replace(forbidden=r"\b(as|materialized)[\s(]*\(\s*copy\b"),
    "postgresql": _POSTGRESQL,
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "oracle": _SqlDialect((_STRING, _NAME), _COMMENT),
    "mssql": _SqlDialect((_STRING, _NAME, _NAME_IN_BRACKETS), _NESTED_COMMENT, _WRITES),
    "other": _SqlDialect((_STRING, _NAME, _NAME_IN_BACKTICKS, _DOLLAR_QUOTED), _COMMENT, _WRITES),
}


def not_a_query(at: object) -> Fault:
    return Fault(
        "sql_not_select", "`sql` is read-only and takes one SELECT statement; remove whatever else it holds", at=at
    )


class QueryText:
    """A query as the database with this SQLAlchemy name reads it."""

    def __init__(self, sql: str, backend: str) -> None:
        self._sql = sql
        self._dialect = dialect = _DIALECTS.get(backend, _DIALECTS["other"])
        self._pieces = regex.compile(
            rf"(?P<quoted>{'|'.join(dialect.quoted)})|(?P<comment>{dialect.comment})|{_PARAMETER}|\\?:|;", regex.DOTALL
        )
        self.parameters = [piece["parameter"] for piece in self._pieces.finditer(sql) if piece["parameter"]]
        self._code = self._pieces.sub(lambda piece: " " if piece["quoted"] or piece["comment"] else piece[0], sql)

    def _has(self, pattern: str | None) -> bool:
        return pattern is not None and re.search(pattern, self._code, re.IGNORECASE) is not None

    @property
    def seems_to_write(self) -> bool:
        return self._has(r"\b((insert|merge|replace)\s+into|delete\s+from|update\s+\S+\s+set)\b")

    def check(self, params: Params) -> None:
        """Refuses anything but one query, and parameters that the spec lacks."""
        if not self._has(rf"\A{_OPENS_A_QUERY}") or self._has(r";\s*[^;\s]") or self._has(self._dialect.forbidden):
            raise not_a_query(self._sql)
        in_quotes = {piece[0] for piece in self._pieces.finditer(self._sql)} & {f"':{name}'" for name in params}
        if in_quotes or re.search(r"\{\{\s*(params|entry)\b", self._sql):
            raise Fault(
                "sql_pasted_parameter",
                "in `sql` a parameter is bound, not pasted; write :name or :entry.name without quotes or braces",
                at=self._sql,
            )
        for name in self.parameters:
            parameter_value(name, params, self._sql)

    def for_sqlalchemy(self, *, with_backticks: bool = False) -> tuple[str, dict[str, str]]:
        """Return the statement, and the parameter that each of its placeholders stands for.

        `with_backticks` puts those around each name that is in double quotes.
        """
        # SQLAlchemy reads no name with a dot, nor one right before a cast, as in :day::date.
        placeholders = {name: f"value_{number}" for number, name in enumerate(self.parameters)}

        def rewritten(piece: regex.Match[str]) -> str:
            text = piece[0]
            if piece["parameter"]:
                return f":{placeholders[piece['parameter']]} "
            if text == ";":
                return ""
            if with_backticks and text.startswith('"'):
                text = "`" + text[1:-1].replace('""', '"').replace("`", "``") + "`"
            # It would take any other colon for a parameter too.
            return text if text == r"\:" else text.replace(":", r"\:")

        return self._pieces.sub(rewritten, self._sql), {value: name for name, value in placeholders.items()}


def bound_names(sql: str, params: Params) -> list[str]:
    """Return the parameters that the query may bind, whichever database it goes to."""
    found = (name for backend in _DIALECTS for name in QueryText(sql, backend).parameters)
    return [name for name in dict.fromkeys(found) if name in params]


def tables_named(sql: str) -> set[str]:
    """Return the names that follow `from` and `join`, in lower case, whichever database the query goes to."""
    code = re.sub(rf"{_STRING}|{_COMMENT}", " ", sql.lower(), flags=re.DOTALL)
    lists = regex.finditer(rf"\b(?:from|join)\s+{_TABLE}(?:\s*,\s*{_TABLE})*", code)
    return {table for tables in lists for table in tables.captures("table")}


def check_query(sql: str, params: Params) -> None:
    """Refuses a query that is wrong for every database, since the connection's variable may not be set yet."""
    faults = []
    for backend in _DIALECTS:
        try:
            return QueryText(sql, backend).check(params)
        except Fault as fault:
            faults.append(fault)
    # A database that got as far as the parameters read the query as it was meant.
    raise min(faults, key=lambda fault: fault.notices[0].code == "sql_not_select")
