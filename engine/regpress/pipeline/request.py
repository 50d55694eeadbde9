"""What a build is asked to do, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

from regpress.notices.notice import Notice
from regpress.pipeline.publish.site import Site


@dataclass(frozen=True)
class Request:
    spec: Path
    out: Path | None = None
    params: Mapping[str, str] = field(default_factory=dict)
    force: bool = False
    archive: bool = False
    keep: int | None = None
    # None uses every core where that pays.
    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False
    today: date = field(default_factory=date.today)

    @cached_property
    def site(self) -> Site:
        return Site(self.out or Path("output", self.spec.stem), self.spec)

    @property
    def output(self) -> Site:
        return self.site


@dataclass
class Outcome:
    status: int = 0
    faults: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    # The published files of the entries that were built, relative to the output folder.
    files: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    # Whether each edition or `for_each` entry was published.
    entries: dict[str, bool] = field(default_factory=dict)
    params: dict[str, object] = field(default_factory=dict)
    # Why each part was rebuilt.
    reasons: list[str] = field(default_factory=list)
    run: str | None = None
