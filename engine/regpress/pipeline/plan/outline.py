"""The top level of a spec."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from regpress.document.schema import DocumentSpec, TitleBlock
from regpress.notices.faults import Fault
from regpress.pipeline.plan.delivery_keys import Deliver
from regpress.spec.parts import Key, Many, Part, Prose, Word, key
from regpress.spec.theme import Theme

# The keys whose text may hold the body's live values.
LIVE_KEYS = ("title", "subtitle", "date")


class Assertion(Part):
    """A Jinja expression that should be true."""

    shorthand = "require"
    require: Word | None = key(None, "Nothing of the entry is published unless this holds.")
    warn: Word | None = key(None, "If this does not hold, the build warns and goes on.")

    @property
    def expression(self) -> Word:
        return self.require or self.warn or Word("")

    def check(self) -> None:
        if (self.require is None) == (self.warn is None):
            raise Fault("assertion_shape", "an assertion is one expression, or `{{warn: expression}}`; give one")


def _named(assertions: Any) -> Any:
    """Turn a list of assertions into a mapping, in which each is named by its expression."""
    if not isinstance(assertions, list):
        return assertions
    named = {}
    for assertion in assertions:
        expression = next(iter(assertion.values()), None) if isinstance(assertion, dict) else assertion
        if not isinstance(expression, str):
            return assertions
        named[expression] = assertion
    return named


class Outline(TitleBlock):
    """A regpress spec."""

    params: dict[Key, Any] = key(
        {}, "Parameters with their defaults, whose types govern --param. `today` and `last monday` are dates."
    )
    labels: dict[Key, Prose] = key({}, "Labels for columns, terms, statistics and levels (as `column.level`).")
    term_sets: dict[Key, Many[Word]] = key({}, "Lists of terms, written `..name` in a formula or a table's lists.")
    data: dict[Key, Any] = key({}, "Datasets by name.")
    defaults: dict[Key, Any] = key({}, "Keys that every model, table or figure starts from.")
    models: dict[Key, Any] = key({}, "Models by name.")
    analyses: dict[Key, Any] = key({}, "Analyses by name. Each gives rows, used like a dataset.")
    tables: dict[Key, Any] = key({}, "Tables by name.")
    figures: dict[Key, Any] = key({}, "Figures by name.")
    numbers: dict[Key, Word] = key(
        {}, "Jinja expressions, each written to numbers.tex as a command, and with `for_each` to numbers.csv."
    )
    theme: Theme = key(Theme.model_construct(), "A font, colours, a logo and a footer for the whole report.")
    document: DocumentSpec | None = key(None, "The document; without this key none is made.")
    editions: dict[Key, Any] = key({}, "Versions of the build, as `name: {parameter: value}`.")
    for_each: dict[Key, Any] = key(
        {},
        "Build once for each value, as `parameter: [values]` or `parameter: dataset.column`; or for each row of a "
        "roster, as `parameter: {data: dataset, key: column}`.",
    )
    period: Word | None = key(
        None, "The parameter that orders runs for `previous`, or `none`; by default the spec's one date parameter."
    )
    assertions: Annotated[dict[Key, Assertion], BeforeValidator(_named)] = key(
        {}, "Jinja expressions by name, which must hold for a build to be published; `{warn: ...}` only warns."
    )
    deliver: Deliver | None = key(None, "Who is mailed the reports by `build --deliver`.")
