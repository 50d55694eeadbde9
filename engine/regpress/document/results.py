"""What a document can read. The build answers lazily, and so learns what the document uses."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from regpress.data.frame import Frame
from regpress.figures.picture import Picture
from regpress.models.results.fit import Fit
from regpress.notices.notice import Warn
from regpress.spec.audience import Audience
from regpress.spec.params import Params
from regpress.spec.theme import Theme
from regpress.tables.table import Table
from regpress.text.inline import Text


class DocumentResults(Protocol):
    @property
    def params(self) -> Params: ...

    @property
    def audience(self) -> Audience: ...

    @property
    def labels(self) -> Mapping[str, Text]: ...

    @property
    def theme(self) -> Theme: ...

    @property
    def is_apa(self) -> bool:
        """Whether live numbers follow APA style."""

    def names(self) -> dict[str, Any]:
        """Return the values of `models`, `data`, `analyses`, `tables`, `params` and `previous`."""

    def declared(self, section: str) -> Sequence[str]: ...

    def showable(self, section: str, warn: Warn) -> Sequence[str]:
        """Return the tables or figures that the audience may see, with a warning for each of the others."""

    def table(self, name: str) -> Table: ...

    def picture(self, name: str) -> Picture: ...

    def fits(self, name: str) -> list[Fit]: ...

    def frame(self, name: str) -> Frame: ...

    def source(self, path: str) -> str:
        """Return a part of the spec as its author wrote it."""

    def code_printer(self) -> Callable[[str, bool, Warn], str]:
        """Return a new function that gives the R code of a part by its name, going on from what it has given so far.

        Its second argument says whether a student may see how data are simulated.
        """

    def changes(self, *, with_models: bool) -> Table | None:
        """Return the comparison with the previous archived run."""

    def read(self, path: str) -> bytes:
        """Return the bytes of a file, whose path is relative to the spec."""
