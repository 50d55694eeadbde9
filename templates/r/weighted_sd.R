# The standard deviation with analytic weights, as Stata's summarize gives it.
weighted_sd <- function(x, w) {
  w <- w[!is.na(x)]
  x <- x[!is.na(x)]
  sqrt(weighted.mean((x - weighted.mean(x, w))^2, w) * length(x) / (length(x) - 1))
}
