# A result of marginaleffects as plain rows, after those of `points` that they
# are for. `terms` and `contrasts` give the order of slopes.
effect_rows <- function(result, points = NULL, terms = NULL, contrasts = NULL,
                        by_outcome = FALSE) {
  result <- as.data.frame(result)
  if (!is.null(points) && !is.null(terms)) {
    # marginaleffects gives no row for the slope at a point with a missing value.
    slopes <- unique(result[intersect(c("term", "contrast", "group"), names(result))])
    every <- dplyr::cross_join(data.frame(rowid = seq_len(nrow(points))), slopes)
    result <- dplyr::left_join(every, result, by = names(every))
  }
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
