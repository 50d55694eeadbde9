"""A table in R: code that prints its numbers, though not in its layout."""

from regpress.formats.r.chunk import Chunk
from regpress.formats.r.tables import descriptive
from regpress.formats.r.tables.regression import regression
from regpress.formats.r.translation import Translation
from regpress.models.r_call import Unrepeatable
from regpress.tables.base import TableSpec
from regpress.tables.descriptive.balance import Balance
from regpress.tables.descriptive.correlation import CovarianceTable
from regpress.tables.descriptive.crosstab import Crosstab
from regpress.tables.descriptive.listing import DataTable
from regpress.tables.descriptive.summary import Summary
from regpress.tables.regression.spec import Regression


def table_chunk(spec: TableSpec, translation: Translation) -> Chunk:
    chunk = Chunk()
    match spec:
        case Regression():
            chunk.statements += regression(spec, translation, chunk)
        case Summary():
            chunk.statements += descriptive.summary(spec, translation, chunk)
        case Balance():
            chunk.statements += descriptive.balance(spec, translation, chunk)
        case CovarianceTable():
            chunk.statements += descriptive.matrix(spec, translation, chunk)
        case Crosstab():
            chunk.statements += descriptive.crosstab(spec, translation, chunk)
        case DataTable():
            chunk.statements += descriptive.listing(spec, translation, chunk)
        case _:
            raise Unrepeatable("R's fits do not record why they left rows out")
    return chunk
