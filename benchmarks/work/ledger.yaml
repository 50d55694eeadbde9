data:
  ledger:
    file: ledger.csv
    steps: [summarize: {last: max(time), total: sum(amount)}]
    save: csv
