"""Tables: from fits and rows to a `Table`. A new kind is a subclass of `TableSpec`, listed in `KINDS`."""

KINDS = {
    "regression": "regpress.tables.regression:Regression",
    "summary": "regpress.tables.summary:Summary",
    "correlation": "regpress.tables.correlation:Correlation",
    "covariance": "regpress.tables.correlation:Covariance",
    "balance": "regpress.tables.balance:Balance",
    "data": "regpress.tables.listing:Listing",
    "sample": "regpress.tables.flow:SampleFlow",
}
