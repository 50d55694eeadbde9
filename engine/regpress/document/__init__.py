"""From a body's Markdown and Jinja to a numbered tree that knows no format."""
