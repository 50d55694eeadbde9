# Newey and West's covariance with lags taken by period within each unit, so a
# gap is a gap. Without units, scores are summed by period (Driscoll and Kraay).
vcov_bartlett <- function(fit, lags, period, unit = NULL, parameters = ncol(scores)) {
  scores <- sandwich::estfun(fit)
  n <- nrow(scores)
  correction <- n / (n - parameters)
  if (is.null(unit)) {
    scores <- rowsum(scores, period)
    period <- sort(unique(period))
    correction <- correction * (n - 1) / n * nrow(scores) / (nrow(scores) - 1)
  }
  meat <- crossprod(scores)
  for (lag in seq_len(lags)) {
    earlier <- match(paste(unit, period - lag), paste(unit, period))
    later <- which(!is.na(earlier))
    product <- crossprod(
      scores[later, , drop = FALSE], scores[earlier[later], , drop = FALSE]
    )
    meat <- meat + (1 - lag / (lags + 1)) * (product + t(product))
  }
  bread <- sandwich::bread(fit) / n
  correction * bread %*% meat %*% bread
}
