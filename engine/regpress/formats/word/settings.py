"""The settings and footnotes parts."""

from collections.abc import Sequence

from regpress.formats.word.xml import Element, flag, m, w

# Word looks for the rules above the footnotes under these identifiers.
_SEPARATORS = {-1: "separator", 0: "continuationSeparator"}
# Without this, Word opens the file in the compatibility mode of 2007.
_WORD_2013 = {"name": "compatibilityMode", "uri": "http://schemas.microsoft.com/office/word", "val": 15}


def settings(*, has_footnotes: bool, hyphenates: bool) -> Element:
    return w(
        "settings",
        flag("autoHyphenation", hyphenates),
        w("footnotePr", [w("footnote", id=identifier) for identifier in _SEPARATORS]) if has_footnotes else None,
        w("compat", w("compatSetting", **_WORD_2013)),
        m("mathPr", m("mathFont", val="Cambria Math")),
    )


def footnotes(notes: Sequence[Element]) -> Element:
    rules = [
        w("footnote", w("p", w("r", w(kind))), type=kind, id=identifier) for identifier, kind in _SEPARATORS.items()
    ]
    return w("footnotes", rules, notes)
