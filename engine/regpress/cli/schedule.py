"""The `regpress schedule` command, which writes entries for cron, systemd and GitHub Actions."""

import json
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from regpress.cli.requirements import requirements_of
from regpress.formats.templates import Templates
from regpress.notices.faults import Fault
from regpress.pipeline.deliver.server import VARIABLES as MAIL_VARIABLES
from regpress.pipeline.file_names import safe_names
from regpress.pipeline.plan.project import Project, open_project
from regpress.pipeline.plugins.loaded import Plugins
from regpress.pipeline.request import Request

_DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
# Later days do not come in every month.
_LAST_SAFE_DAY = 28


class Schedule(NamedTuple):
    hour: int
    minute: int
    # Sunday is 0.
    weekdays: tuple[int, ...] = ()
    day_of_month: int | None = None

    @classmethod
    def read(cls, at: str, on: str) -> "Schedule":
        if not (clock := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", at)):
            raise Fault("schedule_time", "write --at {time:quoted} on the 24-hour clock, as 06:30", time=at)
        hour = int(clock[1])
        minute = int(clock[2])
        days = on.lower().replace("weekdays", "mon,tue,wed,thu,fri")
        if days == "daily":
            return cls(hour, minute)
        if days.isdecimal() and 1 <= int(days) <= _LAST_SAFE_DAY:
            return cls(hour, minute, day_of_month=int(days))
        found = [[index for index, day in enumerate(_DAYS) if day.startswith(word.strip())] for word in days.split(",")]
        if any(len(matches) != 1 for matches in found):
            raise Fault(
                "schedule_days",
                "write --on {on:quoted} as daily, weekdays, days such as mon,thu, or a day from 1 to 28",
                on=on,
            )
        return cls(hour, minute, tuple(sorted({matches[0] for matches in found})))

    def for_cron(self) -> str:
        return f"{self.minute} {self.hour} {self.day_of_month or '*'} * {','.join(map(str, self.weekdays)) or '*'}"

    def for_systemd(self) -> str:
        days = ",".join(_DAYS[index][:3].capitalize() for index in self.weekdays)
        day = f"{self.day_of_month:02}" if self.day_of_month else "*"
        return f"{days} *-*-{day} {self.hour:02}:{self.minute:02}:00".strip()


def _secrets(tree: Any) -> Iterator[str]:
    if isinstance(tree, dict):
        if list(tree) == ["env"] and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", str(tree["env"])):
            yield str(tree["env"])
        for value in tree.values():
            yield from _secrets(value)


def _variables(project: Project) -> list[str]:
    """Return the names of the environment variables that the build reads."""
    variables = list(_secrets(project.tree.get("data")))
    if "deliver" in project.tree:
        variables += MAIL_VARIABLES
    return list(dict.fromkeys(variables))


def _arguments(project: Project, spec: Path, out: Path, plugins: Iterable[Path]) -> list[str]:
    request = project.request
    arguments = ["build", spec.as_posix(), "--out", out.as_posix(), "--archive", "--quiet"]
    if request.keep:
        arguments += ["--keep", str(request.keep)]
    if "deliver" in project.tree:
        arguments.append("--deliver")
    for name, value in request.params.items():
        arguments += ["--param", f"{name}={value}"]
    for plugin in plugins:
        arguments += ["--plugin", plugin.as_posix()]
    if any(not word.isprintable() for word in arguments):
        raise Fault(
            "schedule_control_character",
            "a scheduler's entry cannot hold a line break or a tab; remove it from the path or the parameter",
        )
    return arguments


def _for_systemd(word: str) -> str:
    """Quote one argument as systemd.service(5) describes, with `%` and `$` doubled."""
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("$", "$$")
    return escaped if re.fullmatch(r"[\w./=-]+", word) else f'"{escaped}"'


def _for_cron(word: str) -> str:
    """Quote one argument for a crontab.

    cron ends a command at a bare `%`, and a backslash before one would undo its escape, so the text on each side of a
    `%` is quoted separately.
    """
    return r"\%".join(shlex.quote(piece) if piece else "" for piece in word.split("%")) or "''"


def _in_repository(path: Path) -> Path:
    if not path.absolute().is_relative_to(Path.cwd()) or ".." in path.parts:
        raise Fault(
            "schedule_path_outside",
            "{path} is outside this folder; run the command from the top of the repository",
            path=path,
        )
    return path.absolute().relative_to(Path.cwd())


def _secret_name(variable: str) -> str:
    """Return the name of the GitHub secret for a variable. GitHub reserves names that start with GITHUB_."""
    return f"REGPRESS_{variable}" if variable.upper().startswith("GITHUB_") else variable


def _workflow_values(project: Project, name: str) -> dict[str, Any]:
    output = project.request.output
    out = _in_repository(output.shown)
    needs = requirements_of(project)
    plugins = map(_in_repository, project.request.plugins)
    texts = {
        "out": out.as_posix(),
        "archive": _in_repository(output.archive).as_posix(),
        "install": shlex.join(["pip", "install", "-r", "requirements.txt", *needs.packages]),
        "command": shlex.join(["regpress", *_arguments(project, _in_repository(project.request.spec), out, plugins)]),
    }
    if any("${{" in text for text in texts.values()):
        raise Fault("schedule_github_expression", "GitHub would evaluate `${{{{` in a path or a parameter; remove it")
    return {
        **{key: json.dumps(text, ensure_ascii=False) for key, text in texts.items()},
        "branch": "regpress-archive-" + name.replace(".", "-"),
        "secrets": {variable: _secret_name(variable) for variable in _variables(project)},
        "unknown_connections": needs.unknown_connections,
    }


def scheduler_entry(scheduler: str, request: Request, when: Schedule) -> str:
    project = open_project(request)
    if project.notices:
        raise Fault.of(project.notices)
    (stem,) = safe_names([request.spec.stem.encode("ascii", "ignore").decode()])
    name = stem.replace("+", "-")
    values: dict[str, Any] = {"name": name, "when": when.for_cron(), "secrets": _variables(project)}
    # A plug-in that cannot be loaded is reported now, and not at the first run.
    Plugins.load(request.plugins)
    plugins = [path.absolute() for path in request.plugins]
    command = [sys.executable, "-m", "regpress", *_arguments(project, request.output.spec, request.output.out, plugins)]
    if scheduler == "cron":
        values["command"] = " ".join(map(_for_cron, command))
    elif scheduler == "systemd":
        values["command"] = " ".join(map(_for_systemd, command))
        values["when"] = when.for_systemd()
    else:
        values |= _workflow_values(project, name)
    return Templates().render(f"{scheduler}.txt", **values).rstrip()
