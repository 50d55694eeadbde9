"""The files of an export: the whole script, its data and its README."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from regpress.formats.templates import Templates
from regpress.models.results.fit import Fit
from regpress.notices.faults import Faults
from regpress.notices.notice import Notice
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.models import estimates_call
from regpress.r_export.parts import ResolvedPart, chunk_of
from regpress.r_export.script import ScriptSection, needs_of, whole_script
from regpress.r_export.translation import ScriptFit, Translation
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.r_export.versions import R_VERSION, packages_of
from regpress.spec.params import shown
from regpress.text.inline import Text
from regpress.text.markup import plain

_USUAL_HEIGHT = 4
_RECORD_VERSIONS = 'writeLines(capture.output(sessionInfo()), "session.txt")'


@dataclass(frozen=True, kw_only=True)
class ResolvedSpec:
    """What an export needs to know of a spec. Within each list of parts, each comes after those that it needs."""

    file_name: str
    title: str
    # The datasets and models, with whatever they need. `estimates.csv` is written after them.
    first_parts: Sequence[ResolvedPart]
    other_parts: Sequence[ResolvedPart]
    # The tables and figures, in the document's order.
    exhibits: Sequence[ResolvedPart]
    # By model: the name of each of its fits in `estimates.csv`.
    file_stems: Mapping[str, Sequence[str]]
    # Sentences on the rows that were taken out of a roster.
    roster_caveats: Sequence[str]

    def names(self, noun: str) -> list[str]:
        return [part.name for part in (*self.first_parts, *self.other_parts) if part.noun == noun]


@dataclass(frozen=True)
class Export:
    """The folder's files by their paths, and a warning for each thing that R does not repeat."""

    files: dict[str, bytes]
    # The fits that the script repeats, by their name in `estimates.csv`.
    models: dict[str, Fit]
    warnings: list[Notice]


class _ExhibitRow(NamedTuple):
    """A row of the README's list of tables and figures."""

    name: str
    caption: str
    needs: str
    line: int


def _title(part: ResolvedPart) -> str:
    return f"{part.noun.capitalize()} {part.name}"


def _saving_statements(part: ResolvedPart, chunk: Chunk, translation: Translation) -> list[str]:
    if part.noun == "analysis":
        path = r.string(f"results/{part.name}.csv")
        return [r.call("write.csv", translation.frame(part.name), path, "row.names = FALSE")]
    if part.noun == "figure":
        path = r.string(f"figures/{part.name}.pdf")
        figure = part.definition
        size = [f"width = {r.number(figure.width)}", f"height = {r.number(figure.height or _USUAL_HEIGHT)}"]
        # R's usual PDF device has only Latin-1, and prints dots for a euro sign or a Polish letter.
        device = "" if all(ord(letter) < 256 for letter in "".join(chunk.statements)) else "device = cairo_pdf"
        return [r.call("ggsave", path, translation.variable("figure", part.name), *size, device)]
    return []


def _section(part: ResolvedPart, translation: Translation) -> ScriptSection:
    """Return the part's code, or else a note that says why it is left out."""
    try:
        if part.definition is None:
            raise Unrepeatable("an optional model could not be fitted")
        chunk = chunk_of(part, translation)
        chunk.statements += _saving_statements(part, chunk, translation)
    except Unrepeatable as reason:
        chunk = Chunk(caveats=[f"The {part} is left out, because {reason}."])
    return ScriptSection(_title(part), chunk)


def _sections(parts: Sequence[ResolvedPart], translation: Translation) -> list[ScriptSection]:
    """Return a section for each part, or raise the faults of them all together."""
    faults = Faults()
    sections = []
    for part in parts:
        with faults.catching():
            sections.append(_section(part, translation))
    faults.check()
    return sections


def _fits_by_stem(spec: ResolvedSpec, translation: Translation) -> dict[str, ScriptFit]:
    found: dict[str, ScriptFit] = {}
    for name, stems in spec.file_stems.items():
        with suppress(Unrepeatable):
            optional = [translation.optional_fits.get(fit.name) for fit in translation.inputs.fits(name)]
            found.update(zip(stems, list(filter(None, optional)) or translation.fits(name)))
    return found


def _estimates_section(fits: Mapping[str, ScriptFit]) -> ScriptSection:
    chunk = Chunk()
    rows = []
    for stem, fitted in fits.items():
        call = r.call("cbind", f"model = {r.string(stem)}", estimates_call(fitted, chunk))
        rows.append(f"if (!is.null({fitted.model.name})) {call}" if fitted.call.optional_package else call)
    if any(row.role == "variance" for fitted in fits.values() for row in fitted.model.fit.coefficients):
        chunk.caution("estimates.csv leaves out the variances of the random effects.")
    columns = ("model", "equation", "term", "estimate", "std_error")
    if all(fitted.call.optional_package for fitted in fits.values()):
        rows.append(r.call("data.frame", *(f"{column} = character()" for column in columns)))
    chunk.statements.append(f"estimates <- {r.call('rbind', *rows)}")
    chunk.statements.append('write.csv(estimates, "estimates.csv", row.names = FALSE, na = "NaN")')
    return ScriptSection("Every estimate, under the spec's names", chunk)


def _as_markdown(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$])", r"\\\1", " ".join(text.split()))


def _readme(spec: ResolvedSpec, translation: Translation, script: str, needs: Chunk) -> str:
    lines = script.splitlines()
    rows = [
        _ExhibitRow(
            name=_title(part),
            caption=_as_markdown(plain(getattr(part.definition, "caption", None) or Text())),
            needs=", ".join(dict.fromkeys(part.needs)),
            line=lines.index(r.comment(_title(part)).splitlines()[0]) + 1,
        )
        for part in spec.exhibits
    ]
    packages = packages_of(script)
    params = translation.inputs.params
    return Templates().render(
        "export.md",
        title=_as_markdown(spec.title),
        spec=_as_markdown(spec.file_name),
        r_version=R_VERSION,
        packages=packages,
        installation=f"c({', '.join(map(r.string, packages))})",
        parameters=[(_as_markdown(name), _as_markdown(shown(params[name]))) for name in sorted(needs.parameters)],
        files=[(_as_markdown(path), sha256(content).hexdigest()) for path, content in needs.files.items()],
        exhibits=rows,
        models=", ".join(spec.names("model")),
        caveats=[_as_markdown(caveat.replace("`", "")) for caveat in needs.caveats],
    )


def export_of(spec: ResolvedSpec, translation: Translation) -> Export:
    """Return the script, the README and the data files that repeat the spec in R."""
    sections = []
    if folders := [folder for folder, noun in (("results", "analysis"), ("figures", "figure")) if spec.names(noun)]:
        statements = [f"dir.create({r.string(folder)}, showWarnings = FALSE)" for folder in folders]
        sections.append(ScriptSection("Where the results go", Chunk(statements)))
    if spec.roster_caveats:
        sections.append(ScriptSection("The roster", Chunk(caveats=list(spec.roster_caveats))))
    sections += _sections(spec.first_parts, translation)
    fits = _fits_by_stem(spec, translation)
    sections.append(_estimates_section(fits))
    sections += _sections(spec.other_parts, translation)
    sections.append(ScriptSection("The versions that this run used", Chunk([_RECORD_VERSIONS])))
    script = whole_script(f"Replicates {spec.file_name}. Run it in this folder: Rscript replicate.R", sections)
    needs = needs_of(section.chunk for section in sections)
    readme = _readme(spec, translation, script, needs)
    warnings = [Notice("not_repeated_in_r", "{caveat}", caveat=caveat) for caveat in needs.caveats]
    models = {stem: fitted.model.fit for stem, fitted in fits.items()}
    return Export({"replicate.R": script.encode(), "README.md": readme.encode(), **needs.files}, models, warnings)
