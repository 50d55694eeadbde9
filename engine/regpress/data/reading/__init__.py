"""Reads data files as frames."""
