<% extends "common.yaml" %>
<% block top %>
title: Monday report
date: "{{ params.day | date }}"
theme:
  font: sans-serif
  colors: ['#0b5c6e']
  footer: For internal use
params:
  # The same date all week, so that a retry on Tuesday builds the same report.
  day: last monday
<% endblock %>
<% block document %>
  layout: brief
  formats: [pdf, html]

# With --archive, the next report shows how each of these has changed.
numbers:
  average: << average >>
  rows: data.main | length

# If this fails, nothing is published or sent, and the last good report stays.
assertions:
  enough rows: models.simple.nobs >= << least_rows >>

# `regpress build --deliver --dry-run` lists the mail, and sends none.
deliver:
  email: {to: manager@example.org, on_failure: analyst@example.org}
<% endblock %>
