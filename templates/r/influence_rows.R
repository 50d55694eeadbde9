# The distinct rows that a model used, with its fit and influence in each.
influence_rows <- function(model, used, columns) {
  rows <- dplyr::tibble(
    used[columns],
    fitted = fitted(model), residual = residuals(model, type = "response"),
    leverage = hatvalues(model), cooks_distance = cooks.distance(model)
  )
  rows[!duplicated(rows[columns]), ]
}
