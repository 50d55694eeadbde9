# The mode; of several, the first in order.
most_common <- function(x) {
  values <- sort(unique(x))
  values[which.max(tabulate(match(x, values)))]
}
