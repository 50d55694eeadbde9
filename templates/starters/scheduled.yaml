<% extends "common.yaml" %>
<% block top %>
title: Weekly report
date: "{{ params.day }}"
params:
  # The same date all week, so that a retry on Tuesday builds the same report.
  day: last monday
<% endblock %>
<% block document %>
  formats: [html, pdf]

# If one of these fails, nothing is published and the last good report stays.
assertions:
  enough rows: models.simple.nobs >= << least_rows >>
  no rows were lost: models.simple.nobs >= previous.models.simple.nobs
<% endblock %>
