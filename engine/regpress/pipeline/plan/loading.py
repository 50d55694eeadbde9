"""Validates a spec's tree under one set of parameters, and finds the dependencies between its targets."""

from graphlib import CycleError, TopologicalSorter

from regpress.document.formulas import check_formulas
from regpress.notices import limits
from regpress.notices.faults import Fault, Faults, unknown
from regpress.notices.phrases import listed
from regpress.pipeline.file_names import folded
from regpress.pipeline.plan.defaults import read_defaults
from regpress.pipeline.plan.live_text import with_dummy_values
from regpress.pipeline.plan.outline import LIVE_KEYS, Outline
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.rosters import mark_rosters
from regpress.pipeline.plan.sections import DATA, SECTIONS, TABLES, AnyTarget, Target
from regpress.pipeline.plan.spec import Spec
from regpress.spec.language import language_of
from regpress.spec.loader import Located, Mapping, merged
from regpress.spec.params import Params, fill
from regpress.spec.parts import DataName, ModelName, Part, Reference, check_name
from regpress.spec.validation import choose_kind, validate
from regpress.text.inline import Text
from regpress.text.language import ENGLISH, in_language
from regpress.text.markup import inline


def _check_math(part: Part, faults: Faults) -> None:
    for text in part.find(Text):
        if "$" in text.source or "\\" in text.source:
            with faults.catching(text):
                check_formulas(inline(text))


def _outline(tree: Mapping, params: Params, faults: Faults) -> Outline:
    """Validate the spec's top level key by key, so that a mistake in one key does not hide the others."""
    values = {}
    for name, value in tree.items():
        piece = Mapping({name: Mapping() if name == "document" and value is None else value})
        if name in LIVE_KEYS:
            piece = with_dummy_values(piece, LIVE_KEYS)
        with faults.catching(name):
            values[str(name)] = getattr(validate(Outline, piece, params, name), name)
    outline = Outline.model_construct(**values)
    _check_math(outline, faults)
    return outline


def _with_only_dataset(tree: Mapping, spec: Spec, name: Located) -> Mapping:
    datasets = spec.names(DATA)
    if tree.get("data") is not None or len(datasets) != 1:
        return tree
    return merged(Mapping({Located("data", name.place): Located(datasets[0], name.place)}), tree)


def _require_dataset(tree: Mapping, spec: Spec, name: Located) -> None:
    if tree.get("data") is not None:
        return
    datasets = spec.names(DATA)
    if not datasets:
        raise Fault(
            "no_dataset", "{name:quoted} does not say which dataset it uses; declare one under `data`", name=name
        )
    raise Fault(
        "no_dataset_named",
        "{name:quoted} does not say which dataset it uses; add `data:` with one of {datasets}",
        name=name,
        datasets=listed(datasets, last="or"),
    )


def _part(spec: Spec, target: AnyTarget, name: Located, defaults: Mapping, faults: Faults) -> Part:
    section = target.section
    keys = getattr(spec.outline, section.key)[name]
    if keys is None:
        keys = Mapping()
    if not isinstance(keys, Mapping):
        raise Fault(
            "definition_not_mapping",
            "the {target} must be a set of keys; write it as `{name}: {{{example}}}`",
            target=target,
            name=name,
            example=section.example,
        )
    with_kind = {} if "" in section.kinds else merged(keys, defaults)
    kind = choose_kind(section.kinds, with_kind, section.default_kind, name)
    tree = section.inherited(name, keys, kind, defaults, spec.outline)
    if section.reads_a_dataset(kind, tree):
        tree = _with_only_dataset(tree, spec, name)
    spec.trees[target] = tree
    part = validate(kind, with_dummy_values(tree, section.live_keys), spec.params, name)
    # After validation, because a misspelt `data` is the likelier mistake.
    if section.reads_a_dataset(kind, tree) and not getattr(kind, "data_is_optional", False):
        _require_dataset(tree, spec, name)
    _check_math(part, faults)
    section.check(part, spec.params)
    return part


def _referred_to(reference: Reference, user: AnyTarget, spec: Spec) -> AnyTarget:
    if isinstance(reference, DataName):
        return spec.rows(reference)
    if isinstance(reference, ModelName):
        rows = spec.rows_as_model(reference) if user.section.is_exhibit else None
        return rows or spec.model(reference)
    return spec.target(SECTIONS[reference.section], reference)


def _needs(part: Part, target: AnyTarget, spec: Spec) -> list[AnyTarget]:
    needs = []
    faults = Faults()
    for reference in part.references():
        with faults.catching(reference):
            needs.append(_referred_to(reference, target, spec))
    faults.check()
    return needs


def _declare(spec: Spec, faults: Faults) -> dict[AnyTarget, Located]:
    """Add every target to the spec, and return those that have a valid name, each with that name."""
    names: dict[AnyTarget, Located] = {}
    taken: dict[tuple[str, str], AnyTarget] = {}
    for section in SECTIONS.values():
        for name in getattr(spec.outline, section.key):
            target = Target(section, str(name))
            spec.trees[target] = Mapping()
            with faults.catching(name):
                check_name(name)
                # Names become file names, and some disks ignore letter case.
                first = taken.setdefault((section.folder, folded(name)), target)
                if first != target:
                    raise Fault(
                        "name_taken",
                        "the name {name:quoted} is already that of the {first}; rename one",
                        name=name,
                        first=first,
                    )
                names[target] = name
    return names


def _break_cycles(spec: Spec, faults: Faults) -> list[AnyTarget]:
    """Report each dependency cycle and drop one of its targets. Return the targets in dependency order."""
    while True:
        try:
            return list(TopologicalSorter(spec.needs).static_order())
        except CycleError as error:
            cycle = error.args[1][::-1]
        faults.add(
            "dependency_cycle",
            "these need each other in a cycle: {cycle}; remove one link",
            cycle=" → ".join(map(str, cycle)),
            at=spec.parts[cycle[0]],
        )
        del spec.needs[cycle[0]]
        del spec.parts[cycle[0]]


def _limit_depth(spec: Spec, order: list[AnyTarget], faults: Faults) -> None:
    depths: dict[AnyTarget, int] = {}
    for target in order:
        depths[target] = 1 + max((depths[need] for need in spec.needs.get(target, [])), default=0)
        if depths[target] > limits.NESTING:
            faults.add(
                "too_many_derivations",
                "the {target} is past the limit of {limit} derivations in a row; use `steps`",
                target=target,
                limit=limits.NESTING,
                at=spec.parts.pop(target),
            )
            depths[target] = 0


def _check_editions(spec: Spec, faults: Faults) -> None:
    """Add a fault for each `deliver` or `save` key that names an unknown edition."""
    editions = spec.outline.editions
    if spec.outline.deliver:
        with faults.catching(spec.outline.deliver):
            spec.outline.deliver.email.check_edition(editions)
    for target in spec.targets(DATA):
        saving = spec.part(target).save if target in spec.parts else None
        for edition in (saving and saving.editions) or ():
            if edition not in editions:
                faults.include(unknown("edition", edition, editions))


def _is_apa(outline: Outline, table_defaults: Mapping, params: Params) -> bool:
    """Return whether live numbers follow APA style: as the document says, or else as the tables do by default."""
    if outline.document and outline.document.style:
        return outline.document.style == "apa"
    style = table_defaults.get("style")
    return isinstance(style, str) and fill(style, params) == "apa"


def load_spec(project: Project, params: Params) -> Spec:
    """Return the validated spec. Mistakes are collected in its `notices`, and the rest can still be used."""
    with project.request.loaded_plugins.active():
        return _load_spec(project, params)


def _load_spec(project: Project, params: Params) -> Spec:
    faults = Faults()
    language = language_of(project.tree.get("document"), params)
    with in_language(language):
        spec = Spec(params, _outline(project.tree, params, faults), language, project.request.loaded_plugins)
    # If `defaults` is no mapping, the outline has said so.
    defaults = read_defaults(project.tree, faults if spec.outline.defaults else Faults())
    with faults.catching():
        spec.is_apa = _is_apa(spec.outline, defaults[TABLES.key], params)
    if spec.outline.document and spec.outline.document.style == "apa":
        defaults[TABLES.key].setdefault(Located("style"), Located("apa"))
    for target, name in _declare(spec, faults).items():
        # A month's name in a file's path must not follow the reader's language.
        with faults.catching(name), in_language(ENGLISH if target.section == DATA else language):
            part = _part(spec, target, name, defaults.get(target.section.key, Mapping()), faults)
            spec.needs[target] = _needs(part, target, spec)
            spec.parts[target] = part
    _limit_depth(spec, _break_cycles(spec, faults), faults)
    _check_editions(spec, faults)
    mark_rosters(spec, faults)
    spec.notices = [*project.notices, *faults.notices]
    return spec
