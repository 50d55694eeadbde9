# HC2 or HC3 for a fit of fixest. Leverage includes the `dummies` of its effects.
vcov_leverage <- function(fit, dummies, type) {
  weights <- if (fit$method == "feols") weights(fit) else fit$irls_weights
  if (is.null(weights)) weights <- 1
  leverage <- hat(cbind(dummies, model.matrix(fit)) * sqrt(weights), intercept = FALSE)
  scores <- sandwich::estfun(fit) / (1 - leverage)^c(HC2 = 0.5, HC3 = 1)[type]
  crossprod(scores %*% sandwich::bread(fit) / nobs(fit))
}
