"""A BibTeX entry in the terms of the Citation Style Language (CSL 1.0.2, appendices III and IV)."""

import re
from dataclasses import dataclass
from unicodedata import east_asian_width

from pybtex import database
from pybtex.bibtex.utils import split_name_list
from pybtex.exceptions import PybtexError

from regpress.document.bibliography.bibtex import BibEntry
from regpress.document.bibliography.latex import address_in, sentence_case, text_of, verbatim
from regpress.notices.faults import Fault
from regpress.text.catalogue import word

_TYPES = {
    "article-journal": ("article",),
    "book": (
        *("book", "collection", "proceedings", "reference", "manual", "booklet"),
        *("mvbook", "mvcollection", "mvproceedings", "mvreference"),
    ),
    "chapter": ("incollection", "inbook", "inreference", "bookinbook"),
    "paper-conference": ("inproceedings", "conference"),
    "report": ("techreport", "report"),
    "thesis": ("thesis", "phdthesis", "mastersthesis"),
    "manuscript": ("unpublished",),
    "webpage": ("online", "electronic", "www"),
    "dataset": ("dataset", "data"),
    "software": ("software",),
}
# biblatex's keywords for a `type`, and the entry types that imply one.
_GENRES = {"phdthesis": "phd_thesis", "mastersthesis": "masters_thesis", "mathesis": "masters_thesis"}
_GENRES |= {"techreport": "technical_report", "resreport": "research_report"}
_ROLES: tuple[str, ...] = ("author", "editor", "translator")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
# A part of a name in biblatex's extended form, `family=Berg, given=Jan, prefix=van`, which Better BibTeX writes.
_NAME_PART = re.compile(r"([\w-]+)\s*=\s*(\{.*?\}(?=\s*(?:,|$))|[^,]*)")
_ISO_DATE = re.compile(r"(\d{4})(?:-(0[1-9]|1[0-2])(?:-(\d\d))?)?")


@dataclass(frozen=True)
class Person:
    """A person's name. An organisation has only a `family` name."""

    family: str
    given: str = ""
    particle: str = ""
    suffix: str = ""


# What `and others` stands for at the end of a list of names.
OTHERS = Person("others")


@dataclass(frozen=True)
class Work:
    """A cited work.

    Each mapping is by CSL's variables. A date is its year, month and day, as far as they are known.
    """

    key: str
    type: str
    people: dict[str, tuple[Person, ...]]
    dates: dict[str, tuple[int, ...]]
    texts: dict[str, str]
    is_english: bool = True

    @property
    def creators(self) -> tuple[Person, ...]:
        """The people by whom the work is cited: its authors, or else its editors."""
        return self.people.get("author") or self.people.get("editor") or ()


def _with_dotted_initials(given: str) -> str:
    """Return given names with a full stop after each initial.

    Google Scholar writes the initials of "David S." and "P. R." as `David S` and `PR`.
    """
    names = given.split()
    if len(names) == 1 and re.fullmatch("[A-Z]{2}|[B-DF-HJ-NP-TV-XZ]{3}", given):
        names = list(given)
    return " ".join(f"{name}." if len(name) == 1 and name.isupper() else name for name in names)


def _person(name: str) -> Person:
    stated = {part.lower(): text_of(value) for part, value in _NAME_PART.findall(name)}
    if "family" in stated:
        return Person(*(stated.get(part, "") for part in ("family", "given", "prefix", "suffix")))
    parts = database.Person(name)
    family = text_of(" ".join(parts.last_names))
    given = text_of(" ".join(parts.first_names + parts.middle_names))
    if given and all(east_asian_width(character) == "W" for character in family + given):
        # Chinese, Japanese and Korean names are written whole, and have no initials.
        return Person(family + given)
    return Person(
        family=family,
        given=_with_dotted_initials(given),
        particle=text_of(" ".join(parts.prelast_names)),
        suffix=text_of(" ".join(parts.lineage_names)),
    )


def _people(entry: BibEntry, role: str) -> tuple[Person, ...]:
    people = []
    for name in split_name_list(entry.fields[role]):
        try:
            people.append(_person(name))
        except PybtexError:
            raise Fault(
                "unreadable_name",
                "cannot read the name {name:quoted} in {key}; put `and` between people, and an organisation in braces",
                name=name,
                key=entry.key,
                at=entry.place,
            ) from None
    return tuple(people)


def _iso_date(field: str) -> tuple[int, ...]:
    match = _ISO_DATE.match(text_of(field))
    return tuple(int(part) for part in match.groups() if part) if match else ()


def _issued(entry: BibEntry) -> tuple[int, ...]:
    date = _iso_date(entry.first("date")) or _iso_date(entry.first("year"))
    month = text_of(entry.first("month")).lower()
    if not date and (spelled := re.fullmatch(r"(.*) (\d{4})", text_of(entry.first("date", "year")))):
        date = (int(spelled[2]),)
        month = month or spelled[1].lower().lstrip("0123456789. ")
    if len(date) == 1 and month[:3] in _MONTHS:
        return (*date, _MONTHS.index(month[:3]) + 1)
    if len(date) == 1 and month.isdecimal() and 1 <= int(month) <= len(_MONTHS):
        return (*date, int(month))
    return date


def _is_english(entry: BibEntry) -> bool:
    language = entry.first("langid", "language") or "english"
    return language.lower().startswith(("en", "american", "british"))


def _title(entry: BibEntry, prefix: str, lower_titles: bool) -> str:
    """Return the title and subtitle, or with the prefix `book` those of the book that holds the work."""
    title = ": ".join(filter(None, (entry.first(f"{prefix}title"), entry.first(f"{prefix}subtitle"))))
    return sentence_case(title) if lower_titles and _is_english(entry) else text_of(title)


def _names_a_larger_book(entry: BibEntry) -> bool:
    """Return whether the entry has both a `title` and a different `booktitle`."""
    title, book = (text_of(entry.first(name)).casefold() for name in ("title", "booktitle"))
    return bool(title and book) and title != book


def _titles(entry: BibEntry, kind: str, lower_titles: bool) -> dict[str, str]:
    """Return the titles of the work, of the journal or book that holds it, and of its series."""
    title, book = (_title(entry, prefix, lower_titles) for prefix in ("", "book"))
    journal = text_of(entry.first("journaltitle", "journal"))
    series = text_of(entry.first("series"))
    if kind == "book":
        # A book is part of no other: its `booktitle` is there for its chapters to inherit by `crossref`.
        # BibTeX names a set of volumes in `series`.
        is_in_set = "crossref" in entry.fields and _names_a_larger_book(entry)
        return {"title": title or book, "collection-title": series or (book if is_in_set else journal)}
    if kind not in ("chapter", "paper-conference") and not _names_a_larger_book(entry):
        title, book = title or book, ""
    return {"title": title, "container-title": journal or book, "collection-title": series}


def _type(entry: BibEntry) -> str:
    if entry.type == "inbook" and not _names_a_larger_book(entry):
        return "book"
    # Google Scholar and arXiv give working papers as articles without a journal, or as `misc`.
    if entry.type in ("article", "misc") and not entry.first("journaltitle", "journal"):
        return "report" if entry.first("institution") else "document"
    return next((name for name, bibtex_types in _TYPES.items() if entry.type in bibtex_types), "document")


def _genre(entry: BibEntry) -> str:
    stated = entry.first("type") or (entry.type if entry.type in ("phdthesis", "mastersthesis") else "")
    return word(f"references.{_GENRES[stated]}") if stated in _GENRES else text_of(stated)


def _edition(entry: BibEntry) -> str:
    """Return the edition, as a number where possible.

    BibTeX asks for `Second`, and a style makes its own ordinal from a number.
    """
    edition = text_of(entry.first("edition"))
    ordinal = re.sub(r" ed(ition|\.)?$", "", edition.lower())
    if ordinal in _ORDINALS:
        return str(_ORDINALS.index(ordinal) + 1)
    numbered = re.fullmatch(r"(\d+)(st|nd|rd|th)", ordinal)
    return numbered[1] if numbered else edition


def _address(entry: BibEntry) -> str:
    if address := verbatim(entry.first("url")) or address_in(entry.first("howpublished")):
        return address
    if entry.first("eprinttype", "archiveprefix").lower() == "arxiv" and "eprint" in entry.fields:
        return f"https://arxiv.org/abs/{verbatim(entry.fields['eprint'])}"
    return address_in(entry.first("note"))


def _texts(entry: BibEntry, kind: str, lower_titles: bool) -> dict[str, str]:
    texts = {
        **_titles(entry, kind, lower_titles),
        "volume": text_of(entry.first("volume")),
        "edition": _edition(entry),
        "version": text_of(entry.first("version")),
        "page": re.sub(r"\s*[-–—]+\s*", "-", text_of(entry.first("pages", "eid"))),
        "genre": _genre(entry),
        "DOI": re.sub(r"(?i)^(https?://(dx\.)?doi\.org/|doi:)", "", verbatim(entry.first("doi"))),
        "URL": _address(entry),
    }
    if kind == "article-journal":
        texts["issue"] = text_of(entry.first("number", "issue"))
        return texts
    texts["collection-number" if kind in ("book", "chapter") else "number"] = text_of(entry.first("number"))
    issuers = ("institution", "school", "publisher") if kind in ("report", "thesis") else ("publisher", "institution")
    publisher = entry.first(*issuers, "organization", "howpublished")
    if not publisher and kind in ("manuscript", "document"):
        # There the note says where the work can be had.
        publisher = entry.first("note")
    texts["publisher"] = "" if address_in(publisher) else text_of(publisher)
    texts["publisher-place"] = text_of(entry.first("location", "address"))
    if kind == "report" and not texts["genre"] and texts["number"]:
        texts["genre"] = texts["collection-title"]
    # NBER's entries say "Working Paper" twice.
    if texts["genre"] and texts["collection-title"].casefold().startswith(texts["genre"].casefold()):
        texts["collection-title"] = ""
    return texts


def work_of(entry: BibEntry, lower_titles: bool) -> Work:
    """Return the entry as a work. `lower_titles` is for a style that prints titles in sentence case."""
    kind = _type(entry)
    people = {role: _people(entry, role) for role in _ROLES if role in entry.fields}
    dates = {"issued": _issued(entry), "accessed": _iso_date(entry.first("urldate"))}
    texts = _texts(entry, kind, lower_titles)
    if not dates["issued"]:
        # Such as "forthcoming".
        texts["status"] = text_of(entry.first("pubstate", "year")).replace("inpress", "in press")
    work = Work(
        entry.key,
        kind,
        people,
        {name: date for name, date in dates.items() if date},
        {name: text for name, text in texts.items() if text},
        _is_english(entry),
    )
    if not work.creators and "title" not in work.texts:
        raise Fault(
            "nameless_reference",
            "the entry {key:quoted} has no author, editor or title to cite it by; add one",
            key=entry.key,
            at=entry.place,
        )
    return work
