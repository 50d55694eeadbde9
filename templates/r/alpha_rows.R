# Cronbach's alpha of a matrix of items with Feldt's interval, or a row for
# each item. `ends` are the lowest and highest possible answers.
alpha_rows <- function(items, reverse = NULL, ends = NULL, pairwise = FALSE, each_item = FALSE, level = 0.95) {
  items[!is.finite(items)] <- NA
  k <- ncol(items)
  items <- items[rowSums(!is.na(items)) >= if (pairwise) 1 else k, ]
  if (is.null(ends)) ends <- range(items, na.rm = TRUE)
  items[, reverse] <- sum(ends) - items[, reverse]
  alpha_of <- function(v) nrow(v) / (nrow(v) - 1) * (1 - sum(diag(v)) / sum(v))
  v <- cov(items, use = "pairwise")
  if (each_item) {
    return(tibble(
      item = colnames(items),
      reversed = item %in% reverse,
      n = colSums(!is.na(items)),
      mean = colMeans(items, na.rm = TRUE),
      sd = sqrt(diag(v)),
      item_rest_correlation = sapply(1:k, \(i) sum(v[i, -i]) / sqrt(v[i, i] * sum(v[-i, -i]))),
      alpha_if_dropped = sapply(1:k, \(i) alpha_of(v[-i, -i, drop = FALSE]))
    ))
  }
  r <- cor(items, use = "pairwise")
  scores <- rowMeans(items, na.rm = TRUE)
  tibble(
    n_items = k,
    n = nrow(items),
    mean = mean(scores),
    sd = sd(scores),
    alpha = alpha_of(v),
    conf_low = 1 - (1 - alpha) * qf((1 + level) / 2, n - 1, (n - 1) * (k - 1)),
    conf_high = 1 - (1 - alpha) * qf((1 - level) / 2, n - 1, (n - 1) * (k - 1)),
    standardized_alpha = alpha_of(r),
    mean_correlation = mean(r[lower.tri(r)])
  )
}
