ledger <- readr::read_csv("ledger.csv", show_col_types = FALSE)
write.csv(data.frame(last = max(ledger$time), total = sum(ledger$amount)), "total.csv")
