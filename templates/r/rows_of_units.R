# The rows of these `units`, each a vector of row numbers. `.copy` numbers the
# units, so that one which is drawn twice can count as two.
rows_of_units <- function(data, units) {
  rows <- data[unlist(units), , drop = FALSE]
  rows$.copy <- rep(seq_along(units), lengths(units))
  rows
}
