# The sandwich package leaves a Cox model's weights out of its scores.
estfun.coxph <- function(x, ...) {
  as.matrix(residuals(x, type = "score", weighted = TRUE))
}
