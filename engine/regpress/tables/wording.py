"""Pieces of the sentences that stand under tables, in the reader's language."""

import re
from collections.abc import Callable, Sequence
from functools import reduce

from regpress.models.results.fit import Errors
from regpress.models.results.summary import describe_errors
from regpress.models.results.terms import Labels
from regpress.tables.patterns import STARS, Bracket, CellPatterns, PatternItem
from regpress.text.catalogue import all_of, phrase
from regpress.text.inline import Text, shield
from regpress.text.number_formats import write_number

_N_OR_FORMULA = re.compile(r"\{n\}|(?<!\\)\$(?=\S)[^$]*(?<=\S)\$")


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
        sizes = [own.clusters[name] for own in errors]
        ends = dict.fromkeys(map(count_text, (min(sizes), max(sizes))))
        counts.append(Text.literal("–".join(ends)))
    return Text(
        describe_errors(errors[0], lambda name: name_in_sentence(name, labels).source, shield(str(all_of(counts))))
    )


def reads_n(heading: Text) -> bool:
    """Return whether the author wrote `{n}` in a heading, outside any formula."""
    return any(match[0] == "{n}" for match in _N_OR_FORMULA.finditer(heading.source))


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
