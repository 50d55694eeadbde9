"""The language's functions, by family. Each family is listed in `registry.py`, and registers itself when imported."""
