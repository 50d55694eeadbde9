"""The keys of `panel`."""

from regpress.spec.parts import Many, Part, Word, key


class PanelKeys(Part):
    """Which columns identify the unit and the period."""

    unit: Many[Word] = key((), "The column that identifies a unit. Leave it out for one time series.")
    time: Word = key(..., "The column of periods: numbers, dates, 202003, or text such as 2020Q1, 2020-03 or 2019/20.")
    every: Word | None = key(
        None,
        "A period's length, where the times do not show it: a number, hour, day, weekday, week, month, quarter or "
        "year. With `consecutive`, each time in the data is one period.",
    )

    @property
    def counts_plain_numbers(self) -> bool:
        """Whether `every` is a number, under which 202003 is a count like any other and not March 2020."""
        return self.every is not None and not self.every.isalpha()

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.unit, self.time)
