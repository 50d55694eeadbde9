# The scores of a multinomial logit, which the sandwich package lacks.
multinom_scores <- function(fit) {
  terms <- model.matrix(fit)
  residuals <- as.matrix(fit$residuals)
  others <- if (ncol(residuals) == 1) 1 else 2:ncol(residuals)
  scores <- lapply(others, \(j) c(fit$weights) * residuals[, j] * terms)
  scored(do.call(cbind, scores), solve(fit$Hessian, tol = 0))
}
