<% extends "common.yaml" %>
<% block top %>
title: A first report
<% endblock %>
