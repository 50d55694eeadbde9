"""Turns a body's Markdown and Jinja into a numbered tree that is independent of any output format."""
