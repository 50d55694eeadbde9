"""Large files with few numbers or none, which the quick reader must read as the general one does."""

import pytest

from regpress.data.reading import delimited
from regpress.notices.faults import Fault
from support import as_lists, read

# A header, an ordinary row, what stands far down, and whether the quick reader copes alone.
LISTS = {
    "an id like a year": ("id,name\n", "7,Ann\n", "1776,Bob\n1777,Cy\n", True),
    "a year after a gap": ("id,name\n", "7,Ann\n", ",\n1776,Bob\n", False),
    "years as names again": ("land,1990,1991\n", "Chad,1.5,2.5\n", "land,1990,1991\n", False),
    "only words": ("name,town\n", "Ann,Oslo\nBo,Rome\n", ",\n\n ,Bern\nCy,\nNA,-\n", True),
    "one column of words": ("name\n", "Ann\nBo\n", "NA\nname\n-\n", True),
    "one column of whole numbers": ("n\n", "7\n", "1776\nNA\n", True),
    "one column of fractions": ("x\n", "0.5\n", "NA\n", True),
    "one column with gaps": ("x\n", "0.5\n", '\n""\n \n', False),
    "a word among fractions": ("x\n", "0.5\n", "SECOND HALF\n", True),
}


@pytest.mark.parametrize("ending", ["", "\n\n", "\nSource: the registry\n"])
@pytest.mark.parametrize("name", LISTS)
def test_the_two_readers_agree(name, ending, monkeypatch):
    header, row, surprise, is_quick = LISTS[name]
    text = header + row * 650 + surprise + row * 5 + ending

    def outcome():
        warnings = []
        try:
            return as_lists(read(text, warnings)), sorted(warning.message for warning in warnings)
        except Fault as fault:
            return str(fault)

    general = outcome()
    monkeypatch.setattr(delimited, "LARGE", 0)
    if is_quick:
        monkeypatch.delattr(delimited, "read_grid")
    assert outcome() == general
