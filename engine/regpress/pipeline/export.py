"""`regpress export`: a folder with a spec's R script, its data and a README."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from regpress.formats.templates import Templates
from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault, Faults
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.handlers.models import file_stems
from regpress.pipeline.hashing import digest
from regpress.pipeline.output_folder import write_whole
from regpress.pipeline.plan.project import Project
from regpress.pipeline.plan.sections import ANALYSES, DATA, FIGURES, MODELS, AnyTarget
from regpress.pipeline.r_parts import chunk_of, in_order, translation_of
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.models import estimates_call
from regpress.r_export.script import Passage, needs_of, whole_script
from regpress.r_export.translation import ScriptFit, Translation
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.r_export.versions import R_VERSION, packages_of
from regpress.spec.optional import Skipped
from regpress.spec.params import shown
from regpress.text.inline import Text
from regpress.text.markup import plain

_USUAL_HEIGHT = 4
_RECORD_VERSIONS = 'writeLines(capture.output(sessionInfo()), "session.txt")'


class _Exhibit(NamedTuple):
    name: str
    caption: str
    needs: str
    line: int


@dataclass(frozen=True)
class Export:
    files: dict[str, bytes]
    # The fits that the script repeats, by their name in `estimates.csv`.
    models: dict[str, Fit]
    warnings: list[Notice]


def _title(target: AnyTarget) -> str:
    return f"{target.section.noun.capitalize()} {target.name}"


def _saving(target: AnyTarget, chunk: Chunk, translation: Translation) -> list[str]:
    if target.section == ANALYSES:
        path = r.string(f"results/{target.name}.csv")
        return [r.call("write.csv", translation.frame(target.name), path, "row.names = FALSE")]
    if target.section == FIGURES:
        path = r.string(f"figures/{target.name}.pdf")
        figure = translation.inputs.figure(target.name)
        size = [f"width = {r.number(figure.width)}", f"height = {r.number(figure.height or _USUAL_HEIGHT)}"]
        # R's usual PDF device has only Latin-1, and prints dots for a euro sign or a Polish letter.
        device = "" if all(ord(letter) < 256 for letter in "".join(chunk.statements)) else "device = cairo_pdf"
        return [r.call("ggsave", path, translation.variable("figure", target.name), *size, device)]
    return []


def _passage(target: AnyTarget, graph: Graph, translation: Translation) -> Passage:
    try:
        chunk = chunk_of(target, graph, translation)
        chunk.statements += _saving(target, chunk, translation)
    except Unrepeatable as reason:
        chunk = Chunk(caveats=[f"The {target} is left out, because {reason}."])
    except Skipped:
        chunk = Chunk(caveats=[f"The {target} is left out, because an optional model could not be fitted."])
    return Passage(_title(target), chunk)


def _fitted_by_stem(graph: Graph, translation: Translation) -> dict[str, ScriptFit]:
    found: dict[str, ScriptFit] = {}
    for name in graph.spec.names(MODELS):
        with suppress(Unrepeatable, Skipped):
            optional = [translation.optional_fits.get(fit.name) for fit in translation.inputs.fits(name)]
            fits = list(filter(None, optional)) or translation.fits(name)
            found.update(zip(file_stems(name, [fitted.model.fit for fitted in fits]), fits))
    return found


def _estimates(fits: Mapping[str, ScriptFit]) -> Passage:
    chunk = Chunk()
    rows = []
    for stem, fitted in fits.items():
        own = r.call("cbind", f"model = {r.string(stem)}", estimates_call(fitted, chunk))
        rows.append(f"if (!is.null({fitted.model.name})) {own}" if fitted.call.optional_package else own)
    if any(row.role == "variance" for fitted in fits.values() for row in fitted.model.fit.coefficients):
        chunk.caution("estimates.csv leaves out the variances of the random effects.")
    columns = ("model", "equation", "term", "estimate", "std_error")
    nothing = r.call("data.frame", *(f"{column} = character()" for column in columns))
    if all(fitted.call.optional_package for fitted in fits.values()):
        rows.append(nothing)
    chunk.statements.append(f"estimates <- {r.call('rbind', *rows)}")
    chunk.statements.append('write.csv(estimates, "estimates.csv", row.names = FALSE, na = "NaN")')
    return Passage("Every estimate, under the spec's names", chunk)


def _as_markdown(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$])", r"\\\1", " ".join(text.split()))


def _readme(project: Project, graph: Graph, exhibits: list[AnyTarget], script: str, needs: Chunk) -> str:
    spec = graph.spec
    lines = script.splitlines()
    rows = [
        _Exhibit(
            name=_title(target),
            caption=_as_markdown(plain(getattr(graph.part(target), "caption", None) or Text())),
            needs=", ".join(need.name for need in spec.needs.get(target, [])),
            line=lines.index(r.comment(_title(target)).splitlines()[0]) + 1,
        )
        for target in exhibits
    ]
    packages = packages_of(script)
    return Templates().render(
        "export.md",
        title=_as_markdown(plain(spec.outline.title or Text()) or project.request.spec.stem),
        spec=_as_markdown(project.name),
        r_version=R_VERSION,
        packages=packages,
        installation=f"c({', '.join(map(r.string, packages))})",
        parameters=[(_as_markdown(name), _as_markdown(shown(spec.params[name]))) for name in sorted(needs.parameters)],
        files=[(_as_markdown(path), digest(content)) for path, content in needs.files.items()],
        exhibits=rows,
        models=", ".join(spec.names(MODELS)),
        caveats=list(map(_as_markdown, needs.caveats)),
    )


def export(project: Project, graph: Graph, exhibits: list[AnyTarget], caveats: list[str]) -> Export:
    """`exhibits` are the spec's tables and figures, in the document's order. `caveats` are on the roster's rows."""
    spec = graph.spec
    if not spec.trees:
        raise Fault("nothing_to_export", "the spec has no data to export; add a dataset")
    translation = translation_of(graph)
    faults = Faults()
    passages = [Passage("The roster", Chunk(caveats=caveats))] if caveats else []
    first = list(in_order(spec, [*spec.targets(DATA), *spec.targets(MODELS)]))
    later = [target for target in in_order(spec, [*spec.targets(ANALYSES), *exhibits]) if target not in first]
    for target in first:
        with faults.catching():
            passages.append(_passage(target, graph, translation))
    faults.check()
    fits = _fitted_by_stem(graph, translation)
    passages.append(_estimates(fits))
    for target in later:
        with faults.catching():
            passages.append(_passage(target, graph, translation))
    faults.check()
    folders = [
        folder for folder, names in (("results", spec.names(ANALYSES)), ("figures", spec.names(FIGURES))) if names
    ]
    if folders:
        making = [f"dir.create({r.string(folder)}, showWarnings = FALSE)" for folder in folders]
        passages.insert(0, Passage("Where the results go", Chunk(making)))
    passages.append(Passage("The versions that this run used", Chunk([_RECORD_VERSIONS])))
    script = whole_script(f"Replicates {project.name}. Run it in this folder: Rscript replicate.R", passages)
    needs = needs_of(passage.chunk for passage in passages)
    readme = _readme(project, graph, exhibits, script, needs)
    warnings = [Notice("not_repeated_in_r", "{caveat}", caveat=caveat) for caveat in needs.caveats]
    models = {stem: fitted.model.fit for stem, fitted in fits.items()}
    return Export({"replicate.R": script.encode(), "README.md": readme.encode(), **needs.files}, models, warnings)


def write_export(files: Mapping[str, bytes], folder: Path, *, force: bool) -> None:
    """A file that is there already may have been edited, so only `force` replaces it."""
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
