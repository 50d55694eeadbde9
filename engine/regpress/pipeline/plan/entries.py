"""Plans the entries of `editions` and `for_each`: each set of parameters to build with, and its folder."""

import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from regpress.notices import limits
from regpress.notices.faults import Fault, Faults, unknown_parameter
from regpress.notices.phrases import listed
from regpress.pipeline.file_names import safe_names
from regpress.pipeline.manifest import comparison_key, entry_manifests
from regpress.pipeline.plan.loops import FrameLookup, Loop, LoopValue, read_loop, too_many_entries
from regpress.pipeline.plan.project import Project, check_solutions, mapping_under
from regpress.spec.params import ENTRY, Value, shown
from regpress.spec.parts import check_name

# The recorded parameters of each entry that the output folder holds, by its folder.
PublishedParams = Mapping[str, Mapping[str, object]]


class Edition(NamedTuple):
    """One of the spec's `editions`. A spec without that key has one edition, with no name and no folder."""

    name: str
    folder: str
    params: Mapping[str, Value]


class Entry(NamedTuple):
    """One report: an edition, with one value of each parameter in `for_each`."""

    # Empty for a spec that is built once.
    folder: str
    params: dict[str, Value]
    edition: Edition
    # Equal for the editions of the same values, which are published together or not at all.
    group: str
    # For each parameter that `for_each` takes from a dataset, its value as that dataset writes it.
    roster_keys: Mapping[str, str]

    @classmethod
    def unplanned(cls, project: Project) -> "Entry":
        """Return an entry with the parameters' defaults, which is used to plan the real entries."""
        return cls("", project.params, Edition("", "", {}), "", {})


class Plan(NamedTuple):
    """The entries to build, and what becomes of the others that the output folder holds."""

    entries: Sequence[Entry]
    loops: Sequence[Loop]
    published: PublishedParams
    # The folders of entries whose value has left the data.
    absent: Sequence[str]
    # Whether `--param` picks only some of the entries.
    is_partial: bool


def _edition_value(edition: str, parameter: str, text: object, project: Project) -> Value:
    if parameter not in project.params and parameter != "solutions":
        raise unknown_parameter(parameter, project.params)
    if parameter in project.request.params:
        raise Fault(
            "edition_sets_parameter",
            "the edition {edition} sets {parameter}, so --param cannot; change it in the spec",
            edition=edition,
            parameter=parameter,
        )
    if parameter in project.looped:
        raise Fault("parameter_set_twice", "`for_each` also sets {parameter}; remove one", parameter=parameter)
    value = project.typed(parameter, text)
    if parameter == "solutions":
        check_solutions(value, text)
    return value


def _editions(project: Project, faults: Faults) -> list[Edition]:
    written = mapping_under(project.tree, "editions", faults)
    editions = []
    for name, folder in zip(written, safe_names(list(written))):
        with faults.catching(name):
            check_name(name)
        params = {}
        for parameter, text in mapping_under(written, name, faults).items():
            with faults.catching(parameter):
                params[str(parameter)] = _edition_value(name, parameter, text, project)
        editions.append(Edition(str(name), folder, params))
    return editions or [Edition("", "", {})]


def _matching_published(
    published: PublishedParams, project: Project, editions: Sequence[Edition]
) -> dict[str, list[str]]:
    """Return the published entries whose paths fit this spec's editions and loops.

    Each maps to the folder names in its path that come from the loops.
    """
    found = {}
    count = len(project.looped)
    for folder, parameters in published.items():
        steps = folder.split("/")
        edition_folder = "/".join(steps[:-count])
        is_an_edition = any(edition.folder == edition_folder for edition in editions)
        if is_an_edition and len(steps) >= count and all(name in parameters for name in project.looped):
            found[folder] = steps[-count:]
    return found


def _has_left_the_data(steps: Sequence[str], loops: Sequence[Loop], folders: Sequence[set[str]]) -> bool:
    left = [loop for loop, step, current in zip(loops, steps, folders) if step not in current]
    return bool(left) and all(loop.is_from_data for loop in left)


def _check_roster_columns(loops: Sequence[Loop], project: Project) -> None:
    counts = Counter(name for loop in loops for name in loop.choices[0].row)
    if shared := [name for name, count in counts.items() if count > 1]:
        raise Fault(
            "rosters_share_column",
            "two rosters have {columns}, so `entry` cannot tell them apart; add a `rename` step to one",
            columns=listed(shared),
            at=project.tree.key("for_each"),
        )


def _chosen(loop: Loop, project: Project) -> Sequence[LoopValue]:
    """Return all of a loop's choices, or the one that `--param` picks."""
    if loop.parameter not in project.request.params:
        return loop.choices
    wanted = (shown(project.params[loop.parameter]), project.request.params[loop.parameter])
    chosen = [choice for choice in loop.choices if shown(choice.value) in wanted]
    if not chosen:
        raise Fault(
            "parameter_outside_for_each",
            "--param {name} must be one of those in `for_each`: {values}",
            name=loop.parameter,
            values=listed((shown(choice.value) for choice in loop.choices), last="or"),
            at=project.tree["for_each"].key(loop.parameter),
        )
    return chosen


def _entry(defaults: Mapping[str, Value], edition: Edition, choices: Mapping[str, LoopValue]) -> Entry:
    params = {**defaults, **edition.params}
    for parameter, choice in choices.items():
        params[parameter] = choice.value
        params |= {ENTRY + name: value for name, value in choice.row.items()}
    steps = [edition.folder, *(choice.folder for choice in choices.values())]
    group = [choice.folder for parameter, choice in choices.items() if parameter != "solutions"]
    keys = {parameter: choice.key for parameter, choice in choices.items() if choice.key is not None}
    return Entry("/".join(filter(None, steps)), params, edition, "/".join(group), keys)


def _entries(project: Project, editions: Sequence[Edition], loops: Sequence[Loop]) -> list[Entry]:
    """Return an entry for each edition and combination of values, with those of one group adjacent."""
    chosen = [_chosen(loop, project) for loop in loops]
    if math.prod(map(len, chosen)) * len(editions) > limits.ENTRIES:
        raise too_many_entries(project.tree.key("for_each"))
    defaults = dict(project.params)
    # If any edition sets `solutions`, the editions that do not are for students.
    if any("solutions" in edition.params for edition in editions):
        defaults.setdefault("solutions", False)
    groups: dict[str, list[Entry]] = {}
    for combination in itertools.product(*chosen):
        for edition in editions:
            entry = _entry(defaults, edition, dict(zip(project.looped, combination)))
            groups.setdefault(entry.group, []).append(entry)
    return [entry for group in groups.values() for entry in group]


def plan_entries(project: Project, get_frame: FrameLookup) -> Plan:
    faults = Faults()
    editions = _editions(project, faults)
    manifests = entry_manifests(project.request.output.out) if project.looped else {}
    published = {folder: manifest.parameters for folder, manifest in manifests.items() if folder}
    matching = _matching_published(published, project, editions)
    loops = []
    for position, (name, written) in enumerate(mapping_under(project.tree, "for_each", Faults()).items()):
        owners = {steps[position]: comparison_key(published[folder][name]) for folder, steps in matching.items()}
        with faults.catching(name):
            loops.append(read_loop(name, written, project, get_frame, owners))
    faults.check()
    _check_roster_columns(loops, project)
    current = [{choice.folder for choice in loop.choices} for loop in loops]
    return Plan(
        entries=_entries(project, editions, loops),
        loops=loops,
        published=published,
        absent=[folder for folder, steps in matching.items() if _has_left_the_data(steps, loops, current)],
        is_partial=any(name in project.request.params for name in project.looped),
    )
