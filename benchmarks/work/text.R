addresses <- transform(
  data.table::fread("addresses.csv", data.table = FALSE),
  upper = toupper(address),
  lower = tolower(address),
  trimmed = trimws(address),
  start = substr(address, 1, 12),
  length = nchar(address),
  short = sub("House", "No.", address),
  bare = gsub("[aeiou]", "", address),
  seventh = grepl("7 of", address)
)
write.csv(head(addresses, 10), "first.csv")
