# The change in x within a unit over k periods.
panel_diff <- function(x, ...) x - panel_lag(x, ...)
