"""Geoms: how a series is drawn, on matplotlib."""
