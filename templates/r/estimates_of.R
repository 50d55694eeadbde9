# A fit's estimates as rows. `terms` gives R's names for those that the spec
# names otherwise, and `equations` what may stand before a term and a colon.
estimates_of <- function(estimates, vcov, terms = NULL, equations = NULL) {
  errors <- if (is.null(dim(vcov))) vcov else sqrt(diag(as.matrix(vcov)))
  if (all(names(estimates)[!is.na(estimates)] %in% names(errors))) {
    errors <- errors[names(estimates)]
  }
  # fixest wraps a power in a second I().
  term <- gsub("I\\((I\\((?:[^()]|(?<inner>\\((?:[^()]|(?&inner))*\\)))*\\))\\)", "\\1",
               names(estimates), perl = TRUE)
  equation <- rep("", length(term))
  for (name in equations) {
    inside <- equation == "" & startsWith(term, paste0(name, ":"))
    equation[inside] <- name
    term[inside] <- substring(term[inside], nchar(name) + 2)
  }
  known <- match(gsub("[ `]", "", term), gsub("[ `]", "", terms))
  term[!is.na(known)] <- names(terms)[known[!is.na(known)]]
  data.frame(
    equation, term,
    estimate = unname(estimates), std_error = unname(errors[seq_along(term)])
  )
}
