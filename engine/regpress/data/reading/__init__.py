"""Data files to frames."""
