"""A dataset's `save` key."""

from typing import Literal

from regpress.spec.parts import Many, Part, Word, key


class Saving(Part):
    """How a dataset is written to data/."""

    shorthand = "formats"
    formats: Many[Literal["csv", "rds", "dta", "xlsx"]] = key(("csv",), "The files to write.")
    editions: Many[Word] | None = key(
        None,
        "The editions that get it. By default all do, but a student gets no dataset that depends on a model or an "
        "analysis, or that holds other students' rows.",
    )
