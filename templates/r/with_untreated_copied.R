# did refuses a small comparison group. Copies of each of its units, which share
# that unit's weight and cluster, change no estimate and no standard error.
with_untreated_copied <- function(rows, copies) {
  times <- ifelse(rows$.cohort == 0 | rows$.cohort > max(rows$.period), copies, 1)
  rows$.weight <- rows$.weight / times
  rows <- rows[rep(seq_along(times), times), ]
  rows$.id <- rows$.id * copies + sequence(times)
  rows
}
