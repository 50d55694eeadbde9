# Each model's rows under the last's. Names keep the order in which they come.
stack_models <- function(...) {
  rows <- dplyr::bind_rows(..., .id = "model")
  for (name in intersect(c("model", "term", "contrast", "test"), names(rows))) {
    rows[[name]] <- factor(rows[[name]], unique(rows[[name]]))
  }
  rows
}
