"""Chunks, put together as a script or as an excerpt for a handout."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk, helper_source, helpers_in

# These are attached last, so that no other package hides `select`, `filter` or `lag`.
_ATTACHED_LAST = ("tidyr", "dplyr")


@dataclass(frozen=True)
class ScriptSection:
    """A section of the script, under a comment that says what it is."""

    title: str
    chunk: Chunk


def packages_in_order(packages: Collection[str]) -> list[str]:
    first = sorted((name for name in packages if name not in _ATTACHED_LAST), key=str.casefold)
    return first + [name for name in _ATTACHED_LAST if name in packages]


def helpers_in_order(helpers: Collection[str]) -> list[str]:
    """Return these helper functions and all that they call, in alphabetical order."""
    called = {name for helper in helpers for name in helpers_in(helper_source(helper))} - set(helpers)
    return helpers_in_order({*helpers, *called}) if called else sorted(helpers)


def needs_of(chunks: Iterable[Chunk]) -> Chunk:
    needs = Chunk()
    for chunk in chunks:
        needs.add_needs_of(chunk)
    return needs


def preamble(packages: Collection[str], helpers: Collection[str]) -> list[str]:
    libraries = "\n".join(f"library({name})" for name in packages_in_order(packages))
    return [text for text in (libraries, *map(helper_source, helpers_in_order(helpers))) if text]


def statements_of(chunk: Chunk) -> str:
    return "\n".join([*(r.comment(f"Note: {caveat}") for caveat in chunk.caveats), *chunk.statements])


def whole_script(heading: str, sections: Sequence[ScriptSection]) -> str:
    needs = needs_of(section.chunk for section in sections)
    paragraphs = [r.comment(heading), helper_source("settings"), *preamble(needs.packages, needs.helpers)]
    paragraphs += [f"{r.comment(section.title)}\n{statements_of(section.chunk)}".rstrip() for section in sections]
    return "\n\n".join(paragraphs) + "\n"


def excerpt(chunks: Iterable[Chunk], needs: Chunk, printed: Chunk) -> str:
    """Return the chunks' code, after the packages and helper functions in `needs` that have not been `printed` yet."""
    helpers = set(helpers_in_order(needs.helpers)) - set(helpers_in_order(printed.helpers))
    return "\n\n".join([*preamble(needs.packages - printed.packages, helpers), *map(statements_of, chunks)])
