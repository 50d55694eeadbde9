# A function that draws circular blocks of `size` periods (Politis and Romano 1992).
block_resampler <- function(data, period, size) {
  units <- split(seq_len(nrow(data)), period)
  function() {
    starts <- sample(length(units), ceiling(length(units) / size), replace = TRUE)
    drawn <- outer(seq_len(size) - 1, starts - 1, "+") %% length(units) + 1
    rows_of_units(data, units[drawn[seq_along(units)]])
  }
}
