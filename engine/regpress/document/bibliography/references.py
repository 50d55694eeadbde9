"""The works that a document cites: what tells them apart, how each is cited, and their list."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase
from typing import NamedTuple

from regpress.document.bibliography.bibtex import BibFile
from regpress.document.bibliography.runs import MARKS, TextRun, runs_of
from regpress.document.bibliography.style import Style
from regpress.document.bibliography.works import Person, Work, work_of
from regpress.expressions.collation import collation_key
from regpress.notices.faults import Faults


@dataclass(frozen=True)
class Cite:
    """One work in a citation, as in `[see -@key, p. 3]`, with the text around it as written."""

    key: str
    prefix: str = ""
    suffix: str = ""
    suppress_author: bool = False


class _Label(NamedTuple):
    authors: str
    separator: str
    date: str


def _initials(person: Person) -> str:
    return " ".join(f"{name[0]}." for name in re.findall(r"[^\W\d_]+", person.given) if not name.islower())


def _identity(person: Person) -> tuple[str, str]:
    """Return a key that is equal for two spellings of one person.

    Exports write one person as "David S.", "David" and "D.", so only the first initial tells people apart.
    """
    return person.family.casefold(), person.given[:1].casefold()


def _are_namesakes(one: Person, other: Person) -> bool:
    """Return whether these are two people with one family name."""
    if one.family.casefold() != other.family.casefold():
        return False
    first, second = (re.split(r"[\s.-]", person.given.casefold())[0] for person in (one, other))
    return not first.startswith(second) and not second.startswith(first)


def _with_given_name(work: Work, first_authors: Iterable[Person]) -> Work:
    """Return the work as it is cited: a first author who has a namesake among the others gets initials, or more."""
    if not work.creators:
        return work
    first = work.creators[0]
    namesakes = [other for other in first_authors if _are_namesakes(first, other)]
    if not namesakes:
        return work
    shares_initials = any(_initials(other) == _initials(first) for other in namesakes)
    given = first.given if shares_initials else _initials(first)
    shown = Person(" ".join(filter(None, (given, first.particle, first.family))))
    role = "author" if "author" in work.people else "editor"
    return replace(work, people=work.people | {role: (shown, *work.creators[1:])})


def _sort_key(work: Work) -> tuple[object, ...]:
    """Return a key that sorts works by authors, then year, then title. Undated works come last."""
    title = collation_key(re.sub(rf"^[\W{MARKS}]*((an?|the) )?", "", work.texts.get("title", ""), flags=re.I))
    names = [(collation_key(person.family), collation_key(person.given[:1])) for person in work.creators]
    return names or [(title, title)], work.dates.get("issued", (10_000,))[0], title


def _year_suffix(position: int) -> str:
    rounds, letter = divmod(position, len(ascii_lowercase))
    return (_year_suffix(rounds - 1) if rounds else "") + ascii_lowercase[letter]


def _groups_with_equal_labels(keys: Iterable[str], label_of: Callable[[str], Hashable]) -> list[list[str]]:
    groups = defaultdict(list)
    for key in keys:
        groups[label_of(key)].append(key)
    return [group for group in groups.values() if len(group) > 1]


class References:
    """The cited works, which it formats as citations and as a list.

    `cited` has each key that the document cites, with the place where it first does.
    """

    def __init__(self, file: BibFile, style: Style, cited: Mapping[str, object]) -> None:
        self._style = style
        self._spellings: dict[str, str] = {}
        works: dict[str, Work] = {}
        faults = Faults()
        for key, place in cited.items():
            with faults.catching():
                entry = file.entry(key, place)
                self._spellings[key] = entry.key
                works[entry.key] = work_of(entry, lower_titles=not style.capitalises_titles)
        faults.check()
        self._works = {work.key: work for work in sorted(works.values(), key=_sort_key)}
        self._year_suffixes: dict[str, str] = {}
        self._labels: dict[str, _Label] = {}
        self._disambiguate()

    def _disambiguate(self) -> None:
        """Tell equal citations apart by given names, then more names, then letters after the year.

        These are CSL's three steps, which citeproc-py lacks.
        """
        style, works = self._style, self._works
        if style.adds_given_names:
            first_authors = {work.creators[0] for work in works.values() if work.creators}
            works = {key: _with_given_name(work, first_authors) for key, work in works.items()}
        names_shown = dict.fromkeys(works, 0)

        def relabel(key: str) -> None:
            citation = style.citation(works[key], self._year_suffixes.get(key, ""), names_shown[key])
            self._labels[key] = _Label(*citation)

        for key in works:
            relabel(key)
        if style.adds_names:
            for group in _groups_with_equal_labels(works, self._labels.get):
                for key in group:
                    names_shown[key] = _names_needed(works[key], [works[other] for other in group])
                    relabel(key)
        for group in _groups_with_equal_labels(works, self._labels.get):
            for position, key in enumerate(group):
                self._year_suffixes[key] = _year_suffix(position)
                relabel(key)

    def narrative(self, cite: Cite) -> list[TextRun]:
        """Return a citation that is part of its sentence: Lind (2003, p. 3)."""
        key = self._spellings[cite.key]
        label = self._labels[key]
        authors = label.authors
        if len(self._works[key].creators) > 1:
            # APA keeps its ampersand for citations in parentheses.
            before, ampersand, last = authors.rpartition(" & ")
            authors = f"{before} {self._style.term('and')} {last}" if ampersand else authors
        return [*runs_of(authors), TextRun(" ("), *runs_of(label.date, key), TextRun(f"{cite.suffix})")]

    def parenthetical(self, cites: Sequence[Cite]) -> list[TextRun]:
        """Return a citation in brackets: (see Lind 2003; Moss 2004a, 2004b)."""
        style = self._style
        if style.sorts_cites and not any(cite.prefix for cite in cites):
            order = list(self._works)
            cites = sorted(cites, key=lambda cite: order.index(self._spellings[cite.key]))
        runs = [TextRun(style.opening)]
        previous_authors = None
        for position, cite in enumerate(cites):
            key = self._spellings[cite.key]
            label = self._labels[key]
            is_collapsed = style.collapses and label.authors == previous_authors and not cite.prefix
            if position:
                runs.append(TextRun(", " if is_collapsed else style.delimiter))
            text = label.date if is_collapsed or cite.suppress_author else style.punctuated("".join(label))
            runs += [TextRun(cite.prefix), *runs_of(text, key), TextRun(cite.suffix)]
            previous_authors = None if cite.suffix else label.authors
        runs.append(TextRun(style.closing))
        return [run for run in runs if run.text]

    def entries(self) -> dict[str, list[TextRun]]:
        """Return the list of references, in its order, by the keys that citations link to."""
        return {
            key: list(runs_of(self._style.reference(work, self._year_suffixes.get(key, ""), position)))
            for position, (key, work) in enumerate(self._works.items(), start=1)
        }


def _names_needed(work: Work, others: Iterable[Work]) -> int:
    """Return how many names tell the work from each of the others that has different authors."""
    authors = [_identity(person) for person in work.creators]
    needed = 0
    for other_work in others:
        other_authors = [_identity(person) for person in other_work.creators]
        if other_authors != authors:
            pairs = enumerate(zip(authors, other_authors))
            shared = next(
                (index for index, (ours, other) in pairs if ours != other), min(len(authors), len(other_authors))
            )
            needed = max(needed, shared + 1)
    # "Et al." cannot stand for one name.
    return len(authors) if needed and needed >= len(authors) - 1 else needed
