from datetime import date, datetime

import pytest

from regpress.notices.faults import Fault
from regpress.spec.theme import Theme
from regpress.spec.validation import validate
from regpress.text.number_formats import format_named, formatted


@pytest.mark.parametrize(
    ("value", "name", "decimals", "expected"),
    [
        (0.275, "percent", None, "27.5%"),
        (-0.3, "percent", 0, "−30%"),
        (0.042, "change", None, "+4.2%"),
        (-0.042, "change", None, "−4.2%"),
        (-0.00001, "change", None, "0.0%"),
        (2200000, "thousands", None, "2,200,000"),
        (-1234.2, "$", None, "−$1,234"),
        (12.5, "EUR", None, "€12.50"),
        (1500, "CHF", None, "CHF\u00a01,500"),
        (3, "R$", 2, "R$3.00"),
        (date(2026, 1, 5), "date", None, "5 January 2026"),
        (datetime(2026, 10, 5, 9, 30), "%a %-d %b %y, Q%q, %H:%M", None, "Mon 5 Oct 26, Q4, 09:30"),
    ],
)
def test_a_named_format_writes_a_value(value, name, decimals, expected):
    assert formatted(value, name, decimals) == expected


@pytest.mark.parametrize(("name", "words"), [("percnt", "'percent'"), ("0.00", "a currency"), ("%d %Q", "'%Q'")])
def test_an_unknown_format_names_the_cure(name, words):
    with pytest.raises(Fault, match=words):
        format_named(name)


def test_dates_and_numbers_refuse_each_others_formats():
    with pytest.raises(Fault, match="for dates"):
        formatted(3, "%Y")
    with pytest.raises(Fault, match="for numbers"):
        formatted(date(2026, 1, 5), "percent")


def test_a_themes_colours_become_hex_codes():
    theme = validate(Theme, {"colors": ["navy", "#F80", "1b4b7a"], "font": "sans"}, {})
    assert theme.colors == ("#000080", "#ff8800", "#1b4b7a")
    assert theme.font == "sans-serif"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"colors": "red;}"}, "not a colour"),
        ({"colors": [None]}, "starts a comment"),
        ({"font": "A}\\input{b"}, "not a font's name"),
        ({"logo": "logo.bmp"}, "PNG"),
    ],
)
def test_a_theme_refuses_what_markup_cannot_hold(keys, words):
    with pytest.raises(Fault, match=words):
        validate(Theme, keys, {})
