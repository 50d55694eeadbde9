library(did)
adoption <- data.table::fread("adoption.csv")
adoption$cohort <- as.numeric(adoption$cohort)
cells <- att_gt(
  yname = "y", tname = "year", idname = "unit", gname = "cohort", xformla = ~x, data = adoption,
  base_period = "universal", bstrap = FALSE, cband = FALSE
)
summary(aggte(cells, type = "dynamic"))
