# The scores and bread of a multinomial logit, which the sandwich package lacks.
estfun.multinom <- function(x, ...) {
  terms <- model.matrix(x)
  residuals <- as.matrix(x$residuals)
  others <- if (ncol(residuals) == 1) 1 else 2:ncol(residuals)
  do.call(cbind, lapply(others, \(j) c(x$weights) * residuals[, j] * terms))
}
bread.multinom <- function(x, ...) vcov(x) * nrow(x$residuals)
