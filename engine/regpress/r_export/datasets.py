"""R code that reads or draws a dataset, and then applies its steps."""

import re
from collections.abc import Collection
from dataclasses import replace

from regpress.data.constants import Constant, evaluate_let
from regpress.data.dataset import Dataset, make_dataset
from regpress.data.frame import Frame
from regpress.data.steps import frames_named
from regpress.data.steps.base import StepContext
from regpress.data.writing import as_spreadsheet_text
from regpress.expressions.scope import match_column
from regpress.expressions.stream import Stream
from regpress.expressions.syntax import call_to
from regpress.expressions.vector import Vector
from regpress.notices.notice import ignore
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.expressions import Translator
from regpress.r_export.periods import ordering_verbs
from regpress.r_export.reading import RReader, file_reader, snapshot, text_reader
from regpress.r_export.steps import translate_steps
from regpress.r_export.translation import Translation
from regpress.r_export.unrepeatable import Unrepeatable

# Text that read.csv takes for a number or a truth value.
_CONVERTED_BY_R = re.compile(r"[-+]?[\d.]+([eE][-+]?\d+)?|T|F|TRUE|FALSE|[Tt]rue|[Ff]alse")


def _reader(name: str, spec: Dataset, source: Frame, translation: Translation, chunk: Chunk) -> RReader:
    if spec.from_:
        return RReader(
            translation.frame(spec.from_), haven_columns=translation.haven_columns.get(spec.from_, frozenset())
        )
    copy = translation.path(f"{name}-as-read.rds")
    if spec.file is None and spec.csv is None:
        chunk.caution(f"The rows of {name} come from a live source. {copy} holds them as they were at the export.")
        return snapshot(source, copy, chunk)
    try:
        if spec.file is None:
            lines = r.strings(str(spec.csv).splitlines())
            return text_reader(str(spec.csv), source, f"text = {lines}")
        path = translation.path(spec.file)
        chunk.files[path] = translation.inputs.file(spec.file)
        return file_reader(spec, chunk.files[path], path, source, chunk)
    except Unrepeatable as reason:
        raw = translation.path(spec.file) if spec.file else f"the text of {name}"
        chunk.caution(f"The script reads {copy}, which is {raw} as regpress read it, because {reason}.")
        return snapshot(source, copy, chunk)


def constant_in_r(constant: Constant, to_r: Translator) -> str:
    if isinstance(constant[0], Constant):
        return r.call("rbind", *(constant_in_r(row, to_r) for row in constant))
    return r.vector(to_r(expression.tree) for expression in constant)


def _constants(spec: Dataset, to_r: Translator, source: str, given: Collection[str]) -> list[str]:
    statements = []
    for name, constant in spec.let.items():
        rows = constant if isinstance(constant[0], Constant) else [constant]
        read = {column for row in rows for expression in row for column in expression.tree.names()}
        value = constant_in_r(constant, to_r)
        if source and any(match_column(column, to_r.frame.columns) for column in read - set(to_r.constants)):
            value = f"with({source}, {value})"
        if name not in given:
            statements.append(f"{r.name(name)} <- {value}")
    return statements


def _simulation(spec: Dataset, to_r: Translator) -> tuple[list[str], str]:
    """Return the statements that draw a simulated dataset's columns, and the call that puts them in a data frame."""
    statements = []
    columns: list[str] = []
    for names, expression in (spec.simulate or {}).items():
        counts = {"n()": str(to_r.frame.rows), "row_number()": f"seq_len({to_r.frame.rows})"}
        is_counted = any(call_to(node, "n", "row_number") for node in expression.tree.walk())
        value = replace(to_r, replacements=counts if is_counted else {}).as_column(expression.tree)
        parts = [r.name(part.strip()) for part in names.split(",")] if names not in to_r.frame.columns else []
        if parts:
            statements.append(f"draws <- {value}")
            statements += [f"{part} <- draws[, {position}]" for position, part in enumerate(parts, start=1)]
        else:
            statements.append(f"{r.name(names)} <- {value}")
        columns += parts or [r.name(names)]
    to_r.chunk.uses("dplyr")
    return statements, r.call("tibble", *dict.fromkeys(columns))


def _factors(spec: Dataset, to_r: Translator) -> list[str]:
    changes = []
    for wanted, levels in spec.factors.items():
        name = to_r.frame.name_of(wanted)
        column = to_r.frame.columns[name]
        if column.value_labels or column.synonyms:
            raise Unrepeatable(f"`factors` reorders the labelled column {name}")
        changes.append(f"{r.name(name)} = " + r.call("factor", r.name(name), "levels = " + r.strings(levels)))
    return [r.call("mutate", *changes)] if changes else []


def dataset_body(
    name: str, translation: Translation, chunk: Chunk, given: Collection[str] = ()
) -> tuple[list[str], str]:
    """Return the statements that prepare a dataset, and the expression that then gives it.

    They do not set its seed, nor define the constants that are `given`.
    """
    inputs = translation.inputs
    spec = inputs.dataset(name)
    assert spec is not None
    source = inputs.source(name)
    frames = frames_named(spec.steps, inputs.frame)
    if spec.drew_by_key(inputs.frame(name)):
        raise Unrepeatable("each row of a roster draws from a stream of its own")
    stream = Stream.seeded(spec.seed_value(inputs.params) or 0)
    bare = spec.model_copy(update={"steps": (), "let": {}, "simulate": None})
    visible = source.with_periods(spec.panel) if source and spec.panel else source or Frame({})
    scope = visible.scope(inputs.params, stream=stream)
    if source is None:
        scope.rows = None
    constants = evaluate_let(spec.let, scope, {})
    to_r = Translator(chunk, inputs.params, visible, constants=constants)
    if source is None:
        statements = _constants(spec, to_r, "", given)
        unchanged = spec.model_copy(update={"steps": (), "factors": {}, "panel": None})
        to_r = to_r.over(make_dataset(unchanged, None, frames, inputs.params, ignore))
        draws, first = _simulation(spec, to_r)
        statements += draws
        verbs: list[str] = []
    else:
        reader = _reader(name, spec, source, translation, chunk)
        to_r = replace(to_r, haven_columns=reader.haven_columns)
        first = reader.source
        verbs = list(reader.verbs)
        statements = []
        if spec.let and not spec.from_:
            statements.append(f"as_read <- {r.chain(first, verbs)}")
            first = "as_read"
            verbs = []
        statements += _constants(spec, to_r, first, given)
    verbs += _factors(spec, to_r)
    if any("mutate(" in text for text in (*verbs, *statements)):
        chunk.uses("dplyr")
    to_r = to_r.over(make_dataset(bare, to_r.frame, frames, inputs.params, ignore, stream))
    if spec.panel:
        verbs += ordering_verbs(to_r.frame, chunk)
    context = StepContext(inputs.params, ignore, frames, constants, stream)
    steps, to_r = translate_steps(spec.steps, to_r, context, translation.frame)
    translation.haven_columns[name] = to_r.haven_columns
    return statements, r.chain(first, verbs + steps)


def _translated(name: str, spec: Dataset, translation: Translation) -> Chunk:
    chunk = Chunk()
    statements, result = dataset_body(name, translation, chunk)
    if spec.seed is not None:
        # Translated only to note the parameters that it reads.
        Translator(chunk, translation.inputs.params)(spec.seed.tree)
        chunk.statements.append(f"set.seed({spec.seed_value(translation.inputs.params)})")
    value = f"local({r.block([*statements, result])})" if statements else result
    chunk.statements.append(f"{translation.variable('data', name)} <- {value}")
    return chunk


def dataset_chunk(name: str, spec: Dataset, translation: Translation, *, has_estimates: bool) -> Chunk:
    """Return the code that makes a dataset. If R cannot, it reads a copy, unless that would hold estimates."""
    try:
        chunk = _translated(name, spec, translation)
        translation.frames[name] = tuple(chunk.statements)
    except Unrepeatable as reason:
        if has_estimates:
            raise
        chunk = Chunk()
        path = translation.path(f"{name}.rds")
        reader = snapshot(translation.inputs.frame(name), path, chunk)
        if spec.file:
            chunk.files[translation.path(spec.file)] = translation.inputs.file(spec.file)
        chunk.statements.append(f"{translation.variable('data', name)} <- {reader.source}")
        chunk.caution(f"The script reads {name} as regpress made it, from {path}, because {reason}.")
        translation.haven_columns[name] = frozenset()
        translation.frames[name] = ()
    return chunk


def _words_of(column: Vector) -> list[str]:
    return list(column.used_levels()) if column.kind in ("text", "factor") else []


def _saved_csv_options(frame: Frame) -> list[str]:
    """Return the arguments that stop read.csv from taking a blank for a category, or 007 for a number."""
    options = []
    if any(r.name(name) != name for name in frame.columns):
        options.append("check.names = FALSE")
    worded = [column for column in frame.columns.values() if column.kind in ("text", "factor", "date")]
    if any(column.missing.any() or "NA" in _words_of(column) for column in worded):
        options.append('na.strings = ""')
    classes = []
    for name, column in frame.columns.items():
        words = _words_of(column)
        if words and all(_CONVERTED_BY_R.fullmatch(word) for word in words):
            classes.append(f'{r.name(name)} = "character"')
    if classes:
        options.append(f"colClasses = {r.call('c', *classes)}")
    return options


def saved_dataset_chunk(name: str, spec: Dataset, translation: Translation) -> Chunk:
    """Return code that reads the file which `save` publishes, and so shows nothing of how the rows were made."""
    chunk = Chunk()
    frame = translation.inputs.frame(name)
    formats = spec.save.formats if spec.save else ()
    readers = {"rds": "readRDS", "csv": "read.csv", "dta": "haven::read_dta", "xlsx": "readxl::read_excel"}
    extension = next(extension for extension in readers if extension in formats)
    options = _saved_csv_options(frame) if extension == "csv" else []
    source = r.call(readers[extension], r.string(f"data/{name}.{extension}"), *options)
    changes = []
    for column_name, column in frame.columns.items() if extension != "rds" else ():
        variable = r.name(column_name)
        if extension == "csv" and any(as_spreadsheet_text(word) != word for word in _words_of(column)):
            changes.append(f"""{variable} = sub("^'", "", {variable})""")
        if column.is_categorical and extension == "dta" and not (column.kind == "text" and column.notation):
            changes.append(f"{variable} = haven::as_factor({variable})")
        elif column.kind == "factor" or (column.is_categorical and column.notation):
            changes.append(f"{variable} = " + r.call("factor", variable, "levels = " + r.strings(column.levels)))
        elif column.kind == "date" and (column.values % 1 > 0).any():
            changes.append(f'{variable} = as.POSIXct({variable}, tz = "UTC")')
        elif column.kind == "date":
            changes.append(f"{variable} = as.Date({variable})")
    if changes:
        chunk.uses("dplyr")
    verbs = [r.call("mutate", *changes)] if changes else []
    chunk.statements.append(f"{translation.variable('data', name)} <- {r.chain(source, verbs)}")
    translation.frames[name] = ()
    return chunk
