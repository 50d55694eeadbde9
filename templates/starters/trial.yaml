# yaml-language-server: $schema=regpress.schema.json
title: The title of the trial

# The arm, the time, the event and the baseline variables were guessed from the file. Check each of them.
data:
  main:
    file: << file >>
    steps:
      - mutate:
<% for name, expression in factors %>
          << name >>: << expression >>
<% endfor %>
    # Each condition of a `filter` step becomes a reason for exclusion in the flow diagram.

# How tables and figures name each column.
labels:
<% for name, label in labels %>
  << name >>: << label >>
<% endfor %>

defaults:
  models: {family: cox}
  tables: {style: medical}

# Each arm is compared with the first level of its factor, which relevel() chooses.
models:
  primary:
    formula: << primary >>
<% if adjusted %>
  adjusted:
    formula: << adjusted >>
<% endif %>

analyses:
  medians:
    kind: survival
    time: << time >>
    event: << event >>
    by: << arm_term >>
  proportional: {kind: diagnostics, model: primary, tests: proportional_hazards}
<% if subgroups %>
  effects:
    kind: subgroups
    model: primary
    of: << arm_term >>
    by:
<% for name in subgroups %>
      - << name >>
<% endfor %>
<% endif %>

tables:
<% if baseline %>
  baseline:
    kind: summary
    caption: Characteristics of the patients at baseline
    by: << arm >>
    columns: << baseline >>
    compare: smd
<% endif %>
  hazards:
    caption: Hazard ratios
    models: << "{Crude: primary, Adjusted: adjusted}" if adjusted else "{Crude: primary}" >>

figures:
  flow:
    kind: flow
    caption: Patients in the analysis
    model: primary
    by: << arm >>
    labels: {rows_read: Patients, rows_used: Analysed}
  curves:
    kind: survival
    caption: Kaplan-Meier estimates, by arm
    time: << time >>
    event: << event >>
    color: << arm >>
    at_risk: true
<% if subgroups %>
  subgroups: {kind: forest, caption: Hazard ratios by subgroup, data: effects}
<% endif %>

document:
  body: ../reports/trial.md
  layout: article
  formats: [pdf, docx, html]
