"""Author-date citations and references: a BibTeX file, set in a CSL style."""
