"""Rendering: tables, figures and prose to bytes, through the templates."""
