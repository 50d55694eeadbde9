# The sandwich package leaves a tobit's weights out of the score for its scale.
tobit_scores <- function(fit) {
  slopes <- residuals(fit, type = "matrix")
  scores <- cbind(slopes[, "dg"] * model.matrix(fit), "Log(scale)" = slopes[, "ds"])
  scored(weights(fit) * scores, vcov(fit))
}
