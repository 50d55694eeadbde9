"""Sizes past which input is refused. docs/limits.md lists them for users."""

from regpress.notices.faults import Fault

SPEC_BYTES = 5_000_000
SPEC_VALUES = 200_000
NESTING = 50
OPERATIONS_IN_A_ROW = 200
ROWS = 50_000_000
CELLS = 500_000_000
COLUMNS = 20_000
TERMS = 2_000
FILE_BYTES = 4_000_000_000
UNPACKED_BYTES = 2_000_000_000
DOWNLOAD_BYTES = 1_000_000_000
REPLICATIONS = 10_000_000
ENTRIES = 10_000
GRID = 100_000
TABLE_CELLS = 200_000
PNG_PIXELS = 50_000_000
PNG_SIDE = 30_000


def check_size(rows: float, columns: float, what: str) -> None:
    if rows <= ROWS and columns <= COLUMNS and rows * columns <= CELLS:
        return
    for size, limit, unit in ((rows, ROWS, "rows"), (columns, COLUMNS, "columns"), (rows * columns, CELLS, "cells")):
        if size > limit:
            raise Fault(
                "too_large",
                "{what} would have {size:,.0f} {unit} and the limit is {limit:,}; ask for fewer",
                what=what,
                size=size,
                unit=unit,
                limit=limit,
            )
