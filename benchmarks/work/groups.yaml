data:
  groups:
    file: groups.csv
    steps:
      - mutate: {others: 'sum(x[id != "p1"])', best: "id[which.max(x)]"}
        by: g
      - head: 10
    save: csv
