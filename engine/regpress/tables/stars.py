"""Stars and their legend, from one definition."""

from collections.abc import Sequence

from regpress.expressions.syntax import number_text
from regpress.notices.faults import Fault
from regpress.tables.numbers import Notation


class Stars:
    def __init__(self, levels: Sequence[float], symbols: Sequence[str] = ()) -> None:
        ordered = sorted(set(levels), reverse=True)
        if symbols and len(symbols) != len(ordered):
            raise Fault(
                "symbols_length",
                "there are {symbols_count} `symbols` for {ordered_count} `stars`; give one for each level",
                symbols_count=len(symbols),
                ordered_count=len(ordered),
            )
        # With four levels the weakest is a dagger, so that three stars stay the most.
        usual = ["†"] * (len(ordered) == 4) + ["*" * count for count in range(1, len(ordered) + 1)]
        marks = zip(levels, symbols) if symbols else zip(ordered, usual)
        self.marks = sorted((level, str(symbol)) for level, symbol in marks)

    def of(self, p_value: float | None) -> str:
        return next((symbol for level, symbol in self.marks if p_value is not None and p_value < level), "")

    def legend(self, notation: Notation) -> tuple[tuple[str, str], ...]:
        def written(level: float) -> str:
            decimals = len(f"{level:.12f}".rstrip("0").partition(".")[2])
            return notation.fixed(level, decimals) if decimals else number_text(level)

        return tuple((symbol, written(level)) for level, symbol in self.marks)
