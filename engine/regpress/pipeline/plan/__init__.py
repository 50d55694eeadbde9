"""From a spec file to its entries, their validated parts, and what needs what."""
