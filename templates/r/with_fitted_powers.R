# The data of a fit of lm(), with the squares and cubes of its fitted values.
# Beside an intercept, centring changes no test and keeps the powers apart.
with_fitted_powers <- function(data, model) {
  values <- fitted(model) - if (is.null(model$offset)) 0 else model$offset
  if (attr(terms(model), "intercept")) values <- values - mean(values)
  values <- values[match(seq_len(nrow(data)), setdiff(seq_len(nrow(data)), model$na.action))]
  dplyr::mutate(data, .square = .env$values^2, .cube = .env$values^3)
}
