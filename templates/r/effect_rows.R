# A result of marginaleffects as plain rows, after those of `points` that they
# are for. `terms` and `contrasts` give the order of slopes. `df_of` gives the
# degrees of freedom of each row of derivatives, where each has its own.
effect_rows <- function(result, points = NULL, terms = NULL, contrasts = NULL,
                        by_outcome = FALSE, df_of = NULL) {
  df <- if (!is.null(df_of)) df_of(marginaleffects::components(result, "jacobian"))
  result <- as.data.frame(result)
  result$.df <- df
  if (!is.null(points) && !is.null(terms)) {
    # marginaleffects gives no row for the slope at a point with a missing value.
    slopes <- unique(result[intersect(c("term", "contrast", "group"), names(result))])
    every <- dplyr::cross_join(data.frame(rowid = seq_len(nrow(points))), slopes)
    result <- dplyr::left_join(every, result, by = names(every))
  }
  rows <- dplyr::tibble(estimate = result$estimate, std_error = result$std.error, .df = result[[".df"]])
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
