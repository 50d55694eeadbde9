"""R code for the analyses `comparison` and `cronbach_alpha`."""

from regpress.analyses.comparison.analysis import Comparison
from regpress.analyses.cronbach import CronbachAlpha
from regpress.analyses.named_columns import columns_named
from regpress.r_export import r_code as r
from regpress.r_export.analyses.writer import Writer, level_argument
from regpress.r_export.figures.sources import FigureSource, after_steps, dataset_source


def _source(part: Comparison | CronbachAlpha, writer: Writer) -> FigureSource:
    return after_steps(dataset_source(str(part.data), writer.translation, writer.chunk), part)


def _categories(source: FigureSource, name: str) -> str:
    """Return code for a column as a factor with regpress's order of levels, whatever R's locale."""
    code = source.expression(name, as_labels=True)
    values = source.to_r.value_of(source.tree(name))
    is_text = values is not None and values.kind == "text"
    return r.call("factor", code, f"levels = {r.strings(values.used_levels())}" if values and is_text else "")


def _numbers(source: FigureSource, name: str) -> str:
    """Return code for a column as plain numbers, which for a labelled column are its codes."""
    code = source.expression(name)
    values = source.to_r.value_of(source.tree(name))
    return code if values and values.kind == "number" and not values.value_labels else f"as.numeric({code})"


def comparison(part: Comparison, writer: Writer) -> str:
    source = _source(part, writer)
    frame, inputs = source.to_r.frame, writer.translation.inputs
    names = list(columns_named(part.of, frame, inputs))
    rows = []
    for variable, test in zip(writer.result["variable"].tolist(), writer.result["test"].tolist()):
        code = _categories if test.endswith(("chi_squared", "fisher")) else _numbers
        if part.by:
            by = next(iter(columns_named([part.by], frame, inputs)))
            arguments = [code(source, variable), _categories(source, by)]
        else:
            both = r.call("c", *(code(source, name) for name in names))
            arguments = [both, f"gl(2, length({source.expression(names[0])}), labels = {r.strings(names)})"]
        if isinstance(part.paired, str):
            arguments.append(f"pair = {source.expression(part.paired)}")
        rows.append(
            writer.helper(
                "comparison_row", r.string(variable), r.string(test), *arguments, level_argument(part.confidence)
            )
        )
    return r.chain(source.code, [r.call("with", rows[0] if len(rows) == 1 else r.call("bind_rows", *rows))])


def cronbach_alpha(part: CronbachAlpha, writer: Writer) -> str:
    source = _source(part, writer)
    names, is_reversed = part.item_names(source.to_r.frame, writer.translation.inputs)
    items = r.call("cbind", *(f"{r.name(name)} = {_numbers(source, name)}" for name in names))
    reversed_names = [name for name, chosen in zip(names, is_reversed) if chosen]
    rows = writer.helper(
        "alpha_rows",
        f"reverse = {r.strings(reversed_names)}" if reversed_names else "",
        f"ends = {r.vector(map(r.number, part.range))}" if part.range else "",
        "pairwise = TRUE" if part.missing == "pairwise" else "",
        "each_item = TRUE" if part.each_item else "",
        level_argument(part.confidence),
    )
    return r.chain(source.code, [r.call("with", items), rows])
