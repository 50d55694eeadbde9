<% extends "common.yaml" %>
<% block top %>
title: The title of the paper
<% endblock %>
<% block table_style %>
    style: aer
    formats: [tex, docx, txt]
<% endblock %>
<% block document %>
  layout: article
  formats: [pdf, docx, tex, html]
  abstract: What the paper asks, how it answers, and what it finds.

# Each becomes a command in numbers.tex, for a manuscript written in LaTeX.
numbers:
  sampleSize: models.simple.nobs
<% endblock %>
