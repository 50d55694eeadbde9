# A result of marginaleffects as plain rows, after those of `points` that they
# are for. `terms` and `contrasts` give the order of slopes.
effect_rows <- function(result, points = NULL, terms = NULL, contrasts = NULL,
                        by_outcome = FALSE) {
  result <- as.data.frame(result)
  rows <- dplyr::tibble(estimate = result$estimate, std_error = result$std.error)
  if (by_outcome) rows <- dplyr::tibble(outcome = result$group, rows)
  if (!is.null(points)) rows <- dplyr::tibble(points[result$rowid, ], rows)
  if (!is.null(terms)) {
    contrast <- dplyr::na_if(result$contrast, "dY/dX")
    rows <- dplyr::tibble(term = result$term, contrast, rows)
  }
  keys <- list(
    match(rows[["term"]], terms), match(rows[["contrast"]], contrasts),
    rows[["contrast"]], result[["rowid"]], seq_len(nrow(rows))
  )
  rows[do.call(order, keys[lengths(keys) > 0]), ]
}
