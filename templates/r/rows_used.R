# The rows of `data` that a model was fitted to.
rows_used <- function(model, data) {
  missing <- attr(model.frame(model), "na.action")
  data[setdiff(seq_len(nrow(data)), missing), , drop = FALSE]
}
