<% extends "common.yaml" %>
<% block top %>
title: The Title of the Paper
<% endblock %>
<% block descriptives %>
  descriptives:
<% if x %>
    kind: correlation
    caption: Means, Standard Deviations and Correlations
    missing: pairwise
<% else %>
    kind: summary
<% endif %>
    columns: << measures >>
    statistics: [mean, sd]
<% endblock %>
<% block table_style %>
<% if controls %>
    statistics: [r_squared, r_squared_change, f_change, nobs]
<% endif %>
<% endblock %>
<% block document %>
  style: apa
  layout: article
  formats: [pdf, docx, html]
  abstract: What the paper asks, how it answers, and what it finds.

# To add a scale's reliability, an analysis of variance or a mediation, fill in one of these.
# analyses:
#   reliability: {kind: cronbach_alpha, items: [q1, q2, q3], reverse: q3}
#   omnibus: {kind: anova, model: simple, type: 3}
#   mediation: {kind: bootstrap, models: [first, second], of: {Indirect: first.x * second.mediator}}
<% endblock %>
