# A column of estimates for each resample of the rows, or of the clusters.
resample_estimates <- function(estimate, data, replications, cluster = NULL) {
  terms <- names(estimate(data))
  rows <- seq_len(nrow(data))
  units <- if (is.null(cluster)) rows else split(rows, cluster, drop = TRUE)
  draws <- replicate(replications, {
    drawn <- unlist(units[sample(length(units), replace = TRUE)])
    tryCatch(estimate(data[drawn, ])[terms], error = \(e) rep(NA, length(terms)))
  })
  matrix(draws, length(terms))
}
