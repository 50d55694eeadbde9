"""The expected references follow the Chicago manual's and the APA's published forms."""

from functools import cache

import pytest

from regpress.document.bibliography.bibtex import BibFile
from regpress.document.bibliography.references import Cite, References
from regpress.document.bibliography.style import Style
from regpress.notices.faults import Fault
from support import REFERENCE

SOURCE = (REFERENCE / "exported.bib").read_text("utf-8")
KEYS = ["card1994", "lee2008", "lee2008b", "paper", "thesis", "site", "how", "chapter", "white_a", "white_b", "gödel"]
built_in = cache(Style.built_in)


def references(style, keys=KEYS, source=SOURCE):
    return References(BibFile(source, "refs.bib"), built_in(style), dict.fromkeys(keys))


def plain(runs):
    return "".join(run.text for run in runs)


@pytest.fixture(scope="module")
def chicago():
    return references("chicago")


def test_chicago_lists_what_exports_write(chicago):
    entries = {key: plain(runs) for key, runs in chicago.entries().items()}
    assert entries["card1994"].endswith("Pennsylvania.” American Economic Review 84 (4): 772–93.")
    assert entries["lee2008"].endswith("142 (2): 675–97. https://doi.org/10.1016/j.jeconom.2007.05.004.")
    assert entries["paper"].endswith("Working Paper No. 3572. National Bureau of Economic Research.")
    assert entries["thesis"] == "Nash, John. 1950. “Non-Cooperative Games.” PhD thesis, Princeton University."
    assert "In Handbook of Labor Economics, edited by Orley Ashenfelter and David Card" in entries["chapter"]
    assert entries["how"].endswith("https://example.org/r_intro.")
    assert "Über formal unentscheidbare Sätze der Principia Mathematica" in entries["gödel"]
    assert list(entries)[:3] == ["paper", "chapter", "card1994"]


def test_apa_has_initials_sentence_case_and_an_ampersand():
    apa = references("apa")
    entries = {key: plain(runs) for key, runs in apa.entries().items()}
    assert entries["card1994"].startswith("Card, D., & Krueger, A. B. (1994). Minimum wages and employment: A case")
    assert "in New Jersey and Pennsylvania." in entries["card1994"]
    assert entries["thesis"] == "Nash, J. (1950). Non-cooperative games [PhD thesis]. Princeton University."
    assert entries["lee2008b"] == "Lee, M. (2008). Micro-econometrics. Springer."
    assert plain(apa.narrative(Cite("card1994"))) == "Card and Krueger (1994)"
    cites = [Cite("white_b"), Cite("white_a"), Cite("card1994")]
    assert plain(apa.parenthetical(cites)) == "(Card & Krueger, 1994; White, 1980a, 1980b)"


def test_namesakes_get_initials_and_one_author_gets_letters(chicago):
    cited = [plain(chicago.narrative(Cite(key))) for key in ("lee2008", "lee2008b", "white_a", "white_b")]
    assert cited == ["D. S. Lee (2008)", "M. Lee (2008)", "White (1980a)", "White (1980b)"]


def test_an_address_is_a_link_and_a_journal_is_italic(chicago):
    entries = chicago.entries()
    assert [run.address for run in entries["site"] if run.address] == ["https://example.org/wdi?a=1&b_c=2"]
    assert [run.text for run in entries["white_a"] if run.is_italic] == ["Econometrica"]


def test_a_bad_entry_is_reported_at_its_own_lines_when_it_is_cited():
    with pytest.raises(Fault) as raised:
        references("chicago", ["broken"])
    first_line = SOURCE[: SOURCE.index("@article{broken")].count("\n") + 1
    [notice] = raised.value.notices
    assert (notice.code, notice.place.file) == ("unreadable_reference", "refs.bib")
    assert first_line <= notice.place.line <= first_line + 3


def test_lines_may_end_in_a_carriage_return(chicago):
    assert references("chicago", source=SOURCE.replace("\n", "\r")).entries() == chicago.entries()


def test_one_key_for_two_works_is_refused():
    with pytest.raises(Fault, match="also that of another work, on line 1"):
        references("chicago", ["a"], "@book{a, title={One}}\n@book{a, title={Two}}")


def test_a_numbered_style_is_refused():
    style = b"""<style xmlns="http://purl.org/net/xbiblio/csl"><info><category citation-format="numeric"/></info>
        <citation><layout/></citation><bibliography><layout/></bibliography></style>"""
    with pytest.raises(Fault, match="not an author-date style"):
        Style(style)


def listed_as(fields, style="chicago", kind="article"):
    source = f"@{kind}{{key,\n{fields}\n}}\n@book{{next, title={{Next}}}}"
    return plain(references(style, ["key"], source).entries()["key"])


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        (r"{\v{S}}imek", "Šimek"),
        (r"Garc\'{i}a", "García"),
        (r"Garc{\'{\i}}a", "García"),
        (r"Gon{\c{c}}alves", "Gonçalves"),
        (r"M\"{u}ller", "Müller"),
        (r"Erd{\H{o}}s", "Erdős"),
    ],
)
def test_an_accent_with_braces_falls_on_its_letter_alone(written, printed):
    assert listed_as(f"author={{{written}, Ana}}, title={{T}}, year=2001").startswith(f"{printed}, Ana. 2001.")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (r"title={Indicators {\textbar} Below {\textless}5\%}", "Indicators | Below <5%"),
        (r"title={Using \texttt{X} with {\LaTeX} for CO\textsubscript{2}}", "Using X with LaTeX for CO₂"),
        (r"title={<i>Homo</i> in R&amp;D}, journal={Money \&amp; Banking}", "Homo in R&D.” n.d. Money & Banking"),
        ("title={T}, abstract={Up by 5\n% in all.},\n% note={old},\njournal={J}", "“T.” n.d. J"),
        ("title={T}, abstract={Replies to\n@someone (a user) fell.},\njournal={J}", "“T.” n.d. J"),
        ("title={T}, author={family=Berg, given=Jan, prefix=van, useprefix=true}", "Berg, Jan van."),
        ("title={T}, author={Rose, PR}", "Rose, P. R."),
        ("title={T}, author={王, 小明}, year=2010", "王小明. 2010."),
        ("title={T}, author={Ash, Al}, year={May 2010}", "Ash, Al. 2010."),
        ("title={T}, journal={J}, volume=3, eid={e12}, year=2010", "3: e12"),
        ("title={T}, journal={J}, year=2010, crossref={absent}", "2010"),
    ],
)
def test_fields_as_exports_write_them(fields, expected):
    assert expected in listed_as(fields)


def test_an_edition_in_words_and_a_series_of_papers():
    known = "author={Ash, Al}, title={T}, year=2010, "
    assert "(2nd ed.)" in listed_as(known + "edition={Second}", "apa", "book")
    assert "(Discussion Paper No. 5)" in listed_as(known + "series={Discussion Paper}, number=5", "apa", "techreport")


EDITED = "editor={Ott, Eve and Pike, Dan}, publisher={Press}, year=2005, "


@pytest.mark.parametrize(
    ("kind", "titles"),
    [
        ("book", "title={The Handbook}, booktitle={The Handbook}"),
        ("book", "booktitle={The Handbook}"),
        ("collection", "title={The Handbook}, booktitle={Handbook}"),
        ("proceedings", "title={The Handbook}, booktitle={HB 2005}"),
        ("mvproceedings", "title={The Handbook}, booktitle={The Handbook}"),
        ("inbook", "title={The Handbook}, booktitle={The {Handbook}}"),
    ],
)
def test_an_edited_book_is_no_chapter_of_itself(kind, titles):
    assert listed_as(EDITED + titles, "apa", kind) == "Ott, E., & Pike, D. (Eds.). (2005). The handbook. Press."
    assert listed_as(EDITED + titles, "chicago", kind) == "Ott, Eve, and Dan Pike, eds. 2005. The Handbook. Press."


@pytest.mark.parametrize("kind", ["book", "techreport", "phdthesis", "misc"])
def test_a_booktitle_that_repeats_the_title_changes_nothing(kind):
    fields = "author={Ash, Al}, title={Wages}, publisher={Press}, year=2010"
    assert listed_as(fields + ", booktitle={Wages}", "apa", kind) == listed_as(fields, "apa", kind)


def test_a_book_and_its_chapter_are_cited_together():
    source = f"""@incollection{{part, author={{Zed, Ben}}, title={{A chapter}}, pages={{5--9}}, crossref={{book}}}}
        @book{{book, {EDITED} title={{The Handbook}}, booktitle={{The Handbook}}}}"""
    apa = references("apa", ["book", "part"], source)
    assert plain(apa.narrative(Cite("book"))) == "Ott and Pike (2005)"
    assert plain(apa.parenthetical([Cite("book")])) == "(Ott & Pike, 2005)"
    chapter = "Zed, B. (2005). A chapter. In E. Ott & D. Pike (Eds.), The handbook (pp. 5–9). Press."
    assert plain(apa.entries()["part"]) == chapter


def test_a_volume_names_its_set_and_a_chapter_inherits_its_books_subtitle():
    source = f"""@mvbook{{set, {EDITED} title={{Works}}, subtitle={{A Selection}}}}
        @book{{volume, title={{Early Papers}}, volume=1, crossref={{set}}}}
        @incollection{{part, author={{Zed, Ben}}, title={{A Chapter}}, crossref={{set}}}}"""
    volume, part = map(plain, references("chicago", ["volume", "part"], source).entries().values())
    assert volume == "Ott, Eve, and Dan Pike, eds. 2005. Early Papers. Vol. 1. Works: A Selection. Press."
    assert "In Works: A Selection, edited by Eve Ott" in part


def test_a_power_in_a_title_keeps_its_sign():
    assert "10⁻³" in listed_as("title={Below 10<sup>-3</sup>}")


AUTHOR = '<names variable="author"><name form="short"/></names>'
YEAR = '<date variable="issued" prefix=" "><date-part name="year"/></date>'
NUMBER = '<text variable="citation-number" suffix="."/>'


def csl(citation, reference, category=""):
    info = f'<info><category citation-format="{category}"/></info>' if category else "<info/>"
    return f"""<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0">{info}
        <macro name="cite">{citation}</macro>
        <citation><layout prefix="(" suffix=")"><text macro="cite"/></layout></citation>
        <bibliography second-field-align="flush"><layout>{reference}</layout></bibliography></style>""".encode()


@pytest.mark.parametrize("category", ["", "author-date"])
@pytest.mark.parametrize(
    "citation",
    [NUMBER, '<number variable="citation-number"/>', AUTHOR + YEAR + NUMBER, '<text variable="citation-label"/>'],
)
def test_a_style_that_cites_by_number_or_label_is_refused_whatever_its_category(citation, category):
    with pytest.raises(Fault, match="not an author-date style"):
        Style(csl(citation, NUMBER + AUTHOR, category))


def test_a_refused_style_is_cured_by_a_built_in_one(project):
    project.write("own.csl", csl(NUMBER, NUMBER + AUTHOR))
    project.write("refs.bib", SOURCE)
    spec = "document: {body: body.md, bibliography: refs.bib, citation_style: own.csl, formats: html}"
    assert "write chicago or apa" in project.refuse(spec, body="See @thesis.")
    assert "Nash, J. (1950)" in project.build(spec.replace("own.csl", "apa")).text("spec.html")


@pytest.mark.parametrize("element", ["text", "number"])
def test_an_author_date_style_may_number_its_list(element):
    style = Style(csl(AUTHOR + YEAR, NUMBER.replace("text", element) + AUTHOR + YEAR))
    for keys, expected in [
        (["white_a", "thesis"], ["1. Nash 1950", "2. White 1980"]),
        (["white_a"], ["1. White 1980"]),
    ]:
        cited = References(BibFile(SOURCE, "refs.bib"), style, dict.fromkeys(keys))
        assert list(map(plain, cited.entries().values())) == expected
        assert plain(cited.parenthetical([Cite("white_a")])) == "(White 1980)"
