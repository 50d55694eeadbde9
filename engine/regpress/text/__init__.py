"""Text for a reader: inline Markdown, its tree, and the catalogue of built-in words."""
