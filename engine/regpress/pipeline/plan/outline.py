"""The top level of a spec, and the kind of part that each section holds."""

from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator

from regpress import analyses, figures, tables
from regpress.document.schema import DocumentSpec, TitleBlock
from regpress.spec.parts import Key, Many, Prose, Word, key
from regpress.spec.theme import Theme


class Section(NamedTuple):
    noun: str
    kinds: dict[str, str]
    default: str | None


SECTIONS = {
    "data": Section("dataset", {"": "regpress.data.dataset:Dataset"}, ""),
    "models": Section("model", {"": "regpress.models.schema:Model"}, ""),
    "analyses": Section("analysis", analyses.KINDS, None),
    "tables": Section("table", tables.KINDS, "regression"),
    "figures": Section("figure", figures.KINDS, "layers" if "layers" in figures.KINDS else None),
}


def _named(assertions: Any) -> Any:
    is_list = isinstance(assertions, list) and all(isinstance(item, str) for item in assertions)
    return dict(zip(assertions, assertions)) if is_list else assertions


class Outline(TitleBlock):
    """A regpress spec."""

    params: dict[Key, Any] = key({}, "Parameters with their defaults, whose types govern --param. `today` is a date.")
    labels: dict[Key, Prose] = key({}, "Labels for columns, terms, statistics and levels (as `column.level`).")
    term_sets: dict[Key, Many[Word]] = key({}, "Lists of terms, written `..name` in a formula or a table's lists.")
    data: dict[Key, Any] = key({}, "Datasets by name.")
    defaults: dict[Key, Any] = key({}, "Keys that every model, table or figure starts from.")
    models: dict[Key, Any] = key({}, "Models by name.")
    analyses: dict[Key, Any] = key({}, "Analyses by name. Each gives rows, used like a dataset.")
    tables: dict[Key, Any] = key({}, "Tables by name.")
    figures: dict[Key, Any] = key({}, "Figures by name.")
    numbers: dict[Key, Word] = key({}, "Jinja expressions, each written to numbers.tex as a command.")
    theme: Theme = key(Theme.model_construct(), "One look for the document, its tables and its figures.")
    document: DocumentSpec | None = key(None, "The document; without this key none is made.")
    editions: dict[Key, Any] = key({}, "Versions of the build, as `name: {parameter: value}`.")
    for_each: dict[Key, Any] = key(
        {}, "Build once for each value, as `parameter: [values]` or `parameter: dataset.column`."
    )
    assertions: Annotated[dict[Key, Word], BeforeValidator(_named)] = key(
        {}, "Jinja expressions by name; all must hold for a build to be published."
    )
