# A random-effects fit as least squares on its transformed rows, in the order of
# its data. The sandwich package gives that every covariance.
transformed_regression <- function(fit) {
  rows <- order(as.integer(rownames(plm::index(fit))))
  terms <- model.matrix(fit)[rows, , drop = FALSE]
  outcome <- as.numeric(plm::pmodel.response(fit))[rows]
  regression <- lm(outcome ~ 0 + terms, weights = as.vector(fit$weights)[rows])
  names(regression$coefficients) <- colnames(terms)
  regression
}
