title: Output and research
author: First Author
date: 31 January 2020
params: {solutions: true}
data:
  d: {file: ../panel.csv}
labels: {y: Output, x: Research}
models:
  m: {formula: y ~ x}
tables:
  main: {models: m, caption: The estimate, omit: intercept, statistics: nobs}
document: {body: body.md, bibliography: sources.bib, layout: handout, formats: [tex, html, docx]}
