# Periods written as text, as a factor whose levels are in the order of time.
as_period <- function(x, unit) {
  x <- as.character(x)
  factor(x, unique(x[order(period_start(x, unit))]))
}
