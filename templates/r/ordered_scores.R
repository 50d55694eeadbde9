# The scores of an ordered model. The sandwich package would leave out an offset.
ordered_scores <- function(fit) {
  frame <- model.frame(fit)
  terms <- model.matrix(fit)$X[, -1, drop = FALSE]
  level <- as.integer(model.response(frame))
  index <- drop(terms %*% as.numeric(fit$beta))
  if (!is.null(model.offset(frame))) index <- index + model.offset(frame)
  density <- if (fit$link == "logit") dlogis else dnorm
  upper <- density(c(fit$alpha, Inf)[level] - index)
  lower <- density(c(-Inf, fit$alpha)[level] - index)
  cuts <- seq_along(fit$alpha)
  thresholds <- upper * outer(level, cuts, "==") - lower * outer(level - 1, cuts, "==")
  weights <- if (is.null(model.weights(frame))) 1 else model.weights(frame)
  scores <- weights * cbind(thresholds, (lower - upper) * terms) / fit$fitted.values
  scored(scores, solve(fit$Hessian, tol = 0))
}
