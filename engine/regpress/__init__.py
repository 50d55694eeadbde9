"""regpress."""
