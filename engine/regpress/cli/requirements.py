"""The libraries that a spec needs beyond regpress's own."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import requires
from typing import Any

from regpress.data.connections import scheme_of
from regpress.pipeline.plan.project import Project

# By the scheme of a connection's address. Without a driver's name, each is the driver that regpress would load.
_DRIVERS = {
    "postgres": "psycopg[binary]",
    "postgresql": "psycopg[binary]",
    "postgresql+psycopg": "psycopg[binary]",
    "postgresql+psycopg2": "psycopg2-binary",
    "duckdb": "duckdb-engine",
    "mysql": "mysqlclient",
    "mysql+pymysql": "pymysql",
    "mssql": "pyodbc",
    "mssql+pyodbc": "pyodbc",
    "oracle+oracledb": "oracledb",
}


@dataclass
class Requirements:
    """What a scheduled build of a spec needs installed.

    `packages` are requirements for pip. `unknown_connections` are environment variables that should hold a database's
    address but are not set, so their drivers are unknown.
    """

    packages: list[str] = field(default_factory=list)
    unknown_connections: list[str] = field(default_factory=list)


def _packages_of(extra: str) -> list[str]:
    """Return the requirements of one of regpress's extras.

    They are listed one by one because regpress is not on PyPI, so its name must not be given to pip.
    """
    lines = (line.partition(";") for line in requires("regpress") or ())
    return [package.strip() for package, _, marker in lines if marker.strip() == f'extra == "{extra}"']


def _parts(project: Project, section: str) -> Iterator[dict[str, Any]]:
    parts = project.tree.get(section)
    if isinstance(parts, dict):
        yield from (part for part in parts.values() if isinstance(part, dict))


def requirements_of(project: Project) -> Requirements:
    needs = Requirements()
    for dataset in _parts(project, "data"):
        if "sql" not in dataset:
            continue
        needs.packages += _packages_of("sql")
        address = dataset.get("connection", "")
        if isinstance(address, dict):
            variable = str(address.get("env"))
            address = os.environ.get(variable, "")
            if not address and variable.isidentifier():
                needs.unknown_connections.append(variable)
        if driver := _DRIVERS.get(scheme_of(str(address))):
            needs.packages.append(driver)
    if any(model.get("kind") == "rd" for model in _parts(project, "models")):
        needs.packages += _packages_of("rd")
    return Requirements(list(dict.fromkeys(needs.packages)), list(dict.fromkeys(needs.unknown_connections)))
