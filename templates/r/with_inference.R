# Adds tests and intervals to rows that have `estimate` and `std_error`. With a
# `link`, the interval is made on that scale, and so stays in range.
with_inference <- function(rows, df = Inf, level = 0.95, link = "identity") {
  scale <- make.link(link)
  centre <- scale$linkfun(rows$estimate)
  margin <- qt((1 + level) / 2, df) * rows$std_error / scale$mu.eta(centre)
  rows$statistic <- rows$estimate / rows$std_error
  rows$p_value <- 2 * pt(-abs(rows$statistic), df)
  rows$conf_low <- scale$linkinv(centre - margin)
  rows$conf_high <- scale$linkinv(centre + margin)
  rows
}
