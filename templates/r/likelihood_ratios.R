# Tests each model against the one before it.
likelihood_ratios <- function(models, df_residual) {
  log_likelihood <- sapply(models, \(model) as.numeric(logLik(model)))
  df <- c(NA, -diff(df_residual))
  statistic <- ifelse(df == 0, NA, c(NA, 2 * diff(log_likelihood)))
  dplyr::tibble(
    model = names(models), df_residual, log_likelihood, df, statistic,
    p_value = pchisq(abs(statistic), abs(df), lower.tail = FALSE)
  )
}
