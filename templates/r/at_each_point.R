# For each row of `points`: sets its values in all of `data`, and takes `average`.
at_each_point <- function(points, data, average) {
  dplyr::bind_rows(lapply(seq_len(nrow(points)), function(i) {
    data[names(points)] <- points[i, ]
    dplyr::tibble(points[i, ], average(data))
  }))
}
