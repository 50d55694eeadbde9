data:
  addresses:
    file: addresses.csv
    steps:
      - mutate:
          upper: toupper(address)
          lower: tolower(address)
          trimmed: trimws(address)
          start: substr(address, 1, 12)
          length: nchar(address)
          short: sub("House", "No.", address)
          bare: gsub("[aeiou]", "", address)
          seventh: grepl("7 of", address)
      - head: 10
    save: csv
