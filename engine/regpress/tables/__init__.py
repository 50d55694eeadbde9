"""Tables: from fits and rows to a `Table`. A new kind is a subclass of `TableSpec`, listed in `KINDS`."""

from regpress.registry import Registry, RegistryEntry
from regpress.spec.parts import Kinds

KINDS: Kinds = Registry(
    "kind of table",
    {
        "regression": RegistryEntry("regpress.tables.regression.spec:Regression"),
        "summary": RegistryEntry("regpress.tables.descriptive.summary:Summary"),
        "correlation": RegistryEntry("regpress.tables.descriptive.correlation:Correlation"),
        "covariance": RegistryEntry("regpress.tables.descriptive.correlation:CovarianceTable"),
        "balance": RegistryEntry("regpress.tables.descriptive.balance:Balance"),
        "crosstab": RegistryEntry("regpress.tables.descriptive.crosstab:Crosstab"),
        "data": RegistryEntry("regpress.tables.descriptive.listing:DataTable"),
        "pivot": RegistryEntry("regpress.tables.descriptive.pivot:Pivot"),
        "sample": RegistryEntry("regpress.tables.descriptive.flow:SampleFlow"),
    },
)
