"""Turns a spec file into its entries, their validated parts, and the dependencies between those."""
