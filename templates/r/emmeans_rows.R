# The summary of an emmeans object, with regpress's names for its columns.
emmeans_rows <- function(summary) {
  rows <- as.data.frame(as.list(summary), check.names = FALSE)
  rows$null <- NULL
  if (!any(is.finite(rows$df))) rows$df <- NULL
  renamed <- c(attr(summary, "estName"), "SE", attr(summary, "clNames"), "t.ratio", "z.ratio", "p.value")
  ours <- c("estimate", "std_error", "conf_low", "conf_high", "statistic", "statistic", "p_value")
  dplyr::rename(rows, dplyr::any_of(setNames(renamed, ours)[renamed %in% names(rows)]))
}
