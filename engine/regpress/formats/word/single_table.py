"""One table as a Word file, to paste into a manuscript."""

from regpress.formats.look import ThemeLook
from regpress.formats.page_fit import fitted
from regpress.formats.word.package import Package
from regpress.formats.word.pages import PAPERS
from regpress.formats.word.runs import RunWriter, SharedParts
from regpress.formats.word.settings import settings
from regpress.formats.word.styles import Styles
from regpress.formats.word.tables import TableWriter
from regpress.formats.word.xml import serialised, w
from regpress.tables.table import Table
from regpress.text.language import current_language
from regpress.text.markup import plain


def as_word(table: Table, look: ThemeLook | None = None) -> bytes:
    look = look or ThemeLook()
    package = Package()
    styles = Styles("article", look, current_language().tag)
    runs = RunWriter(SharedParts(package, styles), package.relationships)
    page = PAPERS["letter"]
    pieces = fitted(table, page.for_tables(in_times=styles.is_in_times))
    body = [
        element for piece in pieces for element in TableWriter(piece, runs, look.rules[1:] or "000000").elements([])
    ]
    section = (page.turned() if pieces[0].landscape else page).section()
    package.add_part("styles", "styles", serialised(styles.root))
    package.add_part("settings", "settings", serialised(settings(has_footnotes=False, hyphenates=False)))
    return package.to_bytes(w("document", w("body", body, section)), title=plain(table.caption))
