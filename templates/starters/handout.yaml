<% extends "common.yaml" %>
<% block top %>
title: Problem set 1
params:
  solutions: false
<% endblock %>
<% block document %>
  layout: handout

# The student folder holds nothing that only a solution uses.
editions:
  student: {}
  key: {solutions: true}
<% endblock %>
