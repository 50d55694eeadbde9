"""Stars and their legend, from one definition."""

from collections.abc import Sequence

from regpress.notices.faults import Fault
from regpress.tables.numbers import NumberStyle


def _usual_symbols(count: int) -> list[str]:
    """From the weakest level to the strongest. The weakest of four is a dagger, so that three stars stay the most."""
    if count == 4:
        return ["†", "*", "**", "***"]
    return ["*" * stars for stars in range(1, count + 1)]


class Stars:
    """The symbol for each p-value. `symbols`, if given, are in the order of `levels`."""

    def __init__(self, levels: Sequence[float], symbols: Sequence[str] = ()) -> None:
        distinct = sorted(set(levels), reverse=True)
        if symbols and len(symbols) != len(distinct):
            raise Fault(
                "symbols_length",
                "there are {symbols} `symbols` for {levels} `stars`; give one for each level",
                symbols=len(symbols),
                levels=len(distinct),
            )
        marks = zip(levels, symbols) if symbols else zip(distinct, _usual_symbols(len(distinct)))
        self.marks = sorted((level, str(symbol)) for level, symbol in marks)

    def of(self, p_value: float | None) -> str:
        if p_value is None:
            return ""
        return next((symbol for level, symbol in self.marks if p_value < level), "")

    def legend(self, notation: NumberStyle) -> tuple[tuple[str, str], ...]:
        """Each symbol with its level, in as many decimals as that needs."""
        legend = []
        for level, symbol in self.marks:
            decimals = len(f"{level:.15f}".rstrip("0").partition(".")[2])
            legend.append((symbol, notation.fixed(level, decimals)))
        return tuple(legend)
