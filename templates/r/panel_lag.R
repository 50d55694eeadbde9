# The value of x in the same unit k periods earlier; missing across a gap.
panel_lag <- function(x, period, unit = 1, k = 1, default = NA) {
  row <- match(paste(unit, period - k), paste(unit, period))
  row[is.na(period) | is.na(unit)] <- NA
  replace(x[row], is.na(row), default)
}
