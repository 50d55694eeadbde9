# yaml-language-server: $schema=regpress.schema.json
<% block top %><% endblock %>

data:
  main:
    file: << file >>
<% block datasets %><% endblock %>

# How tables and figures name each column.
labels:
<% for name, label in labels %>
  << name >>: << label >>
<% endfor %>

models:
  simple:
    formula: << simple >>
    se: robust
<% if controls %>
  adjusted:
    extends: simple
    formula: << controls >>
<% endif %>

tables:
<% block descriptives %>
  descriptives:
    kind: summary
    columns: << columns >>
<% endblock %>
  results:
    caption: Regression results
    models: << "{Simple: simple, Adjusted: adjusted}" if controls else "[simple]" >>
<% if has_gaps %>
    common_sample: true
<% endif %>
<% block table_style %><% endblock %>

figures:
  overview:
<% if x %>
    kind: scatter
    x: << x >>
    y: << y >>
    smooth: [lm]
<% else %>
    kind: histogram
    x: << y >>
<% endif %>

document:
  body: ../reports/<< starter >>.md
<% block document %><% endblock %>
