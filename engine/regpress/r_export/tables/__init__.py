"""A table in R: code that prints its numbers, though not in its layout."""

from regpress.r_export.chunk import Chunk
from regpress.r_export.tables import descriptive
from regpress.r_export.tables.regression import regression
from regpress.r_export.translation import Translation
from regpress.r_export.unrepeatable import Unrepeatable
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
