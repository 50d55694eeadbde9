"""Pieces of the sentences that stand under tables, in the reader's language."""

import re
from collections.abc import Callable, Sequence
from functools import reduce

from regpress.models.results.fit import Errors
from regpress.models.results.summary import describe_errors
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.tables.patterns import STARS, Bracket, CellPatterns, PatternItem
from regpress.text.catalogue import all_of, phrase
from regpress.text.inline import Text, shield
from regpress.text.number_formats import write_number

_N_OR_FORMULA = re.compile(r"\{(n|N|nobs)\}|(?<!\\)\$(?=\S)[^$]*(?<=\S)\$")


def sentence(text: Text) -> Text:
    return text.capitalised() + "."


def in_quotes(text: Text) -> Text:
    return phrase("tables.quoted", text=text)


def with_value(label: Text, value: Text) -> Text:
    return phrase("tables.label_and_value", label=label, value=value)


def count_text(count: int) -> str:
    return write_number(count, 0, grouped=True)


def name_in_sentence(name: str, labels: Labels) -> Text:
    """A variable's label, without the capital if that is all that sets it apart from the name."""
    label = labels.expression(name)
    return Text.literal(name) if label == Text.literal(name).capitalised() else label


def errors_text(errors: Sequence[Errors], labels: Labels) -> Text:
    """Standard errors that are of one kind, though their numbers of clusters may differ."""
    counts = []
    for name in errors[0].clusters:
        sizes = [one.clusters[name] for one in errors]
        ends = dict.fromkeys(map(count_text, (min(sizes), max(sizes))))
        counts.append(Text.literal("–".join(ends)))
    return Text(
        describe_errors(errors[0], lambda name: name_in_sentence(name, labels).source, shield(str(all_of(counts))))
    )


def reads_n(heading: Text) -> bool:
    """Return whether the author wrote `{n}` in a heading, outside any formula."""
    return any(match[0] == "{n}" for match in _N_OR_FORMULA.finditer(heading.source))


def check_has_no_n(heading: Text) -> None:
    """Raise a fault if a finished heading still asks for an N."""
    for match in _N_OR_FORMULA.finditer(heading.source):
        if match[1] == "n":
            raise Fault(
                "heading_without_n",
                "the heading {heading:quoted} reads N, and what it stands over has no one N; remove that from the "
                "heading, and show it in `cells` or as a statistic",
                heading=heading,
                at=heading,
            )
        if match[1]:
            raise Fault(
                "heading_n_misspelt", "a heading reads its column's N as {cure}; write that", cure="{n}", at=heading
            )


def with_n(heading: Text, count: str) -> Text:
    """Return the heading with a count in place of `{n}`."""
    source = _N_OR_FORMULA.sub(lambda match: shield(count) if match[0] == "{n}" else match[0], heading.source)
    return Text(source, heading.place)


def described_cells(cells: CellPatterns, name_of: Callable[[str], Text]) -> Text:
    """Return a pattern in words, such as "Mean (SD)", from a function that names each of its values."""

    def described(items: tuple[PatternItem, ...]) -> Text:
        text = Text()
        for separator, before, body, after in items:
            if isinstance(body, Bracket):
                inner = body.pair[0] + described(body.items) + body.pair[1]
            else:
                inner = Text() if body.name == STARS else name_of(body.name)
            text = text + (separator + before) + inner + after
        return text

    lines = [described(pattern.items) for pattern in cells.patterns]
    return reduce(lambda upper, lower: phrase("tables.line_over_line", upper=upper, lower=lower), lines)


def cells_note(description: Text) -> Text:
    """Return the sentence that says what the cells show. It ends in one full stop, even after an abbreviation."""
    return phrase("tables.cells_show", cells=Text(description.source.removesuffix(".")))
