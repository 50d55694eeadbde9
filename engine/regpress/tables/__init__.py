"""Tables: from fits and rows to a `Table`. A new kind is a subclass of `TableSpec`, listed in `KINDS`."""

KINDS = {
    "regression": "regpress.tables.regression.spec:Regression",
    "summary": "regpress.tables.descriptive.summary:Summary",
    "correlation": "regpress.tables.descriptive.correlation:Correlation",
    "covariance": "regpress.tables.descriptive.correlation:CovarianceTable",
    "balance": "regpress.tables.descriptive.balance:Balance",
    "crosstab": "regpress.tables.descriptive.crosstab:Crosstab",
    "data": "regpress.tables.descriptive.listing:DataTable",
    "sample": "regpress.tables.descriptive.flow:SampleFlow",
}
