"""Files that carry their own types and labels: Stata, SPSS, SAS, R and Parquet."""

from collections.abc import Callable

from regpress.data.frame import Frame
from regpress.data.reading.options import Reading
from regpress.data.reading.packages import parquet, r, sas, spss, stata

Reader = Callable[[bytes, Reading], Frame]

_FORMATS: tuple[tuple[Callable[[bytes], bool], Reader], ...] = (
    (stata.is_dta, stata.read_dta),
    (spss.is_sav, spss.read_sav),
    (sas.is_sas7bdat, sas.read_sas7bdat),
    (sas.is_transport, sas.read_transport),
    (r.is_r_data, r.read_r_data),
    (parquet.is_parquet, parquet.read_parquet),
)


def reader_for(data: bytes) -> Reader | None:
    """The reader of the format that these bytes are in, if it is one of those here."""
    return next((read for recognises, read in _FORMATS if recognises(data)), None)
