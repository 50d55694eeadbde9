"""Computes the nodes of a spec on demand, and caches them."""
