# The numbers of cases and of events in each of the `levels` of `group`, for each
# arm but the first of `arms`, which is the control. Without arms, the totals.
arm_counts <- function(cases, events = NULL, arm = NULL, arms = NULL, group = "", levels = "") {
  counts <- function(level, treated) {
    sets <- list(TRUE)
    if (length(arms)) {
      sets <- list(arm %in% c(treated, arms[1]), arm %in% treated, arm %in% arms[1])
    }
    suffixes <- c("", "_treated", "_control")[seq_along(sets)]
    sums <- function(name, values) {
      totals <- lapply(sets, \(set) sum(values[set & as.character(group) %in% level]))
      setNames(totals, paste0(name, suffixes))
    }
    as_tibble(c(sums("n", cases), if (length(events)) sums("events", events)))
  }
  treated <- if (length(arms)) arms[-1] else NA
  bind_rows(lapply(levels, \(level) bind_rows(lapply(treated, counts, level = level))))
}
