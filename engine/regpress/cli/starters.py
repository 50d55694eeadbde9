"""The `regpress init` command, which creates a project that builds without editing."""

import json
import re
import shlex
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import yaml

from regpress.data.frame import Frame
from regpress.data.reading.files import read_file
from regpress.data.reading.options import Reading, ReadOptions
from regpress.data.writing import to_csv
from regpress.expressions.stream import Stream
from regpress.expressions.syntax import name_text
from regpress.expressions.vector import Vector, number, text
from regpress.notices.faults import Fault
from regpress.notices.notice import ignore
from regpress.notices.phrases import listed, quoted
from regpress.paths import TEMPLATES
from regpress.pipeline.file_names import safe_names
from regpress.pipeline.plan.json_schema import json_schema

_NOT_A_MEASURE = re.compile(
    r"(.*[_. ])?(id|index|row|rownames|year|month|quarter|week|day|time|wave|code|zip|fips)|x\.?\d*|\.\.\.\d+", re.I
)
_LIKELY_OUTCOME = re.compile(r"y|outcome|response|target|wage|price|score|sales", re.I)
_LIKELY_TIME = re.compile(r".*(time|days|weeks|months|years|duration|follow.?up).*", re.I)
_LIKELY_EVENT = re.compile(r".*(event|status|died|dead|death|relapse|recur|fail).*", re.I)
_LIKELY_ARM = re.compile(r"(.*[_. ])?(arm|treat.*|trt|rx|group|allocation|therapy|drug)([_. ].*)?", re.I)
_LIKELY_CONTROL = re.compile(r"control|placebo|obs(ervation)?|standard( care)?|usual care|none", re.I)
_MAX_LEVELS = 8
# A flow diagram has no room for more.
_MAX_ARMS = 6
_MAX_BASELINE = 8
_MAX_CONTROLS = 3
_ROSTER = b"login,name\ns01,Student 1\ns02,Student 2\n"


def _example() -> bytes:
    stream = Stream.seeded(1)
    rows = 200
    hours = np.round(np.abs(8 + 3 * stream.normals(rows)), 1)
    is_tutored = stream.uniforms(rows) < 0.4
    score = np.round(45 + 2 * hours + 5 * is_tutored + 8 * stream.normals(rows))
    return to_csv(
        Frame(
            {
                "score": number(score),
                "hours": number(hours),
                "tutored": text(np.where(is_tutored, "yes", "no").tolist()),
            }
        )
    )


def _example_trial() -> bytes:
    stream = Stream.seeded(1)
    rows = 300
    is_treated = stream.uniforms(rows) < 0.5
    is_female = stream.uniforms(rows) < 0.5
    age = np.round(62 + 9 * stream.normals(rows))
    until_death = -24 * np.log(stream.uniforms(rows)) * np.exp(0.5 * is_treated - 0.03 * (age - 62))
    until_end = 24 + 36 * stream.uniforms(rows)
    columns = {
        "arm": text(np.where(is_treated, "Drug", "Control").tolist()),
        "age": number(age),
        "sex": text(np.where(is_female, "Female", "Male").tolist()),
        "months": number(np.ceil(10 * np.minimum(until_death, until_end)) / 10),
        "died": number(1.0 * (until_death <= until_end)),
    }
    return to_csv(Frame(columns))


def _is_measure(name: str, column: Vector) -> bool:
    values = column.values[np.isfinite(column.values)]
    counts_rows = len(values) > 12 and bool((np.diff(values) == 1).all())
    is_named_so = bool(_NOT_A_MEASURE.fullmatch(name)) and not re.fullmatch(r"x\d*", name)
    return (
        column.kind == "number"
        and len(values) > len(column) / 2
        and bool(np.ptp(values) > 0)
        and not counts_rows
        and not is_named_so
    )


def _scalar(value: object) -> str:
    written = yaml.safe_dump(value, default_flow_style=True, allow_unicode=True, width=10_000)
    return written.removesuffix("\n...\n").strip()


def _in_prose(name: str) -> str:
    if re.fullmatch(r"[^\W_]+([ _.][^\W_]+)*", name):
        return name
    return "{{ " + json.dumps(name, ensure_ascii=False) + " }}"


def _is_grouping(column: Vector) -> bool:
    return not column.objection and 2 <= len(column.levels) <= _MAX_LEVELS and not column.missing.any()


def _usable(frame: Frame) -> dict[str, Vector]:
    return {name: column for name, column in frame.columns.items() if not re.search(r"[`\\]|\{\{", name)}


def _label(frame: Frame, name: str) -> str:
    return frame.labels.get(name) or name[:1].upper() + name[1:].replace("_", " ")


def _label_lines(frame: Frame, names: list[str]) -> list[tuple[str, str]]:
    """Return each column's name and label as YAML, with the label's Markdown escaped."""
    return [(_scalar(name), _scalar(re.sub(r"([$*_\[<~&`\\])", r"\\\1", _label(frame, name)))) for name in names]


def _distinct(column: Vector) -> set[float]:
    return set(np.unique(column.values[~column.missing]).tolist())


def _trial(frame: Frame, file: str) -> dict[str, Any]:
    """Guess a trial's arm, follow-up time, event and baseline variables from the columns' names and values."""
    usable = _usable(frame)
    values = {name: _distinct(column) for name, column in usable.items()}
    numbers = [name for name, column in usable.items() if column.kind in ("number", "logical")]
    times = [name for name in numbers if _LIKELY_TIME.fullmatch(name) and len(values[name]) > 2]
    times = [name for name in times if min(values[name]) >= 0 and not re.search(r"(\b|_)age(\b|_)", name, re.I)]
    events = [name for name in numbers if _LIKELY_EVENT.fullmatch(name) and values[name] in ({0, 1}, {1, 2})]
    groups = [name for name in usable if 2 <= len(values[name]) <= _MAX_ARMS and name not in (*times, *events)]
    arms = [name for name in groups if _LIKELY_ARM.fullmatch(name)]
    needs = {
        "`arm`, with two to six groups": arms,
        "`time`, with each patient's follow-up": times,
        "`event`, with 1 for an event and 0 for censoring": events,
    }
    if lacking := [need for need, found in needs.items() if not found]:
        raise Fault(
            "starter_needs_trial",
            "the trial starter cannot tell which columns of {file} to use; name a column {lacking}; or run init "
            "without --data, and edit the spec",
            file=file,
            lacking="; and one ".join(lacking),
        )
    arm, time, event = arms[0], times[0], events[0]
    baseline = [
        name
        for name, column in usable.items()
        if name not in (arm, *times, *events) and (name in groups or _is_measure(name, column))
    ][:_MAX_BASELINE]
    # Allow at most one covariate for every ten events.
    room = int((frame[event].values == max(values[event])).sum()) // 10 - 1
    covariates = [name for name in baseline if not frame[name].missing.any()][: min(max(room, 0), _MAX_CONTROLS)]
    outcome = f"Surv({name_text(time)}, {name_text(event)})"
    terms = [name_text(name) for name in (arm, *covariates)]
    coded = [name for name in baseline if name in groups and frame[name].kind == "number" and values[name] != {0, 1}]
    factors = {name: f"factor({name_text(name)})" for name in (arm, *coded)}
    if control := next(filter(_LIKELY_CONTROL.fullmatch, frame[arm].levels), None):
        factors[arm] = f'relevel({factors[arm]}, ref = "{control}")'
    return {
        "arm": _scalar(arm),
        "arm_name": json.dumps(arm, ensure_ascii=False),
        "arm_term": _scalar(terms[0]),
        "time": _scalar(name_text(time)),
        "event": _scalar(name_text(event)),
        "factors": [(_scalar(name), _scalar(expression)) for name, expression in factors.items()],
        "baseline": _scalar(baseline) if baseline else "",
        "primary": _scalar(f"{outcome} ~ {terms[0]}"),
        "adjusted": _scalar(f"{outcome} ~ {' + '.join(terms)}") if covariates else "",
        "subgroups": [_scalar(name_text(name)) for name in covariates if name in groups],
        "labels": _label_lines(frame, [arm, time, *baseline]),
    }


def _first_model(frame: Frame, file: str) -> dict[str, Any]:
    usable = _usable(frame)
    measures = [name for name, column in usable.items() if _is_measure(name, column)]
    if not measures or frame.rows < 3:
        raise Fault(
            "starter_data_unusable",
            "{file} needs three rows and a column of numbers that vary; or run init without --data",
            file=file,
        )
    measures.sort(key=lambda name: frame[name].missing.mean() > 0.1)
    y = max(measures, key=lambda name: (bool(_LIKELY_OUTCOME.fullmatch(name)), len(np.unique(frame[name].values)) > 5))
    x, *others = [name for name in measures if name != y] or [""]
    grouping = [name for name, column in usable.items() if _is_grouping(column)][:1]
    controls = others[: _MAX_CONTROLS - len(grouping)] + grouping
    # Allow at most one regressor for every ten rows.
    controls = controls[: max(frame.rows // 10 - 1, 0)]
    columns = [name for name in (y, x, *controls) if name]
    measured = [name for name in columns if name in measures]
    return {
        "x": x and _scalar(x),
        "y": _scalar(y),
        "x_name": _in_prose(x),
        "y_name": _in_prose(y),
        "term": json.dumps(name_text(x), ensure_ascii=False),
        "slope": _scalar(f"models.simple.coef[{json.dumps(name_text(x), ensure_ascii=False)}] | num(3)"),
        "average": _scalar(f"data.main[{json.dumps(y, ensure_ascii=False)}] | mean"),
        "average_label": json.dumps(f"{_label(frame, y)}, on average", ensure_ascii=False),
        "simple": _scalar(f"{name_text(y)} ~ {name_text(x) if x else 1}"),
        "controls": _scalar(" + ".join([". ~ .", *map(name_text, controls)])) if controls else "",
        "has_gaps": any(frame[name].missing.any() for name in controls),
        "columns": _scalar(columns),
        "measures": _scalar(measured),
        "labels": _label_lines(frame, columns),
        "least_rows": max(frame.rows // 10, 2),
    }


def start_project(folder: Path, starter: str, data: Path | None) -> str:
    """Write a starter project into `folder`, and return the message for the user."""
    if data and not data.is_file():
        raise Fault("no_such_file", "there is no file {data}; check the path after --data", data=quoted(data, 200))
    example, guess = (_example_trial, _trial) if starter == "trial" else (_example, _first_model)
    content = data.read_bytes() if data else example()
    (file,) = safe_names([data.name if data else "example.csv"])
    frame = read_file(lambda: content, Reading(file, ReadOptions.model_construct(), ignore))
    values = guess(frame, file) | {"file": _scalar(f"../data/{file}"), "starter": starter}
    marks = ("<%", "%>", "<<", ">>", "<#", "#>")
    templates = jinja2.Environment(
        *marks, trim_blocks=True, keep_trailing_newline=True, loader=jinja2.FileSystemLoader(TEMPLATES / "starters")
    )
    spec = f"specs/{starter}.yaml"
    files = {
        spec: templates.get_template(f"{starter}.yaml").render(values).encode(),
        f"reports/{starter}.md": templates.get_template(f"{starter}.md").render(values).encode(),
        f"data/{file}": content,
    }
    if starter == "class":
        files.setdefault("data/roster.csv", _ROSTER)
    present = [name for name in files if (folder / name).exists()]
    if taken := [name for name in present if (folder / name).read_bytes() != files[name]]:
        raise Fault(
            "starter_in_the_way",
            "{taken} is already there; choose another folder, or another --starter",
            taken=listed(taken),
        )
    extras = {
        "specs/regpress.schema.json": json.dumps(json_schema()).encode(),
        "output/.gitignore": b"*\n!.gitignore\n",
    }
    for name, written in (files | extras).items():
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(written)
    return f"Started {folder} with {listed(files)}. Next:\n  cd {shlex.quote(str(folder))}\n  regpress build {spec}"
