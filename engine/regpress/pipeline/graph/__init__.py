"""Computes the targets of a spec on demand, and caches them."""
