"""The R code of one part of a spec, with what it needs around it."""

import re
from dataclasses import dataclass, field
from functools import cache

from regpress.paths import TEMPLATES


@dataclass
class Chunk:
    """A part's statements, and the packages, helper functions and files that they need."""

    statements: list[str] = field(default_factory=list)
    packages: set[str] = field(default_factory=set)
    # The functions of `templates/r/` that the statements call.
    helpers: set[str] = field(default_factory=set)
    # Whole sentences on what R does not repeat exactly.
    caveats: list[str] = field(default_factory=list)
    # What the statements read, by its path beside the script.
    files: dict[str, bytes] = field(default_factory=dict)
    # Whether one of those is regpress's own copy of a dataset.
    reads_snapshot: bool = False
    # The parameters whose values the statements need.
    parameters: set[str] = field(default_factory=set)

    def uses(self, *packages: str) -> None:
        self.packages.update(packages)

    def helper(self, name: str) -> str:
        self.helpers.add(name)
        return name

    def caution(self, sentence: str) -> None:
        if sentence and sentence not in self.caveats:
            self.caveats.append(sentence)

    def add_needs_of(self, other: "Chunk") -> None:
        """Add the other chunk's packages, helpers, parameters, files and caveats to this one's."""
        self.packages |= other.packages
        self.helpers |= other.helpers
        self.parameters |= other.parameters
        self.files |= other.files
        for sentence in other.caveats:
            self.caution(sentence)


@cache
def helper_source(name: str) -> str:
    return (TEMPLATES / "r" / f"{name}.R").read_text("utf-8").rstrip()


@cache
def _helper_names() -> set[str]:
    return {path.stem for path in (TEMPLATES / "r").glob("*.R")}


def helpers_in(code: str) -> set[str]:
    """Return the names of the functions in `templates/r/` that this R code calls."""
    return set(re.findall(r"\b(\w+)\(", code)) & _helper_names()
