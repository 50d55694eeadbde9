<% extends "common.yaml" %>
<% block top %>
title: Problem set 1
subtitle: "For {{ entry.name }}"
params:
  solutions: false

# Each row of the roster gets a sheet, a key, and a sample of the data.
for_each:
  student: {data: roster, key: login}
editions:
  student: {}
  key: {solutions: true}

defaults:
  models: {data: own}
  tables: {data: own}
  figures: {data: own}
<% endblock %>
<% block datasets %>
  roster:
    file: ../data/roster.csv
  own:
    from: main
    seed: params.student
    steps:
      - filter: rank(runif(n())) <= ceiling(0.9 * n())
    save: csv
<% endblock %>
<% block document %>
  layout: handout
  file_name: "problem-set-{{ params.student }}"

# The columns of key/numbers.csv, for grading.
numbers:
  observations: models.simple.nobs
<% if x %>
  slope: << slope >>
<% endif %>
<% endblock %>
