# The rows of `draw` for each setting and replication. One that fails has none.
repeat_draws <- function(draw, replications, settings = dplyr::tibble(.rows = 1)) {
  dplyr::bind_rows(lapply(seq_len(nrow(settings)), function(i) {
    draws <- lapply(seq_len(replications), function(replication) {
      tryCatch(cbind(replication, do.call(draw, settings[i, ])), error = \(e) NULL)
    })
    dplyr::tibble(settings[i, ], dplyr::bind_rows(draws))
  }))
}
