# The values from `of_coefficients` as rows. `df_of` gives the degrees of freedom
# of each row of derivatives, where each has its own.
delta_rows <- function(values, df_of = NULL) {
  rows <- dplyr::tibble(
    term = names(values$value), estimate = values$value, std_error = sqrt(diag(values$vcov))
  )
  if (!is.null(df_of)) rows$.df <- df_of(values$gradients)
  rows
}
