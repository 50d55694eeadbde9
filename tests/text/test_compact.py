"""The format `compact`."""

import pytest

from regpress.text.number_formats import formatted


@pytest.mark.parametrize(
    ("value", "name", "decimals", "expected"),
    [
        (2e13, "compact", None, "20T"),
        (1_234_567, "compact $", None, "$1.2M"),
        (-1_234_567, "EUR compact", 2, "−€1.23M"),
        (123_456, "compact", None, "123K"),
        (999_960, "compact", None, "1M"),
        (950, "compact", None, "950"),
        (0.25, "compact", None, "0.25"),
        (0, "compact", None, "0"),
        (5e15, "compact", None, "5,000T"),
    ],
)
def test_numbers_are_written_in_their_largest_unit(value, name, decimals, expected):
    assert formatted(value, name, decimals) == expected


def test_a_table_and_a_filter_write_it_in_the_readers_language(project):
    project.build(
        "params: {sum: 2500000}\ndata: {d: {simulate: {x: 'c(1200000, 3e9)'}}}",
        "tables: {t: {kind: data, column_formats: {x: compact}, thousands: ' ', formats: txt,",
        "  caption: '{{ params.sum | compact(\"EUR\") }}'}}",
        "document: {body: body.md, formats: html, language: de}",
        body="{{ 2e13 | compact }} und {{ 1234567 | compact('$', 2) }}\n\n{{ table('t') }}",
    )
    (page,) = project.out.glob("*.html")
    text = " ".join((project.text("tables/t.txt") + project.text(page.name)).replace("&nbsp;", " ").split())
    assert all(words in text for words in ("1,2 Mio.", "3 Mrd.", "2,5 Mio. €", "20 Bio. und 1,23 Mio. $"))
