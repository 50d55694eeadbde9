# A column of estimates for each resample of the rows, or of the clusters.
resample_estimates <- function(estimate, data, replications, cluster = NULL) {
  # Some estimators draw random numbers, which must not change the resamples.
  aside <- function(value) {
    seed <- .Random.seed
    on.exit(assign(".Random.seed", seed, globalenv()))
    value
  }
  terms <- names(aside(estimate(data)))
  rows <- seq_len(nrow(data))
  units <- if (is.null(cluster)) rows else split(rows, cluster, drop = TRUE)
  draws <- replicate(replications, {
    drawn <- data[unlist(units[sample(length(units), replace = TRUE)]), , drop = FALSE]
    tryCatch(aside(estimate(drawn))[terms], error = \(e) rep(NA, length(terms)))
  })
  matrix(draws, length(terms))
}
