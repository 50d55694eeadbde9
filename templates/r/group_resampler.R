# A function that draws whole groups of `data`, or by default single rows.
group_resampler <- function(data, by = seq_len(nrow(data))) {
  units <- split(seq_len(nrow(data)), by, drop = TRUE, lex.order = TRUE)
  function() rows_of_units(data, units[sample(length(units), replace = TRUE)])
}
