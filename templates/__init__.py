"""Templates and stylesheets, by format."""
