# The sandwich package leaves a tobit's weights out of the score for its scale.
estfun.weighted_tobit <- function(x, ...) {
  slopes <- residuals(x, type = "matrix")
  weights(x) * cbind(slopes[, "dg"] * model.matrix(x), "Log(scale)" = slopes[, "ds"])
}
