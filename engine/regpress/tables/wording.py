"""Pieces of the sentences that stand under tables, in the reader's language."""

from collections.abc import Sequence

from regpress.models.results.fit import Errors
from regpress.models.results.summary import describe_errors
from regpress.models.results.terms import Labels
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined, shield
from regpress.text.number_formats import write_number


def sentence(text: Text) -> Text:
    return text.capitalised() + "."


def in_quotes(text: Text) -> Text:
    return phrase("tables.quoted", text=text)


def with_value(label: Text, value: Text) -> Text:
    return phrase("tables.label_and_value", label=label, value=value)


def all_of(texts: Sequence[Text]) -> Text:
    """As "a, b and c"."""
    if len(texts) < 2:
        return joined("", texts)
    return phrase("tables.and", first=joined(", ", texts[:-1]), last=texts[-1])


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
