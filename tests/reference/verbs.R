# R's and dplyr's answers for text functions, summaries, sequences, draws and grouped expressions.
# Run from this folder: Rscript verbs.R
suppressMessages(library(dplyr))

expressions <- c(
  r"{gsub("[^[:alpha:]]", "", c("École 7", "Zürich", "Łódź-2", "東京 1"))}",
  r"{gsub("[[:punct:]]", "", "a$+<=>^`|~€–«¿°_b")}",
  r"{c(gsub("[[:upper:]]", "_", "Éa Bç"), gsub("[[:lower:][:digit:]]", "", "Éa B7ç"), gsub("[[:space:]]+", "", " a\tb "))}",
  r"{c(gsub(".*", "X", c("ab", "")), gsub("b*", "X", c("abc", "abb", "b", "ab c")), gsub("\\s*$", "X", c("a ", "a")))}",
  r"{c(gsub("^a", "", "aaa"), gsub("$", "-", "abc"), gsub("\\b", "|", "The cat", perl = TRUE), gsub(" *", "_", "a b"))}",
  r"{c(sub("a|ab", "X", "abc"), sub("a|ab", "X", "abc", perl = TRUE), sub("a.*?c", "X", "abcbc"))}",
  r"{c(gsub("[\\.]", "", "a.\\"), gsub("[][]", "", "a[b]"), gsub("[^]a]", "", "a[b]"), gsub("\\d", "", "1٣"))}",
  r"{c(sub("a$", "X", "a\n"), sub("a.b", "X", "a\nb"), gsub("\\<c", "X", "ac c"), gsub("\\w", "", "aÉ-", perl = TRUE))}",
  r"{c(sub("(a)", "\\1\\10\\2\\n\\\\", "a"), sub(".", "\\1", "a.b.", fixed = TRUE), gsub(".", "", "a.b.", fixed = TRUE))}",
  r"{c(gsub("(a)|b", "[\\1]", "ab"), gsub("é", "e", "Éé", ignore.case = TRUE), gsub("[$]|\\$", "", "a$"))}",
  r"{c(grepl("^\\w+$", c("École", "a b", NA)), grepl("(?<=a)b", c("ab", "cb"), perl = TRUE))}",
  r"{c(toupper("straße é"), tolower("İΣΑΣ É"), trimws(" a\t"), trimws(" a ", "left"))}",
  r"{c(substr(c("abcd", "ef", NA), nchar(c("abcd", "ef", "g")) - 1, 9), substr("abc", -1, 2), substr("abc", 2, -1))}",
  r"{c(substring("abc", 1:3, 1:3), substring("abc", first = 2), substr("abc", NA, 2), substr(2024, 3, 4))}",
  r"{c(startsWith(c("ab", "cd", NA), c("a", "d", "x")), endsWith(c("ab", NA), "b"))}",
  r"{c(sprintf("%5s|%d|%.1f|%+.1f|%-4d|", NA, NA, c(NA, 1.25), c(Inf, -Inf), 3), sprintf("%E %%", 1234.5))}",
  r"{paste(c("a", NA), c(1.5, NA), c(TRUE, NA))}",
  r"{sort(c("b", "A", "é", "a", "B", "e", "a b", "ab", "_x", "10", "9", "É", "f"))}",
  r"{c(rank(c(2, NA, 1, NA, 2)), rank(c(2, NA, 2), na.last = "keep"), min_rank(c(2, NA, 2)), row_number(c(2, NA, 2)))}",
  r"{c(rank(c(2, 1, 2), ties.method = "max"), rank(c(2, 1, 2), ties.method = "first"), ntile(c(5, NA, 1, 3, 2, 9), 2))}",
  r"{c(cor(c(1, NA, 3, 4), c(1, 2, 4, 3), use = "pairwise"), cor(c(1, 9, 3, 4), c(1, 2, 4, 4), method = "spearman"))}",
  r"{c(cor(cbind(c(1, NA, 3, 4), c(1, 2, 4, 3)), use = "complete"), var(cbind(c(1, NA, 3, 4), 1:4), na.rm = TRUE))}",
  r"{c(first(c(NA, 2, 3), na_rm = TRUE), last(c(1, 2, NA), na_rm = TRUE), which.max(c(NA, 3, 3)), length(which.min(NA)))}",
  r"{c(max(c(1, NA)), min(c(NA, 2, 1), na.rm = TRUE), max(TRUE, FALSE), cummax(c(1, NA, 3)), weighted.mean(c(1, NA), 1:0))}",
  r"{c(seq(to = 10, length.out = 3), seq(c(5, 6, 7)), seq(2, 2, by = 0), seq(3), seq(5, by = -2), seq(1, 2, length.out = 2.5))}",
  r"{seq(0, 0.3, 0.1) <= 0.3}",
  r"{rev(matrix(1:4, 2))}"
)

# The sum of many draws and the uniform that follows them show any draw that differs or leaves the stream elsewhere.
draws <- c(
  "rexp(2000, 2)", "rexp(3, c(1, NA, 3))", "rt(2000, 5)", "rt(500, 1)", "rt(3, Inf)",
  "rchisq(2000, 0.7)", "rchisq(2000, 2)", "rchisq(2000, 9)", "rchisq(2000, 40)",
  "rpois(4000, 10)", "rpois(2000, 57.3)", "rpois(500, 1e6)", "rpois(2000, seq(0, 30, length.out = 2000))",
  "rbinom(2000, 100, 0.5)", "rbinom(4000, 5000, 0.83)", "rbinom(2000, 0:1999, 0.1)",
  "sample(300, 2000, replace = TRUE, prob = sqrt(1:300))", "sample(250, 500, replace = TRUE, prob = rep(0.1, 250))"
)
draws <- sprintf("c(sum(%s, na.rm = TRUE), runif(1))", draws)

grouped <- c(
  r"{sum(z[kind != "low"])}", "kind[which.max(z)]", "year[which.min(x)]", "mean(z[x > 0], na.rm = TRUE)",
  "z[year == 2003]", "z / z[year == 2003]", "z[1]", "z[n()]", "z[40]", "z - z[which.max(w)]", "z[row_number()]",
  "length(unique(kind))", "sort(z)[2]", "sort(z, decreasing = TRUE)[1]", "rev(z)", "sort(w)", "which(z > 1)[1]",
  "last(z[z > 1.5])", "z[z > 0][2]", "length(z[x > 0])", "sum(z[z > 0] * w[z > 0]) / sum(w)", "cor(z[w > 1], q[w > 1])",
  "sum(z[-1])", "mean(z[1:3])", "sum(z[which(x > 0)])", "sum(z[z > mean(z)] - mean(z))", "max(cumsum(z[w > 1]))",
  r"{sum(z[kind %in% c("low", "mid")])}", "sum(z[z > 0]) / n()", "seq_along(z)", "sum(range(z))", "sum(z[z > 0] / n())",
  r"{sum(rep(z, 2)[c(kind, kind) == "low"])}", "median(z[0])", "as.numeric(quantile(z[w > 1], 0.3))",
  "as.integer(factor(kind))[1]", "z[TRUE]", "rnorm(n()) + runif(1)", "sum(sample(z, 3))", "sum(c(z, 1)[2:3])",
  "z - median(c(1, 2)) * which.max(c(1, 5, 2))"
)

value_of <- function(source) {
  set.seed(11)
  suppressWarnings(eval(str2lang(source)))
}
rows <- read.csv("panel.csv", na.strings = c("", "NA"))
rows <- rows[rows$firm <= 4, ]
rows <- rows[order(rows$year), ]
grouped_value_of <- function(source) {
  set.seed(11)
  mutate(group_by(rows, firm), value = !!str2lang(source))$value
}

a <- tibble(id = 1, v = 1, v.x = 2, k = 3)
b <- tibble(id = 1, v = 4, v.y = 5, key = 3)
joins <- list(
  names(left_join(a, b, by = "id")),
  names(left_join(a, b, by = c(k = "key"))),
  names(left_join(a, b, by = c(id = "v"))),
  names(left_join(left_join(a, a, by = "id"), a, by = "id"))
)

answers <- list(
  expressions = sapply(c(expressions, draws), value_of, simplify = FALSE),
  grouped = sapply(grouped, grouped_value_of, simplify = FALSE),
  joins = joins
)
jsonlite::write_json(answers, "verbs.json", digits = NA, na = "null", pretty = TRUE)
