"""`regpress export`: computes a spec's parts, has `r_export` translate them, and writes the folder."""

from collections.abc import Mapping
from pathlib import Path

from regpress.notices.faults import Fault, Faults
from regpress.notices.phrases import listed
from regpress.pipeline.graph.export_inputs import in_order, resolved_part, translation_of
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.handlers.models import file_stems
from regpress.pipeline.output_folder import write_whole
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.sections import ANALYSES, DATA, MODELS, AnyTarget
from regpress.r_export.folder import Export as Export
from regpress.r_export.folder import ResolvedSpec, export_of
from regpress.r_export.parts import ResolvedPart
from regpress.spec.optional import Skipped
from regpress.text.inline import Text
from regpress.text.markup import plain


def _computed_parts(targets: list[AnyTarget], graph: Graph) -> dict[AnyTarget, ResolvedPart]:
    """Compute each target and return its part, or raise the faults of them all together."""
    faults = Faults()
    parts = {}
    for target in targets:
        with faults.catching():
            try:
                graph.value(target)
                parts[target] = resolved_part(target, graph)
            except Skipped:
                parts[target] = resolved_part(target, graph, is_skipped=True)
    faults.check()
    return parts


def export(project: Project, graph: Graph, exhibits: list[AnyTarget], caveats: list[str]) -> Export:
    """Return the files that repeat the spec in R.

    `exhibits` are its tables and figures in the document's order, and `caveats` say which rows its roster has lost.
    """
    spec = graph.spec
    if not spec.trees:
        raise Fault("nothing_to_export", "the spec has no data to export; add a dataset")
    first = _computed_parts(list(in_order(spec, [*spec.targets(DATA), *spec.targets(MODELS)])), graph)
    remaining = [target for target in in_order(spec, [*spec.targets(ANALYSES), *exhibits]) if target not in first]
    others = _computed_parts(remaining, graph)
    models = [target for target in spec.targets(MODELS) if first[target].definition is not None]
    resolved = ResolvedSpec(
        file_name=project.name,
        title=plain(spec.outline.title or Text()) or project.request.spec.stem,
        first_parts=list(first.values()),
        other_parts=list(others.values()),
        exhibits=[others[target] for target in exhibits],
        file_stems={target.name: file_stems(target.name, graph.value(target)) for target in models},
        roster_caveats=caveats,
    )
    return export_of(resolved, translation_of(graph))


def write_export(files: Mapping[str, bytes], folder: Path, *, force: bool) -> None:
    """Write the files into the folder. One that is there and differs may have been edited, so it needs `force`."""
    present = [name for name in files if (folder / name).exists()]
    changed = [name for name in present if (folder / name).read_bytes() != files[name]]
    if changed and not force:
        raise Fault(
            "export_would_replace",
            "{folder} already has another {files}; choose another --out, or add --force to replace",
            folder=folder,
            files=listed(changed),
        )
    for name, data in files.items():
        write_whole(folder / name, data)
