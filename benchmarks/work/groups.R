library(dplyr)
data.table::fread("groups.csv") |>
  mutate(others = sum(x[id != "p1"]), best = id[which.max(x)], .by = g) |>
  head(10) |>
  write.csv("first.csv")
