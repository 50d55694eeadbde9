"""Runs work on other cores and other machines."""
