"""Chunks, put together as a script or as an excerpt for a handout."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk, helper_source, helpers_in

# These are attached last, so that no other package hides `select`, `filter` or `lag`.
_ATTACHED_LAST = ("tidyr", "dplyr")


@dataclass(frozen=True)
class Passage:
    """A section of the script, under a comment that says what it is."""

    title: str
    chunk: Chunk


def packages_in_order(packages: Collection[str]) -> list[str]:
    first = sorted((name for name in packages if name not in _ATTACHED_LAST), key=str.casefold)
    return first + [name for name in _ATTACHED_LAST if name in packages]


def helpers_in_order(helpers: Collection[str]) -> list[str]:
    """These helpers and those that they call."""
    called = {name for helper in helpers for name in helpers_in(helper_source(helper))} - set(helpers)
    return helpers_in_order({*helpers, *called}) if called else sorted(helpers)


def needs_of(chunks: Iterable[Chunk]) -> Chunk:
    needs = Chunk()
    for chunk in chunks:
        needs.absorb(chunk)
    return needs


def preamble(packages: Collection[str], helpers: Collection[str]) -> list[str]:
    libraries = "\n".join(f"library({name})" for name in packages_in_order(packages))
    return [text for text in (libraries, *map(helper_source, helpers_in_order(helpers))) if text]


def statements_of(chunk: Chunk) -> str:
    return "\n".join([*(r.comment(f"Note: {caveat}") for caveat in chunk.caveats), *chunk.statements])


def whole_script(heading: str, passages: Sequence[Passage]) -> str:
    needs = needs_of(passage.chunk for passage in passages)
    paragraphs = [r.comment(heading), helper_source("settings"), *preamble(needs.packages, needs.helpers)]
    paragraphs += [f"{r.comment(passage.title)}\n{statements_of(passage.chunk)}".rstrip() for passage in passages]
    return "\n\n".join(paragraphs) + "\n"
