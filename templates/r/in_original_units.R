# Estimates, or their covariance, from a fit to columns of `data` that were each
# divided by their largest size and given the suffix ".scaled".
in_original_units <- function(x, data) {
  scaled <- if (is.matrix(x)) colnames(x) else names(x)
  terms <- sub("[.]scaled$", "", scaled)
  sizes <- rep(1, length(terms))
  sizes[terms != scaled] <- sapply(data[terms[terms != scaled]], \(x) max(abs(x)))
  if (!is.matrix(x)) return(setNames(x / sizes, terms))
  matrix(x / tcrossprod(sizes), length(terms), dimnames = list(terms, terms))
}
