"""From a formula's text to its terms, and from those to columns of numbers."""
