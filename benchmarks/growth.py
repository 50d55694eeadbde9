"""Ordinary jobs at one size and at ten times that. None may cost much more than ten times as much."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from timing import alone, beside_r, write


def at_two_sizes(writer: str, file: str, rows: int, measure: Callable[[], object]) -> str:
    lines = []
    for size in (rows, 10 * rows):
        write(writer, Path(file), size)
        lines.append(f"\n  {size:>9,} rows: {measure()}")
    return "".join(lines)


def _beside_r(name: str) -> Callable[[], str]:
    return partial(beside_r, name, runs=1)


def _slopes() -> str:
    return f"{alone('slopes.yaml', runs=1)}; the fit alone {alone('slopes_fit.yaml', runs=1)}"


def _page(spec: str) -> str:
    cost = alone(f"{spec}.yaml", runs=1)
    return f"{cost}, a page of {Path('output', spec, f'{spec}.html').stat().st_size / 1000:,.0f} kB"


def _band() -> str:
    return f"{_page('band')}; without the band {_page('no_band')}"


GROWTH: dict[str, Callable[[], str]] = {
    "groups": partial(at_two_sizes, "write_groups", "groups.csv", 100_000, _beside_r("groups")),
    "slopes": partial(at_two_sizes, "write_choices", "choices.csv", 10_000, _slopes),
    "simulation": partial(at_two_sizes, "write_choices", "choices.csv", 1_000, partial(alone, "simulation.yaml")),
    "ledger": partial(at_two_sizes, "write_ledger", "ledger.csv", 50_000, _beside_r("ledger")),
    "text": partial(at_two_sizes, "write_addresses", "addresses.csv", 100_000, _beside_r("text")),
    "wide": partial(at_two_sizes, "write_wide", "wide.dta", 10_000, partial(alone, "wide.yaml")),
    "band": partial(at_two_sizes, "write_series", "series.csv", 20_000, _band),
}
