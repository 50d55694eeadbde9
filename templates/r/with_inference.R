# Adds tests and intervals to rows that have `estimate` and `std_error`. A column
# `.df` replaces `df`. With a `link`, the interval is made on that scale, and so
# stays in range. Where `against` is NA there is no test.
with_inference <- function(rows, df = Inf, level = 0.95, link = "identity",
                           against = 0) {
  if (".df" %in% names(rows)) df <- rows$.df
  rows$.df <- NULL
  scale <- make.link(link)
  centre <- scale$linkfun(rows$estimate)
  margin <- qt((1 + level) / 2, df) * rows$std_error / scale$mu.eta(centre)
  rows$statistic <- (rows$estimate - against) / rows$std_error
  rows$p_value <- 2 * pt(-abs(rows$statistic), df)
  rows$conf_low <- scale$linkinv(centre - margin)
  rows$conf_high <- scale$linkinv(centre + margin)
  rows
}
