"""`editions` and `for_each`: the sets of parameters that a spec is built with, each with its folder."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from regpress.data.frame import Frame
from regpress.notices import limits
from regpress.notices.faults import Fault, Faults, unknown_parameter
from regpress.notices.phrases import listed
from regpress.pipeline.hashing import digest_of
from regpress.pipeline.plan.project import Project, mapping_under
from regpress.spec.loader import Located
from regpress.spec.params import Value, shown
from regpress.spec.parts import check_name

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|manifest\.json|archive|", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    # Empty for a spec that is built once.
    folder: str
    params: dict[str, Value]
    # Editions of the same `for_each` values stand or fall together.
    group: str = ""


def safe_names(values: Sequence[str]) -> list[str]:
    """File names that every system accepts, and that differ even where letter case is ignored."""
    tidy = [
        re.sub(r"[^\w.+-]+", "-", unicodedata.normalize("NFC", value)).strip(".-")[:60].rstrip(".") for value in values
    ]
    counts = Counter(name.casefold() for name in tidy)
    return [
        f"{name.replace('.', '-') or 'value'}-{digest_of(value)[:6]}"
        if counts[name.casefold()] > 1 or _RESERVED.fullmatch(name)
        else name
        for name, value in zip(tidy, values)
    ]


def _editions(project: Project, faults: Faults) -> dict[str, dict[str, Value]]:
    editions: dict[str, dict[str, Value]] = {}
    written = mapping_under(project.tree, "editions", faults)
    for name, folder in zip(written, safe_names(list(written))):
        editions[folder] = {}
        with faults.catching(name):
            check_name(name)
        for param, text in mapping_under(written, name, faults).items():
            with faults.catching(param):
                if param not in project.params and param != "solutions":
                    raise unknown_parameter(param, project.params)
                if param in project.request.params:
                    raise Fault(
                        "edition_sets_parameter",
                        "the edition {name} sets {param}, so --param cannot; change it in the spec",
                        name=name,
                        param=param,
                    )
                if param in (project.tree.get("for_each") or ()):
                    raise Fault("parameter_set_twice", "`for_each` also sets {param}; remove one", param=param)
                editions[folder][str(param)] = value = project.typed(param, text)
                if param == "solutions" and not isinstance(value, bool):
                    raise Fault(
                        "solutions_not_boolean",
                        "the parameter solutions must be true or false, without quotes, not {text:quoted}",
                        text=text,
                    )
    return editions or {"": {}}


def _texts(name: str, written: object, frame: Callable[[str], Frame]) -> Sequence[object]:
    if isinstance(written, list):
        return written
    if not isinstance(written, Located) or "." not in written:
        raise Fault(
            "for_each_shape",
            "`for_each` takes a list, as {name}: [a, b], or a column, as {name}: dataset.column",
            name=name,
        )
    dataset, _, column = (Located(part, written.place) for part in written.partition("."))
    values = frame(dataset)[column]
    if values.missing.any():
        raise Fault(
            "for_each_missing_values",
            "{written} has missing values, which name no report; add a `drop_na` step to {dataset}",
            written=written,
            dataset=dataset,
            at=written,
        )
    is_bare = not values.is_categorical
    return [Located(level, written.place, is_bare) for level in values.used_levels()]


def _loops(project: Project, frame: Callable[[str], Frame], faults: Faults) -> list[list[tuple[str, str, Value]]]:
    """For each parameter, its folders and values."""
    loops = []
    for name, written in mapping_under(project.tree, "for_each", Faults()).items():
        with faults.catching(name):
            values = [project.typed(name, text) for text in _texts(name, written, frame)]
            if not values or len(set(values)) < len(values):
                raise Fault(
                    "for_each_values",
                    "`for_each` needs values for {name}, each listed once; check the list or the dataset",
                    name=name,
                )
            if name == "solutions" and not all(isinstance(value, bool) for value in values):
                raise Fault("solutions_not_boolean", "the parameter solutions must be true or false")
            loop = [(folder, str(name), value) for folder, value in zip(safe_names([*map(shown, values)]), values)]
            if name in project.request.params:
                loop = [item for item in loop if shown(item[2]) == shown(project.params[name])]
            if not loop:
                raise Fault(
                    "parameter_outside_for_each",
                    "--param {name} must be one of those in `for_each`: {values}",
                    name=name,
                    values=listed(map(shown, values), last="or"),
                )
            loops.append(loop)
    return loops


def entries_of(project: Project, frame: Callable[[str], Frame]) -> list[Entry]:
    faults = Faults()
    editions, loops = _editions(project, faults), _loops(project, frame, faults)
    faults.check()
    combinations = list(itertools.islice(itertools.product(*loops), limits.ENTRIES + 1))
    if len(combinations) * len(editions) > limits.ENTRIES:
        raise Fault(
            "too_many_entries",
            "this makes more reports than the limit of {limit:,}; use fewer values",
            limit=limits.ENTRIES,
            at=project.tree.key("for_each"),
        )
    return [
        Entry(
            "/".join(filter(None, [edition, *(folder for folder, _, _ in combination)])),
            project.params | own | {name: value for _, name, value in combination},
            "/".join(folder for folder, _, _ in combination),
        )
        for combination in combinations
        for edition, own in editions.items()
    ]
