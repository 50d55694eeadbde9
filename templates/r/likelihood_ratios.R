# Tests each model against the one before it.
likelihood_ratios <- function(models, nobs) {
  likelihoods <- lapply(models, logLik)
  parameters <- sapply(likelihoods, attr, "df")
  # A negative binomial's theta takes no residual degree of freedom.
  parameters <- parameters - inherits(models[[1]], "negbin")
  log_likelihood <- sapply(likelihoods, as.numeric)
  df <- c(NA, diff(parameters))
  statistic <- ifelse(df == 0, NA, c(NA, 2 * diff(log_likelihood)))
  dplyr::tibble(
    model = names(models), df_residual = nobs - parameters, log_likelihood, df,
    statistic, p_value = pchisq(abs(statistic), abs(df), lower.tail = FALSE)
  )
}
